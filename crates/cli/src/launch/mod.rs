//! The options that describe a launch, and their check against a kernel. No runtime is involved.

mod argument;
mod array;
pub mod buffers;
pub mod dispatch;
mod expect;
mod given;
pub mod hostcall;
pub mod interrupt;
pub mod outputs;
pub mod printf;
pub mod region;
pub mod replay;
pub mod results;
pub mod signature;
mod waiting;

use std::time::Duration;

use kernarg_core::Kernel;
use kernarg_core::arguments::Slots;
use kernarg_core::launch::{self, Geometry, Launch, Packed, Services};
use kernarg_core::text::integer::unsigned;

use crate::failure::Failure;
use crate::host::Host;
use crate::output;
pub use argument::{Buffer, Contents};
pub use array::Array;
use given::Given;
use replay::Replay;

pub const VALUES_HELP: &str = "\
Values, as --arg VALUE for each explicit argument in order, or in any order as
--arg NAME=VALUE for arguments and members (n, p.strides[1], arg2, arg2+8):
  7  2.5  1,2,3            in the declared type; commas for a vector or an array
  u8:N u16:N u32:N u64:N   unsigned, in decimal or 0x hex
  i8:N i16:N i32:N i64:N   signed
  f16:X bf16:X f32:X f64:X floating point
  hex:BYTES                bytes in memory order, for a struct or a vector
  null                     a null pointer
  ptr:ADDRESS              a device address (pack only)
  lds:BYTES                LDS for an OpenCL local pointer
  in:FILE                  a device buffer that holds FILE
  out:BYTES:FILE           a zeroed device buffer, saved to FILE afterwards
  inout:FILE:OUT           a device buffer that holds FILE, saved to OUT
  out:f32[4,8]:FILE        a zeroed device buffer of that type and shape
Buffers are for run only. A file whose name ends in .npy is in NumPy's format.";

/// What a launch is planned for. Only `pack` takes addresses, and only `run` takes buffers.
#[derive(Clone, Copy)]
pub enum Purpose {
    Pack,
    Run,
}

// These stay text until the kernel is known, so that a refusal can show its signature.
#[derive(clap::Args)]
#[command(next_help_heading = "Launch")]
pub struct Options {
    /// The grid, in work-items
    #[arg(long, value_name = "X[,Y[,Z]]")]
    grid: Option<String>,

    /// The grid in workgroups, as HIP counts
    #[arg(long, value_name = "X[,Y[,Z]]", conflicts_with = "grid")]
    blocks: Option<String>,

    /// The workgroup, in work-items
    #[arg(long, value_name = "X[,Y[,Z]]")]
    group: Option<String>,

    /// The next explicit argument, or the argument or member with this name
    #[arg(long = "arg", value_name = "[NAME=]VALUE", allow_hyphen_values = true)]
    args: Vec<String>,

    /// Bytes of LDS for HIP's `extern __shared__` [default: 0]
    #[arg(long, value_name = "BYTES", value_parser = unsigned::<u32>)]
    dynamic_lds: Option<u32>,

    /// Where the hostcall pointer goes, for printf, malloc and assert
    #[arg(long, value_name = "MODE", default_value = "auto")]
    hostcall: hostcall::Mode,

    #[command(flatten)]
    region: region::Options,
}

/// A launch that fits its kernel. Every buffer's address is still 0.
pub struct Plan {
    pub slots: Slots,
    pub buffers: Vec<Buffer>,
    /// The name of an argument that is given as `ptr:`.
    pub address: Option<String>,
    /// Whether the buffers are looked at afterwards.
    pub has_results: bool,
    pub launch: Launch,
    pub packed: Packed,
    /// If set, the geometry holds only once it is [fitted](Self::fit) to the GPU.
    pub region: Option<region::Region>,
    purpose: Purpose,
}

impl Options {
    /// `host` gives names and types, and `replay` all that the options leave out.
    pub fn plan(
        &self,
        kernel: &Kernel,
        host: Option<&Host>,
        replay: Option<&Replay>,
        purpose: Purpose,
    ) -> Result<Plan, Failure> {
        let slots = slots(kernel, host, replay)?;
        self.try_plan(kernel, &slots, replay, purpose).map_err(|message| Failure::Input {
            message,
            details: signature::lines(kernel, &slots, purpose),
        })
    }

