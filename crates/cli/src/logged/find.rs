//! Pairs a launch with its kernel in the input.

use std::collections::HashSet;

use kernarg_core::Selection;
use kernarg_core::decode::{Capture, Decoded};
use kernarg_core::hip_log::Log;
use kernarg_core::input::{Error, Examined, Match, Named, Object, Summary};
use kernarg_core::link::Side;
use kernarg_render::{hip_log as words, plain};

use crate::failure::Failure;
use crate::input::Input;
use crate::output;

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
    let labelled = |build: &Build| {
        let mut layout = build.kernel.layout.clone();
        build.demangled.label(&mut layout);
        layout
    };
    let layouts: Vec<_> = builds.iter().map(labelled).collect();
    let fitting = launch
        .candidates(builds.iter().zip(&layouts).map(|(it, layout)| (it, &*it.kernel.name, layout)));
    let [found] = fitting.kernels[..] else {
        let kernels = fitting.kernels.into_iter().cloned().collect::<Vec<_>>();
        return Err(input.refusal(Error::several(kernels.len(), kernels)));
    };
    let only = Selection {
        is_exact: true,
        object: Some(found.object),
        ..Selection::kernel(&found.kernel.name)
    };
    let (found, _) = input.watch(|| input.one::<Examined>(&only))?;
    let side = input.as_side(found.kernel.into(), found.info.target);
    let decoded = log.decode(place, &side.kernel).map_err(|error| input.failure(error))?;
    let capture = launch.capture(&side.kernel).map_err(|error| input.failure(error))?;
    let others = if log.count > 1 && wanted.is_none() { latest(log) } else { Vec::new() };
    let hint = if others.is_empty() { "" } else { ". Pick another with --launch N:" };
    output::note(&format!("{}{hint}", words::caption(log, launch)), &others);
    if let Some(doubt) = words::doubt(launch, fitting.names) {
        output::note(
            &format!("{doubt}. They have one layout. This is the first: pick another with -k"),
            &[],
        );
    }
    Ok((side, capture, decoded))
}

fn numbered(log: &Log, number: usize) -> Result<usize, Failure> {
    log.launches.iter().position(|launch| launch.number == number).ok_or_else(|| {
        let message = format!("there is no launch {number}. Give 1 to {}:", log.count);
        Failure::Input { message, details: latest(log) }
    })
}

/// The latest first, but those that may have failed before all others.
fn last_of_each_kernel(log: &Log) -> Vec<usize> {
    let mut places: Vec<_> = (0..log.launches.len()).rev().collect();
    places.sort_by_cached_key(|&at| !log.may_have_failed(&log.launches[at]));
    let mut names = HashSet::new();
    places.retain(|&at| names.insert(&log.launches[at].name));
    places
}

/// A kernel in one code object.
type Build = Match<Summary>;

/// The first of `candidates` whose kernel is in the input, with each build of that.
fn latest_match(
    input: &Input,
    selection: &Selection,
    log: &Log,
    mut candidates: &[usize],
) -> Result<Option<(usize, Vec<Build>)>, Failure> {
    let mut found: Option<(usize, Vec<Build>)> = None;
    input.print_each(selection, |mut object: Object<Named<Summary>>| {
        for entry in std::mem::take(&mut object.kernels) {
            let fits = |&at: &usize| log.launches[at].is_of(&entry.kernel.name, &entry.demangled);
            let Some(rank) = candidates.iter().position(fits) else { continue };
            candidates = &candidates[..=rank];
            found.take_if(|(place, _)| *place != candidates[rank]);
            let (_, builds) = found.get_or_insert((candidates[rank], Vec::new()));
            builds.push(Match::new(&object, entry));
        }
        Ok(())
    })?;
    Ok(found)
}

fn latest(log: &Log) -> Vec<String> {
    let shown = &log.launches[log.launches.len().saturating_sub(MOST_LISTED)..];
    let earlier = log.count - shown.len();
    let more = (earlier > 0).then(|| format!("{earlier} earlier: list them with --launches"));
    more.into_iter()
        .chain(shown.iter().map(|launch| plain::fit(&words::line(launch), 160)))
        .collect()
}
