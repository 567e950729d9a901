//! A comparison in one line.

use kernarg_core::Layout;
use kernarg_core::abi::Role;
use kernarg_core::diff::{Class, compare};

use super::sides::{Change, Field, Sides, names};
use crate::plain::listed;

const MOST_ARGUMENT_CLAUSES: usize = 6;
const MOST_NAMES: usize = 12;

#[derive(Clone, Default)]
pub struct Message {
    pub class: Option<Class>,
    exact: Vec<String>,
    /// Without the offsets and sizes that differ from kernel to kernel, so that kernels group.
    gist: Vec<String>,
}

impl Message {
    pub fn new(class: Class, words: &str) -> Self {
        Self::default().with(class, words.into(), words)
    }

    pub fn of_layouts(old: &Layout, new: &Layout) -> Self {
        let comparison = compare(old, new);
        let mut message = Self { class: comparison.class(), ..Self::default() };
        if message.class.is_some() {
            let sides = Sides::new(old, new, &comparison);
            let (implicit, explicit): (Vec<_>, Vec<_>) =
                sides.changes().partition(|change| change.pair.implicit);
            message.arguments(&explicit);
            // Callers must change anyway, and the rest mostly follows from that.
            let cause = message.gist.len();
            message.implicit_fields(&sides, &implicit);
            message.segment(&sides);
            if message.class == Some(Class::Breaking) {
                message.gist.truncate(cause);
            }
        }
        message
    }

    pub fn exact(&self) -> String {
        self.exact.join("; ")
    }

    pub fn gist(&self) -> String {
        self.gist.join("; ")
    }

    /// Adds a clause, which makes the message at least of `class`.
    pub fn with(mut self, class: Class, exact: String, gist: &str) -> Self {
        self.class = self.class.max(Some(class));
        self.say(exact, gist);
        self
    }

    fn say(&mut self, exact: String, gist: &str) {
        self.exact.push(exact);
        if !gist.is_empty() && !self.gist.iter().any(|known| known == gist) {
            self.gist.push(gist.into());
        }
    }

    /// What came, went or changed first, then what that shifted, then names.
    fn arguments(&mut self, changes: &[Change]) {
        let mut clauses: Vec<_> = changes.iter().flat_map(reshaped).collect();
        let gist = if clauses.is_empty() { "arguments moved" } else { "" };
        let moved: Vec<_> = changes.iter().filter(|change| change.pair.moved).collect();
        clauses.extend(moved.chunk_by(|a, b| shift(a) == shift(b)).map(|run| (shifted(run), gist)));
        clauses.extend(changes.iter().flat_map(relabelled));
        clauses.into_iter().for_each(|(exact, gist)| self.say(exact, gist));
        if self.exact.len() > MOST_ARGUMENT_CLAUSES + 1 {
            let more = self.exact.drain(MOST_ARGUMENT_CLAUSES..).count();
            self.exact.push(format!("{more} more changes to arguments"));
        }
    }

    fn implicit_fields(&mut self, sides: &Sides, changes: &[Change]) {
        let is_used = |change: &Change| change.field.label.role != Some(Role::Unused);
        let is_any_used = changes.iter().any(is_used);
        let mut clause = |verb: &str, test: fn(&Change) -> bool| {
            let wanted = |change: &Change| test(change) && is_used(change) == is_any_used;
            let names = names(changes.iter().copied().filter(wanted), MOST_NAMES);
            if !names.is_empty() {
                let clause = format!("implicit {names} {verb}");
                self.say(clause.clone(), &clause);
            }
        };
        clause("added", |change| change.old.is_none());
        clause("removed", |change| change.new.is_none());
        clause("moved", |change| change.changed_slot());
        clause("resized", |change| change.pair.resized);
        let is_carried = changes.iter().any(|change| change.pair.moved && !change.changed_slot());
        if let (true, Some(old), Some(new)) = (is_carried, sides.old.base, sides.new.base) {
            self.say(format!("implicit block moved {old} → {new}"), "implicit block moved");
        }
    }

    fn segment(&mut self, sides: &Sides) {
        if sides.comparison.resized {
            let [old, new] = sides.both(Layout::size);
            let gist = if new > old { "segment grew" } else { "segment shrank" };
            self.say(format!("segment size {old} → {new} bytes"), gist);
        }
        if sides.comparison.realigned {
            let [old, new] = sides.aligns();
            let clause = format!("segment alignment {old} → {new}");
            self.say(clause.clone(), &clause);
        }
        if sides.comparison.preload_changed {
            let [old, new] = sides.preloads();
            self.say(format!("preload {old} → {new}"), "preload changed");
        }
    }
}

/// Exact words and their gist.
type Clause = (String, &'static str);

fn reshaped(change: &Change) -> Vec<Clause> {
    let name = change.name();
    let Some((old, new)) = change.paired() else {
        let (what, offset) = (declaration(change.field), change.field.arg.offset);
        return vec![match change.old {
            None => (format!("{name} ({what}) added at {offset}"), "argument added"),
            Some(_) => (format!("{name} ({what}) removed from {offset}"), "argument removed"),
        }];
    };
    let resized = format!("{name} resized {} → {} bytes", old.arg.size, new.arg.size);
    let rekinded = format!("{name} changed kind {} → {}", old.kind(), new.kind());
    let clauses = [
        change.pair.resized.then_some((resized, "argument resized")),
        change.pair.rekinded.then_some((rekinded, "argument changed kind")),
    ];
    clauses.into_iter().flatten().collect()
}

fn declaration(field: Field) -> String {
    let what = if field.label.type_name.is_empty() { field.kind() } else { field.type_name() };
    format!("{what}, {} B", field.arg.size)
}

fn shift(change: &Change) -> i64 {
    change.paired().map_or(0, |(old, new)| i64::from(new.arg.offset) - i64::from(old.arg.offset))
}

fn shifted(run: &[&Change]) -> String {
    let (by, to) = (shift(run[0]), i64::from(run[0].field.arg.offset));
    match run {
        [one] => format!("{} moved {} → {to}", one.name(), to - by),
        _ if run.iter().all(|change| change.field.arg.name.is_some()) => {
            let names: Vec<_> = run.iter().map(|change| change.name()).collect();
            format!("{} moved by {by:+}", listed(&names, 4))
        }
        _ => format!("{} arguments from byte {} on moved by {by:+}", run.len(), to - by),
    }
}

fn relabelled(change: &Change) -> Vec<Clause> {
    let Some((old, new)) = change.paired() else { return Vec::new() };
    let [old_align, new_align] = [old, new].map(|field| field.arg.pointee_align.unwrap_or(0));
    let name = change.name();
    let realigned = format!("{name} LDS alignment {old_align} → {new_align}");
    let renamed = format!("{} renamed to {name}", old.name());
    let retyped = format!("{name} type {} → {}", old.type_name(), new.type_name());
    let clauses = [
        change.pair.realigned.then_some((realigned, "LDS alignment changed")),
        change.pair.renamed.then_some((renamed, "argument renamed")),
        change.pair.retyped.then_some((retyped, "type name changed")),
    ];
    clauses.into_iter().flatten().collect()
}
