//! Flattens a record to the members that are drawn and compared.

use alloc::{format, string::String, sync::Arc, vec::Vec};

use super::{Field, Shape, Type};
use crate::model::{Member, limits};

/// A longer array of records is one leaf.
const MOST_ELEMENTS: u32 = 16;
/// What the names of a leaf may take on average.
const TEXT_PER_LEAF: usize = 4096;

impl Type {
    /// A record's leaves by offset, all or none: a lost one would pass for padding. `None` if
    /// there are more than `room`. Any other type has no leaves.
    pub fn leaves(&self, room: usize) -> Option<Vec<Member>> {
        let text = limits::NAME_LENGTH.max as usize + room * TEXT_PER_LEAF;
        let mut leaves = Leaves { found: Vec::new(), room, text, steps: limits::TYPE_PARTS.max };
        leaves.fields(self.fields().unwrap_or_default(), 0, "")?;
        leaves.found.sort_by_key(|member| member.offset);
        Some(leaves.found)
    }
}

/// What is found, and how much more may be spent.
struct Leaves {
    found: Vec<Member>,
    room: usize,
    text: usize,
    steps: u64,
}

impl Leaves {
    fn fields(&mut self, fields: &[Field], base: u32, parent: &str) -> Option<()> {
        for field in fields {
            let path = match &field.name {
                Some(name) if parent.is_empty() => name.clone(),
                Some(name) => format!("{parent}.{name}"),
                None => parent.into(),
            };
            let offset = base + field.offset;
            match (field.bits, field.of_type.fields()) {
                (Some(bits), _) => {
                    let type_name = format!("{}:{}", field.type_name, bits.count);
                    self.push(
                        Member {
                            bits: Some(bits),
                            ..Member::new(offset, field.size(), path, type_name)
                        },
                        &field.of_type,
                    )?;
                }
                // An empty base class takes no byte, but an empty member does.
                (None, Some([])) if field.name.is_none() && field.type_name.is_empty() => {}
                (None, _) => self.value(&field.of_type, &field.type_name, offset, path)?,
            }
        }
        Some(())
    }

    fn value(
        &mut self,
        of_type: &Arc<Type>,
        type_name: &str,
        offset: u32,
        path: String,
    ) -> Option<()> {
        self.steps = self.steps.checked_sub(1)?;
        self.text = self.text.checked_sub(path.len())?;
        match (of_type.shape(), of_type.fields()) {
            (_, Some(fields @ [_, ..])) => self.fields(fields, offset, &path),
            (&Shape::Array(ref element, count @ ..=MOST_ELEMENTS), _)
                if element.fields().is_some() =>
            {
                let type_name = type_name.strip_suffix(&format!("[{count}]")).unwrap_or(type_name);
                (0..count).try_for_each(|index| {
                    self.value(
                        element,
                        type_name,
                        offset + index * element.size(),
                        format!("{path}[{index}]"),
                    )
                })
            }
            _ => {
                let name = if path.is_empty() { type_name.into() } else { path };
                self.push(Member::new(offset, of_type.size(), name, type_name.into()), of_type)
            }
        }
    }

    fn push(&mut self, member: Member, of_type: &Arc<Type>) -> Option<()> {
        self.text = self.text.checked_sub(member.name.len() + member.type_name.len())?;
        limits::NAME_LENGTH.check(member.name.len().max(member.type_name.len()) as u64).ok()?;
        if member.size > 0 {
            self.room = self.room.checked_sub(1)?;
            self.found.push(Member { stated_type: Some(of_type.clone()), ..member });
        }
        Some(())
    }
}
