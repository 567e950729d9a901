//! The options that describe a launch, and their check against a kernel. No runtime is involved.

mod argument;
pub mod buffers;
pub mod dispatch;
pub mod hostcall;
mod number;
pub mod outputs;
pub mod printf;
pub mod region;
mod signature;

use kernarg_core::Kernel;
use kernarg_core::launch::{self, Geometry, Launch, Packed, Services};

use crate::failure::Failure;
use crate::output;
pub use argument::{Argument, Buffer, Contents};

pub const VALUES_HELP: &str = "\
Values, one --arg for each explicit argument:
  u8:N u16:N u32:N u64:N   unsigned, in decimal or 0x hex
  i8:N i16:N i32:N i64:N   signed
  f16:X bf16:X f32:X f64:X floating point
  hex:BYTES                bytes in memory order, for a struct or a vector
  null                     a null pointer
  ptr:ADDRESS              a device address (pack only)
  lds:BYTES                LDS for an OpenCL local pointer
  in:FILE                  a device buffer that holds FILE
  out:BYTES:FILE           a zeroed device buffer, saved to FILE afterwards
  inout:FILE:OUT           a device buffer that holds FILE, saved to OUT";

// These stay text until the kernel is known, so that a refusal can show its signature.
#[derive(clap::Args)]
#[command(next_help_heading = "Launch")]
#[command(group = clap::ArgGroup::new("extent").required(true).multiple(true))]
pub struct Options {
    /// The grid, in work-items
    #[arg(long, value_name = "X[,Y[,Z]]", group = "extent")]
    grid: Option<String>,

    /// The grid in workgroups, as HIP counts
    #[arg(long, value_name = "X[,Y[,Z]]", group = "extent", conflicts_with = "grid")]
    blocks: Option<String>,

    /// The workgroup, in work-items
    #[arg(long, value_name = "X[,Y[,Z]]", required_unless_present_any = region::SIZES)]
    group: Option<String>,

    /// The next explicit argument
    #[arg(long = "arg", value_name = "VALUE")]
    args: Vec<String>,

    /// Bytes of LDS for HIP's `extern __shared__`
    #[arg(long, value_name = "BYTES", default_value = "0", value_parser = number::unsigned::<u32>)]
    dynamic_lds: u32,

    /// Where the hostcall pointer goes, for printf, malloc and assert
    #[arg(long, value_name = "MODE", default_value = "auto")]
    hostcall: hostcall::Mode,

    #[command(flatten)]
    region: region::Options,
}

/// A launch that fits its kernel. Every buffer's address is still 0.
pub struct Plan {
    pub arguments: Vec<Argument>,
    pub launch: Launch,
    pub packed: Packed,
    /// If set, the geometry holds only once it is [fitted](Self::fit) to the GPU.
    pub region: Option<region::Region>,
}

impl Options {
    pub fn plan(&self, kernel: &Kernel) -> Result<Plan, Failure> {
        self.try_plan(kernel).map_err(|cause| refusal(kernel, cause))
    }

