//! The lines of a log that tell of memory, or of a failure.

use core::ops::Range;

use super::line::hex;
use crate::analysis::dispatch::FailureKind;

pub enum MemoryEvent {
    /// The runtime starts.
    Start,
    ReachesHost(bool),
    /// An allocation of this size is asked for.
    Asked(u64),
    /// And is given here.
    Given(u64),
    Allocated(Range<u64>),
    Freed(u64),
    /// One side of a copy.
    HostBuffer(Range<u64>),
}

/// Those that take the result's place and then the size, and log the result.
const ALLOCATORS: [&str; 9] = [
    "hipMalloc",
    "hipHostMalloc",
    "hipMallocManaged",
    "hipExtMallocWithFlags",
    "hipMallocAsync",
    "hipMallocFromPoolAsync",
    "hipMallocHost",
    "hipHostAlloc",
    "hipMemAllocHost",
];

/// `hipFreeAsync` is not among them: the pool keeps the memory, and a graph frees it much later.
const FREERS: [&str; 5] =
    ["hipFree", "hipHostFree", "hipFreeHost", "hipHostUnregister", "hipMemUnmap"];

/// `message` is what follows the runtime's prefix.
pub fn memory(message: &str) -> Option<MemoryEvent> {
    let range = |start: u64, size: u64| Some(start..start.checked_add(size)?);
    if let Some(rest) = message.strip_prefix("Allocate hsa ") {
        let (start, rest) = rest.split_once("memory ")?.1.split_once(", size ")?;
        return range(hex(start)?, hex(rest.split(',').next()?)?).map(MemoryEvent::Allocated);
    } else if let Some(start) = message.strip_prefix("Free hsa memory ") {
        return hex(start).map(MemoryEvent::Freed);
    } else if message.starts_with("Initializing HSA stack")
        || message.starts_with("Initalizing runtime stack")
    {
        return Some(MemoryEvent::Start);
    } else if message.starts_with("HMM support:") {
        return Some(MemoryEvent::ReachesHost(message.to_lowercase().contains("xnack: 1")));
    } else if !message.starts_with("hip") {
        return None;
    } else if let Some((call, result)) = message.split_once(": Returned hipSuccess :") {
        return hex(result.split(':').next()?)
            .filter(|_| ALLOCATORS.contains(&call))
            .map(MemoryEvent::Given);
    }
    let (call, arguments) = message.split_once(" (")?;
    let argument = |place: usize| Some(arguments.split([',', ')']).nth(place)?.trim());
    let sized = |start, size| range(hex(argument(start)?)?, argument(size)?.parse().ok()?);
    let is_copy = |short: &str, kind: &str| {
        call.starts_with(short)
            || matches!(call, "hipMemcpy" | "hipMemcpyAsync" | "hipMemcpyWithStream")
                && argument(3) == Some(kind)
    };
    match call {
        _ if ALLOCATORS.contains(&call) => argument(1)?.parse().ok().map(MemoryEvent::Asked),
        _ if FREERS.contains(&call) => hex(argument(0)?).map(MemoryEvent::Freed),
        "hipHostRegister" | "hipMemMap" => sized(0, 1).map(MemoryEvent::Allocated),
        _ if is_copy("hipMemcpyHtoD", "hipMemcpyHostToDevice") => {
            sized(1, 2).map(MemoryEvent::HostBuffer)
        }
        _ if is_copy("hipMemcpyDtoH", "hipMemcpyDeviceToHost") => {
            sized(0, 2).map(MemoryEvent::HostBuffer)
        }
        _ => None,
    }
}

/// A line that reports a failure.
pub struct Report<'a> {
    pub kind: FailureKind,
    /// Newer runtimes name the kernel.
    pub kernel: Option<&'a str>,
    /// Whether it only passes on an error, which an earlier line may have told more of.
    pub is_echo: bool,
}

pub fn failure(text: &str) -> Option<Report<'_>> {
    let after = |marker: &str| text.split_once(marker).map(|(_, rest)| rest);
    let mut is_echo = false;
    let kind = if let Some(rest) = after("Memory access fault by GPU") {
        FailureKind::Fault(rest.split_once("on address ").and_then(|(_, rest)| address(rest)))
    } else if text.contains("Memory Fault Error") || text.contains("faulting addr: ") {
        FailureKind::Fault(after("faulting addr: ").and_then(address))
    } else if let Some(rest) = after("aborting with error").or_else(|| after("Queue error")) {
        queue_error(rest)
    } else if let Some(rest) = after("HW Exception by GPU") {
        FailureKind::Aborted(rest.rsplit(':').next()?.trim().into())
    } else if text.contains("HW Exception Error") || text.ends_with("GPU Hang") {
        FailureKind::Aborted("a hardware exception".into())
    } else if text.contains("Pcie atomics not enabled") {
        FailureKind::NoAtomics
    } else {
        is_echo = true;
        returned(text).or_else(|| {
            text.contains("AQL dispatch failed")
                .then(|| FailureKind::Refused("AQL dispatch failed".into()))
        })?
    };
    let kernel = after("kernel: ").and_then(|name| name.strip_suffix(']'));
    Some(Report { kind, kernel: kernel.filter(|name| *name != "<not identified>"), is_echo })
}

fn address(text: &str) -> Option<u64> {
    if text.starts_with("(nil)") {
        Some(0)
    } else {
        hex(text.split(['.', ',', '(', ']', ' ']).next()?)
    }
}

fn queue_error(text: &str) -> FailureKind {
    let mut words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    match words.find_map(|word| word.strip_prefix("HSA_STATUS_ERROR_")) {
        Some("MEMORY_APERTURE_VIOLATION") => FailureKind::Aperture,
        Some("MEMORY_FAULT") => FailureKind::Fault(None),
        Some("EXCEPTION") => FailureKind::Trap,
        Some(status) => FailureKind::Aborted(["HSA_STATUS_ERROR_", status].concat()),
        None => FailureKind::Aborted("a queue error".into()),
    }
}

/// `hipLaunchKernel: Returned hipErrorInvalidConfiguration :`.
fn returned(text: &str) -> Option<FailureKind> {
    let (before, rest) = text.split_once(": Returned hipError")?;
    let (call, error) = (before.rsplit([' ', ']']).next()?, rest.split([' ', ':']).next()?);
    let reason = alloc::format!("{call} returned hipError{error}");
    match error {
        "IllegalAddress" => Some(FailureKind::Fault(None)),
        "LaunchFailure" | "Assert" | "LaunchTimeOut" => Some(FailureKind::Aborted(reason)),
        _ => call.contains("Launch").then_some(FailureKind::Refused(reason)),
    }
}
