//! Collects the entries of a report, each change once for all its targets.

use std::cmp::Reverse;

use foldhash::{HashMap, HashSet};
use kernarg_core::diff::{Class, Item, pair_targets};

use super::message::Message;
use super::{Entry, Report};
use crate::plain::safe;

type Indices = (Option<usize>, Option<usize>);

pub struct Builder<'a> {
    old: &'a [Item<'a>],
    new: &'a [Item<'a>],
    entries: Vec<Entry>,
    /// Each entry's place, by its two symbols and its message.
    places: HashMap<(Option<&'a str>, Option<&'a str>, String), usize>,
    has_target: HashSet<(usize, &'a str)>,
    is_changed: HashMap<&'a str, bool>,
}

impl<'a> Builder<'a> {
    pub fn new(old: &'a [Item<'a>], new: &'a [Item<'a>]) -> Self {
        let (entries, places, has_target, is_changed) = Default::default();
        Self { old, new, entries, places, has_target, is_changed }
    }

    fn items(&self, (from, to): Indices) -> [Option<&'a Item<'a>>; 2] {
        [from.map(|at| &self.old[at]), to.map(|at| &self.new[at])]
    }

    /// Reports the targets that came, went or changed features, and gives each side's paired ones.
    pub fn targets(&mut self, selected: [&[bool]; 2]) -> [HashSet<Option<&'a str>>; 2] {
        let wanted: [HashSet<_>; 2] = [0, 1].map(|side| {
            let items = [self.old, self.new][side].iter().zip(selected[side]);
            items.filter(|(_, is_selected)| **is_selected).map(|(item, _)| item.target).collect()
        });
        let mut shared = [HashSet::default(), HashSet::default()];
        for indices in pair_targets(self.old, self.new) {
            let targets = self.items(indices).map(|item| item.map(|item| item.target));
            if let [Some(old), Some(new)] = targets {
                shared[0].insert(old);
                shared[1].insert(new);
            }
            let message = of_target(targets);
            let is_wanted =
                (0..2).any(|side| targets[side].is_some_and(|own| wanted[side].contains(&own)));
            let Some(class) = message.class.filter(|_| is_wanted) else { continue };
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

    pub fn kernel(&mut self, message: &Message, indices: Indices) {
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
    pub fn lone_kernels(&mut self, selected: [&[bool]; 2]) {
        let items = [self.old, self.new];
        let [Some(from), Some(to)] = [0, 1].map(|side| lone(items, selected, side)) else { return };
        let (old, new) = (&self.old[from], &self.new[to]);
        let mut message = Message::of_layouts(old.layout, new.layout);
        if message.class.is_none() {
            message = Message::new(Class::Harmless, "same layout");
        }
        let target = old.target.map(|target| format!(" on {target}")).unwrap_or_default();
        let lead = safe(&format!("compared with {}{target}: ", old.demangled.name)).into_owned();
        self.kernel(&message, (Some(from), Some(to)));
        if let Some(entry) = self.entries.last_mut() {
            entry.kernel = safe(&new.demangled.name).into();
            entry.message.insert_str(0, &lead);
        }
    }

    pub fn finish(mut self, shared_targets: usize) -> Report {
        self.entries.sort_by_key(|entry| Reverse(entry.class));
        let unchanged = self.is_changed.values().filter(|&&is_changed| !is_changed).count();
        Report { entries: self.entries, unchanged, shared_targets }
    }
}

/// The one kernel that a side offers: the selected one, else the namesake of the other side's, else
/// the only one it has.
fn lone(items: [&[Item]; 2], selected: [&[bool]; 2], side: usize) -> Option<usize> {
    let (own, all) = (items[side], || 0..items[side].len());
    let other = selected[1 - side].iter().position(|&is_selected| is_selected);
    let other = other.map(|at| &items[1 - side][at]);
    let offers: [Vec<usize>; 4] = [
        all().filter(|&at| selected[side][at]).collect(),
        all().filter(|&at| other.is_some_and(|other| other.name == own[at].name)).collect(),
        all()
            .filter(|&at| other.is_some_and(|other| other.demangled.name == own[at].demangled.name))
            .collect(),
        all().collect(),
    ];
    let offer = offers.into_iter().find(|offer| !offer.is_empty())?;
    offer.iter().all(|&at| own[at].name == own[offer[0]].name).then_some(offer[0])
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
