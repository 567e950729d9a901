//! Everything that changed between two inputs.

use foldhash::HashMap;
use kernarg_core::diff::{
    Change, ChangeKind, Changes, Class, Comparison, Item, LaunchChange, Unseen,
};
use kernarg_core::{Layout, target};

use super::message::Message;
use crate::escape::plain::{count, safe, thousands};
use crate::words::describe::differing_parts;

/// The changes between two inputs, in words.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Report {
    /// Worst first, then in file order.
    pub entries: Vec<KernelChange>,
    /// How many kernel names are on both sides, and in no entry.
    pub unchanged: usize,
    /// How many targets are on both sides.
    pub shared_targets: usize,
    /// The old and the new target, if only these two were compared.
    pub chosen_targets: Option<[String; 2]>,
    /// What could not be compared.
    pub unseen: Unseen,
}

/// One change to a kernel, with every target that has it; or a change to a whole target.
/// All text is [safe].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct KernelChange {
    /// Who must act.
    pub class: Class,
    /// The demangled name, without parameters.
    pub kernel: String,
    /// Whether a target came, went or changed its features.
    pub is_whole_target: bool,
    /// Empty if the inputs do not say.
    pub targets: Vec<String>,
    /// All that changed.
    pub message: String,
    /// The message without the figures that differ from kernel to kernel.
    pub gist: String,
    /// One example, as indices into the items.
    pub old: Option<usize>,
    /// The same among the new items.
    pub new: Option<usize>,
    kind: ChangeKind,
}

impl KernelChange {
    /// `messages` keeps the words for each pair of layouts, which many kernels share.
    fn new<'a>(
        change: &Change,
        items: [&[Item<'a>]; 2],
        messages: &mut HashMap<[&'a Layout; 2], Message>,
    ) -> Self {
        let old = change.old.map(|at| &items[0][at]);
        let new = change.new.map(|at| &items[1][at]);
        let mut of_layouts = |old: &Item<'a>, new: &Item<'a>| {
            messages
                .entry([old.layout, new.layout])
                .or_insert_with(|| Message::of_layouts(old.layout, new.layout))
                .clone()
        };
        let message = match (change.kind, old, new) {
            (ChangeKind::Target, ..) => of_target([old, new]),
            (_, _, None) => Message::new("kernel removed"),
            (_, None, _) => Message::new("new kernel"),
            (kind, Some(old), Some(new)) => {
                let launch = kind.launch_changes(old, new);
                let message = of_layouts(old, new).with_limits(&launch);
                match launch.first() {
                    Some(LaunchChange::Symbol) => with_symbol(message, old, new),
                    Some(LaunchChange::Instance) => of_instance(old, new).before(message),
                    _ if message.is_empty() => Message::new("same layout"),
                    _ => message,
                }
            }
        };
        let is_whole_target = change.kind == ChangeKind::Target;
        let lone_partner = old.filter(|_| change.kind == ChangeKind::LonePair);
        let lead = lone_partner.map(|old| {
            let target = old.target.map(|target| format!(" on {target}")).unwrap_or_default();
            safe(&format!("compared with {}{target}: ", old.demangled.name)).into_owned()
        });
        let named =
            if lone_partner.is_some() { new } else { old.or(new) }.filter(|_| !is_whole_target);
        Self {
            class: change.class,
            kernel: named.map_or("every kernel".into(), |item| safe(&item.demangled.name).into()),
            is_whole_target,
            targets: change.targets.iter().map(|target| safe(target).into()).collect(),
            message: lead.unwrap_or_default() + &message.exact(),
            gist: message.gist(),
            old: change.old,
            new: change.new,
            kind: change.kind,
        }
    }

    /// The example's old item, or for what is new, its new one.
    pub fn item<'a>(&self, [old, new]: [&[Item<'a>]; 2]) -> Option<Item<'a>> {
        self.old.map(|at| old[at]).or(self.new.map(|at| new[at]))
    }
}

