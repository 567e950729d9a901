//! Picks, lists and draws the launches of a trace, for `decode`, `run`, `trace` and Python.

use std::io::Write;

use kernarg_core::Selection;
use kernarg_core::link::Side;
use kernarg_core::names::Demangled;
use kernarg_core::trace::{Launch, Row, Trace};
use kernarg_render::plain::safe;
use kernarg_render::{launches, text, trace as words};

use crate::failure::Failure;
use crate::input::Input;
use crate::output;

pub fn selected(input: &Input, selection: &Selection) -> Result<impl Fn(&Row) -> bool, Failure> {
    let (kernels, _) = input.watch(|| input.traced_kernels(selection))?;
    let takes_unknown = selection.kernel.is_none();
    Ok(move |row: &Row| row.kernel().map_or(takes_unknown, |kernel| kernels.contains(&kernel)))
}

/// Prints a line for each selected launch.
pub fn list(
    input: &Input,
    trace: &Trace,
    selection: &Selection,
    as_json: bool,
) -> Result<(), Failure> {
    let is_selected = selected(input, selection)?;
    let mut out = output::stdout();
    let mut json = as_json.then(launches::List::default);
    let names: Vec<_> =
        trace.kernels.iter().map(|kernel| words::name(Some(&kernel.side), 200)).collect();
    for row in trace.rows.iter().filter(|row| is_selected(row)) {
        let launch = input.launch(row).map_err(|error| input.refusal(error))?;
        let written = match (&mut json, launch.kernel) {
            (Some(list), kernel) => {
                let side = kernel.map(|it| &trace.kernels[it].side);
                list.add(&mut out, &launches::of_trace(&launch, side))
            }
            (None, Some(kernel)) => writeln!(out, "{}", words::line(&launch, &names[kernel])),
            (None, None) => writeln!(out, "{}", words::line(&launch, &words::name(None, 0))),
        };
        written.map_err(Failure::Output)?;
    }
    let finished = json.map_or(Ok(()), |list| list.finish(&mut out));
    finished.and_then(|()| out.flush()).map_err(Failure::Output)
}

/// The launch with the number `wanted`, else the trace's default among those selected. A note says
/// which.
pub fn choose(
    input: &Input,
    trace: &Trace,
    selection: &Selection,
    wanted: Option<usize>,
) -> Result<(Side, Launch), Failure> {
    let row = match wanted {
        Some(number) => trace.place_of(number as u64).map(|place| &trace.rows[place]),
        None => trace.default_row(selected(input, selection)?),
    };
    let row =
        row.ok_or_else(|| input.failure("it has no such launch. List them with --launches"))?;
    let (side, launch) = open(input, trace, row)?;
    let hint = if wanted.is_none() && trace.rows.len() > 1 {
        ". Pick another with --launch N"
    } else {
        ""
    };
    output::note(&format!("{}{hint}", words::caption(&launch)), &[]);
    Ok((side, launch))
}

/// A launch, and its kernel.
pub fn open(input: &Input, trace: &Trace, row: &Row) -> Result<(Side, Launch), Failure> {
    let launch = input.launch(row).map_err(|error| input.refusal(error))?;
    let unknown = || input.failure("the layout of that launch's kernel is unknown");
    Ok((trace.kernels[launch.kernel.ok_or_else(unknown)?].side.clone(), launch))
}

/// The diagram with its values, where each pointer leads, and the host's call stacks.
pub fn drawing(side: &Side, launch: &Launch) -> String {
    let (kernel, name) = (&side.kernel, Demangled::new(&side.kernel.name));
    let mut page =
        text::with_values(kernel, &name, side.target.as_slice(), Some(&launch.decoded(kernel)));
    let pointers = words::pointers(launch, &kernel.layout)
        .into_iter()
        .map(|(_, name, place)| format!("{name}: {place}"));
    for lines in [pointers.collect(), launch.stacks.clone()] {
        page.extend(lines.first().map(|_| "\n"));
        page.extend(lines.iter().map(|line| format!("{}\n", safe(line))));
    }
    page
}
