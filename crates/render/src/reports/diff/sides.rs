//! Two compared layouts, with what every wording of them needs.

use kernarg_core::diff::{Comparison, Pair};
use kernarg_core::{Arg, Layout};

use crate::escape::plain::{self, listed};
use crate::words::describe::{self, Label};

pub const NAME_COLUMNS: usize = 60;

pub struct Sides<'a> {
    pub old: Side<'a>,
    pub new: Side<'a>,
    pub comparison: &'a Comparison,
}

pub struct Side<'a> {
    pub layout: &'a Layout,
    labels: Vec<Label>,
    pub base: Option<u32>,
}

/// An argument as one side has it.
#[derive(Clone, Copy)]
pub struct Field<'a> {
    pub arg: &'a Arg,
    pub label: &'a Label,
    /// For an implicit field, its offset from the block's base.
    pub in_block: Option<u32>,
}

/// A pair that differs.
#[derive(Clone, Copy)]
pub struct Change<'a> {
    pub pair: &'a Pair,
    pub old: Option<Field<'a>>,
    pub new: Option<Field<'a>>,
    /// The new side's, if it has the argument.
    pub field: Field<'a>,
}

impl<'a> Sides<'a> {
    pub fn new(old: &'a Layout, new: &'a Layout, comparison: &'a Comparison) -> Self {
        let [old, new] = [old, new].map(|layout| Side {
            layout,
            labels: describe::arg_labels(layout),
            base: layout.block().map(|block| block.base),
        });
        Self { old, new, comparison }
    }

    pub fn changes(&self) -> impl Iterator<Item = Change<'_>> {
        self.comparison.pairs.iter().filter(|pair| !pair.is_same()).filter_map(|pair| {
            let old = pair.old.map(|at| self.old.field(at));
            let new = pair.new.map(|at| self.new.field(at));
            Some(Change { pair, old, new, field: new.or(old)? })
        })
    }

    /// One figure of each side.
    pub fn both<T>(&self, figure: impl Fn(&Layout) -> T) -> [T; 2] {
        [figure(self.old.layout), figure(self.new.layout)]
    }

    pub fn aligns(&self) -> [u32; 2] {
        self.both(|layout| layout.align.unwrap_or_default())
    }

    /// Each as `s2–s7`, with the first byte if that is not 0.
    pub fn preloads(&self) -> [String; 2] {
        self.both(|layout| {
            let preload = layout.preload.unwrap_or_default();
            match describe::sgprs(preload, preload.bytes()) {
                None => "none".into(),
                Some(sgprs) if preload.offset == 0 => sgprs,
                Some(sgprs) => format!("{sgprs} from byte {}", preload.offset),
            }
        })
    }
}

impl Side<'_> {
    fn field(&self, at: usize) -> Field<'_> {
        let arg = &self.layout.args[at];
        let base = self.base.filter(|_| arg.kind.is_implicit());
        let in_block = base.and_then(|base| arg.offset.checked_sub(base));
        Field { arg, label: &self.labels[at], in_block }
    }
}

impl Field<'_> {
    pub fn name(&self) -> String {
        plain::fit_middle(&self.label.name, NAME_COLUMNS)
    }

    pub fn type_name(&self) -> String {
        plain::fit_middle(&self.label.type_name, NAME_COLUMNS)
    }

    pub fn kind(&self) -> String {
        plain::fit_middle(&self.label.kind, NAME_COLUMNS)
    }

    /// `+80` in the block, else `byte 136`.
    pub fn place(&self) -> String {
        self.in_block.map_or_else(|| format!("byte {}", self.arg.offset), |at| format!("+{at}"))
    }
}

impl<'a> Change<'a> {
    pub fn paired(&self) -> Option<(Field<'a>, Field<'a>)> {
        self.old.zip(self.new)
    }

    /// The argument's name, from a side that gives one. An insertion renumbers unnamed ones.
    pub fn name(&self) -> String {
        match self.paired() {
            Some((old, new)) if new.arg.name.is_none() && old.label.name != new.label.name => {
                match old.arg.name {
                    Some(_) => old.name(),
                    None => format!("{} (now {})", old.name(), new.name()),
                }
            }
            _ => self.field.name(),
        }
    }

    /// The old and the new type, of an argument that both sides have.
    pub fn type_names(&self) -> [String; 2] {
        let types = [self.old, self.new].map(|field| field?.arg.of_type());
        let names = [self.old, self.new]
            .map(|field| field.map(|it| it.label.type_name.clone()).unwrap_or_default());
        super::members::told_apart(names, types.each_ref().map(Option::as_deref))
    }

    /// Whether it is an implicit field that only moved with its block.
    pub fn is_carried(&self) -> bool {
        self.pair.implicit && self.pair.moved && !self.changed_slot() && !self.pair.resized
    }

    /// Whether an implicit field has another slot, not just a block that starts elsewhere.
    pub fn changed_slot(&self) -> bool {
        self.paired().is_some_and(|(old, new)| self.pair.moved && old.place() != new.place())
    }
}

/// `block_count_xyz`, if `changes` starts with that field's x, y and z.
fn axes(changes: &[Change]) -> Option<String> {
    let fields = changes.first_chunk::<3>()?.map(|change| change.field);
    let stem = describe::stem_of_axes(fields.map(|field| field.label))?;
    fields.iter().all(|field| field.arg.kind.hidden().is_some()).then(|| format!("{stem}xyz"))
}

/// Splits implicit fields into runs that one name covers: three axes, or a repeated `none`.
pub fn runs<'c, 'a>(mut changes: &'c [Change<'a>]) -> Vec<(String, &'c [Change<'a>])> {
    let mut runs = Vec::new();
    while let Some(first) = changes.first() {
        let kind = &first.field.arg.kind;
        let is_repeat = |other: &&Change| kind.is_implicit() && other.field.arg.kind == *kind;
        let (name, length) = match (axes(changes), changes.iter().take_while(is_repeat).count()) {
            (Some(name), _) => (name, 3),
            (None, 0 | 1) => (first.name(), 1),
            (None, repeats) => (format!("{} ×{repeats}", first.name()), repeats),
        };
        let (run, rest) = changes.split_at(length);
        runs.push((name, run));
        changes = rest;
    }
    runs
}

/// The names of `changes`, joined as [`runs`] joins them, as a list in a sentence.
pub fn names<'a>(changes: impl Iterator<Item = Change<'a>>, most: usize) -> String {
    let changes: Vec<_> = changes.collect();
    listed(&runs(&changes).into_iter().map(|(name, _)| name).collect::<Vec<_>>(), most)
}
