//! A kernel's raw metadata as YAML, in the style of `llvm-readelf --notes`.

use kernarg_core::input::RawMetadata;
use kernarg_core::metadata::Node;
use kernarg_core::{Descriptor, limits};

use crate::reports::json::is_unprintable;

/// The top-level keys of the kernel's own document and that kernel alone, then its descriptor.
pub fn of_kernel(RawMetadata { excerpt, descriptor, .. }: &RawMetadata) -> String {
    let mut yaml = String::new();
    if excerpt.lacks_shared_keys {
        let cause = limits::REPEATED_METADATA.exceeded();
        yaml += &format!("# The other keys are {cause}. Select fewer kernels.\n");
    }
    if excerpt.pairs().next().is_some() {
        yaml += "---\n";
        excerpt.pairs().for_each(|(key, value)| write_pair(&mut yaml, key, value, 0));
        yaml += "...\n";
    } else {
        yaml += "# The metadata of this kernel cannot be read.\n";
    }
    if excerpt.is_too_deep {
        yaml += &format!("# Some of it is {}.\n", limits::METADATA_NESTING.exceeded());
    }
    yaml + &descriptor.as_ref().map_or("# No kernel descriptor could be read.\n".into(), describe)
}

/// As comments, so that the YAML holds only what the note does.
fn describe(descriptor: &Descriptor) -> String {
    let registers = |first: u32, count: u32| match count {
        1 => format!("s{first}"),
        _ => format!("s[{first}:{}]", first + count - 1),
    };
    let mut text = String::from("# Kernel descriptor, decoded:\n");
    let mut line = |key: &str, value: String| text += &format!("#   {key:<28} {value}\n");
    let unspecified = if descriptor.kernarg_size == 0 { " (unspecified)" } else { "" };
    line("kernarg_size", format!("{}{unspecified}", descriptor.kernarg_size));
    line("group_segment_fixed_size", descriptor.group_segment_size.to_string());
    line("private_segment_fixed_size", descriptor.private_segment_size.to_string());
    line("user_sgpr_count", descriptor.user_sgpr_count.to_string());
    for (name, range) in descriptor.user_sgprs() {
        line(name, registers(range.start, range.end - range.start));
    }
    let preload = descriptor.preload();
    if preload.dwords > 0 {
        let (bytes, sgprs) = (preload.bytes(), registers(preload.first_sgpr, preload.dwords));
        line("kernarg_preload_length", preload.dwords.to_string());
        line("kernarg_preload_offset", descriptor.preload_offset.to_string());
        line("preloaded", format!("bytes {} to {} in {sgprs}", bytes.start, bytes.end - 1));
    }
    text
}

fn is_block(value: &Node) -> bool {
    match value {
        Node::Map(pairs) => !pairs.is_empty(),
        Node::List(items) => !items.is_empty(),
        _ => false,
    }
}

fn start_line(yaml: &mut String, indent: usize) {
    if yaml.ends_with('\n') {
        *yaml += &" ".repeat(indent);
    }
}

fn write_pair(yaml: &mut String, key: &Node, value: &Node, indent: usize) {
    start_line(yaml, indent);
    let key = inline(key) + ":";
    *yaml += &if is_block(value) { key + "\n" } else { format!("{key:<16} ") };
    write_block(yaml, value, indent + 2);
}

/// Writes whole lines. The first continues the current line, which may hold a dash.
fn write_block(yaml: &mut String, value: &Node, indent: usize) {
    match value {
        Node::Map(pairs) if is_block(value) => {
            pairs.iter().for_each(|(key, value)| write_pair(yaml, key, value, indent))
        }
        Node::List(items) if is_block(value) => {
            for item in items {
                start_line(yaml, indent);
                *yaml += "- ";
                write_block(yaml, item, indent + 2);
            }
        }
        _ => *yaml += &(inline(value) + "\n"),
    }
}

fn inline(value: &Node) -> String {
    match value {
        Node::Nil => "~".into(),
        Node::Boolean(value) => value.to_string(),
        Node::Integer(value) => value.to_string(),
        Node::Float(value) => value.to_string(),
        Node::Text(text) => quoted(text),
        Node::Bytes(bytes) => format!("{bytes:?}"),
        Node::List(items) => {
            format!("[{}]", items.iter().map(inline).collect::<Vec<_>>().join(", "))
        }
        Node::Map(pairs) => {
            let pair = |(key, value): &(_, _)| format!("{}: {}", inline(key), inline(value));
            format!("{{{}}}", pairs.iter().map(pair).collect::<Vec<_>>().join(", "))
        }
    }
}

/// Digits stay bare: metadata that was YAML holds its numbers as strings.
fn quoted(text: &str) -> String {
    let is_word = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '.');
    if text.starts_with(is_word)
        && !text.ends_with(' ')
        && text.chars().all(|c| is_word(c) || matches!(c, '-' | ' '))
    {
        return text.into();
    }
    if !text.contains(is_unprintable) {
        return format!("'{}'", text.replace('\'', "''"));
    }
    let escape = |c: char| match c {
        '"' | '\\' => format!("\\{c}"),
        _ if !is_unprintable(c) => c.into(),
        '\0'..='\u{ffff}' => format!("\\u{:04x}", c as u32),
        _ => format!("\\U{:08x}", c as u32),
    };
    format!("\"{}\"", text.chars().map(escape).collect::<String>())
}
