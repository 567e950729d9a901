//! Where `cpp_demangle` prints something other than what the name says.

use alloc::{string::String, vec::Vec};

use memchr::memmem;

use super::brackets::punctuation;

const MODIFIERS: [&str; 5] = ["*", "&", " const", " volatile", " restrict"];

/// Whether the name expands a pack through a pattern, as in `T*...`. The demangler applies the
/// pattern once, to the whole pack, and so prints `float, char*` for `float*, char*`.
pub(super) fn has_pack_pattern(mangled: &str) -> bool {
    // What a type other than a bare template parameter starts with. A match inside an identifier
    // only costs the types.
    let starts_pattern = |c: char| c.is_ascii_digit() || "PROKVrNSUAFMD".contains(c);
    memmem::find_iter(mangled.as_bytes(), "Dp")
        .any(|at| mangled[at + 2..].starts_with(starts_pattern))
}

pub(super) fn printed(mut text: String) -> String {
    // Few names need either repair, and searching is much faster than rewriting.
    if has_empty_pack(text.as_bytes()) {
        text = drop_empty_packs(&text);
    }
    if has_modifier_before_scope(text.as_bytes()) {
        text = move_modifiers(&text);
    }
    text
}

fn has_empty_pack(text: &[u8]) -> bool {
    any_three(text, |a, b, c| {
        (a == b',') & (b == b' ') & matches!(c, b'>' | b')' | b',' | b' ')
            | matches!(a, b'<' | b'(') & (b == b',') & (c == b' ')
    })
}

fn has_modifier_before_scope(text: &[u8]) -> bool {
    let last_bytes = MODIFIERS.map(|it| it.as_bytes()[it.len() - 1]);
    let may_end_modifier = |byte| last_bytes.iter().fold(false, |any, &it| any | (it == byte));
    let follows_modifier = |at| MODIFIERS.iter().any(|it| text[..at].ends_with(it.as_bytes()));
    any_three(text, |a, b, c| may_end_modifier(a) & (b == b':') & (c == b':'))
        && memchr::memchr_iter(b':', text)
            .any(|at| text[at..].starts_with(b"::") && follows_modifier(at))
}

/// It has no early exit, so the compiler tests many places at once.
fn any_three(text: &[u8], test: impl Fn(u8, u8, u8) -> bool) -> bool {
    let from = |skipped| text.get(skipped..).unwrap_or_default();
    let triples = text.iter().zip(from(1)).zip(from(2));
    triples.fold(false, |found, ((&a, &b), &c)| found | test(a, b, c))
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
    let (mut depth, mut copied) = (0usize, 0);
    for (at, c) in punctuation(text) {
        let ends_name = matches!(c, b',' | b'>' | b')');
        if c == b':' || ends_name && !waiting.is_empty() {
            moved.push_str(&text[copied..at]);
            copied = at;
        }
        while let Some((_, modifiers)) = waiting.pop_if(|(own, _)| ends_name && *own == depth) {
            moved.truncate(moved.trim_end().len());
            moved.push_str(&modifiers);
        }
        match c {
            b'<' | b'(' => depth += 1,
            b'>' | b')' => depth = depth.saturating_sub(1),
            b':' if text[at..].starts_with("::") => {
                let name = without_modifiers(&moved);
                // After a parameter list they qualify the function that a lambda is written in.
                if name.len() < moved.len() && !name.ends_with(')') {
                    waiting.push((depth, moved.split_off(name.len())));
                }
            }
            _ => {}
        }
    }
    moved.push_str(&text[copied..]);
    moved.extend(waiting.into_iter().map(|(_, modifiers)| modifiers));
    moved
}

fn without_modifiers(mut text: &str) -> &str {
    while let Some(rest) = MODIFIERS.iter().find_map(|modifier| text.strip_suffix(modifier)) {
        text = rest;
    }
    text
}
