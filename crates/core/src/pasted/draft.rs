//! What a text gives of a code object, and its translation for the one reader of metadata.

use alloc::{string::String, vec::Vec};
use core::ops::RangeInclusive;

use rmp::Marker;

use super::entry::Entry;
use crate::assembly::Module;
use crate::metadata::yaml::Document;
use crate::{Cause, Listed, limits};

pub const UNNAMED: &str = "(unnamed)";

#[derive(Default)]
pub struct Map(pub Vec<Entry>);

impl Map {
    pub fn push(&mut self, entry: &Entry) {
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

    fn known(&self) -> impl Iterator<Item = &Entry> {
        self.0.iter().filter(|entry| entry.is_known())
    }

    fn knows(&self, keys: &[&str]) -> bool {
        self.known().any(|entry| keys.contains(&&*entry.key))
    }

    /// A key without which an argument cannot be drawn.
    pub fn missing_key(&self) -> Option<&'static str> {
        let needed = match self.0.iter().any(Entry::is_v2) {
            true => ["Size", "Align", "ValueKind"],
            false => [".offset", ".size", ".value_kind"],
        };
        needed.into_iter().find(|key| !self.knows(&[key]))
    }

    /// Leaves the map open for `more` entries.
    fn write(&self, out: &mut Document, more: usize) -> Result<(), Cause> {
        let line = self.0.first().map_or(0, |entry| entry.line);
        out.open(Marker::Map32, self.known().count() + more, line);
        self.known().try_for_each(|entry| {
            out.text(&entry.key, entry.line);
            out.value(&entry.value, entry.line)
        })
    }
}

#[derive(Default)]
pub struct Kernel {
    pub entries: Map,
    pub args: Vec<Map>,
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

    fn listed(&self) -> Listed {
        let has_none = self.args.is_empty() && self.is_unbroken && self.has_facts();
        match () {
            _ if self.has_holes => Listed::Some,
            _ if !self.has_lost && (self.has_last_arg || has_none) => Listed::All,
            _ if self.args.is_empty() => Listed::Some,
            _ => Listed::First,
        }
    }

    fn is_v2(&self) -> bool {
        self.args.iter().chain([&self.entries]).any(|map| map.0.iter().any(Entry::is_v2))
    }

    fn write(&self, out: &mut Document) -> Result<(), Cause> {
        let line = self.entries.0.first().map_or(0, |entry| entry.line);
        self.entries.write(out, 1 + usize::from(!self.is_named()))?;
        if !self.is_named() {
            let symbol = self.entries.known().find(|entry| entry.key == ".symbol");
            out.text(".name", line);
            let name = symbol.and_then(|it| crate::Kernel::name_in_symbol(&it.value));
            out.text(name.unwrap_or(UNNAMED), line);
        }
        out.text(if self.is_v2() { "Args" } else { ".args" }, line);
        out.open(Marker::Array32, self.args.len(), line);
        self.args.iter().try_for_each(|arg| arg.write(out, 0))
    }
}

#[derive(Default)]
pub struct Object {
    /// The file or FileCheck prefix that it stands under.
    pub label: Option<String>,
    pub target: Option<String>,
    pub entries: Map,
    pub has_kernel_list: bool,
    pub kernels: Vec<Kernel>,
    /// The lines of each argument that could not be placed.
    pub unplaced: Vec<RangeInclusive<usize>>,
    pub fault: Option<Cause>,
}

impl Object {
    pub fn is_metadata(&self) -> bool {
        self.entries.has("amdhsa.kernels")
            || !self.unplaced.is_empty()
            || self.kernels.iter().any(|kernel| self.has_kernel_list || kernel.has_facts())
    }

    pub fn into_module(mut self) -> Module {
        let mut module = Module::default();
        if let Some(lines) = self.unplaced.first().filter(|_| self.kernels.is_empty()) {
            let message = "the text gives too little to place this argument. Copy each \
                argument's offset, size and kind, or in v2 the list from `Args:` on";
            self.fault
                .get_or_insert(Cause::Syntax { line: *lines.start(), message: message.into() });
        }
        let is_v2 = self.kernels.iter().any(Kernel::is_v2);
        self.entries.0.retain(|entry| !entry.key.ends_with("ernels"));
        match self.document(is_v2) {
            Ok(document) => module.documents.push(document),
            Err(cause) => self.fault = self.fault.or(Some(cause)),
        }
        module.listed = self.kernels.iter().map(Kernel::listed).collect();
        (module.target, module.version) = (self.target, is_v2.then_some(2));
        (module.label, module.fault) = (self.label, self.fault);
        module
    }

    fn document(&self, is_v2: bool) -> Result<Document, Cause> {
        let mut out = Document::default();
        self.entries.write(&mut out, 1)?;
        out.text(if is_v2 { "Kernels" } else { "amdhsa.kernels" }, 0);
        out.open(Marker::Array32, self.kernels.len(), 0);
        self.kernels.iter().try_for_each(|kernel| kernel.write(&mut out))?;
        Ok(out)
    }
}
