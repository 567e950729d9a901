//! The fields that lie beyond a dump.

use alloc::{format, string::String, vec::Vec};

use super::Capture;
use crate::analysis::check::{Code, Finding, name_at, span};
use crate::model::{Arg, Kernel};

const MOST_NAMED: usize = 32;

pub fn finding(kernel: &Kernel, capture: &Capture) -> Option<Finding> {
    let layout = &kernel.layout;
    let (start, size) = (capture.leading(0..layout.extent()).len() as u32, layout.extent());
    if capture.is_arguments_only || start == size {
        return None;
    }
    let (mut read, mut unread, mut place) = (Vec::new(), 0, 0);
    for arg in &layout.args {
        if capture.get(arg.offset..arg.end()).is_none() {
            match is_read(kernel, arg) {
                Some(false) => unread += 1,
                _ => read.push(name_at(arg, place)),
            }
        }
        place += usize::from(!arg.kind.is_implicit());
    }
    let is_certain = kernel.loads.as_ref().is_some_and(|loads| loads.is_complete);
    let verb = if is_certain { "will" } else { "may" };
    let consequence = match (&read[..], unread) {
        ([], 0) => "No field lies there.".into(),
        ([], _) => "The kernel reads none of the fields there.".into(),
        _ => format!(
            "The kernel {verb} read these from beyond the dump: {}. If the host wrote no more than \
             was dumped, they hold whatever follows in memory. Dump all {size} bytes to see them.",
            named(&read)
        ),
    };
    let (title, lack) = match capture.end() > start {
        true => ("The dump has gaps".into(), format!("byte {start}, and perhaps others after it")),
        false => (format!("The dump ends after {start} of {size} bytes"), span(&(start..size))),
    };
    let message = format!("The dump lacks {lack}. {consequence}");
    Some(Finding::new(Code::DumpShort, Some(start..size), title, message))
}

/// `None` if the code was not read, or not followed to its end.
fn is_read(kernel: &Kernel, arg: &Arg) -> Option<bool> {
    let loads = kernel.loads.as_ref()?;
    let preloaded = kernel.layout.preload.unwrap_or_default().bytes();
    let mut ranges = loads.ranges.iter().chain([&preloaded]);
    let is_read = ranges.any(|load| load.start < arg.end() && arg.offset < load.end);
    (is_read || loads.is_complete).then_some(is_read)
}

fn named(names: &[String]) -> String {
    match names.split_at_checked(MOST_NAMED) {
        Some((first, rest @ [_, ..])) => format!("{} and {} more", first.join(", "), rest.len()),
        _ => names.join(", "),
    }
}
