//! Metadata that says less than the code needs.

use alloc::{format, vec::Vec};

use super::{Code, Finding, Reads, is_called_padding, name_at, span};
use crate::model::abi::ValueKind;
use crate::model::{Arg, Completeness, Kernel};

pub(super) fn args_missing(kernel: &Kernel) -> Option<Finding> {
    let layout = Some(&kernel.layout)
        .filter(|it| it.args.is_empty() && it.completeness == Completeness::All)?;
    let loaded = kernel.loads.iter().flat_map(|loads| &loads.ranges).map(|load| load.end).max();
    let (fact, end) = match layout.size() {
        0 => (format!("The code loads up to byte {}", loaded? - 1), loaded?),
        size => (format!("The segment has {size} bytes"), size),
    };
    let message = format!(
        "{fact}, but the metadata lists no argument. HIP and OpenCL copy only the arguments that are listed, so under them the kernel gets nothing from the host. List them in .args."
    );
    Some(Finding::new(Code::ArgsMissing, Some(0..end), "The metadata lists no argument", message))
}

pub(super) fn is_pad(arg: &Arg) -> bool {
    arg.kind == ValueKind::ByValue && arg.name.as_deref().is_some_and(is_called_padding)
}

pub(super) fn split_arguments(kernel: &Kernel) -> Vec<Finding> {
    let args = &kernel.layout.args;
    let is_candidate = |pair: &[Arg]| {
        is_pad(&pair[1])
            && !is_pad(&pair[0])
            && pair[0].kind == ValueKind::ByValue
            && pair[0].size == 4
            && pair[1].offset == pair[0].end()
            && pair[0].offset.is_multiple_of(8)
    };
    let candidates: Vec<_> =
        args.windows(2).enumerate().filter(|(_, pair)| is_candidate(pair)).collect();
    // Compilers join the loads of neighbours, so for them one load is not one value.
    if candidates.is_empty() || !kernel.layout.lacks_types() {
        return Vec::new();
    }
    let reads = Reads::of(kernel);
    let finding = |(place, pair): (usize, &[Arg])| {
        let bytes = Some(pair[0].offset..pair[0].offset.saturating_add(8))
            .filter(|bytes| reads.loads_as_one(bytes))?;
        let name = name_at(&pair[0], place);
        let message = format!(
            "The code loads {} as one value, but the metadata declares {name} with 4 bytes, and then a pad. A launcher that sends one struct is not affected. One that goes by the metadata, as with kernelParams, loses the upper half. Declare {name} with .size 8.",
            span(&bytes)
        );
        Some(Finding::new(
            Code::SplitArgument,
            Some(bytes),
            format!("{name} is loaded with the pad after it"),
            message,
        ))
    };
    candidates.into_iter().filter_map(finding).collect()
}
