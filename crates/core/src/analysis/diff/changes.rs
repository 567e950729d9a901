//! Everything that changed between two inputs, each change once for all its targets.

use alloc::{string::String, vec, vec::Vec};
use core::cmp::Reverse;

use hashbrown::{HashMap, HashSet};

use super::kernels::NameNumbers;
use super::{
    Class, Comparison, Item, LaunchChange, Pair, Unseen, compare, pair_kernels, pair_targets,
};
use crate::model::{Arg, Layout, Preload, target};

/// The verdict on two inputs.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Changes {
    /// Worst first, then in file order.
    pub changes: Vec<Change>,
    /// How many kernel names are on both sides, and in no change.
    pub unchanged: usize,
    /// How many targets are on both sides.
    pub shared_targets: usize,
    /// The old and the new target, if only these two were compared.
    pub chosen_targets: Option<[String; 2]>,
    /// What could not be compared. A kernel counts once, however many targets have it.
    pub unseen: Unseen,
}

/// One change to a kernel, with every target that has it; or a change to a whole target.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Change {
    /// Who must act.
    pub class: Class,
    /// What changed.
    pub kind: ChangeKind,
    /// Empty if the inputs do not say.
    pub targets: Vec<String>,
    /// An example, as an index into the old items. `None` for what is new.
    pub old: Option<usize>,
    /// The same among the new items. `None` for what is gone.
    pub new: Option<usize>,
}

/// What a [`Change`] is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ChangeKind {
    /// A whole target came, went or has other features.
    Target,
    /// A kernel came or went, or has another layout, symbol or launch limit.
    Kernel,
    /// Two kernels that were chosen for comparison differ in their layouts.
    ChosenPair,
    /// No kernels pair up, and this compares the only one on each side.
    LonePair,
}

impl ChangeKind {
    /// What differs beside the segment. Names count only where the kernels were paired by them.
    pub fn launch_changes(self, old: &Item, new: &Item) -> Vec<LaunchChange> {
        if self == Self::Kernel { old.launch_changes(new) } else { old.limit_changes(new) }
    }

    /// All that differs between the two kernels of such a change.
    pub fn compare(self, old: &Item, new: &Item) -> Comparison {
        Comparison { launch: self.launch_changes(old, new), ..compare(old.layout, new.layout) }
    }
}

type Indices = (Option<usize>, Option<usize>);

impl Changes {
    /// Between all the items of two inputs.
    pub fn new(old: &[Item], new: &[Item]) -> Self {
        Self::of_selected(old, new, [&vec![true; old.len()], &vec![true; new.len()]])
    }

    /// Of the items that `selected` marks on each side, and their partners. The rest still take
    /// part in pairing, so a selected kernel is found under its new symbol.
    pub fn of_selected(old: &[Item], new: &[Item], selected: [&[bool]; 2]) -> Self {
        let mut collector = Collector { old, new, ..Collector::default() };
        let shared = collector.add_targets(selected);
        let mut pairs = pair_kernels(old, new);
        pairs.retain(|(from, to)| {
            from.is_some_and(|at| selected[0][at]) || to.is_some_and(|at| selected[1][at])
        });
        for &indices in &pairs {
            let verdict = match collector.items(indices) {
                [Some(old), Some(new)] => collector.verdict(ChangeKind::Kernel, old, new),
                [Some(old), None] if shared[0].contains(&old.target) => {
                    Verdict::of(Class::Breaking)
                }
                [None, Some(new)] if shared[1].contains(&new.target) => {
                    Verdict::of(Class::Harmless)
                }
                _ => continue,
            };
            collector.add_kernel(verdict, ChangeKind::Kernel, indices);
        }
        if pairs.iter().all(|(from, to)| from.is_none() || to.is_none())
            && let [Some(from), Some(to)] = [0, 1].map(|side| lone([old, new], selected, side))
        {
            let mut verdict = collector.verdict(ChangeKind::LonePair, &old[from], &new[to]);
            verdict.class = verdict.class.or(Some(Class::Harmless));
            collector.add_kernel(verdict, ChangeKind::LonePair, (Some(from), Some(to)));
        }
        collector.finish(shared[0].len())
    }

