//! Gathers a finding's repeats: on other targets, in other instances of a template, and in other
//! kernels of which the very same can be said.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::hash::{BuildHasher, RandomState};

use kernarg_core::check::Finding;
use kernarg_core::input::Subject;

use crate::escape::plain::{count, fit_middle, thousands};
use crate::words::found_in::FoundIn;

const MOST_NAMED: usize = 3;
/// Past these, what was gathered is written out, so memory does not grow with the file.
const MOST_GROUPS: usize = 10_000;
const MOST_KERNELS: usize = 1 << 20;

#[derive(Default)]
pub struct Groups {
    groups: HashMap<Finding, Group>,
    /// Hashes of a group and a kernel, since a library has hundreds of megabytes of names.
    seen: HashSet<u64>,
    hasher: RandomState,
}

#[derive(Default)]
pub struct Group {
    place: usize,
    targets: BTreeSet<String>,
    members: FoundIn,
    first_object: usize,
    /// Kernels of different names, or code objects if the finding is about no kernel.
    count: usize,
    named: Vec<Family>,
}

/// A kernel, or the instances of one template.
struct Family {
    template: String,
    first: String,
    count: usize,
}

impl Groups {
    pub fn add(&mut self, subject: &Subject, finding: Finding) {
        let fresh = Group {
            place: self.groups.len(),
            first_object: subject.object.unwrap_or_default(),
            ..Group::default()
        };
        let group = self.groups.entry(finding).or_insert(fresh);
        group.targets.extend(subject.target.map(String::from));
        group.members.add(subject.member);
        let Some((mangled, name)) = subject.kernel else {
            return group.count += usize::from(subject.object.is_some());
        };
        if !self.seen.insert(self.hasher.hash_one((group.place, mangled))) {
            return;
        }
        group.count += 1;
        let (scope, own, _) = name.split();
        let template = [scope, own].concat();
        let has_room = group.named.len() < MOST_NAMED;
        match group.named.iter_mut().find(|family| family.template == template) {
            Some(family) => family.count += 1,
            None if has_room => {
                group.named.push(Family { template, first: name.name.clone(), count: 1 })
            }
            None => {}
        }
    }

    pub fn is_full(&self) -> bool {
        self.groups.len() >= MOST_GROUPS || self.seen.len() >= MOST_KERNELS
    }

    /// Worst first, and otherwise in file order.
    pub fn take(&mut self) -> Vec<(Finding, Group)> {
        self.seen.clear();
        let mut all: Vec<_> = self.groups.drain().collect();
        all.sort_unstable_by_key(|(finding, group)| (finding.code, group.place));
        all
    }
}

impl Group {
    /// A line for each kernel or template that is named, then one for the rest. `quote` spells a
    /// name, which is safe and at most `columns` wide.
    pub fn subjects(&self, columns: usize, quote: fn(&str) -> String) -> Vec<String> {
        let family = |Family { template, first, count }: &Family| match count {
            1 => quote(&fit_middle(first, columns)),
            _ => {
                let instances = format!(" ({} instances)", thousands(*count));
                quote(&fit_middle(template, columns - instances.len())) + &instances
            }
        };
        let mut lines: Vec<_> = self.named.iter().map(family).collect();
        let named: usize = self.named.iter().map(|family| family.count).sum();
        match (named, self.count - named) {
            (_, 0) => {}
            (0, 1) => lines.push(format!("code object {}", self.first_object)),
            (0, all) => {
                lines.push(format!("code object {} and {} more", self.first_object, all - 1))
            }
            (_, rest) => lines.push(format!("and {}", count(rest, "more kernel"))),
        }
        lines
    }

    /// The file, and the members and targets in it.
    pub fn origin(&self, input: &str) -> String {
        let targets = self.targets.iter().map(String::as_str).collect::<Vec<_>>().join(", ");
        let members = self.members.summary().map(|members| format!(" ({members})"));
        let input = format!("{input}{}", members.unwrap_or_default());
        match self.targets.len() {
            0 => format!("in {input}"),
            1..=3 => format!("in {input}, for {targets}"),
            many => format!("in {input}, for {many} targets: {targets}"),
        }
    }
}
