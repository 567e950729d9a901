//! Gathers entries into arguments, kernels and code objects.

use alloc::{collections::VecDeque, format, string::String, vec::Vec};
use core::mem::take;

use super::draft::{Kernel, Map, Object};
use super::entry::{KeyValue, Owner, looks_like_entry};
use super::file_name;
use super::filecheck::Step;
use crate::binary::metadata::room::Room;
use crate::model::{Cause, target};

/// How many entries ahead may say whose an entry is.
const LOOKAHEAD: usize = 8;

#[derive(Default)]
pub struct Gatherer {
    prefix: String,
    /// The latest entries, which wait for those that follow them.
    waiting: VecDeque<(KeyValue, Step)>,
    /// The whole text's, while a line is read.
    room: Room,
    done: Vec<Object>,
    object: Object,
    kernel: Kernel,
    arg: Map,
    /// Who had the last entry, and so has the list items that follow it.
    last_owner: Option<Owner>,
    /// Within `llvm-readelf`'s output for a file, all notes are of one code object.
    in_notes: bool,
    /// Whether `llvm-readobj` wrote the text. Its own `Name` and `Size` look like v2's keys.
    is_readobj: bool,
    in_readobj_note: bool,
}

impl Gatherer {
    pub fn new(prefix: &str) -> Self {
        Self { prefix: prefix.into(), ..Self::default() }
    }

    /// Takes the line `text`, which has these `entries`.
    pub fn read(
        &mut self,
        line: usize,
        step: Step,
        text: &str,
        mut entries: Vec<KeyValue>,
        room: &mut Room,
    ) -> Result<(), Cause> {
        self.follow_readobj(text.trim());
        entries.retain(|entry| !entry.is_v2() || !self.is_readobj || self.in_readobj_note);
        for entry in &entries {
            room.take(entry.key.len());
            room.take(entry.value.len());
        }
        self.room = take(room);
        if entries.is_empty() {
            self.place_waiting(0);
            self.other(text.trim(), line, step);
        }
        for entry in entries {
            self.waiting.push_back((entry, step));
            self.place_waiting(LOOKAHEAD);
        }
        *room = take(&mut self.room);
        room.check()
    }

    pub fn finish(mut self, room: &mut Room) -> Vec<Object> {
        self.room = take(room);
        self.place_waiting(0);
        self.end_object();
        *room = self.room;
        self.done
    }

    fn follow_readobj(&mut self, text: &str) {
        let starts = ["Format: elf64-amdgpu", "NoteSection", "Notes [", "Name: .note"];
        if starts.iter().any(|start| text.starts_with(start)) || self.is_readobj && text == "}" {
            (self.is_readobj, self.in_readobj_note) = (true, false);
        } else if text.contains("HSA Metadata:") || matches!(text, "---" | "Kernels:") {
            self.in_readobj_note = true;
        }
    }

    fn place_waiting(&mut self, keep: usize) {
        while self.waiting.len() > keep
            && let Some((entry, step)) = self.waiting.pop_front()
        {
            self.entry(&entry, step);
        }
    }

    fn entry(&mut self, entry: &KeyValue, step: Step) {
        let owner = match entry.owner {
            Owner::Either => self.owner_of(entry, step),
            owner => owner,
        };
        match owner {
            Owner::Document => self.document_entry(entry, step),
            Owner::Arg => self.arg_entry(entry, step),
            _ => self.kernel_entry(entry, step),
        }
        self.last_owner = Some(owner);
    }

    /// By the keys that follow in the same item, else by indentation if that can be trusted.
    fn owner_of(&self, entry: &KeyValue, step: Step) -> Owner {
        let mut same_item =
            self.waiting.iter().map(|(next, _)| next).take_while(|next| !next.has_dash);
        let next = same_item.find(|next| next.owner != Owner::Either).map(|next| next.owner);
        let is_aligned = step == Step::Plain
            && self.arg.0.first().is_some_and(|first| first.column == entry.column)
            && (!entry.has_dash || next.is_none())
            && (entry.has_dash || entry.column > 0 || self.arg.0[0].line == entry.line);
        let opens_list = entry.has_dash && self.kernel.awaits_args() && next.is_none();
        if next == Some(Owner::Arg) || is_aligned || opens_list {
            Owner::Arg
        } else {
            Owner::Kernel
        }
    }

    fn document_entry(&mut self, entry: &KeyValue, step: Step) {
        self.close_args(step);
        self.end_kernel();
        let opens_list = matches!(&*entry.key, "amdhsa.kernels" | "Kernels");
        let repeats = self.object.entries.has(&entry.key);
        if repeats && !self.in_notes {
            self.end_object();
        }
        self.object.has_kernel_list |= opens_list;
        self.object.entries.0.retain(|earlier| earlier.key != entry.key);
        self.object.entries.push(entry);
    }

    fn arg_entry(&mut self, entry: &KeyValue, step: Step) {
        if self.kernel.has_ended_args || self.is_out_of_order(".args", step) {
            self.end_kernel();
        }
        if entry.has_dash || self.arg.0.is_empty() || self.arg.has(&entry.key) {
            self.end_arg(entry.has_dash && step == Step::Plain);
            let is_adjacent = entry.has_dash && matches!(step, Step::Plain | Step::Next);
            self.kernel.has_holes |= !is_adjacent || !self.kernel.entries.has_args();
        }
        self.arg.push(entry);
    }

