//! Metadata that was copied out of its code object: `llvm-readelf --notes`, bare YAML, the
//! FileCheck lines of a test, or a diff of one of these. Any of them may be a fragment.

mod diff;
mod draft;
mod entry;
mod filecheck;
mod reader;

use alloc::{borrow::Cow, format, string::String, vec::Vec};

use crate::assembly::Module;
pub use crate::assembly::has_metadata_block;
use crate::{Cause, limits, text};
pub use diff::{Diff, Object};
use entry::Entry;
use filecheck::Step;
use reader::Reader;

/// A cleaned line and its number.
type Line<'a> = (usize, Cow<'a, str>);

/// A quick test that spares other text the reading.
fn may_hold_metadata(text: &str) -> bool {
    let signs = ["amdhsa.kernels", "alue_kind", "ValueKind", "kernarg_segment", "KernargSegment"];
    signs.iter().chain(&[".offset:", "HSA Metadata"]).any(|sign| text.contains(sign))
}

/// A file's name is copied to each of its code objects, so a false one is cut short.
fn file_name(name: &str) -> &str {
    &name[..name.floor_char_boundary(limits::PATH_LENGTH.max as usize)]
}

pub(crate) fn read_modules(text: &str) -> Vec<Module> {
    if !may_hold_metadata(text) {
        return Vec::new();
    }
    let lines: Vec<Line> = text::lines(text).collect();
    let mut objects = read_objects(lines.iter().map(|(number, line)| (*number, &**line)));
    // Read as one text, the two sides of a diff would make a layout that neither has.
    let marked = lines.iter().find(|(_, line)| diff::margin(line).is_some());
    if let Some(&(line, _)) = marked.filter(|_| !objects.is_empty()) {
        let message = format!(
            "this is a diff. Open it by itself, as plain text of at most {} MiB",
            limits::LINK_TEXT.max >> 20
        );
        let fault = Some(Cause::Syntax { line, message });
        objects = [draft::Object { fault, ..Default::default() }].into();
    }
    objects.into_iter().map(draft::Object::into_module).collect()
}

enum Content {
    Entry(Entry),
    Other(String),
}

struct Token {
    line: usize,
    step: Step,
    content: Content,
}

/// Each FileCheck prefix tells of another build, so each is read by itself.
fn read_objects<'a>(lines: impl Iterator<Item = (usize, &'a str)>) -> Vec<draft::Object> {
    let mut streams: Vec<(&str, Vec<Token>)> = Vec::new();
    let (mut places, mut last_prefix) = (hashbrown::HashMap::new(), "");
    for (line, text) in lines.filter(|(_, text)| !text.trim().is_empty()) {
        let (prefix, mut step, text) = match filecheck::parse(text) {
            Some(filecheck::Directive { step: None, .. }) => continue,
            Some(found) => (found.prefix, found.step.unwrap_or(Step::Later), found.pattern),
            None => ("", Step::Plain, text),
        };
        if step != Step::Plain && core::mem::replace(&mut last_prefix, prefix) != prefix {
            step = if step == Step::Next { Step::Later } else { step };
        }
        let place = *places.entry(prefix).or_insert_with(|| {
            streams.push((prefix, Vec::new()));
            streams.len() - 1
        });
        let entries = Entry::parse_all(line, text);
        let other = entries.is_empty().then(|| Content::Other(text.trim().into()));
        let contents = entries.into_iter().map(Content::Entry).chain(other);
        streams[place].1.extend(contents.map(|content| Token { line, step, content }));
    }
    streams.iter().flat_map(|(prefix, tokens)| Reader::read(prefix, tokens)).collect()
}
