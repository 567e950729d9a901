//! Host code beside the kernel that it was held against.

use kernarg_core::Kernel;
use kernarg_core::host::Held;

use crate::plain::{count, fit_middle};
use crate::text;

/// How the comparison came out, in a sentence or two.
pub fn verdict(held: &Held, kernel: &Kernel) -> String {
    let form = if held.is_struct { "struct" } else { "signature" };
    let arguments = count(kernel.layout.explicit_args().count(), "argument");
    match held.first_difference {
        Some(byte) => format!("The host's {form} and the kernel disagree from byte {byte}."),
        None if held.labelled.is_some() => format!(
            "The host's {form} agrees with the kernel's {arguments}. \
             The kernel has no names, so these come from the host code."
        ),
        None => format!("The host's {form} agrees with the kernel's {arguments}."),
    }
}

/// For a terminal, with ANSI colours: both diagrams if the two differ, else the kernel's if the
/// host code gave it names. `name` is what to call the kernel.
pub fn text(held: &Held, kernel: &Kernel, name: &str) -> String {
    let title = format!("Kernel {}", fit_middle(name, 60));
    let verdict = verdict(held, kernel);
    let mut text = String::new();
    if held.first_difference.is_some() {
        let name = fit_middle(&held.host.name, 40);
        let title = format!("Host code, as x86-64 lays out {name}");
        text += &text::of_layout(&title, &held.host.layout);
    }
    if held.first_difference.is_some() || held.labelled.is_some() {
        text += &text::of_layout(&title, held.labelled.as_ref().unwrap_or(&kernel.layout));
        return text + &text::paragraph(&verdict, anstyle::Style::new());
    }
    text::paragraph(&format!("{title}: {verdict}"), anstyle::Style::new())
}
