//! The check of `confirm` that needs no device: what the kernel's own code loads, against its layout.

use alloc::{format, string::String, vec::Vec};

use super::{Code, Finding, findings, span};
use crate::launch::confirm::Status::{Failed, Passed, Skipped};
use crate::launch::confirm::{Check, Topic};
use crate::model::Kernel;

const MOST_LISTED: usize = 8;

/// Fails where `check` warns of a load, and passes only if every load is known. It is skipped unless
/// `kernel` was read with its loads, as [`Launchable`](crate::input::Launchable) is.
pub fn confirm_loads(kernel: &Kernel) -> Check {
    let outcome = |status, message: &str| Check::new(Topic::Loads, status, message);
    let Some(loads) = &kernel.loads else {
        return outcome(Skipped, "what the code loads is unknown: it was not read");
    };
    if kernel.layout.projected_from.is_some() {
        return outcome(Skipped, "the code was built for another layout than this projection");
    }
    let mut strays = findings(kernel);
    strays.retain(|finding| matches!(finding.code, Code::LoadPastSegment | Code::LoadUndeclared));
    if let [first, others @ ..] = &strays[..] {
        return outcome(Failed, &failure(first, others));
    }
    let size = kernel.layout.size();
    match (loads.ranges.iter().map(|load| load.end).max(), loads.is_complete) {
        (None, true) => outcome(Passed, "the code loads nothing from the segment"),
        (None, false) => {
            outcome(Skipped, "what the code loads is unknown: the pointer could not be followed")
        }
        (Some(_), false) => outcome(
            Skipped,
            "each load that was found reads a field. Whether there are others is unknown: \
             the pointer escapes",
        ),
        (Some(end), true) if end > size => {
            let over = span(&(size..end));
            let message = format!(
                "each of the code's loads reads a field. One also takes {over}, over the \
                 segment's end, as a load that a compiler widened does"
            );
            outcome(Passed, &message)
        }
        (Some(_), true) => outcome(Passed, "each of the code's loads reads a field"),
    }
}

/// The first finding in full, and the bytes of the others.
fn failure(first: &Finding, others: &[Finding]) -> String {
    let mut message = String::from(first.message.trim_end_matches('.'));
    if let Some(initial) = message.get_mut(..1) {
        initial.make_ascii_lowercase();
    }
    let places = others.iter().filter_map(|finding| finding.bytes.as_ref());
    let places: Vec<_> = places.take(MOST_LISTED).map(span).collect();
    if !places.is_empty() {
        message += &format!(". The layout also lacks {}", places.join(", "));
    }
    if others.len() > MOST_LISTED {
        message += ", and more";
    }
    message
}
