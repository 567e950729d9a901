//! What differs between one argument and its partner.

use alloc::{string::String, vec::Vec};
use core::cell::OnceCell;

use hashbrown::HashSet;

use super::meaning::Meaning;
use super::{Class, MemberPair, differ, members};
use crate::model::abi::ValueKind;
use crate::model::{Arg, FromDebugInfo, Layout};

/// One argument on both sides, or on the one side that has it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Pair {
    /// An index into the old [`Layout::args`]; `None` if the argument was added.
    pub old: Option<usize>,
    /// An index into the new [`Layout::args`]; `None` if the argument was removed.
    pub new: Option<usize>,
    /// Whether it is a field of the implicit block.
    pub implicit: bool,
    /// Its offset differs.
    pub moved: bool,
    /// Its size differs.
    pub resized: bool,
    /// Its value kind differs.
    pub rekinded: bool,
    /// It has the same size and kind, and its bytes or those that it points to are read in another way.
    pub reinterpreted: bool,
    /// Both sides name it, and differently.
    pub renamed: bool,
    /// Its type has another name, and is not [reinterpreted](Self::reinterpreted).
    pub retyped: bool,
    /// A dynamic LDS pointer asks the runtime for another alignment.
    pub realigned: bool,
    /// The old side knows its members, or those that it points to, and the new side does not.
    pub lost_members: bool,
    /// Its members that differ, and those of what it points to.
    pub members: Vec<MemberPair>,
}

impl Pair {
    /// `None` if nothing differs.
    pub fn class(&self) -> Option<Class> {
        let is_one_sided = self.old.is_none() || self.new.is_none();
        let means_otherwise =
            self.reinterpreted || self.members.iter().any(MemberPair::is_breaking);
        if is_one_sided || self.moved || self.resized || self.rekinded || means_otherwise {
            Some(if self.implicit { Class::Runtime } else { Class::Breaking })
        } else if self.realigned || self.lost_members {
            Some(Class::Runtime)
        } else {
            (self.renamed || self.retyped || !self.members.is_empty()).then_some(Class::Harmless)
        }
    }

    /// Whether nothing differs.
    pub fn is_same(&self) -> bool {
        self.class().is_none()
    }
}

/// How many arguments were compared by size alone, since a side does not say what they hold.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Unseen {
    /// Structs, and other types known only by name, whose members are unknown.
    pub opaque_arguments: usize,
    /// Values of 1, 2, 4 or 8 bytes, and pointers, with no type at all.
    pub untyped_arguments: usize,
    /// Whether some struct's members are unknown although both sides have debug info.
    pub despite_debug_info: bool,
}

impl Unseen {
    /// Of arguments of these two layouts, and their partners.
    pub(super) fn of<'a>(
        layouts: [&Layout; 2],
        pairs: impl Iterator<Item = (&'a Arg, &'a Arg)>,
    ) -> Self {
        let mut unseen = Self::default();
        pairs.for_each(|(old, new)| unseen.count(old, new));
        unseen.despite_debug_info =
            unseen.opaque_arguments > 0 && layouts.iter().all(|it| it.debug_info.types);
        unseen
    }

    /// With each count made of both by `join`.
    pub(super) fn joined(self, other: Self, join: fn(usize, usize) -> usize) -> Self {
        Self {
            opaque_arguments: join(self.opaque_arguments, other.opaque_arguments),
            untyped_arguments: join(self.untyped_arguments, other.untyped_arguments),
            despite_debug_info: self.despite_debug_info || other.despite_debug_info,
        }
    }

    fn count(&mut self, old: &Arg, new: &Arg) {
        if !old.holds_data() || old.size == 0 {
            return;
        }
        let is_typed = |arg: &Arg| arg.type_name.is_some() || arg.stated_type.is_some();
        let is_value = old.kind == ValueKind::ByValue;
        let is_seen = |arg: &Arg| {
            !arg.members.is_empty()
                || if is_value {
                    arg.of_type().is_some_and(|it| !it.is_opaque())
                } else {
                    is_typed(arg)
                }
        };
        let may_be_struct = |arg: &Arg| {
            !arg.members.is_empty()
                || !matches!(arg.size, 1 | 2 | 4 | 8)
                || (is_typed(arg) && !is_seen(arg))
        };
        if is_seen(old) && is_seen(new) {
            return;
        }
        if is_value && (may_be_struct(old) || may_be_struct(new)) {
            self.opaque_arguments += 1;
        } else {
            self.untyped_arguments += 1;
        }
    }
}

