//! Everything that changed between two inputs.

use foldhash::HashMap;
use kernarg_core::diff::{Class, Item, pair_kernels};

use super::builder::Builder;
use super::message::Message;
use crate::plain::{count, safe, thousands};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Report {
    /// Worst first, then in file order.
    pub entries: Vec<Entry>,
    /// How many kernel names are on both sides, and in no entry.
    pub unchanged: usize,
    /// How many targets are on both sides.
    pub shared_targets: usize,
}

/// One change to a kernel, with every target that has it; or a change to a whole target.
/// All text is [safe].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Entry {
    pub class: Class,
    /// The demangled name, without parameters.
    pub kernel: String,
    pub is_whole_target: bool,
    /// Empty if the inputs do not say.
    pub targets: Vec<String>,
    pub message: String,
    /// The message without the figures that differ from kernel to kernel.
    pub gist: String,
    /// One example, as indices into the items.
    pub old: Option<usize>,
    pub new: Option<usize>,
}

impl Entry {
    /// The example's old item, or for what is new, its new one.
    pub fn item<'a>(&self, [old, new]: [&[Item<'a>]; 2]) -> Option<Item<'a>> {
        self.old.map(|at| old[at]).or(self.new.map(|at| new[at]))
    }
}

impl Report {
    pub fn new(old: &[Item], new: &[Item]) -> Self {
        Self::of_selected(old, new, [&vec![true; old.len()], &vec![true; new.len()]])
    }

    /// Of the items that `selected` marks on each side, and their partners. The rest still take
    /// part in pairing, so a selected kernel is found under its new symbol.
    pub fn of_selected(old: &[Item], new: &[Item], selected: [&[bool]; 2]) -> Self {
        let mut builder = Builder::new(old, new);
        let shared = builder.targets(selected);
        let mut pairs = pair_kernels(old, new);
        pairs.retain(|(from, to)| {
            from.is_some_and(|at| selected[0][at]) || to.is_some_and(|at| selected[1][at])
        });
        let mut messages = HashMap::default();
        for &(from, to) in &pairs {
            let message = match (from.map(|at| &old[at]), to.map(|at| &new[at])) {
                (Some(old), Some(new)) if std::ptr::eq(old.layout, new.layout) => {
                    with_symbol(Message::default(), old, new)
                }
                (Some(old), Some(new)) => {
                    let layouts = messages
                        .entry((old.layout, new.layout))
                        .or_insert_with(|| Message::of_layouts(old.layout, new.layout));
                    with_symbol(layouts.clone(), old, new)
                }
                (Some(old), None) if shared[0].contains(&old.target) => {
                    Message::new(Class::Breaking, "kernel removed")
                }
                (None, Some(new)) if shared[1].contains(&new.target) => {
                    Message::new(Class::Harmless, "new kernel")
                }
                _ => continue,
            };
            builder.kernel(&message, (from, to));
        }
        if pairs.iter().all(|(from, to)| from.is_none() || to.is_none()) {
            builder.lone_kernels(selected);
        }
        builder.finish(shared[0].len())
    }

    /// Of two kernels that someone chose to compare, whose names and targets are thus no changes.
    pub fn of_layouts(old: &Item, new: &Item) -> Self {
        let (old, new) = ([*old], [*new]);
        let mut builder = Builder::new(&old, &new);
        builder.kernel(&Message::of_layouts(old[0].layout, new[0].layout), (Some(0), Some(0)));
        builder.finish(1)
    }

    /// The worst class of any entry.
    pub fn class(&self) -> Option<Class> {
        self.entries.first().map(|entry| entry.class)
    }

    /// The items of the only entry that compares two layouts, if just one does.
    pub fn sole_comparison(&self) -> Option<(usize, usize)> {
        let kernels = self.entries.iter().filter(|entry| !entry.is_whole_target);
        let mut pairs = kernels.filter_map(|entry| entry.old.zip(entry.new));
        pairs.next().filter(|_| pairs.next().is_none())
    }

    pub fn count(&self, class: Class) -> usize {
        self.entries.iter().filter(|entry| entry.class == class).count()
    }

    /// `3 changes: 1 breaking, 2 harmless. 40 kernels unchanged.`
    pub fn summary(&self) -> String {
        let unchanged = count(self.unchanged, "kernel");
        if self.entries.is_empty() {
            return format!("No layout changes in {unchanged}.");
        }
        let classes: Vec<_> = (Class::WORST_FIRST.into_iter())
            .filter(|&class| self.count(class) > 0)
            .map(|class| format!("{} {}", thousands(self.count(class)), class.name()))
            .collect();
        let changes = format!("{}: {}.", count(self.entries.len(), "change"), classes.join(", "));
        if self.unchanged == 0 { changes } else { format!("{changes} {unchanged} unchanged.") }
    }
}

fn with_symbol(message: Message, old: &Item, new: &Item) -> Message {
    match message.class {
        _ if old.name == new.name => message,
        None => {
            let exact = format!("same layout, but the symbol is now {}", safe(new.name));
            message.with(Class::Harmless, exact, "same layout, but another symbol")
        }
        Some(class) => message.with(class, "symbol changed".into(), "symbol changed"),
    }
}

/// A warning for the reader, if either side was not compiled as it stands.
pub fn projection_note(items: [&[Item]; 2]) -> Option<String> {
    let has_any = |items: &[Item]| items.iter().any(|item| item.layout.projected_from.is_some());
    let subject = match items.map(has_any) {
        [false, false] => return None,
        [true, false] => "The old side is a projection",
        [false, true] => "The new side is a projection",
        [true, true] => "Both sides are projections",
    };
    Some(format!("{subject}: a real recompile can add or drop the whole implicit block."))
}
