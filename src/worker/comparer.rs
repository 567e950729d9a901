//! Compares two uploads as `kernarg diff` does, which for libraries takes seconds.

use kernarg_core::Selection;
use kernarg_core::input::{Compared, PerSideArgs, SideError};
use kernarg_render::diff::{self, KernelChange, Report};
use kernarg_render::export::html;
use kernarg_render::plain::{fit, safe};

use super::files::{Input, Uploaded};
use super::protocol::{self, Change, Changes, Comparison, Topic};

/// The columns of a title or a message that the page shows.
const MOST_COLUMNS: usize = 400;

pub fn compare(question: Comparison, uploads: [Uploaded; 2]) -> protocol::Report {
    match read(&question, uploads) {
        Ok(compared) => protocol::Report::Changes(changes(&compared, &question.base)),
        Err(SideError { side, error }) => {
            protocol::Report::Refused { side, reason: error.to_string() }
        }
    }
}

fn read(question: &Comparison, [old, new]: [Uploaded; 2]) -> Result<Compared, SideError> {
    let open = |side: usize, upload| {
        let input = Input::open(upload).map_err(|error| SideError { side, error })?;
        Ok(match question.sides[side] {
            Some(part) => input.into_side(part),
            None => input,
        })
    };
    let [old_target, new_target] =
        question.targets.clone().map(|targets| targets.map(Some)).unwrap_or_default();
    let per_side = PerSideArgs { old_target, new_target, new_kernel: None };
    Compared::read(&open(0, old)?, Some(&open(1, new)?), &Selection::default(), &per_side)
}

fn changes(compared: &Compared, base: &str) -> Changes {
    let [old, new] = compared.items();
    let report = Report::new(&compared.changes(), [&old, &new]);
    let change = |entry: &KernelChange| {
        let has_old_name =
            entry.old.is_some_and(|at| safe(&old[at].demangled.name) == entry.kernel);
        Change {
            kernels: [entry.old, entry.new],
            named_side: usize::from(!has_old_name),
            message: fit(&entry.message, MOST_COLUMNS),
        }
    };
    let link = |entry: &KernelChange| compared.link_to([entry.old, entry.new]);
    let url = |entry: &KernelChange| link(entry)?.url(base).ok();
    Changes {
        summary: report.summary(),
        markdown: diff::report_markdown(&report, [&old, &new], url),
        html: html::of_changes(&report, [&old, &new], link),
        topics: report.topics().iter().map(|own| topic(&report, own)).collect(),
        entries: report.entries.iter().map(change).collect(),
    }
}

fn topic(report: &Report, topic: &diff::Topic) -> Topic {
    let kernels = topic.entries.iter().filter(|entry| !entry.is_whole_target);
    Topic {
        class: topic.class,
        title: fit(&topic.title, MOST_COLUMNS),
        extent: topic.extent(),
        entries: kernels.filter_map(|entry| report.entries.element_offset(entry)).collect(),
    }
}
