//! The checks, and the dispatches that they need.

use alloc::{format, string::String, vec, vec::Vec};

use super::Status::{Failed, Passed, Skipped};
use super::pattern::pattern;
use super::probe::{USER_SGPRS, pointer_sgpr};
use super::{Call, Check, Confirmation, Mismatch, Orders, Seen, StandIn, Topic, Verdict};
use crate::launch;
use crate::model::abi::Hidden;
use crate::model::{Descriptor, Kernel, Layout, Preload};

/// A device that can run the probe.
pub trait Bench {
    /// Why a dispatch fails.
    type Error;

    /// Runs the probe once, and gives its report.
    fn dispatch(&mut self, orders: &Orders, stand_in: &StandIn) -> Result<Seen, Self::Error>;

    /// The address of a host function that does [`Call::answer`], or `None` without host atomics.
    fn host_function(&mut self) -> Option<u64>;
}

/// What the runtime's loader made of the kernel.
#[derive(Clone, Debug)]
pub enum Loaded {
    /// In bytes: the segment, the fixed LDS and the fixed scratch.
    Sizes([u32; 3]),
    /// It did not take the code object, for this reason.
    Refused(String),
}

/// Checks `kernel` on `bench`. An error is a dispatch that failed, not a check that did.
///
/// `loads` needs no device, and comes from [`confirm_loads`](crate::check::confirm_loads).
pub fn confirm<B: Bench>(
    bench: &mut B,
    kernel: &Kernel,
    descriptor: Option<&Descriptor>,
    loaded: &Loaded,
    loads: Check,
) -> Result<Confirmation, B::Error> {
    let (layout, sizes) = (&kernel.layout, sizes(kernel, loaded));
    let descriptor = match settings(layout, descriptor) {
        Ok(descriptor) => descriptor,
        Err(cause) => {
            let skipped = |topic| Check::new(topic, Skipped, "no probe was dispatched");
            let bytes = Check::new(Topic::Bytes, Failed, cause);
            let checks =
                vec![sizes, bytes, skipped(Topic::Preload), skipped(Topic::Hostcall), loads];
            return Ok(Confirmation::unprobed(layout, checks));
        }
    };
    let stand_in = StandIn::new(layout, None);
    let mut orders = Orders::new(descriptor.clone(), layout.size());
    let mut seen = bench.dispatch(&orders, &stand_in)?;
    let preload = preload(layout, descriptor.preload(), &seen);
    let lacks_pointer = pointer_sgpr(&descriptor).is_none();
    if lacks_pointer && layout.size() > 0 {
        orders = Orders::with_own_pointer(&descriptor, layout.size());
        seen = bench.dispatch(&orders, &stand_in)?;
    }
    let bytes = bytes(layout, &seen, lacks_pointer);
    let hostcall = hostcall(bench, layout, orders, &bytes)?;

    let is_slot = |arg: &crate::model::Arg| arg.kind.hidden() == Some(Hidden::HostcallBuffer);
    let dead_slot = layout.args.iter().position(is_slot).filter(|_| hostcall.status == Failed);
    let checks = vec![sizes, bytes, preload, hostcall, loads];
    let mut confirmation = Confirmation::probed(layout, checks);
    if let Some(index) = dead_slot {
        confirmation.fields[index] = Verdict::Failed;
    }
    Ok(confirmation)
}

/// The descriptor to run under, or why no probe can stand in for the kernel.
fn settings(layout: &Layout, descriptor: Option<&Descriptor>) -> Result<Descriptor, String> {
    launch::check_fields(layout).map_err(|error| format!("{error}. Correct the metadata"))?;
    let mut descriptor = descriptor
        .ok_or("the kernel's descriptor is missing. Make .symbol name it in the metadata")?
        .clone();
    // Where the processor cannot preload, these bits are reserved.
    if layout.preload == Some(Preload::NONE) {
        (descriptor.preload_dwords, descriptor.preload_offset) = (0, 0);
    }
    let enabled = descriptor.enabled_sgpr_count();
    let wanted = descriptor.user_sgpr_count.max(enabled + descriptor.preload_dwords);
    if wanted > USER_SGPRS {
        return Err(format!(
            "the descriptor asks for {wanted} user SGPRs, and a wave gets {USER_SGPRS} at most"
        ));
    }
    if descriptor.user_sgpr_count < enabled {
        let count = descriptor.user_sgpr_count;
        return Err(format!("the descriptor enables {enabled} user SGPRs, and counts {count}"));
    }
    Ok(descriptor)
}

fn sizes(Kernel { layout, demands, .. }: &Kernel, loaded: &Loaded) -> Check {
    let reported = match loaded {
        Loaded::Sizes(sizes) => sizes,
        Loaded::Refused(cause) => return Check::new(Topic::Sizes, Failed, cause),
    };
    let declared = [
        ("segment", layout.declared_size),
        ("LDS", demands.group_segment_fixed_size),
        ("scratch", demands.private_segment_fixed_size),
    ];
    let (mut status, mut clauses) = (Passed, Vec::new());
    for ((name, declared), &reported) in declared.into_iter().zip(reported) {
        clauses.push(match declared {
            Some(declared) if declared == reported => format!("{name} {reported}"),
            _ if reported == 0 => format!("{name} unspecified"),
            None => format!("{name} {reported} (not in the metadata)"),
            Some(declared) => {
                status = Failed;
                format!("{name} {reported} (the metadata says {declared})")
            }
        });
    }
    Check::new(Topic::Sizes, status, format!("the loader reports {}", clauses.join(", ")))
}

