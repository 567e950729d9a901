//! Gathers the entries of a report that say the same of many kernels.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::hash::Hash;

use kernarg_core::diff::Class;
use kernarg_core::names::Demangled;

use super::{KernelChange, Report};
use crate::escape::plain::{count, listed};

/// Entries with one class, gist and set of targets.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Topic<'a> {
    /// Who must act.
    pub class: Class,
    /// The entries' message if they share it, else their gist.
    pub title: String,
    /// `on gfx90a and gfx942`, `on all 14 shared targets`, or empty.
    pub targets: String,
    /// In the report's order.
    pub entries: Vec<&'a KernelChange>,
}

impl Report {
    /// Worst first; within a class, whole targets and then the topics with the most kernels.
    pub fn topics(&self) -> Vec<Topic<'_>> {
        let groups = grouped(self.entries.iter(), |entry| {
            let mut targets: Vec<_> = entry.targets.iter().collect();
            targets.sort_unstable();
            (entry.class, &entry.gist, (!entry.is_whole_target).then_some(targets))
        });
        let mut topics: Vec<_> = groups.into_iter().map(|entries| self.topic(entries)).collect();
        topics.sort_by_key(|topic| {
            Reverse((topic.class, topic.entries[0].is_whole_target, topic.entries.len()))
        });
        topics
    }

    fn topic<'a>(&self, entries: Vec<&'a KernelChange>) -> Topic<'a> {
        let first = entries[0];
        let title = if entries.iter().all(|entry| entry.message == first.message) {
            first.message.clone()
        } else if first.is_whole_target {
            let targets: Vec<_> = entries.iter().flat_map(|entry| &entry.targets).collect();
            format!("{}: {}", first.gist, listed(&targets, 40))
        } else {
            first.gist.clone()
        };
        Topic { class: first.class, title, targets: self.targets_of(first), entries }
    }

    fn targets_of(&self, entry: &KernelChange) -> String {
        match entry.targets.len() {
            0 => String::new(),
            _ if entry.is_whole_target => String::new(),
            all @ 4.. if all == self.shared_targets => format!("on all {all} shared targets"),
            _ => format!("on {}", listed(&entry.targets, 40)),
        }
    }
}

impl<'a> Topic<'a> {
    /// 0 if it is about whole targets.
    pub fn kernels(&self) -> usize {
        self.entries.iter().filter(|entry| !entry.is_whole_target).count()
    }

    /// `12 kernels on gfx942`.
    pub fn extent(&self) -> String {
        format!("{} {}", count(self.kernels(), "kernel"), self.targets).trim_end().into()
    }

    /// An entry that gives the figures, if the title leaves them out.
    pub fn example(&self) -> Option<&'a KernelChange> {
        let first = self.entries[0];
        (!first.is_whole_target && first.message != self.title).then_some(first)
    }

    /// Its kernels with the instances of a template as one, `name<…>`, and their entries.
    pub fn families(&self) -> Vec<(String, Vec<&'a KernelChange>)> {
        let family = |entry: &KernelChange| {
            crate::words::describe::family(&Demangled::of_parts(entry.kernel.clone(), None))
        };
        let kernels = self.entries.iter().copied().filter(|entry| !entry.is_whole_target);
        let named = |entries: Vec<&'a KernelChange>| match entries[..] {
            [only] => (only.kernel.clone(), entries),
            _ => (family(entries[0]), entries),
        };
        grouped(kernels, family).into_iter().map(named).collect()
    }
}

/// Groups in the order of their first members.
fn grouped<'a, K: Hash + Eq>(
    entries: impl Iterator<Item = &'a KernelChange>,
    key: impl Fn(&'a KernelChange) -> K,
) -> Vec<Vec<&'a KernelChange>> {
    let (mut places, mut groups) = (HashMap::new(), Vec::<Vec<_>>::new());
    for entry in entries {
        let place = *places.entry(key(entry)).or_insert(groups.len());
        groups.resize_with(groups.len().max(place + 1), Vec::new);
        groups[place].push(entry);
    }
    groups
}
