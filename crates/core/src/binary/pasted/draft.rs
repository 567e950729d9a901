//! What a text gives of a code object, and its translation for the one reader of metadata.

use alloc::{string::String, vec::Vec};
use core::ops::RangeInclusive;

use rmp::Marker;

use super::entry::KeyValue;
use crate::binary::assembly::Module;
use crate::binary::metadata::{room::Room, yaml::Document};
use crate::model::{Cause, Completeness, limits};

pub const UNNAMED: &str = "(unnamed)";

#[derive(Default)]
pub struct Map(pub Vec<KeyValue>);

impl Map {
    pub fn push(&mut self, entry: &KeyValue) {
        // This keeps the search for a repeated key short.
        if (self.0.len() as u64) < limits::PASTED_KEYS.max {
            self.0.push(entry.clone());
        }
    }

    pub fn has(&self, key: &str) -> bool {
        self.0.iter().any(|entry| entry.key == key)
    }

    pub fn has_args(&self) -> bool {
        self.has(".args") || self.has("Args")
    }

    fn known(&self) -> impl Iterator<Item = &KeyValue> {
        self.0.iter().filter(|entry| entry.is_known())
    }

    fn knows(&self, keys: &[&str]) -> bool {
        self.known().any(|entry| keys.contains(&&*entry.key))
    }

    fn is_v2(&self) -> bool {
        self.0.iter().any(KeyValue::is_v2)
    }

    /// A key without which an argument cannot be drawn.
    pub fn missing_key(&self) -> Option<&'static str> {
        let needed = match self.is_v2() {
            true => ["Size", "Align", "ValueKind"],
            false => [".offset", ".size", ".value_kind"],
        };
        needed.into_iter().find(|key| !self.knows(&[key]))
    }

    /// Leaves the map open for `more` entries.
    fn write(&self, out: &mut Document, more: usize, room: &mut Room) -> Result<(), Cause> {
        let line = self.0.first().map_or(0, |entry| entry.line);
        out.open(Marker::Map32, self.known().count() + more, line);
        self.known().try_for_each(|entry| {
            out.text(&entry.key, entry.line);
            out.value(&entry.value, entry.line, room)
        })
    }
}

/// A list whose items are translated as they come, since their entries take far more memory.
#[derive(Default)]
pub struct List {
    items: Document,
    count: usize,
    has_v2: bool,
    /// Why an item could not be translated.
    fault: Option<Cause>,
}

impl List {
    pub fn is_empty(&self) -> bool {
        self.count == 0
    }

    fn add(&mut self, is_v2: bool, write: impl FnOnce(&mut Document) -> Result<(), Cause>) {
        self.count += 1;
        self.has_v2 |= is_v2;
        if self.fault.is_none() {
            self.fault = write(&mut self.items).err();
        }
    }

    /// `start`, then this list as the value of `key`.
    fn after(mut self, mut start: Document, key: &str, line: usize) -> Result<Document, Cause> {
        start.text(key, line);
        start.open(Marker::Array32, self.count, line);
        self.items.prepend(start);
        self.fault.map_or(Ok(self.items), Err)
    }
}

#[derive(Default)]
pub struct Kernel {
    pub entries: Map,
    args: List,
    /// Whether the text has every line from the kernel's first on.
    pub is_unbroken: bool,
    /// Whether arguments may be missing before or between those in `args`.
    pub has_holes: bool,
    /// Whether an argument was given too little of to place it.
    pub has_lost: bool,
    pub is_interrupted: bool,
    pub has_ended_args: bool,
    pub has_last_arg: bool,
}

impl Kernel {
    pub fn is_named(&self) -> bool {
        self.entries.knows(&[".name", "Name"])
    }

    pub fn has_facts(&self) -> bool {
        let v3 = [".kernarg_segment_size", ".kernarg_segment_align"];
        let v2 = ["KernargSegmentSize", "KernargSegmentAlign"];
        !self.args.is_empty() || self.entries.knows(&v3) || self.entries.knows(&v2)
    }