    fn kernel_entry(&mut self, entry: &KeyValue, step: Step) {
        self.close_args(step);
        if entry.has_dash
            || self.kernel.entries.has(&entry.key)
            || self.is_out_of_order(&entry.key, step)
        {
            self.end_kernel();
        }
        if self.kernel.entries.0.is_empty() {
            self.kernel.is_unbroken = entry.has_dash;
        } else {
            self.kernel.is_unbroken &= matches!(step, Step::Plain | Step::Next);
        }
        self.kernel.entries.push(entry);
    }

    /// LLVM prints the keys of v3 and later sorted, so a test that goes back is at the next kernel.
    fn is_out_of_order(&self, key: &str, step: Step) -> bool {
        let last = self.kernel.entries.0.last();
        step == Step::Later && last.is_some_and(|last| !last.is_v2() && *last.key > *key)
    }

    fn other(&mut self, text: &str, line: usize, step: Step) {
        let file = text.strip_prefix("File: ").map(file_name);
        if file.is_some() || text.starts_with("Displaying notes found") {
            let label = self.object.label.clone();
            self.end_object();
            (self.object.label, self.in_notes) = (file.map(String::from).or(label), true);
        } else if text == "..." && self.kernel.has_code_props() || text.starts_with(".end_amd") {
            self.close_args(step);
            self.end_kernel();
        } else if target::starts_triple(text) || text.starts_with(".amdgcn_target") {
            self.object.target = target::in_triple(text.trim_end_matches('"'));
        } else if looks_like_entry(text) && step == Step::Plain && self.is_in_kernel() {
            let message = format!("cannot read \"{text}\". Write it as `key: value`");
            self.fail(line, message);
        } else if let (Some(item), Some(list)) = (text.strip_prefix("- "), self.open_list()) {
            list.value.pop();
            list.value += &format!("{}{item}]", if list.value.is_empty() { "[" } else { "," });
            self.room.take(item.len());
        } else if self.is_in_kernel()
            && !text.starts_with(['#', ';', '/'])
            && !text.starts_with(".L")
            // A log's page has each line's number between the lines.
            && !text.bytes().all(|byte| byte.is_ascii_digit())
        {
            // An ellipsis, a prompt or a pattern: arguments may be missing here.
            self.end_arg(false);
            self.kernel.is_interrupted = true;
            self.kernel.is_unbroken = false;
        }
    }

    fn is_in_kernel(&self) -> bool {
        !self.arg.0.is_empty() || !self.kernel.entries.0.is_empty()
    }

    fn open_list(&mut self) -> Option<&mut KeyValue> {
        let last = match self.last_owner? {
            Owner::Document => self.object.entries.0.last_mut(),
            Owner::Kernel => self.kernel.entries.0.last_mut(),
            _ => None,
        };
        let is_list = |entry: &KeyValue| entry.value.is_empty() || entry.value.ends_with(']');
        last.filter(|last| is_list(last) && !matches!(&*last.key, ".args" | "Args"))
    }

    fn fail(&mut self, line: usize, message: String) {
        self.object.fault.get_or_insert(Cause::Syntax { line, message });
        self.kernel.has_holes = true;
    }

    /// Another entry than an argument's follows.
    fn close_args(&mut self, step: Step) {
        if self.last_owner == Some(Owner::Arg) {
            self.end_arg(step == Step::Plain);
            self.kernel.has_ended_args = true;
            self.kernel.has_last_arg =
                matches!(step, Step::Plain | Step::Next) && !self.kernel.is_interrupted;
        }
    }

    /// `is_whole` if the text surely holds the argument's last line.
    fn end_arg(&mut self, is_whole: bool) {
        let arg = take(&mut self.arg);
        let Some(first) = arg.0.first() else { return };
        self.kernel.has_holes |= take(&mut self.kernel.is_interrupted);
        let lines = first.line..=arg.0[arg.0.len() - 1].line;
        let missing = arg.missing_key();
        if let Some(key) = missing.filter(|_| is_whole && first.has_dash) {
            self.fail(first.line, format!("this argument has no {key}. Copy all of its lines"));
        }
        // In v2 an offset follows from all the arguments before it.
        if missing.is_some() || first.is_v2() && (self.kernel.has_holes || self.kernel.has_lost) {
            self.kernel.has_lost = true;
            self.room.take(size_of_val(&lines));
            self.object.unplaced.push(lines);
        } else {
            self.kernel.has_holes |= self.kernel.has_lost;
            self.kernel.add(&arg, &mut self.room);
        }
    }

    fn end_kernel(&mut self) {
        self.end_arg(false);
        let kernel = take(&mut self.kernel);
        if kernel.has_facts() || kernel.is_named() {
            self.room.kernels += 1;
            self.object.add(kernel, &mut self.room);
        }
    }

    fn end_object(&mut self) {
        self.end_kernel();
        let mut object = take(&mut self.object);
        if object.is_metadata() {
            if !self.prefix.is_empty() {
                object.label = Some(self.prefix.clone());
            }
            let held = object.entries.0.len() * size_of::<KeyValue>();
            self.room.take(held + object.label.as_ref().map_or(0, String::len));
            self.room.kernels += 1;
            self.done.push(object);
        }
    }
}