    fn try_plan(&self, kernel: &Kernel) -> Result<Plan, String> {
        launch::check_fields(&kernel.layout).map_err(|error| {
            format!("{error}. Correct the kernel's metadata; `kernarg show` draws it")
        })?;
        let region = self.region.region(kernel)?;
        let texts = match region {
            Some(region) => region.with_dyn_ptr(kernel, &self.args)?,
            None => self.args.clone(),
        };
        let (expected, given) = (kernel.layout.explicit_args().count(), texts.len());
        if given != expected {
            let error = launch::Error::ArgumentCount { expected, given };
            return Err(format!("{error}. Give one --arg for each explicit argument, in order"));
        }
        let parse = |(index, (text, arg)): (usize, (&String, _))| {
            let mut argument = Argument::parse(text, arg).map_err(|cause| {
                format!("argument {index} (--arg {}): {cause}", signature::shortened(text))
            })?;
            if region.is_some() {
                region::widen(&mut argument, text, arg);
            }
            Ok::<_, String>(argument)
        };
        let pairs = texts.iter().zip(kernel.layout.explicit_args()).enumerate();
        let arguments: Vec<_> = pairs.map(parse).collect::<Result<_, _>>()?;

        let values = arguments.iter().map(Argument::value).collect();
        let geometry = match region {
            Some(region) => {
                region.geometry(1).map_err(|error| format!("{error}. Ask for fewer"))?
            }
            None => {
                let group = self.group.as_deref().unwrap_or_default();
                geometry(self.grid.as_deref(), self.blocks.as_deref(), group)?
            }
        };
        let mut launch = Launch::new(geometry, values);
        launch.dynamic_lds = self.dynamic_lds;
        launch.hostcall = self.hostcall.into();
        let packed = launch::pack(kernel, &launch, &Services::default()).map_err(explain)?;
        Ok(Plan { arguments, launch, packed, region })
    }
}

/// The texts of `--grid` or else `--blocks`, and of `--group`.
pub fn geometry(grid: Option<&str>, blocks: Option<&str>, group: &str) -> Result<Geometry, String> {
    let group = sizes("--group", group)?;
    let geometry = match grid {
        Some(grid) => Geometry::new(&sizes("--grid", grid)?, &group),
        None => Geometry::of_blocks(&sizes("--blocks", blocks.unwrap_or_default())?, &group),
    };
    geometry.map_err(explain)
}

impl Plan {
    /// Chooses an OpenMP region's teams and threads for a GPU of this size.
    pub fn fit(&mut self, kernel: &Kernel, compute_units: u32) -> Result<(), Failure> {
        if let Some(region) = self.region {
            let geometry = region.geometry(compute_units);
            self.launch.geometry = geometry.map_err(|error| refusal(kernel, explain(error)))?;
        }
        Ok(())
    }

    /// Each buffer, with its place among the explicit arguments.
    pub fn buffers(&self) -> impl Iterator<Item = (usize, &Buffer)> {
        self.arguments.iter().enumerate().filter_map(|(index, argument)| match argument {
            Argument::Buffer(buffer) => Some((index, buffer)),
            _ => None,
        })
    }

    pub fn warn_of_partial_groups(&self, kernel: &Kernel) {
        if kernel.demands.uniform_work_group_size && self.launch.geometry.is_ragged() {
            output::warning(
                "the grid ends in a partial workgroup, and the kernel was compiled for whole \
                 ones: it will see the full size there. Use --blocks to avoid that",
            );
        }
    }
}

/// Bad usage, with the signature that the kernel expects.
pub fn refusal(kernel: &Kernel, message: String) -> Failure {
    Failure::Input { message, details: signature::lines(kernel) }
}

fn sizes(option: &str, text: &str) -> Result<Vec<u32>, String> {
    let shown = signature::shortened(text);
    kernarg_core::typed::sizes(text).map_err(|cause| format!("{option} {shown}: {cause}"))
}

fn explain(error: launch::Error) -> String {
    use launch::Error::*;
    let step = match error {
        Dimensions(_) => "Write X, X,Y or X,Y,Z",
        EmptyGrid { .. } | EmptyGroup { .. } => "Give each axis at least 1",
        GridTooLarge { .. } => "Give fewer --blocks",
        GroupTooLarge { .. } => "Give a smaller --group",
        GroupNotAsRequired { .. } => "Give that as --group",
        LdsExpected { .. } => "Write lds:BYTES",
        LdsUnexpected { .. } => "For HIP's `extern __shared__`, use --dynamic-lds",
        LdsTooLarge => "Ask for less",
        PositionalTooNew | PositionalTaken { .. } => "Leave out --hostcall positional",
        FixedLdsUnknown | Fragment => "Open the binary",
        FieldTooSmall { .. } => "Correct the kernel's metadata",
        _ => "Give a value that fits",
    };
    format!("{error}. {step}")
}
