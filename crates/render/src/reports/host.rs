//! Host code beside the kernel that it was compared with.

use anstyle::Style;
use kernarg_core::Kernel;
use kernarg_core::host::HostComparison;

use crate::draw::text;
use crate::escape::plain::{count, fit_middle, safe};

/// Says that the names in a diagram are not the kernel's own.
pub const NAMES_ARE_THE_HOSTS: &str = "The kernel has no names, so these come from the host code.";

/// How the comparison came out, and what was compared.
pub fn verdict(comparison: &HostComparison, kernel: &Kernel) -> String {
    let form = if comparison.host.is_struct { "struct" } else { "signature" };
    let arguments = count(kernel.layout.explicit_args().count(), "argument");
    let outcome = match comparison.first_difference {
        Some(byte) => format!("The host's {form} and the kernel disagree from byte {byte}."),
        None => format!("The host's {form} agrees with the kernel's {arguments}."),
    };
    let parts = [Some(outcome), Some(safe(&comparison.taken).into()), untyped_note(comparison)];
    parts.into_iter().flatten().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ")
}

/// Says what an agreement does not cover, if anything.
pub fn untyped_note(comparison: &HostComparison) -> Option<String> {
    let values = count(comparison.untyped, "value");
    (comparison.untyped > 0 && comparison.first_difference.is_none()).then(|| format!("The kernel gives no type to go by for {values}, so an integer could pass for a float there."))
}

/// The verdict for a terminal, after `name`, which is what to call the kernel.
pub fn heading(comparison: &HostComparison, kernel: &Kernel, name: &str) -> String {
    text::paragraph(
        &format!("Kernel {}: {}", fit_middle(name, 60), verdict(comparison, kernel)),
        Style::new(),
    )
}

/// For a terminal, with ANSI colours: both diagrams if the two differ, else the kernel's if the
/// host code gave it names.
pub fn diagrams(comparison: &HostComparison, kernel: &Kernel, name: &str) -> Option<String> {
    if comparison.first_difference.is_some() {
        return Some(both_diagrams(comparison, kernel, name));
    }
    let diagram = text::of_layout(&title(name), comparison.labelled.as_ref()?);
    Some(diagram + &text::paragraph(NAMES_ARE_THE_HOSTS, Style::new()))
}

/// The host's, then the kernel's.
pub fn both_diagrams(comparison: &HostComparison, kernel: &Kernel, name: &str) -> String {
    let host = &comparison.host.sent;
    let host_title = format!("Host code, as x86-64 lays out {}", fit_middle(&host.name, 40));
    text::of_layout(&host_title, &host.layout) + &text::of_layout(&title(name), &kernel.layout)
}

fn title(name: &str) -> String {
    format!("Kernel {}", fit_middle(name, 60))
}
