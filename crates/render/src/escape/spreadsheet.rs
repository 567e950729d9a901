//! Text that a spreadsheet takes for neither a formula nor a number.

use std::borrow::Cow;

use super::plain;

/// A `'` goes before whatever does not start as a name does. Some locales end a cell at a
/// semicolon, so what follows one gets the same.
pub fn text(text: &str) -> Cow<'_, str> {
    let is_inert = |part: &str| {
        let start = part.strip_prefix('(').unwrap_or(part);
        part.is_empty() || start.starts_with(|c: char| c.is_alphabetic() || c == '_')
    };
    let safe = plain::safe(text);
    if safe.split(';').all(is_inert) {
        return safe;
    }
    let marked = |part| format!("{}{part}", if is_inert(part) { "" } else { "'" });
    Vec::from_iter(safe.split(';').map(marked)).join(";").into()
}