impl Report {
    /// Puts `changes` into words. `items` are the old and new kernels that they count in.
    pub fn new(changes: &Changes, items: [&[Item]; 2]) -> Self {
        let mut messages = HashMap::default();
        let entries =
            changes.changes.iter().map(|change| KernelChange::new(change, items, &mut messages));
        Self {
            entries: entries.collect(),
            unchanged: changes.unchanged,
            shared_targets: changes.shared_targets,
            unseen: changes.unseen,
            chosen_targets: changes.chosen_targets.clone(),
        }
    }

    /// The layouts of the only entry that compares two, if just one does, and how they differ.
    pub fn sole_comparison<'a>(
        &self,
        items: [&[Item<'a>]; 2],
    ) -> Option<([&'a Layout; 2], Comparison)> {
        let kernels = self.entries.iter().filter(|entry| !entry.is_whole_target);
        let mut pairs = kernels
            .filter_map(|entry| Some((entry.kind, &items[0][entry.old?], &items[1][entry.new?])));
        let (kind, old, new) = pairs.next().filter(|_| pairs.next().is_none())?;
        let mut comparison = kind.compare(old, new);
        // The summary tells it, for all kernels.
        comparison.unseen = Unseen::default();
        Some(([old.layout, new.layout], comparison))
    }

    /// How many entries have this class.
    pub fn count(&self, class: Class) -> usize {
        self.entries.iter().filter(|entry| entry.class == class).count()
    }

    /// `3 changes: 1 breaking, 2 harmless. 40 kernels unchanged.`, and what was not compared.
    pub fn summary(&self) -> String {
        let scope = self
            .chosen_targets
            .as_ref()
            .map(|[old, new]| format!("Only {} was compared, with {}.", safe(old), safe(new)));
        [self.totals()]
            .into_iter()
            .chain(scope)
            .chain(unseen_note(self.unseen))
            .collect::<Vec<_>>()
            .join(" ")
    }

    fn totals(&self) -> String {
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

/// Says how many arguments were compared by size alone, if any were.
pub fn unseen_note(unseen: Unseen) -> Option<String> {
    let kinds = [
        (unseen.opaque_arguments, "struct argument"),
        (unseen.untyped_arguments, "untyped argument"),
    ];
    let counts: Vec<_> =
        kinds.iter().filter(|kind| kind.0 > 0).map(|&(number, noun)| count(number, noun)).collect();
    let verb = if unseen.opaque_arguments + unseen.untyped_arguments == 1 { "was" } else { "were" };
    let classes = if unseen.despite_debug_info {
        " A class with a constructor needs -fstandalone-debug too, \
         and one with a virtual base cannot be read."
    } else {
        ""
    };
    (!counts.is_empty()).then(|| {
        format!(
            "{} {verb} compared by size alone: build both sides with -g to see inside.{classes}",
            counts.join(" and ")
        )
    })
}

fn of_instance(old: &Item, new: &Item) -> Message {
    let [old, new] = differing_parts([&old.demangled.name, &new.demangled.name]);
    Message::default()
        .with(format!("{} removed, {} added", safe(&old), safe(&new)), "instance replaced")
}

fn with_symbol(message: Message, old: &Item, new: &Item) -> Message {
    if old.name == new.name {
        message.with("the descriptor has another symbol".into(), "symbol changed")
    } else if message.is_empty() {
        let exact = format!("same layout, but the symbol is now {}", safe(new.name));
        message.with(exact, "same layout, but another symbol")
    } else {
        message.with("symbol changed".into(), "symbol changed")
    }
}

fn of_target(items: [Option<&Item>; 2]) -> Message {
    let (exact, gist) = match items
        .map(|item| item.map(|item| safe(item.target.unwrap_or(target::UNKNOWN))))
    {
        [Some(old), Some(new)] => (format!("target {old} is now {new}"), "target features changed"),
        [Some(old), None] => (format!("target {old} removed"), "target removed"),
        [None, new] => (format!("new target {}", new.unwrap_or_default()), "new target"),
    };
    Message::default().with(exact, gist)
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
