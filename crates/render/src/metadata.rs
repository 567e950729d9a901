//! A kernel's raw metadata as YAML, in the style of `llvm-readelf --notes`.

use std::cell::Cell;

use kernarg_core::{Descriptor, limits};
use rmpv::{ValueRef, decode::Error};

use crate::json::is_unprintable;

/// The top-level keys of the kernel's own document and that kernel alone, then its descriptor.
///
/// `documents` is `CodeObject::metadata`, and `place` is `Listing::place_in_metadata`.
pub fn of_kernel(documents: &[Vec<u8>], place: usize, descriptor: Option<&Descriptor>) -> String {
    Metadata::parse(documents).of_kernel(place, descriptor)
}

/// A code object's documents, parsed once for many kernels.
#[derive(Default)]
pub struct Metadata<'a> {
    documents: Vec<Document<'a>>,
    /// By place. `None` is the entry that damage cut off.
    kernels: Vec<Option<Entry<'a>>>,
    /// How many more bytes of top-level keys may be written.
    repeats_left: Cell<u64>,
    is_too_deep: bool,
}

#[derive(Default)]
struct Document<'a> {
    pairs: Vec<(ValueRef<'a>, ValueRef<'a>)>,
    /// Its bytes that are no kernel's, and so are written with each.
    shared_size: usize,
}

struct Entry<'a> {
    document: usize,
    /// Which top-level key lists it.
    key: usize,
    value: ValueRef<'a>,
}

impl<'a> Metadata<'a> {
    pub fn parse(documents: &'a [Vec<u8>]) -> Self {
        let mut metadata = Self::default();
        for bytes in documents {
            metadata.documents.push(Document { shared_size: bytes.len(), ..Document::default() });
            *metadata.repeats_left.get_mut() += limits::REPEATED_METADATA.of(bytes.len() as u64);
            // The listing reports damage; this keeps whatever came before it.
            let _ = metadata.read_document(bytes);
        }
        metadata
    }

    fn read_document(&mut self, mut bytes: &'a [u8]) -> Option<()> {
        let document = self.documents.len() - 1;
        let Document { pairs, shared_size } = &mut self.documents[document];
        let mut read_value = |bytes: &mut &'a [u8]| {
            let value = read_value(bytes);
            self.is_too_deep |= matches!(value, Err(Error::DepthLimitExceeded));
            value.ok()
        };
        for index in 0..rmp::decode::read_map_len(&mut bytes).ok()? as usize {
            let key = read_value(&mut bytes)?;
            let lists_kernels = matches!(&key, ValueRef::String(key)
                if matches!(key.as_bytes(), b"amdhsa.kernels" | b"Kernels"));
            let mut items = bytes;
            let Some(count) =
                rmp::decode::read_array_len(&mut items).ok().filter(|_| lists_kernels)
            else {
                pairs.push((key, read_value(&mut bytes)?));
                continue;
            };
            pairs.push((key, ValueRef::Array(Vec::new())));
            for _ in 0..count {
                let before = items.len();
                let entry =
                    read_value(&mut items).map(|value| Entry { document, key: index, value });
                *shared_size -= before - items.len();
                self.kernels.push(entry);
                self.kernels.last()?.as_ref()?;
            }
            bytes = items;
        }
        Some(())
    }

    pub fn of_kernel(&self, place: usize, descriptor: Option<&Descriptor>) -> String {
        let mut yaml = String::new();
        if let Some(Some(entry)) = self.kernels.get(place) {
            let Document { pairs, shared_size } = &self.documents[entry.document];
            let (mut pairs, key) = match self.repeats_left.get().checked_sub(*shared_size as u64) {
                Some(left) => {
                    self.repeats_left.set(left);
                    (pairs.clone(), entry.key)
                }
                None => {
                    let cause = limits::REPEATED_METADATA.exceeded();
                    yaml += &format!("# The other keys are {cause}. Select fewer kernels.\n");
                    (vec![pairs[entry.key].clone()], 0)
                }
            };
            pairs[key].1 = ValueRef::Array(vec![entry.value.clone()]);
            yaml += "---\n";
            write_block(&mut yaml, &ValueRef::Map(pairs), 0);
            yaml += "...\n";
        } else {
            yaml += "# The metadata of this kernel cannot be read.\n";
        }
        if self.is_too_deep {
            yaml += &format!("# Some of it is {}.\n", limits::METADATA_NESTING.exceeded());
        }
        yaml + &descriptor.map_or("# No kernel descriptor could be read.\n".into(), describe)
    }
}

fn read_value<'a>(bytes: &mut &'a [u8]) -> Result<ValueRef<'a>, Error> {
    // rmpv counts two levels for each map or array, and up to three for a string.
    let depth = 2 * limits::METADATA_NESTING.max as usize + 4;
    rmpv::decode::read_value_ref_with_max_depth(bytes, depth)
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

fn is_block(value: &ValueRef) -> bool {
    match value {
        ValueRef::Map(pairs) => !pairs.is_empty(),
        ValueRef::Array(items) => !items.is_empty(),
        _ => false,
    }
}

/// Writes whole lines. The first continues the current line, which may hold a dash.
fn write_block(yaml: &mut String, value: &ValueRef, indent: usize) {
    let start_line = |yaml: &mut String| {
        if yaml.ends_with('\n') {
            *yaml += &" ".repeat(indent);
        }
    };
    match value {
        ValueRef::Map(pairs) if is_block(value) => {
            for (key, value) in pairs {
                start_line(yaml);
                let key = inline(key) + ":";
                *yaml += &if is_block(value) { key + "\n" } else { format!("{key:<16} ") };
                write_block(yaml, value, indent + 2);
            }
        }
        ValueRef::Array(items) if is_block(value) => {
            for item in items {
                start_line(yaml);
                *yaml += "- ";
                write_block(yaml, item, indent + 2);
            }
        }
        _ => *yaml += &(inline(value) + "\n"),
    }
}

fn inline(value: &ValueRef) -> String {
    match value {
        ValueRef::Nil => "~".into(),
        ValueRef::String(text) => quoted(&String::from_utf8_lossy(text.as_bytes())),
        ValueRef::Binary(bytes) | ValueRef::Ext(_, bytes) => format!("{bytes:?}"),
        ValueRef::Array(items) => {
            format!("[{}]", items.iter().map(inline).collect::<Vec<_>>().join(", "))
        }
        ValueRef::Map(pairs) => {
            let pair = |(key, value): &(_, _)| format!("{}: {}", inline(key), inline(value));
            format!("{{{}}}", pairs.iter().map(pair).collect::<Vec<_>>().join(", "))
        }
        ValueRef::Boolean(_) | ValueRef::Integer(_) | ValueRef::F32(_) | ValueRef::F64(_) => {
            value.to_string()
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
