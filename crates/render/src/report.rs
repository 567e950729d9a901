//! The words for a device report that came in a link.

use kernarg_core::Layout;
use kernarg_core::confirm::{Report, Verdict};

use crate::describe;
use crate::plain::{count, fit};

const MOST_NAMED: usize = 8;

/// What the report claims, labelled as the sender's word.
pub fn sentence(report: &Report, layout: &Layout) -> String {
    let place = format!("on {}, under {}", fit(&report.device, 60), fit(&report.runtime, 40));
    let (confirmed, all) = (report.count(Verdict::Confirmed), count(layout.args.len(), "field"));
    let failed = failed_names(report, layout);
    let claim = if !failed.is_empty() {
        format!("confirmation failed {place}. Failed: {failed}. {confirmed} of {all} confirmed")
    } else if !report.confirmed {
        format!("confirmation failed {place}, in no one field. {confirmed} of {all} confirmed")
    } else {
        format!("{confirmed} of {all} confirmed {place}")
    };
    format!("The sender's report, not checked here: {claim}.")
}

fn failed_names(report: &Report, layout: &Layout) -> String {
    let fields = describe::arg_labels(layout).into_iter().zip(&report.fields);
    let failed = fields.filter(|&(_, &verdict)| verdict == Verdict::Failed);
    let names: Vec<_> = failed.take(MOST_NAMED).map(|(label, _)| fit(&label.name, 40)).collect();
    match report.count(Verdict::Failed).saturating_sub(MOST_NAMED) {
        0 => names.join(", "),
        more => format!("{} and {more} more", names.join(", ")),
    }
}