    /// Of two kernels that someone chose to compare, whose names and targets are thus no changes.
    pub fn of_chosen_pair(old: &Item, new: &Item) -> Self {
        let mut collector = Collector { old: &[*old], new: &[*new], ..Collector::default() };
        let verdict = collector.verdict(ChangeKind::ChosenPair, old, new);
        collector.add_kernel(verdict, ChangeKind::ChosenPair, (Some(0), Some(0)));
        collector.finish(1)
    }

    /// The worst class of any change.
    pub fn class(&self) -> Option<Class> {
        self.changes.first().map(|change| change.class)
    }
}

/// What differs between two layouts, without what stays. Targets that share one share a change.
#[derive(PartialEq, Eq, Hash)]
struct Difference<'a> {
    args: Vec<(Pair, [Option<&'a Arg>; 2])>,
    sizes: Option<[Option<u32>; 2]>,
    aligns: Option<[Option<u32>; 2]>,
    preloads: Option<[Option<Preload>; 2]>,
}

impl<'a> Difference<'a> {
    fn new(old: &'a Layout, new: &'a Layout, comparison: Comparison) -> Self {
        let with_args = |pair: Pair| {
            let args = [pair.old.map(|at| &old.args[at]), pair.new.map(|at| &new.args[at])];
            // Targets list different implicit fields, so a place among them says nothing.
            (if pair.implicit { Pair { old: None, new: None, ..pair } } else { pair }, args)
        };
        Self {
            args: comparison
                .pairs
                .into_iter()
                .filter(|pair| !pair.is_same())
                .map(with_args)
                .collect(),
            sizes: comparison.resized.then_some([old.declared_size, new.declared_size]),
            aligns: comparison.realigned.then_some([old.align, new.align]),
            preloads: comparison.preload_changed.then_some([old.preload, new.preload]),
        }
    }
}

/// What comparing two kernels gave.
#[derive(Clone, Default)]
struct Verdict {
    class: Option<Class>,
    /// The number of a [`Difference`].
    difference: Option<usize>,
    launch: Vec<LaunchChange>,
    unseen: Unseen,
}

impl Verdict {
    fn of(class: Class) -> Self {
        Self { class: Some(class), ..Self::default() }
    }
}

/// What makes changes on several targets one: the two symbols, and all that differs.
type Sameness<'a> = ([Option<&'a str>; 2], Option<usize>, Vec<LaunchChange>);

#[derive(Default)]
struct Collector<'a> {
    old: &'a [Item<'a>],
    new: &'a [Item<'a>],
    changes: Vec<Change>,
    /// By the addresses of two layouts, which are shared where they are equal.
    verdicts: HashMap<[*const Layout; 2], Verdict>,
    differences: HashMap<Difference<'a>, usize>,
    places: HashMap<Sameness<'a>, usize>,
    has_target: HashSet<(usize, &'a str)>,
    /// Whether each name is in a change, and the most that was unseen of it on any target.
    names: Vec<(bool, Unseen)>,
    name_numbers: NameNumbers<'a>,
}

impl<'a> Collector<'a> {
    fn items(&self, (from, to): Indices) -> [Option<&'a Item<'a>>; 2] {
        [from.map(|at| &self.old[at]), to.map(|at| &self.new[at])]
    }

