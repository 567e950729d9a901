//! What a kernel's code loads, in words.

use std::ops::Range;

use kernarg_core::{Kernel, Loads, Part};

const MOST_RUNS: usize = 24;

/// The loads, unless the layout is a projection, which the code was not built for.
pub fn of_layout(kernel: &Kernel) -> Option<&Loads> {
    kernel.loads.as_ref().filter(|_| kernel.layout.projected_from.is_none())
}

/// `None` unless the code was read.
pub fn sentence(kernel: &Kernel) -> Option<String> {
    let loads = of_layout(kernel)?;
    let runs = loads.within(0..u32::MAX);
    let found = format!("The code loads bytes {}", spans(&runs));
    Some(match (runs.is_empty(), loads.is_complete) {
        (true, true) => "The code loads nothing from the segment.".into(),
        (true, false) => {
            "What the code loads is unknown: the pointer could not be followed.".into()
        }
        (false, true) => format!("{found}, and no others."),
        (false, false) => {
            format!("{found}. Whether it reads others is unknown: the pointer escapes.")
        }
    })
}

/// Whether the code loads one field or gap.
pub fn of_part(kernel: &Kernel, part: &Part) -> Option<String> {
    let loads = of_layout(kernel).filter(|_| part.size > 0)?;
    let bytes = part.offset..part.end();
    let preloaded = kernel.layout.preload.unwrap_or_default().bytes();
    let is_preloaded = preloaded.start < bytes.end && bytes.start < preloaded.end;
    Some(match &loads.within(bytes.clone())[..] {
        [] if is_preloaded => "Preloaded".into(),
        [] if loads.is_complete => "Not loaded".into(),
        [] => "Unknown".into(),
        [run] if *run == bytes => "Loaded".into(),
        runs if loads.is_complete => format!("Bytes {} are loaded", spans(runs)),
        runs => format!("Bytes {} are loaded; the rest is unknown", spans(runs)),
    })
}

fn spans(runs: &[Range<u32>]) -> String {
    let span = |run: &Range<u32>| match run.len() {
        1 => run.start.to_string(),
        _ => format!("{}–{}", run.start, run.end - 1),
    };
    let listed = runs.iter().take(MOST_RUNS).map(span).collect::<Vec<_>>().join(", ");
    match runs.len().saturating_sub(MOST_RUNS) {
        0 => listed,
        more => format!("{listed} and {}", crate::escape::plain::count(more, "more range")),
    }
}
