//! A function's parameters. A library has a million, and only thousands that differ.

use alloc::{rc::Rc, string::String, sync::Arc, vec::Vec};

use gimli::constants as dw;
use hashbrown::HashMap;

use super::Loss;
use super::entries::{DebugEntry, Dwarf};
use super::meaning::Meanings;
use crate::model::abi::ValueKind;
use crate::model::arg_lists::ListId;
use crate::model::{Arg, Member, Type, limits, ty::Shape};

pub struct Parameter {
    pub name: Option<String>,
    pub of_type: Rc<Declared>,
    /// What could not be read of it, which each kernel that shares it has lost too.
    loss: Option<Loss>,
}

/// A parameter's type.
pub struct Declared {
    meaning: Option<Arc<Type>>,
    /// Whether its name says as much.
    is_plain: bool,
    size: Size,
    pub name: String,
    members: Vec<Member>,
}

enum Size {
    /// Producers number address spaces differently, so the metadata says how wide a pointer is.
    OfPointer,
    /// Clang only declares a class whose constructors are the host's, and so gives no size.
    OfAnyValue,
    Stated(Option<u32>),
}

impl Size {
    fn of<'a>(dwarf: &'a Dwarf<'a>, of_type: &DebugEntry<'a>) -> Self {
        match (dwarf.underlying(of_type), dwarf.size(of_type)) {
            (Some(it), _) if it.tag == dw::DW_TAG_pointer_type => Self::OfPointer,
            (Some(it), None) if it.has(dw::DW_AT_declaration) => Self::OfAnyValue,
            (_, size) => Self::Stated(size),
        }
    }

    fn fits(&self, arg: &Arg) -> bool {
        match self {
            Self::OfPointer => arg.size == 8 || (arg.size == 4 && arg.kind != ValueKind::ByValue),
            Self::OfAnyValue => arg.kind == ValueKind::ByValue,
            Self::Stated(size) => *size == Some(arg.size),
        }
    }
}

