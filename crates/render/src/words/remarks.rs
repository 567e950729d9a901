//! Sentences that stand beside a layout: on an OpenMP region, a planned order, or a device report.

use kernarg_core::launch::confirm::{Report, Status, Verdict};
use kernarg_core::openmp::{Mode, Region};
use kernarg_core::plan::Plan;
use kernarg_core::{Kernel, Layout};

use crate::escape::plain::{self, count, fit};
use crate::words::describe;

/// Where the region stands in its source, and its mode where that is known.
pub fn openmp_origin(kernel: &Kernel) -> Option<String> {
    let region = Region::parse(&kernel.name)?;
    let function = plain::fit_middle(&region.demangled().to_string(), 160);
    let mode = kernel.openmp.map(|environment| match environment.mode {
        Mode::Unknown(number) => format!(", unknown mode {number}"),
        mode => format!(", {} mode", mode.name()),
    });
    let (line, mode) = (region.line, mode.unwrap_or_default());
    Some(format!("OpenMP target region in {function}, line {line}{mode}"))
}

/// What the runtime passes as `dyn_ptr`, if the kernel has one.
pub fn dyn_ptr(kernel: &Kernel) -> Option<String> {
    let environment = kernel.openmp?;
    environment.dyn_ptr_index(&kernel.layout)?;
    let value = match environment.reduction_bytes() {
        0 => "all ones, as this region needs no reduction buffer".into(),
        bytes => format!("a record that points to {bytes} bytes for the teams' reduction"),
    };
    Some(format!("The OpenMP runtime supplies dyn_ptr: {value}."))
}

/// Whether another order of the arguments would save bytes, and which.
pub fn reordering(plan: &Plan) -> String {
    let Some(better) = &plan.reordering else {
        return "No other order of the arguments would save bytes.".into();
    };
    let layout = &plan.kernel.layout;
    let name = |&index: &usize| {
        let arg = &layout.args[index];
        let unnamed = || format!("arg{index} ({})", arg.type_name.as_deref().unwrap_or("?"));
        plain::fit(&arg.name.clone().unwrap_or_else(unnamed), 60)
    };
    let order: Vec<String> = better.order.iter().map(name).collect();
    let (saved, size) = (better.saved, layout.size());
    let order = order.join(", ");
    format!("Reordering would save {saved} bytes, from {size} to {}: {order}.", size - saved)
}

/// [`reordering`], wrapped for a terminal.
pub fn reordering_paragraph(plan: &Plan) -> String {
    textwrap::fill(&reordering(plan), plain::COLUMNS)
}

const MOST_NAMED: usize = 8;

/// What the report claims, labelled as the sender's word.
pub fn device_report(report: &Report, layout: &Layout) -> String {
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
    let loads = match report.loads {
        Some(Status::Passed) => "The code's loads fit the layout",
        Some(Status::Failed) => "The code loads bytes that the layout lacks",
        Some(Status::Skipped) => "Whether the code's loads fit the layout is unknown",
        None => "The code's loads were not part of it",
    };
    format!("The sender's report, not checked here: {claim}. {loads}.")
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
