//! Captured values, in the words of a table.

use kernarg_core::decode::{BETWEEN_READINGS, Decoded};
use kernarg_core::{Layout, Part, PartKind};

use crate::escape::plain::safe;
use crate::words::members;

/// Stands for a value whose bytes were not all captured.
pub const UNKNOWN: &str = "?";

/// Safe text for a part's row in a table, then for each of [`members::of_part`]. A gap has none,
/// and nor has a struct whose members follow.
pub fn of_part(decoded: &Decoded, layout: &Layout, part: &Part) -> Vec<Option<String>> {
    let PartKind::Arg(index) = part.kind else { return vec![None] };
    let Some(field) = decoded.fields.get(index) else { return vec![None] };
    let spell = |value: &Option<String>| safe(value.as_deref().unwrap_or(UNKNOWN)).into_owned();
    let mut values = field.members.iter().map(spell);
    let inner = members::of_part(layout, part).into_iter();
    let own = field.members.is_empty().then(|| spell(&field.shown()));
    [own].into_iter().chain(inner.map(|inner| inner.name.and_then(|_| values.next()))).collect()
}

/// What a reader needs to know about the values.
pub fn remarks(decoded: &Decoded) -> Vec<String> {
    let values = || decoded.fields.iter().map(|field| field.value.as_deref());
    let address =
        decoded.address.map(|at| format!("The dump starts at {at:#x}, taken as offset 0."));
    let untyped = (values().flatten().any(|value| value.contains(BETWEEN_READINGS)))
        .then(|| "A value of unknown type is given in each reading.".into());
    let unknown = (values().any(|value| value.is_none()))
        .then(|| format!("{UNKNOWN} marks a field that was not captured."));
    let derived = (decoded.fields.iter().any(|field| field.is_derived))
        .then(|| "* marks a value derived from the packet: the log does not show it.".into());
    [address, untyped, derived, unknown].into_iter().flatten().collect()
}

/// Leaves out whole readings where it can: a float cut before its exponent is another number.
pub(crate) fn fit(value: &str, columns: usize) -> String {
    let fewer =
        value.rmatch_indices(BETWEEN_READINGS).map(|(at, or)| format!("{}{or}…", &value[..at]));
    let mut forms = [value.to_owned()].into_iter().chain(fewer);
    let whole = forms.find(|form| crate::escape::plain::width(form) <= columns);
    crate::escape::plain::fit(whole.as_deref().unwrap_or(value), columns)
}
