//! Pairs a launch with its kernel in the input.

use std::collections::HashSet;

use kernarg_core::decode::{Capture, Decoded};
use kernarg_core::hip_log::Log;
use kernarg_core::link::Side;
use kernarg_core::{Kernel, Layout};
use kernarg_render::{hip_log as words, plain};

use crate::failure::Failure;
use crate::input::Input;
use crate::output;
use crate::read::{Detail, each_object, one_kernel};
use crate::selection::Selection;

const MOST_LISTED: usize = 10;

/// The launch with the number `wanted`, else the last of a kernel that `-k` names, else the log's
/// default. A note says which it is.
pub fn choose(
    input: &Input,
    selection: &Selection,
    log: &Log,
    wanted: Option<usize>,
) -> Result<(Side, Capture, Decoded), Failure> {
    let candidates = match (wanted, &selection.kernel) {
        (Some(number), _) => vec![numbered(log, number)?],
        (None, Some(_)) => last_of_each_kernel(log),
        (None, None) => vec![log.default_launch()],
    };
    let Some((place, builds)) = latest_match(input, selection, log, &candidates)? else {
        let cause = match (&selection.kernel, wanted) {
            (Some(name), None) => format!("the log has no launch of a kernel that {name} selects"),
            _ => words::not_found(&log.launches[candidates[0]]),
        };
        let cause =
            format!("{cause}. Open the binary that has it, or pick another with --launch N:");
        return Err(input.failure(cause).with_details(latest(log)));
    };
    let launch = &log.launches[place];
    let fitting: Vec<_> = builds.iter().filter(|(_, it)| launch.capture(it).is_ok()).collect();
    let first = fitting.first().copied().unwrap_or(&builds[0]);
    let side = one_kernel(input, &narrowed(selection, first, &fitting))?;
    let decoded = log.decode(place, &side.kernel).map_err(|error| input.failure(error))?;
    let capture = launch.capture(&side.kernel).map_err(|error| input.failure(error))?;
    let others = if log.count > 1 && wanted.is_none() { latest(log) } else { Vec::new() };
    let hint = if others.is_empty() { "" } else { ". Pick another with --launch N:" };
    output::note(&format!("{}{hint}", words::caption(log, launch)), &others);
    let names: HashSet<_> = fitting.iter().map(|(_, kernel)| &kernel.name).collect();
    if let Some(doubt) = words::doubt(launch, names.len()) {
        output::note(&format!("{doubt}. This is the first: pick another with -k"), &[]);
    }
    Ok((side, capture, decoded))
}

fn numbered(log: &Log, number: usize) -> Result<usize, Failure> {
    log.launches.iter().position(|launch| launch.number == number).ok_or_else(|| {
        let message = format!("there is no launch {number}. Give 1 to {}:", log.count);
        Failure::Input { message, details: latest(log) }
    })
}

/// The latest first.
fn last_of_each_kernel(log: &Log) -> Vec<usize> {
    let mut names = HashSet::new();
    (0..log.launches.len()).rev().filter(|&at| names.insert(&log.launches[at].name)).collect()
}

/// A kernel, and the place of its code object.
type Build = (usize, Kernel);

/// The first of `candidates` whose kernel is in the input, with each build of that.
fn latest_match(
    input: &Input,
    selection: &Selection,
    log: &Log,
    mut candidates: &[usize],
) -> Result<Option<(usize, Vec<Build>)>, Failure> {
    let mut found: Option<(usize, Vec<Build>)> = None;
    each_object(input, selection, Detail::Listing, |object| {
        for entry in object.entries {
            let fits = |&at: &usize| log.launches[at].is_of(&entry.kernel.name, &entry.demangled);
            let Some(rank) = candidates.iter().position(fits) else { continue };
            candidates = &candidates[..=rank];
            found.take_if(|(place, _)| *place != candidates[rank]);
            let (_, builds) = found.get_or_insert((candidates[rank], Vec::new()));
            builds.push((object.index, entry.kernel));
        }
        Ok(())
    })?;
    Ok(found)
}

/// A log names no GPU. Where every build that fits the launch has one layout, any will do.
fn narrowed(selection: &Selection, (object, kernel): &Build, fitting: &[&Build]) -> Selection {
    let own = fitting.iter().filter(|(_, it)| it.name == kernel.name);
    let layouts: HashSet<&Layout> = own.map(|(_, it)| &it.layout).collect();
    let object = if layouts.len() > 1 { selection.object } else { Some(*object) };
    Selection { kernel: Some(kernel.name.clone()), object, target: selection.target.clone() }
}

fn latest(log: &Log) -> Vec<String> {
    let shown = &log.launches[log.launches.len().saturating_sub(MOST_LISTED)..];
    let earlier = log.count - shown.len();
    let more = (earlier > 0).then(|| format!("{earlier} earlier: list them with --launches"));
    more.into_iter()
        .chain(shown.iter().map(|launch| plain::fit(&words::line(launch), 160)))
        .collect()
}
