//! The words for the launches of a trace.

use kernarg_core::Layout;
use kernarg_core::link::Side;
use kernarg_core::names::Demangled;
use kernarg_core::trace::{Launch, Trace};

use crate::escape::plain::{count, fit_middle, thousands};

/// Where a finding comes up.
pub fn occurrences(first: u64, all: u64) -> String {
    match all {
        1 => format!("In launch {first}"),
        _ => format!("In {} launches, from launch {first}", thousands(all as usize)),
    }
}

/// Its grid and group.
pub fn shape(launch: &Launch) -> String {
    super::shape(launch.grid, launch.group)
}

/// Which launch a diagram shows.
pub fn caption(launch: &Launch) -> String {
    format!("launch {}, of process {}: {}", launch.number, launch.pid, shape(launch))
}

/// A kernel's name for a list.
pub fn name(side: Option<&Side>, columns: usize) -> String {
    side.map_or("(unknown code)".into(), |side| {
        fit_middle(&Demangled::new(&side.kernel.name).name, columns)
    })
}

/// One line of a list of launches.
pub fn line(launch: &Launch, name: &str) -> String {
    let codes: String =
        launch.findings.iter().map(|finding| format!("  [{}]", finding.code.name())).collect();
    format!("{:<6} pid {:<7} {:<32} {name}{codes}", launch.number, launch.pid, shape(launch))
}

/// For each sound pointer, its offset, its name and where it points.
pub fn pointers(launch: &Launch, layout: &Layout) -> Vec<(u32, String, String)> {
    let name = |offset: u32| {
        let (index, arg) = layout
            .explicit_args()
            .enumerate()
            .find(|(_, arg)| (arg.offset..arg.end()).contains(&offset))?;
        let (own, inside) =
            (arg.name.clone().unwrap_or(format!("arg{index}")), offset - arg.offset);
        Some(match arg.members.iter().find(|member| member.offset == inside) {
            Some(member) => format!("{own}.{}", member.name),
            None if arg.size > 8 => format!("{own}+{inside}"),
            None => own,
        })
    };
    let row = |(offset, allocation, into): (u32, &std::ops::Range<u64>, u64)| {
        let place = format!(
            "offset {into} in {} bytes at {:#x}",
            allocation.end - allocation.start,
            allocation.start
        );
        (offset, fit_middle(&name(offset).unwrap_or_default(), 28), place)
    };
    launch.pointers().map(row).collect()
}

/// How many launches each kernel had, the most first.
pub fn tally(trace: &Trace) -> String {
    const MOST_LISTED: usize = 20;
    let mut kernels: Vec<_> = trace.kernels.iter().filter(|kernel| kernel.launches > 0).collect();
    kernels.sort_by_key(|kernel| std::cmp::Reverse(kernel.launches));
    let all = kernels.iter().map(|kernel| kernel.launches as usize).sum::<usize>()
        + trace.rows.iter().filter(|row| row.kernel().is_none()).count();
    let mut text = format!(
        "{} launch{} of {}\n",
        thousands(all),
        if all == 1 { "" } else { "es" },
        count(kernels.len(), "kernel")
    );
    for kernel in kernels.iter().take(MOST_LISTED) {
        text += &format!(
            "{:>11}  {}\n",
            thousands(kernel.launches as usize),
            name(Some(&kernel.side), 66)
        );
    }
    let more = kernels.len().saturating_sub(MOST_LISTED);
    text + &if more > 0 {
        format!("{:>11}  and {}\n", "", count(more, "more kernel"))
    } else {
        String::new()
    }
}