/// What two layouts say of types, which tells how far their arguments' types can be compared.
pub(super) struct TypeSources<'a> {
    layouts: [&'a Layout; 2],
    /// A demangler and a compiler spell one type in different ways.
    spelled_alike: bool,
    /// Even with debug info, a pointer may lead to a struct that is only declared.
    new_lacks_debug_info: bool,
    /// The bare names of each side's types. Few comparisons need them.
    names: OnceCell<[HashSet<String>; 2]>,
}

impl<'a> TypeSources<'a> {
    pub fn new(old: &'a Layout, new: &'a Layout) -> Self {
        Self {
            layouts: [old, new],
            spelled_alike: old.types_derived == new.types_derived
                && old.debug_info.types == new.debug_info.types,
            new_lacks_debug_info: new.debug_info == FromDebugInfo::default(),
            names: OnceCell::new(),
        }
    }

    pub fn compare(&self, old: &Arg, new: &Arg) -> Pair {
        let is_explicit = !old.kind.is_implicit();
        let (resized, rekinded) = (old.size != new.size, old.kind != new.kind);
        let meaning = meaning(old, new);
        let reinterpreted =
            (meaning.differs || self.took_another_type(old, new)) && !resized && !rekinded;
        let is_unknown = new.members.is_empty() && new.of_type().is_none_or(|it| it.is_opaque());
        let lost_pointee = meaning.hides_members
            || (old.stated_type.as_ref().is_some_and(|it| it.leads_to_record()) && is_unknown);
        Pair {
            moved: old.offset != new.offset,
            resized,
            rekinded,
            reinterpreted,
            renamed: is_explicit && differ(&old.name, &new.name),
            retyped: is_explicit
                && self.spelled_alike
                && !reinterpreted
                && differ(&old.type_name, &new.type_name),
            realigned: differ(&old.pointee_align, &new.pointee_align),
            lost_members: (!old.members.is_empty() && is_unknown)
                || (lost_pointee && self.new_lacks_debug_info),
            members: meaning.members,
            ..Pair::default()
        }
    }

    /// A type of unknown inside may just be renamed, but not to one that the old kernel took too.
    fn took_another_type(&self, old: &Arg, new: &Arg) -> bool {
        let is_opaque = |arg: &Arg| arg.of_type().is_some_and(|it| it.ends_opaque());
        // In a mangled name a type has one name.
        let are_mangled = self.layouts.iter().all(|it| it.types_derived);
        let have_one_source = are_mangled || self.layouts.iter().all(|it| it.debug_info.types);
        if !have_one_source || old.type_name == new.type_name || !is_opaque(old) || !is_opaque(new)
        {
            return false;
        }
        let (Some(from), Some(to)) = (bare_type_name(old), bare_type_name(new)) else {
            return false;
        };
        // A handle often has several typedefs, so two of those count only if they changed places.
        let may_be_alias = !are_mangled && old.kind != ValueKind::ByValue;
        let names = |side: &Layout| side.explicit_args().filter_map(bare_type_name).collect();
        let [before, after] = self.names.get_or_init(|| self.layouts.map(names));
        from != to && before.contains(&to) && (!may_be_alias || after.contains(&from))
    }
}

fn bare_type_name(arg: &Arg) -> Option<String> {
    let words = arg.type_name.as_ref()?.split([' ', '*']);
    Some(words.filter(|word| !["const", "volatile", "restrict"].contains(word)).collect())
}

fn meaning(old: &Arg, new: &Arg) -> Meaning {
    if !old.members.is_empty() && !new.members.is_empty() {
        return members::compare(&old.members, &new.members, ".");
    }
    // Older links and JSON have only the name of a type, which a typedef can give another meaning.
    let is_one_name = old.type_name.is_some() && old.type_name == new.type_name;
    let is_by_name = |arg: &Arg| arg.stated_type.is_none();
    match (old.of_type(), new.of_type()) {
        (Some(_), Some(to))
            if is_one_name && (is_by_name(old) || is_by_name(new)) && !to.ends_opaque() =>
        {
            Meaning::default()
        }
        (Some(from), Some(to)) => Meaning::of(&from, &to, ""),
        _ => Meaning::default(),
    }
}