    fn verdict(&mut self, kind: ChangeKind, old: &Item<'a>, new: &Item<'a>) -> Verdict {
        let of_layouts = self.verdicts.entry([old.layout, new.layout]).or_insert_with(|| {
            if core::ptr::eq(old.layout, new.layout) {
                let unseen = Unseen::of([old.layout; 2], old.layout.args.iter().map(|it| (it, it)));
                return Verdict { unseen, ..Verdict::default() };
            }
            let comparison = compare(old.layout, new.layout);
            let (class, unseen) = (comparison.class(), comparison.unseen);
            let next = self.differences.len();
            let difference = class.map(|_| {
                *self
                    .differences
                    .entry(Difference::new(old.layout, new.layout, comparison))
                    .or_insert(next)
            });
            Verdict { class, difference, launch: Vec::new(), unseen }
        });
        let launch = kind.launch_changes(old, new);
        let class = launch.iter().map(|change| change.class()).chain(of_layouts.class).max();
        Verdict { class, launch, ..*of_layouts }
    }

    /// Adds the targets that came, went or changed features, and gives each side's paired ones.
    fn add_targets(&mut self, selected: [&[bool]; 2]) -> [HashSet<Option<&'a str>>; 2] {
        let wanted: [HashSet<_>; 2] = [0, 1].map(|side| {
            let items = [self.old, self.new][side].iter().zip(selected[side]);
            items.filter(|(_, is_selected)| **is_selected).map(|(item, _)| item.target).collect()
        });
        let mut shared = [HashSet::new(), HashSet::new()];
        for (old, new) in pair_targets(self.old, self.new) {
            let targets = self.items((old, new)).map(|item| item.map(|item| item.target));
            if let [Some(old), Some(new)] = targets {
                shared[0].insert(old);
                shared[1].insert(new);
            }
            let class = match targets {
                [Some(_), None] => Class::Breaking,
                [None, Some(_)] => Class::Harmless,
                // No device loads both `xnack+` and `xnack-`.
                [Some(Some(old)), Some(Some(new))] if target::conflict(old, new) => Class::Breaking,
                [Some(Some(old)), Some(Some(new))] if old != new => Class::Harmless,
                _ => continue,
            };
            if (0..2).any(|side| targets[side].is_some_and(|own| wanted[side].contains(&own))) {
                let targets =
                    targets.into_iter().flatten().flatten().take(1).map(String::from).collect();
                self.changes.push(Change { class, kind: ChangeKind::Target, targets, old, new });
            }
        }
        shared
    }

    fn add_kernel(
        &mut self,
        Verdict { class, difference, launch, unseen }: Verdict,
        kind: ChangeKind,
        (old, new): Indices,
    ) {
        let items = self.items((old, new));
        let Some(item) = items[0].or(items[1]) else { return };
        let (is_changed, most) = {
            let number = self.name_numbers.of(item.name);
            self.names.resize_with(self.names.len().max(number + 1), Default::default);
            &mut self.names[number]
        };
        *is_changed |= class.is_some();
        *most = most.joined(unseen, usize::max);
        let Some(class) = class else { return };
        let names = items.map(|item| item.map(|item| item.name));
        let place = *self.places.entry((names, difference, launch)).or_insert_with(|| {
            self.changes.push(Change { class, kind, targets: Vec::new(), old, new });
            self.changes.len() - 1
        });
        let target = items[1].and_then(|item| item.target).or(item.target);
        if let Some(target) = target.filter(|target| self.has_target.insert((place, target))) {
            self.changes[place].targets.push(target.into());
        }
    }

    fn finish(mut self, shared_targets: usize) -> Changes {
        self.changes.sort_by_key(|change| Reverse(change.class));
        let mut all = Changes { changes: self.changes, shared_targets, ..Changes::default() };
        for (is_changed, unseen) in &self.names {
            all.unchanged += usize::from(!is_changed);
            all.unseen = all.unseen.joined(*unseen, |sum, more| sum + more);
        }
        all
    }
}

/// The one kernel that a side offers: the selected one, else the namesake of the other side's, else
/// the only one it has.
fn lone(items: [&[Item]; 2], selected: [&[bool]; 2], side: usize) -> Option<usize> {
    let own = items[side];
    let all = || 0..own.len();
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