    pub fn has_code_props(&self) -> bool {
        self.entries.has("CodeProps")
    }

    pub fn awaits_args(&self) -> bool {
        self.entries.0.last().is_some_and(|last| matches!(&*last.key, ".args" | "Args"))
    }

    fn listed(&self) -> Completeness {
        let has_none = self.args.is_empty() && self.is_unbroken && self.has_facts();
        match () {
            _ if self.has_holes => Completeness::Some,
            _ if !self.has_lost && (self.has_last_arg || has_none) => Completeness::All,
            _ if self.args.is_empty() => Completeness::Some,
            _ => Completeness::First,
        }
    }

    pub fn add(&mut self, arg: &Map, room: &mut Room) {
        room.args += 1;
        self.args.add(arg.is_v2(), |out| arg.write(out, 0, room));
    }

    fn is_v2(&self) -> bool {
        self.args.has_v2 || self.entries.is_v2()
    }

    fn into_document(self, room: &mut Room) -> Result<Document, Cause> {
        let line = self.entries.0.first().map_or(0, |entry| entry.line);
        let mut out = Document::default();
        self.entries.write(&mut out, 1 + usize::from(!self.is_named()), room)?;
        if !self.is_named() {
            let symbol = self.entries.known().find(|entry| entry.key == ".symbol");
            out.text(".name", line);
            let name = symbol.and_then(|it| crate::model::Kernel::name_in_symbol(&it.value));
            out.text(name.unwrap_or(UNNAMED), line);
        }
        let key = if self.is_v2() { "Args" } else { ".args" };
        self.args.after(out, key, line)
    }
}

#[derive(Default)]
pub struct Object {
    /// The file or FileCheck prefix that it stands under.
    pub label: Option<String>,
    pub target: Option<String>,
    pub entries: Map,
    pub has_kernel_list: bool,
    pub kernels: List,
    /// How much the text lists of each of them.
    pub listed: Vec<Completeness>,
    pub has_facts: bool,
    /// The lines of each argument that could not be placed.
    pub unplaced: Vec<RangeInclusive<usize>>,
    pub fault: Option<Cause>,
}

impl Object {
    pub fn is_metadata(&self) -> bool {
        self.entries.has("amdhsa.kernels")
            || !self.unplaced.is_empty()
            || self.has_facts
            || self.has_kernel_list && !self.kernels.is_empty()
    }

    pub fn add(&mut self, kernel: Kernel, room: &mut Room) {
        self.listed.push(kernel.listed());
        self.has_facts |= kernel.has_facts();
        self.kernels.add(kernel.is_v2(), |out| kernel.into_document(room).map(|it| out.append(it)));
    }

    pub fn into_module(mut self, room: &mut Room) -> Module {
        let mut module = Module::default();
        if let Some(lines) = self.unplaced.first().filter(|_| self.kernels.is_empty()) {
            let message = "the text gives too little to place this argument. Copy each \
                argument's offset, size and kind, or in v2 the list from `Args:` on";
            self.fault
                .get_or_insert(Cause::Syntax { line: *lines.start(), message: message.into() });
        }
        let is_v2 = self.kernels.has_v2;
        self.entries.0.retain(|entry| !entry.key.ends_with("ernels"));
        let mut start = Document::default();
        let key = if is_v2 { "Kernels" } else { "amdhsa.kernels" };
        match self
            .entries
            .write(&mut start, 1, room)
            .and_then(|()| self.kernels.after(start, key, 0))
        {
            Ok(document) => module.documents.push(document),
            Err(cause) => self.fault = self.fault.or(Some(cause)),
        }
        module.listed = self.listed;
        (module.target, module.version) = (self.target, is_v2.then_some(2));
        (module.label, module.fault) = (self.label, self.fault);
        module
    }
}
