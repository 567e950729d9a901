//! The members that tile a segment, the same in every language but for reserved words.

use kernarg_core::abi::Role;
use kernarg_core::{Arg, GapKind, Layout, PartKind};

use super::names;
use super::records::Records;
use super::types::Type;
use crate::escape::plain::{count, fit_middle};
use crate::words::describe::{self, Label};

pub struct Member {
    pub name: String,
    pub offset: u32,
    pub of_type: Type,
    /// For its comment.
    pub about: String,
    /// Whether it is a field of the metadata, not filler.
    pub is_field: bool,
}

/// A cap on the members' alignment, without which a compiler would add bytes.
#[derive(Clone, Copy)]
pub struct Packing {
    pub to: u32,
    pub why: &'static str,
}

#[derive(Default)]
pub struct Members {
    pub list: Vec<Member>,
    pub size: u32,
    pub packing: Option<Packing>,
    pub notes: Vec<String>,
    pub warnings: Vec<String>,
}

impl Members {
    pub(super) fn new(layout: &Layout, records: &mut Records) -> Self {
        let labels = describe::arg_labels(layout);
        let names = names::of_fields(layout, &labels, records.language);
        let mut members = Self::default();
        for part in layout.parts() {
            match part.kind {
                PartKind::Arg(arg) => {
                    members.field(&layout.args[arg], &labels[arg], &names[arg], records)
                }
                PartKind::Gap(kind) => members.gap(kind, part.end()),
            }
        }
        if members.size > layout.size() {
            members.warnings.push(format!(
                "fields reach byte {}, but the segment ends at {}. The struct holds them all.",
                members.size,
                layout.size()
            ));
        }
        members.pack();
        members
    }

    pub fn fields(&self) -> impl Iterator<Item = &Member> {
        self.list.iter().filter(|member| member.is_field)
    }

    fn field(&mut self, arg: &Arg, label: &Label, name: &str, records: &mut Records) {
        let offset = arg.offset;
        let is_implicit = arg.kind.is_implicit();
        if arg.size == 0 {
            return self.notes.push(format!("{name}, at {offset}, has no bytes and so no member."));
        }
        if offset < self.size {
            let size = count(arg.size as usize, "byte");
            self.warnings.push(format!(
                "{name}, {size} at {offset}, overlaps an earlier field and has no member."
            ));
            return self.fill("overlap", arg.end(), &format!("the rest of {name}"));
        }
        self.fill("pad", offset, "past the segment's end");
        let mut about = Vec::new();
        if !is_implicit && name.trim_end_matches('_') != label.name {
            about.push(format!("\"{}\"", fit_middle(&label.name, 60)));
        }
        if !is_implicit {
            let is_typed = !label.type_name.is_empty();
            about.push(fit_middle(if is_typed { &label.type_name } else { &label.kind }, 60));
        }
        let of_type = match arg.of_type() {
            _ if label.role == Some(Role::Pointer) => Type::pointer(arg.size),
            Some(of_type) => Type::of(&of_type, &label.type_name, name, records),
            None => {
                Type::of(&kernarg_core::Type::named(&label.type_name, arg.size), "", name, records)
            }
        };
        let about = about.join(" ");
        self.list.push(Member { name: name.into(), offset, of_type, about, is_field: true });
        self.size = arg.end();
    }

    fn gap(&mut self, kind: GapKind, end: u32) {
        const UNLISTED: &str = "implicit bytes that this kernel does not list";
        match (kind, self.list.last_mut()) {
            (GapKind::Padding, _) => self.fill("pad", end, ""),
            (GapKind::Undescribed, _) => {
                self.fill("undescribed", end, "the kernel may still read these");
            }
            (_, Some(last)) if !last.is_field && last.about == UNLISTED => {
                (last.of_type, self.size) = (Type::bytes(end - last.offset), end);
            }
            _ => self.fill("reserved", end, UNLISTED),
        }
    }

    /// Covers the bytes up to `end`. No field's name starts with an underscore, so none clashes.
    pub(super) fn fill(&mut self, stem: &str, end: u32, about: &str) {
        let offset = self.size;
        if offset < end {
            let (name, of_type) = (format!("_{stem}{offset}"), Type::bytes(end - offset));
            self.list.push(Member { name, offset, of_type, about: about.into(), is_field: false });
            self.size = end;
        }
    }

    /// As a compiler aligns the struct.
    pub(super) fn align(&self) -> u32 {
        let natural = self.list.iter().map(|member| member.of_type.align()).max().unwrap_or(1);
        self.packing.map_or(natural, |packing| packing.to.min(natural))
    }

    pub(super) fn why_packed(&self) -> Option<String> {
        self.packing.map(|packing| format!("Packed to {}: {}.", packing.to, packing.why))
    }

    /// Once every member is there.
    pub(super) fn pack(&mut self) {
        let align = |member: &Member| member.of_type.align();
        let misfit = |offset: u32, align: u32| {
            (!offset.is_multiple_of(align)).then(|| 1 << offset.trailing_zeros())
        };
        let by_fields = (self.list.iter())
            .filter_map(|member| misfit(member.offset, align(member)))
            .map(|to| Packing { to, why: "a field is not at a multiple of its size" });
        let by_size = misfit(self.size, self.align())
            .map(|to| Packing { to, why: "else the struct would be too long" });
        self.packing = by_fields.chain(by_size).min_by_key(|packing| packing.to);
    }
}
