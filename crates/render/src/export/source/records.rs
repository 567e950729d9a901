//! The structs and unions that a kernel's arguments hold, each as a definition of its own.

use std::collections::HashMap;
use std::sync::Arc;

use kernarg_core::ty::{self, Field, Shape};

use super::members::{Member, Members};
use super::names::{self, Names};
use super::types::{Element, Type};
use super::{Language, Struct};
use crate::escape::plain::fit_middle;

pub struct Records<'a> {
    pub language: &'a Language,
    /// Those of the file's structs.
    names: &'a mut Names,
    stem: &'a str,
    known: HashMap<Arc<ty::Type>, Option<Element>>,
    /// Each after those that it holds.
    pub list: Vec<Struct>,
}

impl<'a> Records<'a> {
    pub fn new(language: &'a Language, names: &'a mut Names, stem: &'a str) -> Self {
        Self { language, names, stem, known: HashMap::new(), list: Vec::new() }
    }

    /// `None` if it is empty, or its members overlap as no struct's can.
    pub fn add(&mut self, record: &Arc<ty::Type>, type_name: &str, path: &str) -> Option<Element> {
        if let Some(known) = self.known.get(record) {
            return known.clone();
        }
        let is_union = matches!(record.shape(), Shape::Union(_));
        let element = self.members(record, is_union).map(|members| {
            let name = self
                .names
                .of_type(&format!("{}_{}", self.stem, path.trim_end_matches('_')), self.language);
            let element = Element::Record { name: name.clone(), is_union, align: members.align() };
            let about = (!type_name.is_empty())
                .then(|| fit_middle(type_name, 200))
                .into_iter()
                .chain(members.why_packed())
                .collect();
            self.list.push(Struct { name, about, members, is_union, is_nested: true });
            element
        });
        self.known.insert(record.clone(), element.clone());
        element
    }

    fn members(&mut self, record: &ty::Type, is_union: bool) -> Option<Members> {
        let mut fields = Vec::new();
        flatten(record.fields()?, 0, is_union, &mut fields);
        fields.sort_by_key(|field| field.offset);
        let (mut members, mut names) = (Members::default(), Names::default());
        let share_bytes = |a: &Field, b: &Field| {
            !is_union && a.bits.is_some() && b.bits.is_some() && b.offset < a.offset + a.size()
        };
        for run in fields.chunk_by(share_bytes) {
            let (member, end) = self.member(run, &mut names);
            if !is_union {
                (member.offset >= members.size).then_some(())?;
                members.fill("pad", member.offset, "");
            }
            members.list.push(member);
            members.size = members.size.max(end);
        }
        if is_union && members.size < record.size() {
            members.size = 0;
        }
        members.fill("pad", record.size(), "");
        members.pack();
        (!fields.is_empty()).then_some(members)
    }

    /// One field, or bit-fields that share bytes, and where it ends.
    fn member(&mut self, run: &[Field], names: &mut Names) -> (Member, u32) {
        let Field { name, type_name, offset, bits, of_type } = &run[0];
        let end = run.iter().map(|field| field.offset + field.size()).max().unwrap_or(*offset);
        let wish = match (name, bits) {
            (_, Some(_)) => format!("bits{offset}"),
            (Some(name), None) => name.clone(),
            (None, None) => format!("anonymous{offset}"),
        };
        let name = names.unique(&names::of_member(&wish, self.language), "_");
        // Compilers place bit-fields in different ways, and Rust has none.
        let (of_type, about) = match bits {
            Some(_) if offset.is_multiple_of(end - offset) => {
                (Type::untyped(end - offset), bit_ranges(run))
            }
            Some(_) => (Type::bytes(end - offset), bit_ranges(run)),
            None => (Type::of(of_type, type_name, &name, self), fit_middle(type_name, 60)),
        };
        (Member { name, offset: *offset, of_type, about, is_field: true }, end)
    }
}

/// The members of base classes and anonymous structs count as their struct's own.
fn flatten(fields: &[Field], base: u32, is_union: bool, found: &mut Vec<Field>) {
    for field in
        fields.iter().filter(|field| field.size() > 0 && field.of_type.fields() != Some(&[]))
    {
        match field.of_type.shape() {
            Shape::Struct(inner) if field.name.is_none() && !is_union => {
                flatten(inner, base + field.offset, false, found)
            }
            _ => found.push(Field { offset: base + field.offset, ..field.clone() }),
        }
    }
}

fn bit_ranges(run: &[Field]) -> String {
    let range = |field: &Field| {
        let bits = field.bits?;
        let first = 8 * u64::from(field.offset - run[0].offset) + u64::from(bits.first);
        Some(format!("{}:{} at bit {first}", fit_middle(field.name.as_ref()?, 40), bits.count))
    };
    fit_middle(&run.iter().filter_map(range).collect::<Vec<_>>().join(", "), 400)
}
