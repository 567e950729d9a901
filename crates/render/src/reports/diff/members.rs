//! The words for a member that differs.

use kernarg_core::diff::MemberPair;
use kernarg_core::{Member, Type};

use super::sides::{Change, NAME_COLUMNS};
use crate::escape::plain::{fit_middle, hex, safe};

/// A member that differs, with the argument that it is reached from.
#[derive(Clone, Copy)]
pub struct MemberChange<'a> {
    pub pair: &'a MemberPair,
    pub argument: Change<'a>,
}

impl<'a> Change<'a> {
    pub fn members(self) -> impl Iterator<Item = MemberChange<'a>> {
        self.pair.members.iter().map(move |pair| MemberChange { pair, argument: self })
    }
}

impl MemberChange<'_> {
    fn sides(&self) -> [Option<&Member>; 2] {
        [self.pair.old.as_ref(), self.pair.new.as_ref()]
    }

    /// One text for each side. It is empty for a side that lacks the member.
    fn both(&self, text: impl Fn(usize, &Member) -> String) -> [String; 2] {
        [0, 1].map(|side| self.sides()[side].map(|member| text(side, member)).unwrap_or_default())
    }

    /// `p.alpha`, on each side.
    pub fn names(&self) -> [String; 2] {
        self.both(|_, member| {
            fit_middle(
                &safe(&format!(
                    "{}{}{}",
                    self.argument.field.label.name, self.pair.path, member.name
                )),
                NAME_COLUMNS,
            )
        })
    }

    /// The new side's, if it has the member.
    pub fn name(&self) -> String {
        let [old, new] = self.names();
        if self.pair.new.is_some() { new } else { old }
    }

    /// In the segment, if the argument stays where it is. Otherwise from the record's start, as `+4`.
    fn places_as(&self, number: fn(u32) -> String) -> [String; 2] {
        let base = (self.pair.is_in_segment() && !self.argument.pair.moved)
            .then_some(self.argument.field.arg.offset);
        self.both(|_, member| {
            let byte = base.map_or(format!("+{}", member.offset), |base| {
                number(base.saturating_add(member.offset))
            });
            member.bits.map_or(byte.clone(), |bits| format!("{byte} bit {}", bits.first))
        })
    }

    pub fn places(&self) -> [String; 2] {
        self.places_as(|offset| offset.to_string())
    }

    pub fn hex_places(&self) -> [String; 2] {
        self.places_as(hex)
    }

    /// By how many bits it moved.
    pub fn shift(&self) -> i64 {
        let first_bit = |member: &Member| {
            8 * i64::from(member.offset) + member.bits.map_or(0, |bits| i64::from(bits.first))
        };
        let [old, new] = self.sides().map(|member| member.map_or(0, first_bit));
        new - old
    }

    /// Both sizes and their unit, which is bits if either side is a bit-field.
    pub fn sizes(&self) -> ([u64; 2], &'static str) {
        let in_bits = self.sides().iter().flatten().any(|member| member.bit_count().is_some());
        let size = |member: &Member| {
            member
                .bit_count()
                .map_or(u64::from(member.size) * if in_bits { 8 } else { 1 }, u64::from)
        };
        (self.sides().map(|member| member.map_or(0, size)), if in_bits { "bits" } else { "bytes" })
    }

    pub fn type_names(&self) -> [String; 2] {
        let types = self.sides().map(|member| member.map(Member::of_type));
        told_apart(
            self.both(|_, member| safe(&member.type_name).into()),
            types.each_ref().map(Option::as_deref),
        )
    }
}

/// The two type names, with what each stands for where a typedef has changed beneath one name.
pub fn told_apart(names: [String; 2], types: [Option<&Type>; 2]) -> [String; 2] {
    let is_one_name = names[0] == names[1];
    [0, 1].map(|side| {
        let name = fit_middle(&names[side], NAME_COLUMNS);
        match types[side].filter(|_| is_one_name) {
            Some(of_type) => format!("{name} ({})", fit_middle(&meaning(of_type), NAME_COLUMNS)),
            None => name,
        }
    })
}

fn meaning(of_type: &Type) -> String {
    match of_type.shape() {
        kernarg_core::ty::Shape::Pointer(Some(pointee))
            if pointee.fields().is_some() || pointee.is_opaque() =>
        {
            format!("to {} bytes", pointee.size())
        }
        _ => of_type.to_string(),
    }
}
