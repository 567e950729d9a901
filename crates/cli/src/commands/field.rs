//! What `--field` names.

use kernarg_core::text::integer;
use kernarg_core::{Layout, Part};
use kernarg_render::describe;

/// Its place among the layout's `parts`. `field` is a name, or the offset of a byte.
pub fn find_part(layout: &Layout, parts: &[Part], field: &str) -> Option<usize> {
    if let Ok(offset) = integer::unsigned::<u32>(field) {
        return parts.iter().position(|part| (part.offset..part.end()).contains(&offset));
    }
    let labels = describe::labels(layout, parts);
    let by_name = |name: &str| labels.iter().position(|label| label.name == name);
    by_name(field)
        .or_else(|| by_name(field.strip_prefix("hidden_")?))
        .or_else(|| labels.iter().position(|label| label.short_name == field))
}