    fn try_plan(
        &self,
        kernel: &Kernel,
        slots: &Slots,
        replay: Option<&Replay>,
        purpose: Purpose,
    ) -> Result<Plan, String> {
        replay.iter().try_for_each(|replay| replay.check(kernel))?;
        let region = self.region.region(kernel)?;
        let (grid, blocks) = (self.grid.as_deref(), self.blocks.as_deref());
        let geometry = match (region, grid.or(blocks), self.group.as_deref(), replay) {
            (Some(region), ..) => region.geometry(1).map_err(|error| format!("{error}. Ask for fewer"))?,
            (_, Some(_), Some(group), _) => geometry(grid, blocks, group)?,
            (_, None, None, Some(replay)) => replay.geometry()?,
            _ => return Err("give --grid or --blocks, and --group. An OpenMP region also takes --tripcount, --teams or --thread-limit in their place".into()),
        };
        let Given { values, buffers, address } = Given::parse(&self.args, slots, region, replay)?;
        let mut launch = Launch::new(geometry, values);
        replay.iter().for_each(|replay| replay.complete(&mut launch));
        launch.dynamic_lds = self.dynamic_lds.unwrap_or(launch.dynamic_lds);
        launch.hostcall = self.hostcall.into();
        Ok(Plan { address, region, purpose, ..Plan::new(kernel, slots, launch, buffers)? })
    }
}

/// What the arguments of a kernel that can be launched are called, with the names of host code or
/// of a traced build.
pub fn slots(
    kernel: &Kernel,
    host: Option<&Host>,
    replay: Option<&Replay>,
) -> Result<Slots, Failure> {
    launch::check_fields(&kernel.layout).map_err(|error| Failure::Input {
        message: format!("{error}. Correct the kernel's metadata; `kernarg show` draws it"),
        details: vec![signature::expected(kernel)],
    })?;
    let sent = host.map(|host| host.agreeing_with(kernel)).transpose()?;
    Ok(Slots::new(&kernel.layout, sent.as_ref().or(replay.map(|it| &it.side.kernel.layout))))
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
    /// With a grid of its own, and no `ptr:`.
    pub fn new(
        kernel: &Kernel,
        slots: &Slots,
        launch: Launch,
        buffers: Vec<Buffer>,
    ) -> Result<Self, String> {
        let packed = launch::pack(kernel, &launch, &Services::default()).map_err(explain)?;
        let has_results = buffers.iter().any(|buffer| buffer.output.is_some());
        Ok(Self {
            slots: slots.clone(),
            buffers,
            address: None,
            has_results,
            launch,
            packed,
            region: None,
            purpose: Purpose::Run,
        })
    }

    /// Chooses an OpenMP region's teams and threads for a GPU of this size.
    pub fn fit(&mut self, kernel: &Kernel, compute_units: u32) -> Result<(), Failure> {
        if let Some(region) = self.region {
            let geometry = region.geometry(compute_units);
            self.launch.geometry =
                geometry.map_err(|error| self.refusal(kernel, explain(error)))?;
        }
        Ok(())
    }

    /// Each buffer, with its place among them.
    pub fn buffers(&self) -> impl Iterator<Item = (usize, &Buffer)> {
        self.buffers.iter().enumerate()
    }

    /// Bad usage, with the signature that the kernel expects.
    pub fn refusal(&self, kernel: &Kernel, message: String) -> Failure {
        Failure::Input { message, details: signature::lines(kernel, &self.slots, self.purpose) }
    }

    /// Refuses an output that a buffer is read from, unless it is `own`'s, which is `inout:`.
    pub fn spare_inputs(
        &self,
        output: &outputs::Output,
        own: Option<usize>,
    ) -> Result<(), Failure> {
        let is_source = |(_, buffer): &(usize, &Buffer)| matches!(&buffer.contents, Contents::File(path) if output.is_at(path));
        let sources: Vec<_> = self.buffers().filter(is_source).map(|(index, _)| index).collect();
        match sources.first() {
            Some(&place) if own.is_none_or(|own| !sources.contains(&own)) => {
                let index = self.buffers[place].pointers[0].0.index;
                Err(output.refusal(&format!("argument {index} is read from it")))
            }
            _ => Ok(()),
        }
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

pub fn seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.trim().parse().ok().and_then(|s| Duration::try_from_secs_f64(s).ok());
    duration.filter(|limit| !limit.is_zero()).ok_or("write seconds above 0, such as 10 or 0.5")
}

fn sizes(option: &str, text: &str) -> Result<Vec<u32>, String> {
    let shown = signature::shortened(text);
    kernarg_core::text::integer::sizes(text).map_err(|cause| format!("{option} {shown}: {cause}"))
}

/// The error, and what to do about it.
pub fn explain(error: launch::Error) -> String {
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
