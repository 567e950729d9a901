//! What is said on standard error when the program has ended.

use std::collections::HashSet;
use std::io::Write;

use kernarg_core::check::Severity;
use kernarg_core::trace::Group;
use kernarg_render::plain::count;
use kernarg_render::{findings, trace as words};

use super::file::TraceFile;
use crate::input::Input;
use crate::{output, traced};

const MOST_TOLD: usize = 20;

/// From the file, as any reader will find it. Says whether anything is wrong.
pub fn print(file: &TraceFile, has_stopped: bool) -> bool {
    let path = file.path.display().to_string();
    if let Some(error) = &file.failure {
        output::error(
            &format!(
                "{path}: cannot write it: {error}. The program went on, and later launches are missing"
            ),
            &[],
        );
    }
    let input = Input::open_quietly(&file.path).map_err(crate::failure::Failure::report);
    let Some((input, trace)) = input.as_ref().ok().and_then(|input| Some((input, input.trace()?)))
    else {
        return true;
    };
    let mut faults = trace.verdict();
    faults.retain(|group| group.finding.severity() > Severity::Note);

    let mut text = format!("\nkernarg trace: {}", words::tally(trace));
    let mut drawn = HashSet::new();
    for Group { kernel, finding, launch, count, .. } in faults.iter().take(MOST_TOLD) {
        text += &format!("\n{}", findings::in_full(finding));
        let Some((number, kernel)) = launch.zip(*kernel) else { continue };
        let side = &trace.kernels[kernel].side;
        text += &format!(
            "  {}, of {}.\n",
            words::occurrences(number, *count),
            words::name(Some(side), 60)
        );
        let launch = trace
            .place_of(number)
            .filter(|_| drawn.insert(number))
            .and_then(|at| input.launch(&trace.rows[at]).ok());
        text.extend(launch.map(|launch| format!("\n{}", traced::drawing(side, &launch))));
    }
    if faults.len() > MOST_TOLD {
        text += &format!(
            "\nAnd {}: kernarg check lists all.\n",
            count(faults.len() - MOST_TOLD, "more finding")
        );
    }
    let total = |severity: Severity| {
        count(faults.iter().filter(|it| it.finding.severity() == severity).count(), severity.name())
    };
    let omitted =
        trace.kernels.iter().map(|kernel| kernel.launches).sum::<u64>() > trace.rows.len() as u64;
    text += if has_stopped {
        "\nThe program was ended before that launch reached the GPU."
    } else {
        ""
    };
    text += if omitted {
        "\nThe file was full, so it keeps only the later launches and the faulty ones."
    } else {
        ""
    };
    text += &format!(
        "\n{}, {}. The trace is in {}.\n",
        total(Severity::Error),
        total(Severity::Warning),
        kernarg_render::plain::safe(&path)
    );
    let _ = anstream::stderr().write_all(text.as_bytes());
    trace.notes.iter().for_each(|note| output::note(note, &[]));
    !faults.is_empty() || file.failure.is_some()
}
