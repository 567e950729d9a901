//! What differs between the members of two records.

use alloc::{string::String, vec::Vec};

use hashbrown::HashSet;

use super::matching::{Matching, Sides, groups};
use super::meaning::Meaning;
use crate::model::Member;
use crate::model::ty::Shape;

/// A member that differs: on both sides, or on the one side that has it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct MemberPair {
    /// What stands between the argument's name and the member's: `.`, `->` or `.next->`.
    pub path: String,
    /// `None` if it was added.
    pub old: Option<Member>,
    /// `None` if it was removed.
    pub new: Option<Member>,
    /// Its place in the record differs.
    pub moved: bool,
    /// Its size differs, or a bit-field's width.
    pub resized: bool,
    /// It has the same size, and its bytes or those that it points to are read in another way.
    pub reinterpreted: bool,
    /// Its name differs.
    pub renamed: bool,
    /// Its type has another name, and means the same as far as is known.
    pub retyped: bool,
}

impl MemberPair {
    /// Whether callers must change.
    pub fn is_breaking(&self) -> bool {
        self.old.is_none() || self.new.is_none() || self.moved || self.resized || self.reinterpreted
    }

    /// Whether it lies in the segment, and not in memory that a pointer leads to.
    pub fn is_in_segment(&self) -> bool {
        self.path == "."
    }
}

/// `path` leads from the argument to the record's members.
pub(super) fn compare(old: &[Member], new: &[Member], path: &str) -> Meaning {
    let mut found = Meaning::default();
    let mut behind = Meaning::default();
    for (from, to) in pair([old, new]) {
        let (old, new) = (from.map(|at| &old[at]), to.map(|at| &new[at]));
        let (changes, inner) =
            old.zip(new).map(|(old, new)| changes(old, new, path)).unwrap_or_default();
        let is_one_sided = old.is_none() || new.is_none();
        if is_one_sided || changes != MemberPair::default() {
            found.members.push(MemberPair {
                path: path.into(),
                old: old.cloned(),
                new: new.cloned(),
                ..changes
            });
        }
        behind.absorb(inner);
    }
    // A record that points to its own kind would tell each change again.
    let own: HashSet<_> = found.members.iter().map(declarations).collect();
    behind.members.retain(|pair| !own.contains(&declarations(pair)));
    found.absorb(behind);
    found
}

fn declarations(pair: &MemberPair) -> [Option<(u32, String, String)>; 2] {
    [&pair.old, &pair.new]
        .map(|side| side.as_ref().map(|it| (it.offset, it.name.clone(), it.type_name.clone())))
}

fn changes(old: &Member, new: &Member, path: &str) -> (MemberPair, Meaning) {
    let first_bits = old.bits.zip(new.bits).map(|(old, new)| (old.first, new.first));
    let width = |member: &Member| member.bit_count().map_or(8 * u64::from(member.size), u64::from);
    let resized = width(old) != width(new);
    let is_respelled = old.type_name != new.type_name;
    // Older links and JSON have only the name of a type, which a typedef can give another meaning.
    let is_comparable = is_respelled || (old.stated_type.is_some() && new.stated_type.is_some());
    let is_bit_field = old.bit_count().or(new.bit_count()).is_some();
    let meaning = if is_bit_field {
        let is_float = |member: &Member| matches!(member.of_type().shape(), Shape::Scalar(it) if !it.is_integer());
        Meaning { differs: is_float(old) != is_float(new), ..Meaning::default() }
    } else if is_comparable {
        Meaning::of(&old.of_type(), &new.of_type(), &[path, &new.name].concat())
    } else {
        Meaning::default()
    };
    let reinterpreted = meaning.differs && !resized;
    let changes = MemberPair {
        moved: old.offset != new.offset || first_bits.is_some_and(|(old, new)| old != new),
        resized,
        reinterpreted,
        renamed: old.name != new.name,
        retyped: is_respelled && !reinterpreted && !resized,
        ..MemberPair::default()
    };
    (changes, meaning)
}

/// By their paths; then by their own names, as when a nested struct is renamed; then by place.
fn pair(members: [&[Member]; 2]) -> Vec<(Option<usize>, Option<usize>)> {
    let all: Sides = members.map(|members| (0..members.len()).collect());
    let mut matching = Matching::new(members[0].len(), members[1].len());
    for group in groups(&all, |side, at| Some(&members[side][at].name)) {
        if group[0].len() == group[1].len() {
            matching.join_in_order(&group);
        }
    }
    for group in
        groups(&matching.single(&all), |side, at| members[side][at].name.rsplit('.').next())
    {
        if group[0].len() == group[1].len() {
            matching.join_in_order(&group);
        }
    }
    let has_bits = members.iter().all(|side| side.iter().any(|member| member.bits.is_some()));
    let place = |side: usize, at: usize| {
        let member = &members[side][at];
        Some((member.offset, member.size, member.bits.filter(|_| has_bits)))
    };
    groups(&matching.single(&all), place).iter().for_each(|group| matching.join_in_order(group));
    matching.pairs(&all)
}
