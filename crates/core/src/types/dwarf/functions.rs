//! Finds every function and its parameters in one pass.

use alloc::vec::Vec;

use gimli::constants as dw;
use gimli::{Abbreviation, Abbreviations, UnitHeader};

use super::entries::Slice;
use super::strides::{Shortcut, Stride, leb128};

pub struct Function<'a> {
    /// In `.debug_info`, as are those of its parameters.
    pub offset: usize,
    /// Each with the bytes of its entry.
    pub parameters: Vec<(usize, &'a [u8])>,
    /// From its first parameter to the end of its last. In one unit, equal bytes are equal parameters.
    pub parameter_bytes: &'a [u8],
}

/// Kernels are nearly always concrete, and most functions are not.
#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Concrete,
    /// A declaration, or what the inlined copies of a function have in common.
    Abstract,
}

/// A function whose children are being read.
struct Open {
    offset: usize,
    depth_of_children: isize,
    /// How many of the parameters so far are those of the functions around it.
    outer_parameters: usize,
}

pub struct Finder {
    /// By the abbreviation's code. Code 0 ends a list of children.
    kinds: Vec<Option<(Kind, Stride)>>,
    /// By an entry's first byte, for entries that are no function and have a usual stride.
    shortcuts: [Option<(i8, Shortcut)>; 256],
}

#[derive(Clone, Copy)]
struct Kind {
    role: Role,
    /// What it adds to the depth.
    descent: i8,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    /// One with no children has no parameters to label, and is not counted.
    Function,
    Parameter,
    Other,
}

impl Kind {
    fn new(abbreviation: &Abbreviation, wanted: Form) -> Self {
        let mut names = abbreviation.attributes().iter().map(|attribute| attribute.name());
        let is_abstract =
            names.any(|name| matches!(name, dw::DW_AT_inline | dw::DW_AT_declaration));
        let is_wanted = abbreviation.has_children() && is_abstract == (wanted == Form::Abstract);
        let role = match abbreviation.tag() {
            dw::DW_TAG_subprogram if is_wanted => Role::Function,
            dw::DW_TAG_formal_parameter => Role::Parameter,
            _ => Role::Other,
        };
        Self { role, descent: abbreviation.has_children().into() }
    }
}

impl Finder {
    /// Producers number abbreviations from 1, with no gaps.
    pub fn new(table: &Abbreviations, unit: &UnitHeader<Slice>, wanted: Form) -> Self {
        let end = Some((Kind { role: Role::Other, descent: -1 }, Stride::default()));
        let kinds = (1..).map_while(|code| table.get(code));
        let kinds = kinds.map(|it| Some((Kind::new(it, wanted), Stride::new(it, unit)?)));
        let kinds: Vec<_> = [end].into_iter().chain(kinds).collect();
        let shortcuts = core::array::from_fn(|code| {
            let (kind, stride) = kinds.get(code).filter(|_| code < 0x80)?.as_ref()?;
            (kind.role != Role::Function).then_some((kind.descent, stride.shortcut()?))
        });
        Self { kinds, shortcuts }
    }

    /// Adds the functions among a unit's `entries`, which start at `base`. `None` at damage.
    pub fn find<'a>(
        &self,
        entries: &'a [u8],
        base: usize,
        found: &mut Vec<Function<'a>>,
    ) -> Option<()> {
        let (mut open, mut parameters) = (Vec::<Open>::new(), Vec::new());
        let (mut start, mut depth) = (0, 0);
        loop {
            let innermost = open.last().map_or(isize::MIN, |it| it.depth_of_children);
            (start, depth) = self.hurry(entries, start, depth, innermost);
            let mut rest = entries.get(start..)?;
            if rest.is_empty() {
                return (depth <= 0).then_some(());
            }
            let (kind, stride) = self.kinds.get(leb128(&mut rest)?)?.as_ref()?;
            let end = entries.len() - stride.skip(rest)?.len();
            let (offset, is_child) = (base + start, depth == innermost);
            depth += isize::from(kind.descent);
            match kind.role {
                Role::Function => open.push(Open {
                    offset,
                    depth_of_children: depth,
                    outer_parameters: parameters.len(),
                }),
                Role::Parameter if is_child => parameters.push((offset, &entries[start..end])),
                _ if depth < innermost => {
                    let Open { offset, outer_parameters, .. } = open.pop()?;
                    let parameters = parameters.drain(outer_parameters..).collect::<Vec<_>>();
                    let span = parameters.first().zip(parameters.last());
                    let parameter_bytes = span.map_or(&[][..], |((first, _), (last, bytes))| {
                        &entries[first - base..last - base + bytes.len()]
                    });
                    found.push(Function { offset, parameters, parameter_bytes });
                }
                _ => {}
            }
            start = end;
        }
    }

    /// Passes entries up to a function, a child of the `innermost` one, or an unusual stride.
    #[inline(never)]
    fn hurry(
        &self,
        entries: &[u8],
        mut start: usize,
        mut depth: isize,
        innermost: isize,
    ) -> (usize, isize) {
        while depth != innermost
            && let Some(&code) = entries.get(start)
            && let Some((descent, shortcut)) = self.shortcuts[usize::from(code)]
            && let Some(size) = shortcut.size(entries, start)
        {
            start += size;
            depth += isize::from(descent);
        }
        (start, depth)
    }
}
