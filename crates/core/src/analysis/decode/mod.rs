//! Captured bytes of a segment, as the values of its fields. `docs/debugging.md` describes it.

mod block;
mod capture;
mod dump;
mod short;
mod value;

use alloc::{string::String, vec::Vec};

use crate::analysis::check::Finding;
use crate::launch::Geometry;
use crate::model::{Arg, Kernel};
pub(crate) use block::findings as block_findings;
pub use capture::Capture;
pub use dump::{Error, is_agents_dump, is_dump_text, read_dump, read_dump_for, read_raw};

/// A [value](Field::value) of unknown type has each of its readings, with this between them.
pub const BETWEEN_READINGS: &str = " or ";

/// Captured bytes, read by a kernel's layout.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Decoded {
    /// One for each argument, implicit fields included.
    pub fields: Vec<Field>,
    /// What is wrong with the values.
    pub findings: Vec<Finding>,
    /// The capture's [address](Capture::address).
    pub address: Option<u64>,
}

/// The captured value of one argument or member.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Field {
    /// An index into [`Layout::args`](crate::model::Layout::args).
    pub arg: usize,
    /// Its bytes in memory order, as far as they were captured.
    pub hex: String,
    /// `None` unless every byte was captured. It may quote the file's member names.
    pub value: Option<String>,
    /// The value of each of the argument's members.
    pub members: Vec<Option<String>>,
    /// Whether the value was worked out from a logged packet, and not seen.
    pub is_derived: bool,
    /// Whether a log printed only the first bytes.
    pub is_cut: bool,
}

impl Field {
    /// The value, marked where it is less than was seen whole.
    pub fn shown(&self) -> Option<String> {
        match &self.value {
            Some(value) if self.is_derived => Some([value, "*"].concat()),
            None if self.is_cut => Some(["bytes ", &self.hex, "…"].concat()),
            value => value.clone(),
        }
    }
}

impl Decoded {
    /// The value of each argument.
    pub fn values(&self) -> Vec<Option<String>> {
        self.fields.iter().map(Field::shown).collect()
    }
}

/// With a `geometry`, the implicit values are compared with those that it would be packed as.
pub fn decode(kernel: &Kernel, capture: &Capture, geometry: Option<&Geometry>) -> Decoded {
    let layout = &kernel.layout;
    let fields = layout.args.iter().enumerate().map(|(index, arg)| field(index, arg, capture));
    let mut findings = block::findings(layout, capture, geometry);
    findings.extend(short::finding(kernel, capture));
    Decoded { fields: fields.collect(), findings, address: capture.address }
}

fn field(index: usize, arg: &Arg, capture: &Capture) -> Field {
    let bytes = capture.leading(arg.offset..arg.end());
    let members: Vec<_> = (arg.members.iter())
        .map(|member| {
            let own = bytes.get(member.offset as usize..member.end() as usize)?;
            Some(value::of_member(member, own))
        })
        .collect();
    let is_whole = bytes.len() == arg.size as usize;
    let value = is_whole.then(|| value::of_arg(arg, bytes, &members));
    Field { arg: index, hex: value::hex(bytes), value, members, is_derived: false, is_cut: false }
}