/// What has been read so far.
#[derive(Default)]
pub struct Known<'a> {
    /// By unit, and the bytes of the entry.
    parameters: HashMap<(usize, &'a [u8]), Rc<Parameter>>,
    /// By unit, the bytes of the parameters, and the arguments that they were held against.
    signatures: HashMap<(usize, &'a [u8], ListId), Signature>,
    /// The entries of the latest function's parameters.
    latest: Vec<(usize, &'a [u8])>,
    meanings: Meanings,
    /// By offset.
    types: HashMap<usize, (Option<Rc<Declared>>, Option<Loss>)>,
}

/// A function's parameters, which fit a list of arguments.
#[derive(Clone)]
pub struct Signature {
    pub parameters: Rc<[Rc<Parameter>]>,
    /// What each further kernel with it draws on the budget, and loses.
    steps: usize,
    loss: Option<Loss>,
}

impl<'a> Known<'a> {
    /// That of the function at this offset, if its parameters are as many and as large as the
    /// explicit arguments.
    pub fn signature(
        &mut self,
        dwarf: &'a Dwarf<'a>,
        function: usize,
        (list, args): (ListId, &[Arg]),
    ) -> Option<Signature> {
        let unit = dwarf.unit_of(function)?;
        self.latest.clear();
        let expected = args.iter().filter(|arg| !arg.kind.is_implicit()).count();
        let key = (unit, dwarf.parameters((unit, function), expected, &mut self.latest)?, list);
        let signature = match self.signatures.get(&key) {
            Some(known) => known.clone(),
            None => {
                let mut steps = 0;
                let (parameters, loss) =
                    dwarf.with_loss(|| self.parameters(dwarf, unit, args, &mut steps));
                let parameters = parameters.or_else(|| dwarf.lose(loss?))?.into();
                self.signatures.entry(key).or_insert(Signature { parameters, steps, loss }).clone()
            }
        };
        signature.loss.and_then(|loss| dwarf.lose::<()>(loss));
        dwarf.spend(signature.steps).map(|()| signature)
    }

    /// Adds what a copy of them costs to `steps`, or a small file could fill the memory with copies.
    fn parameters(
        &mut self,
        dwarf: &'a Dwarf<'a>,
        unit: usize,
        args: &[Arg],
        steps: &mut usize,
    ) -> Option<Vec<Rc<Parameter>>> {
        let explicit = || args.iter().filter(|arg| !arg.kind.is_implicit());
        if self.latest.len() != explicit().count() {
            return None;
        }
        let mut room = limits::MEMBERS.max as usize;
        let mut found = Vec::with_capacity(self.latest.len());
        for (place, arg) in explicit().enumerate() {
            let (offset, bytes) = self.latest[place];
            dwarf.spend(bytes.len())?;
            let known = self.parameters.get(&(unit, bytes)).cloned();
            let parameter = known.or_else(|| self.read(dwarf, offset, (unit, bytes)))?;
            let Parameter { name, of_type, loss } = &*parameter;
            let lacks_room = (of_type.members.len() > room).then_some(Loss::Past(limits::MEMBERS));
            loss.or(lacks_room).and_then(|loss| dwarf.lose::<()>(loss));
            let copied = of_type.members_within(&mut room).iter();
            let copied = copied.map(|it| size_of::<Member>() + it.name.len() + it.type_name.len());
            let names = name.as_ref().map_or(0, String::len) + of_type.name.len();
            *steps += names + copied.sum::<usize>();
            of_type.size.fits(arg).then(|| found.push(parameter.clone()))?;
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
        let read_type =
            || dwarf.with_loss(|| Declared::read(dwarf, at, &mut self.meanings).map(Rc::new));
        let (of_type, type_loss) = self.types.entry(at).or_insert_with(read_type).clone();
        let of_type = of_type.or_else(|| dwarf.lose(type_loss?))?;
        let (name, name_loss) = dwarf.with_loss(|| dwarf.name(&entry));
        let parameter = Rc::new(Parameter { of_type, name, loss: type_loss.or(name_loss) });
        // With the budget spent, the name may be missing.
        dwarf.spend(1)?;
        self.parameters.insert(key, parameter.clone());
        Some(parameter)
    }
}

impl Declared {
    fn read<'a>(dwarf: &'a Dwarf<'a>, offset: usize, meanings: &mut Meanings) -> Option<Self> {
        let entry = dwarf.unqualified(dwarf.entry(offset)?)?;
        let size = Size::of(dwarf, &entry);
        // Only its own name tells such a class from another.
        let class = matches!(size, Size::OfAnyValue).then(|| dwarf.underlying(&entry)).flatten();
        let name = dwarf.spell(class.as_ref().unwrap_or(&entry))?;
        let with_members = |meaning: Arc<Type>| {
            let members = meaning
                .leaves(limits::MEMBERS.max as usize)
                .or_else(|| dwarf.lose(Loss::Past(limits::MEMBERS)))?;
            dwarf.spend(members.iter().map(|it| it.name.len() + it.type_name.len()).sum())?;
            Some((meaning, members))
        };
        let (meaning, members) =
            dwarf.bounded(|| with_members(meanings.of(dwarf, &entry)?)).unzip();
        Some(Self {
            is_plain: meaning.as_ref().is_some_and(|it| *it == Type::named(&name, it.size())),
            meaning,
            size,
            name,
            members: members.unwrap_or_default(),
        })
    }

    /// All of its members, taken out of `room`, or else none.
    fn members_within(&self, room: &mut usize) -> &[Member] {
        let members = if self.members.len() <= *room { &self.members[..] } else { &[] };
        *room -= members.len();
        members
    }

    /// Gives `arg` this type and its members.
    pub fn give_to(&self, arg: &mut Arg, room: &mut usize) {
        arg.members = self.members_within(room).to_vec();
        let Some(meaning) =
            self.meaning.as_ref().filter(|_| arg.members.len() == self.members.len())
        else {
            return;
        };
        match meaning.shape() {
            Shape::Pointer(pointee) if meaning.size() != arg.size => {
                arg.set_type(Type::pointer(arg.size, pointee.clone()))
            }
            // A library has a million arguments, so the name is parsed once for each type.
            _ if arg.type_name.as_ref() == Some(&self.name) && arg.holds_data() => {
                arg.stated_type = (!self.is_plain).then(|| meaning.clone())
            }
            _ => arg.set_type(meaning.clone()),
        }
    }
}
