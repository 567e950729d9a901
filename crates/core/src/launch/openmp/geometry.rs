//! How many teams and threads a region gets, with no environment variable set.

use super::{Environment, Mode};
use crate::launch::{Error, Geometry};

const DEFAULT_THREADS: u32 = 256;
const TEAMS_PER_COMPUTE_UNIT: u64 = 4;
/// The current rule shrinks a team for a short loop, but no further than this.
const FEWEST_THREADS: u32 = 32;
/// The old rule bounds its default by the largest workgroup, though it counts teams.
const OLD_MOST_DEFAULT_TEAMS: u64 = Geometry::MAX_GROUP_SIZE as u64;
const MOST_TEAMS: u32 = u32::MAX / Geometry::MAX_GROUP_SIZE;

/// How a release of LLVM's runtime chooses teams and threads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rule {
    /// `getLaunchVals` of LLVM 15.
    Old,
    /// `getNumThreads` and `getNumBlocks` of LLVM 19 to 22.
    Current,
}

/// What the host asks for. 0 leaves a value to the runtime, as in `__tgt_kernel_arguments`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Request {
    /// The iterations of the distributed loop.
    pub tripcount: u64,
    /// The `num_teams` clause.
    pub teams: u32,
    /// The `thread_limit` clause.
    pub thread_limit: u32,
}

/// As much of a GPU as that choice rests on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Gpu {
    /// How many compute units it has.
    pub compute_units: u32,
    /// The work-items in a wave.
    pub wavefront_size: u32,
}

impl Gpu {
    /// For a kernel that does not say, when there is no device to ask.
    pub const USUAL_WAVEFRONT_SIZE: u32 = 64;

    /// From its parts.
    pub fn new(compute_units: u32, wavefront_size: u32) -> Self {
        Self { compute_units, wavefront_size }
    }
}

/// A workgroup for each team. A bare kernel has no defaults, so it needs both sizes.
pub fn geometry(
    rule: Rule,
    environment: &Environment,
    gpu: Gpu,
    request: Request,
) -> Result<Geometry, Error> {
    let mode = environment.mode;
    if mode == Mode::Bare {
        return Geometry::of_blocks(&[request.teams], &[request.thread_limit]);
    }
    let mut threads = threads(rule, environment, gpu, request.thread_limit);
    let mut default_teams = u64::from(gpu.compute_units.max(1)) * TEAMS_PER_COMPUTE_UNIT;
    if rule == Rule::Old {
        default_teams = default_teams.min(OLD_MOST_DEFAULT_TEAMS);
    }
    let teams = match (request.teams, request.tripcount, mode) {
        (teams @ 1.., ..) if rule == Rule::Old => teams.into(),
        (teams @ 1.., ..) => teams.min(MOST_TEAMS).into(),
        (_, trips, Mode::NoLoop) => trips.div_ceil(threads.into()).max(1),
        (_, 0, _) => default_teams,
        (_, trips, Mode::Spmd) => {
            if rule == Rule::Current && request.thread_limit == 0 {
                threads = threads.min(threads_to_spread(trips, default_teams));
            }
            trips.div_ceil(threads.into()).min(default_teams)
        }
        (_, trips, _) => trips.min(default_teams),
    };
    let too_large = Error::GridTooLarge { axis: 'x', size: teams.saturating_mul(threads.into()) };
    Geometry::of_blocks(&[teams.try_into().map_err(|_| too_large)?], &[threads])
}

fn threads(rule: Rule, environment: &Environment, gpu: Gpu, thread_limit: u32) -> u32 {
    let (default, most) = match (rule, environment.max_threads) {
        (Rule::Old, _) => (DEFAULT_THREADS, DEFAULT_THREADS),
        (Rule::Current, 0) => (DEFAULT_THREADS.max(environment.min_threads), u32::MAX),
        (Rule::Current, most) => (DEFAULT_THREADS.max(environment.min_threads), most),
    };
    let wanted = match (thread_limit, environment.mode) {
        (0, _) => default,
        // The team's main thread has a wave of its own.
        (limit, Mode::Generic) => limit.saturating_add(gpu.wavefront_size),
        (limit, _) => limit,
    };
    wanted.min(most).min(Geometry::MAX_GROUP_SIZE)
}

/// The team size that spreads a short loop over all the default teams.
fn threads_to_spread(trips: u64, teams: u64) -> u32 {
    let share = trips.div_ceil(teams).min(Geometry::MAX_GROUP_SIZE.into()) as u32;
    share.next_power_of_two().max(FEWEST_THREADS)
}

impl Environment {
    /// The rule of the runtimes that came with this kernel's compiler.
    pub fn rule(&self) -> Rule {
        if self.dyn_ptr.is_some() { Rule::Current } else { Rule::Old }
    }
}
