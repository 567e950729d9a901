//! `kernarg devices`.

use kernarg_hsa::{Device, Error, Runtime};
use kernarg_render::plain;

use crate::failure::Failure;
use crate::output;

/// List the GPUs that the HSA runtime sees
///
/// The columns are the number that `run --device` takes, the target, the product name, and what
/// the GPU has.
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  kernarg devices")]
pub struct Args {}

impl Args {
    pub fn run(self) -> Result<(), Failure> {
        let devices = Runtime::load()?.devices()?;
        if devices.is_empty() {
            return Err(Error::NoDevice { index: 0, count: 0 }.into());
        }
        output::print(devices.iter().enumerate().map(line).collect::<String>())
    }
}

fn line((index, device): (usize, &Device)) -> String {
    format!(
        "{index}  {}  {}  {}, wave{}, {} KiB LDS, {} MiB\n",
        plain::safe(&device.target),
        plain::safe(&device.name),
        plain::count(device.compute_units as usize, "CU"),
        device.wavefront_size,
        device.lds_size >> 10,
        device.memory_size >> 20,
    )
}
