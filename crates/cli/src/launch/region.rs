//! The options that launch an OpenMP region as its runtime would, in place of a grid.

use kernarg_core::Kernel;
use kernarg_core::launch::{self, Geometry, Value};
use kernarg_core::openmp::{self, DynPtr, Environment, Gpu, Mode, Request, Rule};
use kernarg_core::text::integer::unsigned;

const GRID: [&str; 3] = ["grid", "blocks", "group"];
const HEADING: &str = "OpenMP, in place of a grid (give no --arg for dyn_ptr)";

#[derive(clap::Args)]
#[group(id = "region", conflicts_with_all = GRID)]
pub struct Options {
    /// The iterations of the region's loop, or 0 if it has none
    #[arg(long, value_name = "N", value_parser = unsigned::<u64>)]
    #[arg(help_heading = HEADING)]
    tripcount: Option<u64>,

    /// The `num_teams` clause; 1 for a region with no `teams` construct
    #[arg(long, value_name = "N", value_parser = unsigned::<u32>)]
    #[arg(help_heading = HEADING)]
    teams: Option<u32>,

    /// The `thread_limit` clause
    #[arg(long, value_name = "N", value_parser = unsigned::<u32>)]
    #[arg(help_heading = HEADING)]
    thread_limit: Option<u32>,

    /// LLVM 15's rule for teams and threads, or the current one [default: by the kernel's compiler]
    #[arg(long, value_enum, hide_possible_values = true, value_name = "old|current")]
    #[arg(help_heading = HEADING)]
    rule: Option<RuleName>,

    /// The compute units to choose the teams for [default for run: the GPU's]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    #[arg(help_heading = HEADING)]
    compute_units: Option<u32>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum RuleName {
    Old,
    Current,
}

/// A region's launch, as far as it is known without a GPU.
#[derive(Clone, Copy)]
pub struct Region {
    pub environment: Environment,
    /// The place of `dyn_ptr` among the explicit arguments.
    pub dyn_ptr: Option<usize>,
    rule: Rule,
    request: Request,
    compute_units: Option<u32>,
    wavefront_size: u32,
}

impl Options {
    /// `None` if the launch has a grid.
    pub fn region(&self, kernel: &Kernel) -> Result<Option<Region>, String> {
        if (self.tripcount, self.teams, self.thread_limit) == (None, None, None) {
            return Ok(None);
        }
        let environment = kernel.openmp.ok_or(match openmp::Region::parse(&kernel.name) {
            Some(_) => "this input lacks the region's OpenMP environment. Open the binary",
            None => "the kernel is no OpenMP target region. Give --grid and --group",
        })?;
        let request = Request {
            tripcount: self.tripcount.unwrap_or(0),
            teams: self.teams.unwrap_or(0),
            thread_limit: self.thread_limit.unwrap_or(0),
        };
        if environment.mode == Mode::Bare && request.teams.min(request.thread_limit) == 0 {
            return Err(
                "a bare region has no default sizes. Give --teams and --thread-limit".into()
            );
        }
        Ok(Some(Region {
            environment,
            dyn_ptr: environment.dyn_ptr_index(&kernel.layout),
            rule: match self.rule {
                Some(RuleName::Old) => Rule::Old,
                Some(RuleName::Current) => Rule::Current,
                None => environment.rule(),
            },
            request,
            compute_units: self.compute_units,
            wavefront_size: kernel.wavefront_size.unwrap_or(Gpu::USUAL_WAVEFRONT_SIZE),
        }))
    }
}

impl Region {
    /// Whether the teams depend on a GPU that the options do not describe.
    pub fn needs_gpu(&self) -> bool {
        let has_teams = self.request.teams > 0 || self.environment.mode == Mode::NoLoop;
        !has_teams && self.compute_units.is_none()
    }

    pub fn geometry(&self, compute_units_of_gpu: u32) -> Result<Geometry, launch::Error> {
        let gpu = Gpu::new(self.compute_units.unwrap_or(compute_units_of_gpu), self.wavefront_size);
        openmp::geometry(self.rule, &self.environment, gpu, self.request)
    }

    /// The place and the value of `dyn_ptr`. A reduction's is 0 until there is a device.
    pub fn dyn_ptr_value(&self) -> Option<(usize, Value)> {
        Some((self.dyn_ptr?, Value::Pointer(if self.has_reduction() { 0 } else { DynPtr::UNUSED })))
    }

    pub fn has_reduction(&self) -> bool {
        self.environment.reduction_bytes() > 0
    }
}

pub fn sizes(geometry: &Geometry) -> String {
    use kernarg_render::plain::count;
    let (teams, threads) = (geometry.block_count()[0], geometry.group()[0]);
    format!("{} of {}", count(teams as usize, "team"), count(threads.into(), "thread"))
}
