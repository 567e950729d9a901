//! A function's parameters. A library has a million, and only thousands that differ.

use alloc::{rc::Rc, string::String, vec::Vec};

use gimli::constants as dw;
use hashbrown::HashMap;

use super::entries::Dwarf;
use super::functions::Function;
use super::members;
use crate::abi::ValueKind;
use crate::{Arg, Layout, Member, limits};

pub struct Parameter {
    pub name: Option<String>,
    pub of_type: Rc<Type>,
}

pub struct Type {
    is_pointer: bool,
    size: Option<u32>,
    pub name: String,
    members: Vec<Member>,
}

/// What has been read so far.
#[derive(Default)]
pub struct Known<'a> {
    /// By unit, and the bytes of the entry.
    parameters: HashMap<(usize, &'a [u8]), Rc<Parameter>>,
    /// By offset.
    types: HashMap<usize, Option<Rc<Type>>>,
}

impl<'a> Known<'a> {
    /// The function's parameters, if they are as many and as large as the explicit arguments.
    pub fn parameters(
        &mut self,
        dwarf: &'a Dwarf<'a>,
        function: &Function<'a>,
        layout: &Layout,
    ) -> Option<Vec<Rc<Parameter>>> {
        if function.parameters.len() != layout.explicit_args().count() {
            return None;
        }
        let unit = dwarf.unit_of(function.offset)?;
        let mut room = limits::MEMBERS.max as usize;
        let mut found = Vec::with_capacity(function.parameters.len());
        for (&(offset, bytes), arg) in function.parameters.iter().zip(layout.explicit_args()) {
            dwarf.spend(bytes.len())?;
            let known = self.parameters.get(&(unit, bytes)).cloned();
            let parameter = known.or_else(|| self.read(dwarf, offset, (unit, bytes)))?;
            let Parameter { name, of_type } = &*parameter;
            // Copies draw on the budget too, or a small file could fill the memory with them.
            let copied = of_type.members_within(&mut room).iter();
            let copied = copied.map(|it| size_of::<Member>() + it.name.len() + it.type_name.len());
            let names = name.as_ref().map_or(0, String::len) + of_type.name.len();
            dwarf.spend(names + copied.sum::<usize>())?;
            of_type.is_as_large(arg).then(|| found.push(parameter.clone()))?;
        }
        Some(found)
    }

    fn read(
        &mut self,
        dwarf: &'a Dwarf<'a>,
        offset: usize,
        key: (usize, &'a [u8]),
    ) -> Option<Rc<Parameter>> {
        let entry = dwarf.entry(offset)?;
        let at = dwarf.reference(&entry, dw::DW_AT_type)?;
        let of_type = self.types.entry(at).or_insert_with(|| Type::read(dwarf, at).map(Rc::new));
        let parameter = Rc::new(Parameter { of_type: of_type.clone()?, name: dwarf.name(&entry) });
        // With the budget spent, the name may be missing.
        dwarf.spend(1)?;
        self.parameters.insert(key, parameter.clone());
        Some(parameter)
    }
}

impl Type {
    fn read<'a>(dwarf: &'a Dwarf<'a>, offset: usize) -> Option<Self> {
        let entry = dwarf.unqualified(dwarf.entry(offset)?)?;
        Some(Self {
            is_pointer: dwarf
                .underlying(&entry)
                .is_some_and(|it| it.tag == dw::DW_TAG_pointer_type),
            size: dwarf.size(&entry),
            name: dwarf.spell(&entry)?,
            members: dwarf.bounded(|| members::of_type(dwarf, &entry)).unwrap_or_default(),
        })
    }

    fn is_as_large(&self, arg: &Arg) -> bool {
        // Producers number address spaces differently, so the metadata says how wide a pointer is.
        if self.is_pointer {
            return arg.size == 8 || (arg.size == 4 && arg.kind != ValueKind::ByValue);
        }
        self.size == Some(arg.size)
    }

    /// All of its members, taken out of `room`, or else none.
    pub fn members_within(&self, room: &mut usize) -> &[Member] {
        let members = if self.members.len() <= *room { &self.members[..] } else { &[] };
        *room -= members.len();
        members
    }
}
