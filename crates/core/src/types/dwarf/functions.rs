//! Tells functions and their parameters from all other entries, by their abbreviations alone.

use alloc::vec::Vec;
use core::ops::Range;

use gimli::constants as dw;
use gimli::{Abbreviation, Abbreviations, UnitHeader};

use super::entries::Slice;
use super::strides::{HEAD, Shortcut, Stride, leb128};

/// Kernels are nearly always concrete, and most functions are not.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    Concrete,
    /// What the inlined copies of a function have in common.
    Abstract,
}

pub struct Finder {
    /// By the abbreviation's code. Code 0 ends a list of children.
    kinds: Vec<Option<(Kind, Stride)>>,
    /// By an entry's first byte. Functions have none.
    shortcuts: [Shortcut; 256],
}

#[derive(Clone, Copy)]
pub struct Kind {
    pub role: Role,
    /// What it adds to the depth.
    pub descent: i8,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// One that is only declared, or has no children, labels nothing and is not counted.
    Function(Form),
    Parameter,
    Other,
}

impl Kind {
    fn new(abbreviation: &Abbreviation) -> Self {
        let attributes = || abbreviation.attributes().iter().map(|it| (it.name(), it.form()));
        let role = match abbreviation.tag() {
            dw::DW_TAG_subprogram
                if abbreviation.has_children()
                    && !attributes()
                        .any(|it| it == (dw::DW_AT_declaration, dw::DW_FORM_flag_present)) =>
            {
                let is_abstract = attributes().any(|(name, _)| name == dw::DW_AT_inline);
                Role::Function(if is_abstract { Form::Abstract } else { Form::Concrete })
            }
            dw::DW_TAG_formal_parameter => Role::Parameter,
            _ => Role::Other,
        };
        Self { role, descent: abbreviation.has_children().into() }
    }
}

impl Finder {
    /// Producers number abbreviations from 1, with no gaps.
    pub fn new(table: &Abbreviations, unit: &UnitHeader<Slice>) -> Self {
        let mut kinds =
            Vec::from([Some((Kind { role: Role::Other, descent: -1 }, Stride::default()))]);
        for abbreviation in (1..).map_while(|code| table.get(code)) {
            kinds.push(Stride::new(abbreviation, unit).map(|it| (Kind::new(abbreviation), it)));
        }
        let shortcut = |code: usize| match kinds.get(code)?.as_ref()? {
            (Kind { role: Role::Function(_), .. }, _) => None,
            (kind, stride) => stride.shortcut(code as u8, kind.descent),
        };
        Self { shortcuts: core::array::from_fn(|code| shortcut(code).unwrap_or_default()), kinds }
    }

    /// Gives `add` each parameter of the function that `entries` start with. Compilers put them in
    /// one run, so the body after it is read only while some of the `expected` are missing. Says
    /// how far it read, unless it met damage.
    pub fn parameters(
        &self,
        entries: &[u8],
        expected: usize,
        mut add: impl FnMut(Range<usize>),
    ) -> Option<usize> {
        let (mut start, mut depth, mut count) = (0, 0, 0);
        loop {
            let (kind, end) = self.step(entries, start)?;
            if depth == 1 && kind.role == Role::Parameter {
                add(start..end);
                count += 1;
            } else if depth == 1 && (count >= expected.max(1) || kind.descent < 0) {
                return Some(end);
            }
            (start, depth) = (end, depth + i32::from(kind.descent));
        }
    }

    /// What the entry at `start` is, and where it ends.
    #[inline(always)]
    pub fn step(&self, entries: &[u8], start: usize) -> Option<(Kind, usize)> {
        let mut rest = entries.get(start..)?;
        let (kind, stride) = self.kinds.get(leb128(&mut rest)?)?.as_ref()?;
        Some((*kind, entries.len() - stride.skip(rest)?.len()))
    }

    /// The size of a usual entry at `start`, which may end past the entries, and its descent.
    #[inline(always)]
    pub fn shortcut(&self, entries: &[u8], start: usize) -> Option<(usize, i32)> {
        let head = u64::from_le_bytes(*entries.get(start..start + HEAD)?.first_chunk()?);
        let shortcut = &self.shortcuts[usize::from(head as u8)];
        Some((shortcut.size(head)?, shortcut.descent))
    }
}
