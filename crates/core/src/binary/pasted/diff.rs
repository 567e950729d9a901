//! A unified diff of metadata, as git, GitHub or Phabricator gives it.

use alloc::{format, string::String, vec::Vec};

use super::draft::UNNAMED;
use super::entry::KeyValue;
use super::{Line, SIGNS, file_name, filecheck, read_objects};
use crate::binary::CodeObject;
use crate::binary::metadata::room::Room;
use crate::model::{Cause, Completeness, Kernel, Layout, ObjectInfo, Problem};
use crate::text;

pub(crate) struct Object {
    pub info: ObjectInfo,
    pub kernels: Vec<Kernel>,
    pub problem: Option<Problem>,
}

#[derive(Default)]
pub(crate) struct Diff {
    /// Before and after.
    pub sides: [Vec<Object>; 2],
    /// Changed lines that the hunks give too little around to place.
    pub unplaced: Vec<usize>,
    room: Room,
}

#[derive(Default)]
struct Hunk<'a> {
    file: Option<&'a str>,
    /// Each with its number and its mark: `-`, `+` or a space.
    lines: Vec<(usize, char, &'a str)>,
}

impl Diff {
    /// `None` if `text` is no diff, or has no metadata.
    pub fn read(text: &str) -> Result<Option<Self>, Cause> {
        if !SIGNS.iter().any(|sign| text.contains(sign)) {
            return Ok(None);
        }
        let Some(margin) = text::lines(text).find_map(|(_, line)| margin(&line)) else {
            return Ok(None);
        };
        let lines: Vec<Line> = text::lines(text).filter(|(_, line)| !line.is_empty()).collect();
        let mut diff = Self::default();
        hunks(&lines, margin).iter().try_for_each(|hunk| diff.add(hunk))?;
        Ok((diff.sides.iter().any(|side| !side.is_empty()) || !diff.unplaced.is_empty())
            .then_some(diff))
    }

    fn add(&mut self, hunk: &Hunk) -> Result<(), Cause> {
        let earlier = self.unplaced.len();
        let mut sides = [self.read_side(hunk, '+')?, self.read_side(hunk, '-')?];
        for side in 0..2 {
            let [this, other] = sides.get_disjoint_mut([side, 1 - side]).expect("two sides");
            mirror_unnamed(this, other);
        }
        let has_lost_change = self.unplaced.len() > earlier;
        let has_both = sides.iter().all(|side| !side.is_empty());
        let start = hunk.lines.first().map_or(0, |line| line.0);
        for kernel in sides.iter_mut().flatten().flat_map(|object| &mut object.kernels) {
            if kernel.name == UNNAMED {
                kernel.name = format!("(unnamed, from line {start})");
            }
            if kernel.layout.completeness != Completeness::All && has_both && !has_lost_change {
                kernel.layout.completeness = Completeness::Changed;
            }
        }
        self.sides.iter_mut().zip(sides).for_each(|(all, more)| all.extend(more));
        self.room.check()
    }

    /// The hunk without the lines marked `other`.
    fn read_side(&mut self, hunk: &Hunk, other: char) -> Result<Vec<Object>, Cause> {
        let lines: Vec<_> = hunk.lines.iter().filter(|line| line.1 != other).collect();
        let mut objects = Vec::new();
        for draft in read_objects(lines.iter().map(|line| (line.0, line.2.into())), &mut self.room)?
        {
            for range in &draft.unplaced {
                let from = &lines[lines.partition_point(|line| line.0 < *range.start())..];
                let mut within = from.iter().take_while(|line| range.contains(&line.0));
                let changed = within.find(|line| line.1 != ' ' && is_entry(line.2));
                self.unplaced.extend(changed.map(|line| line.0));
            }
            if draft.kernels.is_empty() && draft.fault.is_none() {
                continue;
            }
            let module = draft.into_module(&mut self.room);
            let code = CodeObject::of_assembly(&module, ObjectInfo::default());
            let (listing, mut info) = (code.kernels(), code.info);
            let names: Vec<_> = hunk.file.into_iter().chain(info.member.as_deref()).collect();
            info.member = Some(names.join(" ")).filter(|name: &String| !name.is_empty());
            objects.push(Object { info, kernels: listing.kernels, problem: listing.problem });
        }
        if objects.is_empty() {
            let renamed = lines.iter().find(|line| line.1 != ' ' && gives_a_name(line.2));
            self.unplaced.extend(renamed.map(|line| line.0));
        }
        Ok(objects)
    }
}