fn bytes(layout: &Layout, seen: &Seen, lacks_pointer: bool) -> Check {
    let size = layout.size();
    if size == 0 {
        return Check::new(Topic::Bytes, Passed, "the probe ran with an empty segment");
    }
    let mismatches = compare(layout, 0, &seen.segment, Preload::NONE);
    let (status, mut message) = match mismatches.iter().map(|run| run.sent.len()).sum() {
        0 => (Passed, format!("the device read all {size} bytes as they were packed")),
        wrong => (Failed, format!("the device read {wrong} of {size} bytes wrongly")),
    };
    if lacks_pointer {
        message += ". The kernel asks for no pointer to them, so a second probe read them";
    }
    Check { mismatches, ..Check::new(Topic::Bytes, status, message) }
}

fn preload(layout: &Layout, preload: Preload, seen: &Seen) -> Check {
    let check = |status, message: &str| Check::new(Topic::Preload, status, message);
    if preload.dwords == 0 {
        return check(Skipped, "the kernel preloads nothing");
    }
    if !seen.skipped_header {
        let message = format!(
            "this firmware does not preload: it runs the kernel's first {} bytes, \
             which must load the arguments themselves",
            Descriptor::PRELOAD_HEADER
        );
        return check(Skipped, &message);
    }
    let (first, bytes) = (preload.first_sgpr, preload.bytes());
    let found = &seen.sgprs[4 * first as usize..][..bytes.len()];
    let mismatches = compare(layout, bytes.start, found, preload);
    let sgprs = match preload.dwords {
        1 => format!("s{first}"),
        dwords => format!("s{first}–s{}", first + dwords - 1),
    };
    let (drawn, size) = (format!("bytes {}–{}", bytes.start, bytes.end - 1), layout.size());
    let check = if bytes.end > size.next_multiple_of(4) {
        check(Failed, &format!("{sgprs} took {drawn}, and the segment ends at {size}"))
    } else if mismatches.is_empty() {
        check(Passed, &format!("{sgprs} held {drawn}"))
    } else {
        check(Failed, &format!("{sgprs} should have held {drawn}"))
    };
    Check { mismatches, ..check }
}

fn hostcall<B: Bench>(
    bench: &mut B,
    layout: &Layout,
    orders: Orders,
    bytes: &Check,
) -> Result<Check, B::Error> {
    let check = |status, message: &str| Ok(Check::new(Topic::Hostcall, status, message));
    let Some(slot) = layout.find(Hidden::HostcallBuffer) else {
        return check(Skipped, "the kernel lists no hostcall slot");
    };
    let (offset, size) = (slot.offset, slot.size);
    let pointer = format!("the pointer at offset {offset}");
    if size != 8 || offset % 4 != 0 {
        return check(Failed, &format!("{size} bytes at offset {offset} are no aligned pointer"));
    }
    if bytes.mismatches.iter().any(|run| (offset..slot.end()).contains(&run.offset)) {
        return check(Failed, &format!("{pointer} arrives damaged, so it was not followed"));
    }
    let Some(function) = bench.host_function() else {
        return check(Failed, "hostcall needs PCIe atomics, and this platform has none");
    };
    let orders = orders.calling(Call { offset, function });
    if bench.dispatch(&orders, &StandIn::new(layout, Some(slot)))?.is_answered {
        check(Passed, &format!("the host answered a call through {pointer}"))
    } else {
        check(Failed, &format!("a call through {pointer} got a wrong answer"))
    }
}

/// Where `found`, which stands for the segment from `start` on, departs from the pattern.
fn compare(layout: &Layout, start: u32, found: &[u8], preload: Preload) -> Vec<Mismatch> {
    let end = start + found.len() as u32;
    let mut runs: Vec<Mismatch> = Vec::new();
    for (part, span) in layout.parts().iter().enumerate() {
        let offsets = span.offset.max(start)..span.end().min(end);
        for (offset, sent) in offsets.clone().zip(pattern(offsets)) {
            let (found, sgpr) = (found[(offset - start) as usize], preload.sgpr_at(offset));
            let goes_on = |run: &Mismatch| {
                (run.part, run.offset + run.sent.len() as u32, run.sgpr) == (part, offset, sgpr)
            };
            match runs.last_mut() {
                _ if found == sent => {}
                Some(run) if goes_on(run) => {
                    run.sent.push(sent);
                    run.found.push(found);
                }
                _ => {
                    runs.push(Mismatch { part, offset, sent: vec![sent], found: vec![found], sgpr })
                }
            }
        }
    }
    runs
}
