//! `kernarg pack`.

use std::path::{Path, PathBuf};

use kernarg_core::Kernel;
use kernarg_core::input::Launchable;
use kernarg_core::launch::supplied_fields;

use crate::failure::Failure;
use crate::host::HostArgs;
use crate::input::Input;
use crate::launch::outputs::{self, Output};
use crate::launch::region::{self, Region};
use crate::launch::{self, Plan, Purpose};
use crate::output;
use crate::selection::SelectionArgs;

/// Write the bytes that a launch would send
///
/// It needs no GPU. Addresses that only a runtime knows are 0.
#[derive(clap::Args)]
#[command(after_help = format!("{}\n\n{EXAMPLE}", launch::VALUES_HELP))]
pub struct Args {
    #[arg(help = super::INPUT_HELP)]
    input: PathBuf,

    /// Where to write the segment; - for stdout
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,

    #[command(flatten)]
    launch: launch::Options,

    #[command(flatten)]
    host: HostArgs,

    #[command(flatten)]
    selection: SelectionArgs,
}

const EXAMPLE: &str = "\
Example:
  kernarg pack saxpy.co --grid 1000 --group 256 -o segment.bin \\
    --arg f32:2.5 --arg ptr:0x7f0000001000 --arg null --arg u32:1000";

impl Args {
    pub fn run(self) -> Result<(), Failure> {
        let input = Input::open(&self.input)?;
        let kernel = input.one_kernel::<Launchable>(&self.selection.get())?.kernel;
        let plan = self.launch.plan(&kernel, self.host.read()?.as_ref(), None, Purpose::Pack)?;
        if let Some(buffer) = plan.buffers.first() {
            let cause = "a buffer has no address until it is run. Write ptr:ADDRESS or null";
            return Err(plan.refusal(&kernel, format!("{}: {cause}", buffer.name())));
        }
        let output = if self.output == Path::new("-") {
            Output::stdout(&input)
        } else {
            Output::check(&self.output, &input)
        }?;
        if let Some(region) = plan.region {
            note_region(&kernel, &plan, region)?;
        }
        plan.warn_of_partial_groups(&kernel);
        note_zeros(&kernel, &plan);
        outputs::write_all(&[(&output, plan.packed.bytes)])
    }
}

fn note_region(kernel: &Kernel, plan: &Plan, region: Region) -> Result<(), Failure> {
    if region.needs_gpu() {
        let cause = "the number of teams depends on the GPU. Give --compute-units, or --teams";
        return Err(plan.refusal(kernel, cause.into()));
    }
    output::note(&format!("packed for {}", region::sizes(&plan.launch.geometry)), &[]);
    if region.has_reduction() {
        output::warning(
            "dyn_ptr is 0, since the reduction's buffer has no address until it is run",
        );
    }
    Ok(())
}

fn note_zeros(kernel: &Kernel, plan: &Plan) {
    if let Ok(Some((slot, size))) = plan.launch.hostcall.added_slot(&kernel.layout) {
        let place = format!("at offset {} of {size} bytes", slot.offset);
        output::note(&format!("left 0, for a runtime to fill: the hostcall pointer, {place}"), &[]);
    }
    let fields: Vec<_> =
        supplied_fields(&kernel.layout).map(|field| field.field().name()).collect();
    if !fields.is_empty() {
        output::note(&format!("left 0, for a runtime to fill: {}", fields.join(", ")), &[]);
    }
}
