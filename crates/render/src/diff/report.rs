//! Everything that changed between two inputs.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use kernarg_core::diff::{Class, Item, pair_kernels, pair_targets};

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

type Indices = (Option<usize>, Option<usize>);

impl Report {
    pub fn new(old: &[Item], new: &[Item]) -> Self {
        let mut builder = Builder::new(old, new);
        let shared = builder.targets();
        let pairs = pair_kernels(old, new);
        let mut messages = HashMap::new();
        for &(from, to) in &pairs {
            let message = match (from.map(|at| &old[at]), to.map(|at| &new[at])) {
                (Some(old), Some(new)) => {
                    let layouts = messages
                        .entry((old.layout, new.layout))
                        .or_insert_with(|| Message::of_layouts(old.layout, new.layout));
                    with_symbol(layouts.clone(), old, new)
                }
                (Some(old), None) if shared[0].contains(&old.target) => {
                    only(Class::Breaking, "kernel removed")
                }
                (None, Some(new)) if shared[1].contains(&new.target) => {
                    only(Class::Harmless, "new kernel")
                }
                _ => continue,
            };
            builder.kernel(&message, (from, to));
        }
        if pairs.iter().all(|(from, to)| from.is_none() || to.is_none()) {
            builder.lone_kernels();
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

fn only(class: Class, words: &str) -> Message {
    Message::default().with(class, words.into(), words)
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

struct Builder<'a> {
    old: &'a [Item<'a>],
    new: &'a [Item<'a>],
    entries: Vec<Entry>,
    /// Each entry's place, by its two symbols and its message.
    places: HashMap<(Option<&'a str>, Option<&'a str>, String), usize>,
    has_target: HashSet<(usize, &'a str)>,
    is_changed: HashMap<&'a str, bool>,
}

impl<'a> Builder<'a> {
    fn new(old: &'a [Item<'a>], new: &'a [Item<'a>]) -> Self {
        let (entries, places, has_target, is_changed) = Default::default();
        Self { old, new, entries, places, has_target, is_changed }
    }

    fn items(&self, (from, to): Indices) -> [Option<&'a Item<'a>>; 2] {
        [from.map(|at| &self.old[at]), to.map(|at| &self.new[at])]
    }

    /// Reports the targets that came, went or changed features, and gives each side's paired ones.
    fn targets(&mut self) -> [HashSet<Option<&'a str>>; 2] {
        let mut shared = [HashSet::new(), HashSet::new()];
        for indices in pair_targets(self.old, self.new) {
            let targets = self.items(indices).map(|item| item.map(|item| item.target));
            if let [Some(old), Some(new)] = targets {
                shared[0].insert(old);
                shared[1].insert(new);
            }
            let message = of_target(targets);
            let Some(class) = message.class else { continue };
            let target = targets.into_iter().flatten().flatten().next();
            self.entries.push(Entry {
                kernel: "every kernel".into(),
                is_whole_target: true,
                targets: target.map(|target| safe(target).into()).into_iter().collect(),
                ..entry(class, &message, indices)
            });
        }
        shared
    }

    fn kernel(&mut self, message: &Message, indices: Indices) {
        let [old, new] = self.items(indices);
        let Some(item) = old.or(new) else { return };
        *self.is_changed.entry(item.name).or_default() |= message.class.is_some();
        let Some(class) = message.class else { return };
        let key = (old.map(|item| item.name), new.map(|item| item.name), message.exact());
        let place = *self.places.entry(key).or_insert_with(|| {
            let kernel = safe(&item.demangled.name).into();
            self.entries.push(Entry { kernel, ..entry(class, message, indices) });
            self.entries.len() - 1
        });
        let target = new.and_then(|item| item.target).or(item.target);
        if let Some(target) = target.filter(|target| self.has_target.insert((place, target))) {
            self.entries[place].targets.push(safe(target).into());
        }
    }

    /// With one kernel on each side there is no doubt what to compare, even if they do not pair.
    fn lone_kernels(&mut self) {
        let lone = |items: &'a [Item<'a>]| {
            items.first().filter(|first| items.iter().all(|item| item.name == first.name))
        };
        let (Some(old), Some(new)) = (lone(self.old), lone(self.new)) else { return };
        let mut message = Message::of_layouts(old.layout, new.layout);
        if message.class.is_none() {
            message = only(Class::Harmless, "same layout");
        }
        let target = old.target.map(|target| format!(" on {target}")).unwrap_or_default();
        let lead = safe(&format!("compared with {}{target}: ", old.demangled.name)).into_owned();
        self.kernel(&message, (Some(0), Some(0)));
        if let Some(entry) = self.entries.last_mut() {
            entry.kernel = safe(&new.demangled.name).into();
            entry.message.insert_str(0, &lead);
        }
    }

    fn finish(mut self, shared_targets: usize) -> Report {
        self.entries.sort_by_key(|entry| Reverse(entry.class));
        let unchanged = self.is_changed.values().filter(|&&is_changed| !is_changed).count();
        Report { entries: self.entries, unchanged, shared_targets }
    }
}

fn entry(class: Class, message: &Message, (old, new): Indices) -> Entry {
    Entry {
        class,
        kernel: String::new(),
        is_whole_target: false,
        targets: Vec::new(),
        message: message.exact(),
        gist: message.gist(),
        old,
        new,
    }
}

/// The outer `None` is a side without the target, the inner one a target that is not known.
fn of_target(targets: [Option<Option<&str>>; 2]) -> Message {
    let name = |target: Option<&str>| safe(target.unwrap_or("unknown")).into_owned();
    let (class, exact, gist) = match targets {
        [Some(old), None] => {
            (Class::Breaking, format!("target {} removed", name(old)), "target removed")
        }
        [None, Some(new)] => (Class::Harmless, format!("new target {}", name(new)), "new target"),
        [Some(Some(old)), Some(Some(new))] if old != new => {
            // No device loads both `xnack+` and `xnack-`.
            let is_opposite = kernarg_core::target::conflict(old, new);
            let class = if is_opposite { Class::Breaking } else { Class::Harmless };
            (class, format!("target {} is now {}", safe(old), safe(new)), "target features changed")
        }
        _ => return Message::default(),
    };
    Message::default().with(class, exact, gist)
}
