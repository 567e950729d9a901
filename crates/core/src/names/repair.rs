//! Where `cpp_demangle` prints something other than what the name says.

use alloc::{string::String, vec::Vec};

/// Whether the name expands a pack through a pattern, as in `T*...`. The demangler applies the
/// pattern once, to the whole pack, and so prints `float, char*` for `float*, char*`.
pub(super) fn has_pack_pattern(mangled: &str) -> bool {
    // What a type other than a bare template parameter starts with. A match inside an identifier
    // only costs the types.
    let starts_pattern = |c: char| c.is_ascii_digit() || "PROKVrNSUAFMD".contains(c);
    mangled.split("Dp").skip(1).any(|rest| rest.starts_with(starts_pattern))
}

pub(super) fn printed(text: &str) -> String {
    move_modifiers(&drop_empty_packs(text))
}

/// An empty pack leaves its comma behind: `View<float*, >`.
fn drop_empty_packs(text: &str) -> String {
    let mut kept = String::with_capacity(text.len());
    for (index, item) in text.split(", ").enumerate() {
        let is_empty = item.is_empty() || item.trim_start().starts_with(['>', ')']);
        if index > 0 && !is_empty && !kept.ends_with(['<', '(']) {
            kept.push_str(", ");
        } else if kept.ends_with('>') && item.starts_with('>') {
            // As the demangler prints it, which keeps `>>` for the operator.
            kept.push(' ');
        }
        kept.push_str(item);
    }
    kept
}

/// `typename T::value const*` is printed as `State const*::value`.
fn move_modifiers(text: &str) -> String {
    let mut moved = String::with_capacity(text.len());
    // Modifiers that wait for the end of their name, each with its bracket depth.
    let mut waiting: Vec<(usize, String)> = Vec::new();
    let mut depth = 0usize;
    for (at, c) in text.char_indices() {
        if matches!(c, ',' | '>' | ')') {
            while let Some((_, modifiers)) = waiting.pop_if(|(own, _)| *own == depth) {
                moved.truncate(moved.trim_end().len());
                moved.push_str(&modifiers);
            }
        }
        match c {
            '<' | '(' => depth += 1,
            '>' | ')' => depth = depth.saturating_sub(1),
            ':' if text[at..].starts_with("::") => {
                let name = without_modifiers(&moved);
                // After a parameter list they qualify the function that a lambda is written in.
                if name.len() < moved.len() && !name.ends_with(')') {
                    waiting.push((depth, moved.split_off(name.len())));
                }
            }
            _ => {}
        }
        moved.push(c);
    }
    moved.extend(waiting.into_iter().map(|(_, modifiers)| modifiers));
    moved
}

fn without_modifiers(mut text: &str) -> &str {
    const MODIFIERS: [&str; 5] = ["*", "&", " const", " volatile", " restrict"];
    while let Some(rest) = MODIFIERS.iter().find_map(|modifier| text.strip_suffix(modifier)) {
        text = rest;
    }
    text
}
