//! The words for a launch in a HIP log.

use kernarg_core::hip_log::{Launch, Log};
use kernarg_core::launch::Geometry;
use kernarg_core::names::Demangled;

use crate::escape::plain;

/// One line of a list of launches.
pub fn line(launch: &Launch) -> String {
    let geometry = launch.geometry.map_or_else(|| "no packet".into(), geometry);
    let name = Demangled::new(&launch.name).to_string();
    format!(
        "{:<4} line {:<6} {geometry:<32} {}{}",
        launch.number,
        launch.line,
        rank(launch),
        plain::safe(&name)
    )
}

fn rank(launch: &Launch) -> String {
    match &*launch.process.rank {
        "" => String::new(),
        rank => format!("{} ", plain::fit(rank, 40)),
    }
}

/// Which launch a diagram shows.
pub fn caption(log: &Log, launch: &Launch) -> String {
    let geometry = launch.geometry.map_or_else(|| "its packet is unknown".into(), geometry);
    format!("launch {} of {}, at line {}: {geometry}", launch.number, log.count, launch.line)
}

/// Says which name was looked for.
pub fn not_found(launch: &Launch) -> String {
    let Launch { number, line, name, .. } = launch;
    format!("no kernel is named {}, as launch {number} at line {line} is", plain::safe(name))
}

/// That the log does not tell which of so many kernels was launched, if they are more than one.
pub fn doubt(launch: &Launch, kernels: usize) -> Option<String> {
    let cause = match launch.may_be_cut() {
        true => "the runtime cut this launch's name short",
        false => "the log has this launch's name only demangled",
    };
    let kernels = (kernels > 1).then(|| plain::count(kernels, "kernel"))?;
    Some(format!("{cause}, and {kernels} fit that name and the arguments"))
}

fn geometry(geometry: Geometry) -> String {
    super::shape(geometry.grid(), geometry.group())
}
