//! A comparison in one line.

use kernarg_core::Layout;
use kernarg_core::abi::Role;
use kernarg_core::diff::{Class, LaunchChange, compare};

use super::launch;
use super::members::MemberChange;
use super::sides::{Change, Field, Sides, names};
use crate::escape::plain::{count, listed};

const MOST_ARGUMENT_CLAUSES: usize = 6;
const MOST_NAMES: usize = 12;

#[derive(Clone, Default)]
pub struct Message {
    exact: Vec<String>,
    /// Without the offsets and sizes that differ from kernel to kernel, so that kernels group.
    gist: Vec<String>,
}

impl Message {
    /// Words that need no shorter form.
    pub fn new(words: &str) -> Self {
        Self::default().with(words.into(), words)
    }

    pub fn of_layouts(old: &Layout, new: &Layout) -> Self {
        let comparison = compare(old, new);
        let mut message = Self::default();
        if let Some(class) = comparison.class() {
            let sides = Sides::new(old, new, &comparison);
            let (implicit, explicit): (Vec<_>, Vec<_>) =
                sides.changes().partition(|change| change.pair.implicit);
            message.arguments(&explicit);
            // Callers must change anyway, and the rest mostly follows from that.
            let cause = message.gist.len();
            message.implicit_fields(&sides, &implicit);
            message.segment(&sides);
            if class == Class::Breaking {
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

    /// Adds a clause.
    pub fn with(mut self, exact: String, gist: &str) -> Self {
        self.say(exact, gist);
        self
    }

    /// Adds a clause for each launch limit that changed.
    pub fn with_limits(mut self, changes: &[LaunchChange]) -> Self {
        for (what, [old, new]) in changes.iter().copied().filter_map(launch::aspect) {
            self.say(format!("{what} {old} → {new}"), &format!("{what} changed"));
        }
        self
    }

    /// These clauses, and then those of `rest`.
    pub fn before(mut self, rest: Self) -> Self {
        self.exact.extend(rest.exact);
        self.gist.extend(rest.gist);
        self
    }

    pub fn is_empty(&self) -> bool {
        self.exact.is_empty()
    }

    fn say(&mut self, exact: String, gist: &str) {
        self.exact.push(exact);
        if !gist.is_empty() && !self.gist.iter().any(|known| known == gist) {
            self.gist.push(gist.into());
        }
    }

    /// What came, went or changed first, then what that shifted, then names.
    fn arguments(&mut self, changes: &[Change]) {
        let mut clauses: Vec<_> = changes
            .iter()
            .flat_map(|change| [of_members(change), reshaped(change)].concat())
            .collect();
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
    let [from, to] = change.type_names();
    let clauses = [
        change.pair.resized.then_some((resized, "argument resized")),
        change.pair.rekinded.then_some((rekinded, "argument changed kind")),
        change.pair.reinterpreted.then(|| {
            (format!("{name} changed from {from} to {to}"), "argument changed representation")
        }),
    ];
    clauses.into_iter().flatten().collect()
}

/// What breaks inside an argument: what came, went or changed, then what that shifted.
fn of_members(change: &Change) -> Vec<Clause> {
    let mut clauses: Vec<_> =
        change.members().filter_map(|member| reshaped_member(&member)).collect();
    let gist = if clauses.is_empty() { "members moved" } else { "" };
    let moved: Vec<_> = change.members().filter(|member| member.pair.moved).collect();
    for run in moved.chunk_by(|a, b| a.shift() == b.shift() && a.pair.path == b.pair.path) {
        let [from, to] = run[0].places();
        let rest =
            (run.len() > 1).then(|| format!(", and {} with it", count(run.len() - 1, "member")));
        clauses.push((
            format!("{} moved from {from} to {to}{}", run[0].name(), rest.unwrap_or_default()),
            gist,
        ));
    }
    clauses
}

fn reshaped_member(member: &MemberChange) -> Option<Clause> {
    let name = member.name();
    let [from, to] = member.places();
    let [old_type, new_type] = member.type_names();
    let ([old_size, new_size], unit) = member.sizes();
    Some(match (&member.pair.old, &member.pair.new) {
        (None, _) => (format!("{name} ({new_type}) added at {to}"), "member added"),
        (_, None) => (format!("{name} ({old_type}) removed from {from}"), "member removed"),
        _ if member.pair.resized => {
            let verb = if new_size > old_size { "widened" } else { "narrowed" };
            (format!("{name} {verb} from {old_size} to {new_size} {unit}"), "member resized")
        }
        _ if member.pair.reinterpreted => (
            format!("{name} changed from {old_type} to {new_type}"),
            "member changed representation",
        ),
        _ => return None,
    })
}

fn relabelled_member(member: MemberChange) -> impl Iterator<Item = Clause> {
    let [old_name, name] = member.names();
    let [from, to] = member.type_names();
    [
        member.pair.renamed.then(|| (format!("{old_name} renamed to {name}"), "member renamed")),
        member.pair.retyped.then(|| (format!("{name} type {from} → {to}"), "type name changed")),
    ]
    .into_iter()
    .flatten()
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
        change.pair.lost_members.then(|| {
            (format!("the members of {name} are no longer known"), "members no longer known")
        }),
    ];
    clauses.into_iter().flatten().chain(change.members().flat_map(relabelled_member)).collect()
}