/// A kernel whose name the hunk does not reach is neither new nor gone.
fn mirror_unnamed(this: &[Object], other: &mut Vec<Object>) {
    let is_unnamed = |kernel: &Kernel| kernel.name == UNNAMED;
    let has_unnamed = |object: &Object| object.kernels.iter().any(is_unnamed);
    if other.is_empty() {
        other.extend(this.iter().filter(|object| has_unnamed(object)).map(|object| {
            let version = object.info.version;
            let layout = Layout { version, completeness: Completeness::Some, ..Layout::default() };
            let kernels = [Kernel::new(UNNAMED.into(), layout)].into();
            Object { info: object.info.clone(), kernels, problem: None }
        }));
    }
}

/// v2's `Name` is left out, since any YAML may have that.
fn gives_a_name(line: &str) -> bool {
    let text = filecheck::parse(line).map_or(line, |directive| directive.pattern);
    KeyValue::parse_all(0, text).iter().any(|entry| matches!(&*entry.key, ".name" | ".symbol"))
}

fn is_entry(line: &str) -> bool {
    let entries = |text| !KeyValue::parse_all(0, text).is_empty();
    filecheck::parse(line).map_or(entries(line), |it| it.step.is_some() && entries(it.pattern))
}

/// The indentation of a line that only a diff has. `- .size: 8` may be an item of a list.
pub(super) fn margin(line: &str) -> Option<usize> {
    let text = line.trim_start();
    let is_removal = |rest: &str| {
        is_entry(rest)
            && (rest.starts_with("    ") || rest.trim_start().starts_with(['-', ';', '/']))
    };
    let is_diff = text.starts_with("@@ -")
        || text.strip_prefix('+').is_some_and(is_entry)
        || line.strip_prefix('-').is_some_and(is_removal);
    is_diff.then_some(line.len() - text.len())
}

fn hunks<'a>(lines: &'a [Line], margin: usize) -> Vec<Hunk<'a>> {
    let (mut hunks, mut hunk) = (Vec::new(), Hunk::default());
    for (number, line) in lines {
        let indent = line.len() - line.trim_start_matches([' ', '\t']).len();
        let line = &line[margin.min(indent)..];
        let header = line.strip_prefix("+++ ").or(line.strip_prefix("--- "));
        let is_path = line.contains('/') && !line.contains(' ') && !line.starts_with(['+', '-']);
        let path = header.or(is_path.then_some(line));
        match line.chars().next().unwrap_or(' ') {
            mark @ ('+' | '-' | ' ') if header.is_none() => {
                hunk.lines.push((*number, mark, line.get(1..).unwrap_or_default()));
            }
            '\\' => {}
            // A copy from a page can lose the space before a line of context.
            _ if is_entry(line) && !line.starts_with('@') || line.starts_with(';') => {
                hunk.lines.push((*number, ' ', line));
            }
            _ => {
                let path = path.and_then(|path| path.split('\t').next());
                let name = path.filter(|&path| path != "/dev/null");
                let file =
                    name.and_then(|path| path.rsplit('/').next()).map(file_name).or(hunk.file);
                let done = core::mem::replace(&mut hunk, Hunk { file, lines: Vec::new() });
                hunks.extend((!done.lines.is_empty()).then_some(done));
            }
        }
    }
    hunks.push(hunk);
    hunks
}
