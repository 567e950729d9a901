//! The structs in a host binary's debug info, by name.

use alloc::{format, string::String, vec::Vec};

use gimli::constants as dw;
use hashbrown::HashSet;

use super::entries::{DebugEntry, Dwarf};
use super::meaning::Meanings;
use super::{Loss, SECTIONS};
use crate::model::ty::Field;
use crate::model::{Type, limits};
use crate::types::signature::{Declaration, Param};

/// How many are read when none is named.
const MOST: usize = 200;
const RECORDS: [gimli::DwTag; 3] =
    [dw::DW_TAG_structure_type, dw::DW_TAG_class_type, dw::DW_TAG_union_type];
const SYSTEM: [&str; 5] = ["std::", "core::", "alloc::", "__", "_IO_"];

#[derive(Default)]
pub(crate) struct Structs {
    pub read: Vec<Declaration>,
    /// The names of those that have no layout, since a class in them is only declared.
    pub incomplete: Vec<String>,
}

/// Each distinct struct that is called `wanted`, with or without its scopes. With no name, those
/// whose names suggest arguments, or else the first few.
pub(crate) fn structs(
    sections: [&[u8]; SECTIONS.len()],
    wanted: Option<&str>,
) -> Result<Structs, Loss> {
    let dwarf = Dwarf::new(sections);
    let squeezed = |name: &str| name.replace(' ', "");
    let wanted =
        wanted.map(|name| squeezed(name.trim_start_matches("struct ").trim_start_matches("::")));
    let in_scope = wanted.as_ref().map(|name| format!("::{name}"));
    let mut found = Vec::new();
    dwarf.each_named(&mut |path, entry| {
        let is_type = RECORDS.contains(&entry.tag) || entry.tag == dw::DW_TAG_typedef;
        let is_wanted = match wanted.as_ref().zip(in_scope.as_ref()) {
            Some((name, in_scope)) => {
                (is_type || entry.tag == dw::DW_TAG_variable) && {
                    let path = squeezed(path);
                    path == *name || path.ends_with(in_scope)
                }
            }
            None => is_type && !SYSTEM.iter().any(|start| path.starts_with(start)),
        };
        found.extend(is_wanted.then(|| (String::from(path), entry.offset, is_type)));
    });
    let suggests_arguments =
        |name: &str| ["arg", "param"].iter().any(|word| name.to_lowercase().contains(word));
    if wanted.is_none() && found.iter().any(|(name, ..)| suggests_arguments(name)) {
        found.retain(|(name, ..)| suggests_arguments(name));
    }
    if found.iter().any(|&(.., is_type)| is_type) {
        found.retain(|&(.., is_type)| is_type);
    }
    let mut meanings = Meanings::default();
    let mut seen = HashSet::new();
    let mut all = Structs::default();
    for (name, offset, _) in found {
        let Some(entry) = dwarf.type_named_at(offset) else { continue };
        match dwarf.bounded(|| meanings.of(&dwarf, &entry)) {
            Some(record) if record.fields().is_some() => {
                if all.read.len() < MOST && seen.insert((name.clone(), record.clone())) {
                    all.read.push(declaration(name, &record));
                }
            }
            // Any program declares handles that it never looks into.
            None if RECORDS.contains(&entry.tag)
                && (wanted.is_some() || !entry.has(dw::DW_AT_declaration)) =>
            {
                all.incomplete.push(name)
            }
            _ => {}
        }
    }
    match dwarf.take_loss() {
        Some(loss) if wanted.is_some() || all.read.is_empty() => Err(loss),
        _ => Ok(all),
    }
}

impl<'a> Dwarf<'a> {
    /// What a type, a typedef or a variable stands for.
    fn type_named_at(&'a self, offset: usize) -> Option<DebugEntry<'a>> {
        let entry = self.entry(offset)?;
        let is_variable = entry.tag == dw::DW_TAG_variable;
        self.underlying(&if is_variable { self.type_of(&entry)? } else { entry })
    }

    /// Every entry that has a name, with the names of the scopes around it.
    fn each_named(&'a self, visit: &mut dyn FnMut(&str, &DebugEntry)) {
        let (mut path, mut lengths) = (String::new(), Vec::new());
        self.walk(&mut |depth, entry| {
            lengths.resize(depth, path.len());
            path.truncate(lengths.last().copied().unwrap_or(0));
            let is_scope = [
                dw::DW_TAG_namespace,
                dw::DW_TAG_subprogram,
                dw::DW_TAG_structure_type,
                dw::DW_TAG_class_type,
                dw::DW_TAG_union_type,
                dw::DW_TAG_typedef,
                dw::DW_TAG_variable,
            ]
            .contains(&entry.tag);
            if is_scope
                && path.len() < limits::QUOTED_NAME.max as usize * 8
                && let Some(name) = self.bytes(entry, dw::DW_AT_name)
            {
                path.extend([
                    if path.is_empty() { "" } else { "::" },
                    &String::from_utf8_lossy(name),
                ]);
                visit(&path, entry);
            }
            lengths.push(path.len());
        });
    }
}

pub(crate) fn declaration(name: String, record: &Type) -> Declaration {
    let mut fields = Vec::new();
    flatten(record.fields().unwrap_or_default(), 0, &mut fields);
    // Rust may order a struct's fields as it likes.
    fields.sort_by_key(|field| field.offset);
    let mut room = limits::SIGNATURE_MEMBERS.max as usize;
    let param = |run: &[Field]| {
        let first = &run[0];
        if first.bits.is_none() {
            return Param::new(
                first.name.clone(),
                first.type_name.clone(),
                first.offset,
                &first.of_type,
                &mut room,
            );
        }
        let size =
            run.iter().map(|field| field.offset + field.size()).max().unwrap_or(first.offset)
                - first.offset;
        let names: Vec<_> = [first, &run[run.len() - 1]]
            .iter()
            .take(run.len())
            .filter_map(|field| field.name.as_deref())
            .collect();
        Param::new(
            Some(names.join("…")),
            Type::BIT_FIELDS.into(),
            first.offset,
            &Type::of_bit_fields(first.offset, size, run),
            &mut room,
        )
    };
    let share_a_byte = |a: &Field, b: &Field| {
        a.bits.is_some() && b.bits.is_some() && b.offset < a.offset + a.size()
    };
    let params = fields.chunk_by(share_a_byte).map(param).collect();
    // Debug info gives no alignment, and the size is a multiple of it.
    Declaration {
        name,
        params,
        size: record.size(),
        align: 1 << record.size().trailing_zeros().min(3),
        implicit_size: None,
    }
}

/// The members of base classes count as their class's own.
fn flatten(fields: &[Field], base: u32, found: &mut Vec<Field>) {
    for field in fields {
        match field.of_type.fields().filter(|_| field.name.is_none() && field.type_name.is_empty())
        {
            Some(inner) => flatten(inner, base + field.offset, found),
            None => found.push(Field { offset: base + field.offset, ..field.clone() }),
        }
    }
}
