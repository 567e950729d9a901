//! Metadata that was copied out of its code object: `llvm-readelf --notes`, bare YAML, the
//! FileCheck lines of a test, or a diff of one of these. Any of them may be a fragment.

mod diff;
mod draft;
mod entry;
mod filecheck;
mod reader;

use alloc::{borrow::Cow, format, string::String, vec::Vec};

use crate::binary::assembly::Module;
use crate::binary::metadata::room::Room;
use crate::model::{Cause, limits};
pub(crate) use diff::{Diff, Object};
use entry::KeyValue;
use filecheck::Step;
use reader::Gatherer;

/// A cleaned line and its number.
type Line<'a> = (usize, Cow<'a, str>);

/// Text that has none of these is spared the reading.
pub(crate) const SIGNS: [&str; 7] = [
    "amdhsa.kernels",
    "alue_kind",
    "ValueKind",
    "kernarg_segment",
    "KernargSegment",
    ".offset:",
    "HSA Metadata",
];

/// A file's name is copied to each of its code objects, so a false one is cut short.
fn file_name(name: &str) -> &str {
    &name[..name.floor_char_boundary(limits::PATH_LENGTH.max as usize)]
}

/// It fails only past a limit for the whole text.
pub(crate) fn read_modules<'a>(
    lines: impl Iterator<Item = Line<'a>>,
) -> Result<Vec<Module>, Cause> {
    let mut room = Room::default();
    let mut marked = None;
    let lines = lines.inspect(|(number, line)| {
        marked = marked.or_else(|| diff::margin(line).and(Some(*number)));
    });
    let mut objects = read_objects(lines, &mut room)?;
    // Read as one text, the two sides of a diff would make a layout that neither has.
    if let Some(line) = marked.filter(|_| !objects.is_empty()) {
        let message = format!(
            "this is a diff. Open it by itself, as plain text of at most {} MiB",
            limits::LINK_TEXT.max >> 20
        );
        let fault = Some(Cause::Syntax { line, message });
        objects = [draft::Object { fault, ..Default::default() }].into();
    }
    let modules = objects.into_iter().map(|object| object.into_module(&mut room)).collect();
    room.check().and(Ok(modules))
}

/// Each FileCheck prefix tells of another build, so each is read by itself.
fn read_objects<'a>(
    lines: impl Iterator<Item = Line<'a>>,
    room: &mut Room,
) -> Result<Vec<draft::Object>, Cause> {
    let mut gatherers: Vec<Gatherer> = Vec::new();
    let mut places = hashbrown::HashMap::<String, usize>::new();
    let mut last_prefix = String::new();
    for (line, text) in lines.filter(|(_, text)| !text.trim().is_empty()) {
        let (prefix, mut step, text) = match filecheck::parse(&text) {
            Some(filecheck::Directive { step: None, .. }) => continue,
            Some(found) => {
                (file_name(found.prefix), found.step.unwrap_or(Step::Later), found.pattern)
            }
            None => ("", Step::Plain, &*text),
        };
        if step != Step::Plain && last_prefix != prefix {
            last_prefix = prefix.into();
            step = if step == Step::Next { Step::Later } else { step };
        }
        let entries = KeyValue::parse_all(line, text);
        if !places.contains_key(prefix) {
            match limits::PASTED_PREFIXES.check(gatherers.len() as u64 + 1) {
                // Any line of a log may look like a directive.
                Err(_) if entries.is_empty() && !prefix.is_empty() => continue,
                Err(cause) if !prefix.is_empty() => return Err(cause),
                _ => places.insert(prefix.into(), gatherers.len()),
            };
            gatherers.push(Gatherer::new(prefix));
        }
        gatherers[places[prefix]].read(line, step, text, entries, room)?;
    }
    let objects = gatherers.into_iter().flat_map(|gatherer| gatherer.finish(room)).collect();
    room.check().and(Ok(objects))
}
