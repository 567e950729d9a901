//! Dispatches the probe that proves a layout on a GPU.

use kernarg_core::Descriptor;
use kernarg_core::launch::confirm::{
    self, Bench, Call, Confirmation, Family, Loaded, Orders, Seen, StandIn, Status, Topic,
};

use crate::{Device, Error, Module, Options, Protocol, Queue};

/// Built by `probes/build.sh` from the sources beside it.
fn probe(family: Family) -> &'static [u8] {
    match family {
        Family::Gfx9 => include_bytes!("../probes/gfx900.co"),
        Family::Gfx90a => include_bytes!("../probes/gfx90a.co"),
        Family::Gfx94x => include_bytes!("../probes/gfx942.co"),
        Family::Gfx10 => include_bytes!("../probes/gfx1010.co"),
        Family::Gfx11 => include_bytes!("../probes/gfx1100.co"),
        Family::Gfx12 => include_bytes!("../probes/gfx1200.co"),
    }
}

/// Confirms layouts on one GPU. It runs only Kernarg's own probe, never a kernel that it is given.
#[derive(Debug)]
pub struct Prober<'a> {
    device: Device,
    family: Family,
    queue: Queue,
    function: u64,
    options: Options<'a>,
}

impl Device {
    /// A prober with a queue of its own. `options` hold for each of its dispatches.
    pub fn prober<'a>(&self, options: Options<'a>) -> Result<Prober<'a>, Error> {
        let family = Family::of(&self.target).ok_or_else(|| Error::NoProbe(self.target.clone()))?;
        let mut queue = self.queue()?;
        let function = queue.register(Call::answer);
        Ok(Prober { device: self.clone(), family, queue, function, options })
    }
}

impl Prober<'_> {
    /// Which probe this GPU gets.
    pub fn family(&self) -> Family {
        self.family
    }

    /// Checks `kernel`. `module` is what [`Device::load`] made of its code object: if that was an
    /// error, the check of the loader's sizes fails, and the others still run.
    pub fn confirm(
        &mut self,
        kernel: &kernarg_core::Kernel,
        descriptor: Option<&Descriptor>,
        module: Result<&Module, &Error>,
    ) -> Result<Confirmation, Error> {
        let found = module.map(|module| module.kernel(kernel));
        let loaded = match found.as_ref().map_err(|&error| error).and_then(Result::as_ref) {
            Ok(kernel) => {
                let sizes = kernel.loaded_sizes();
                Loaded::Sizes([sizes.kernarg, sizes.group, sizes.private])
            }
            Err(error) => Loaded::Refused(error.to_string().replace('\n', " ")),
        };
        let mut confirmation = confirm::confirm(
            &mut Dispatcher(self),
            kernel,
            descriptor,
            &loaded,
            kernarg_core::check::confirm_loads(kernel),
        )?;
        let protocol = module.map_or(Protocol::Unknown, Module::hostcall_protocol);
        withdraw_untried_protocol(&mut confirmation, protocol);
        Ok(confirmation)
    }
}

/// The probe speaks stacks, so its answer says nothing for a kernel that may not.
fn withdraw_untried_protocol(confirmation: &mut Confirmation, protocol: Protocol) {
    let kernel = match protocol {
        Protocol::Unused | Protocol::Stacks => return,
        Protocol::Phases => "the kernel speaks phases",
        _ => "the kernel's is unknown",
    };
    for check in &mut confirmation.checks {
        if (check.topic, check.status) == (Topic::Hostcall, Status::Passed) {
            check.status = Status::Skipped;
            check.message = format!("the probe tried only the stacks protocol, and {kernel}");
        }
    }
}

/// Private, because a dispatch is sound only with orders and a stand-in that belong together.
struct Dispatcher<'a, 'b>(&'a mut Prober<'b>);

impl Bench for Dispatcher<'_, '_> {
    type Error = Error;

    fn dispatch(&mut self, orders: &Orders, stand_in: &StandIn) -> Result<Seen, Error> {
        let Prober { device, family, queue, options, .. } = &mut self.0;
        let output = device.upload(&vec![0; orders.output_size()])?;
        let image = orders.image(probe(*family), &device.target, output.address());
        let image = image.ok_or_else(|| Error::NoProbe(device.target.clone()))?;
        let kernel = device.load(&image)?.kernel(&stand_in.kernel)?;
        // SAFETY: the probe writes `output`, which has the size that its orders need. The only
        // pointer in the segment that it follows is the one to this queue's hostcall buffer.
        unsafe { queue.launch(&kernel, &stand_in.launch, *options) }?;
        Seen::parse(&output.to_vec()?).ok_or(Error::ProbeSilent)
    }

    fn host_function(&mut self) -> Option<u64> {
        self.0.device.has_host_atomics.then_some(self.0.function)
    }
}
