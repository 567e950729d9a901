//! The words about a planned layout.

use kernarg_core::plan::Plan;

use crate::{plain, text};

/// Whether another order of the arguments would save bytes, and which.
pub fn summary(plan: &Plan) -> String {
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

/// The summary, wrapped for a terminal.
pub fn paragraph(plan: &Plan) -> String {
    textwrap::fill(&summary(plan), text::COLUMNS)
}
