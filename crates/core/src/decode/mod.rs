//! Captured bytes of a segment, as the values of its fields. `docs/decode.md` describes it.

mod block;
mod capture;
mod dump;
mod short;
mod value;

use alloc::{string::String, vec::Vec};

use crate::check::Finding;
use crate::launch::Geometry;
use crate::{Arg, Kernel};
pub use capture::Capture;
pub use dump::{Error, is_dump_text, read_dump, read_raw};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Decoded {
    /// One for each argument, implicit fields included.
    pub fields: Vec<Field>,
    pub findings: Vec<Finding>,
    /// The capture's [address](Capture::address).
    pub address: Option<u64>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Field {
    /// An index into [`Layout::args`](crate::Layout::args).
    pub arg: usize,
    /// Its bytes in memory order, as far as they were captured.
    pub hex: String,
    /// `None` unless every byte was captured. It may quote the file's member names.
    pub value: Option<String>,
    /// The value of each of the argument's members.
    pub members: Vec<Option<String>>,
}

impl Decoded {
    /// The value of each argument.
    pub fn values(&self) -> Vec<Option<String>> {
        self.fields.iter().map(|field| field.value.clone()).collect()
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
            Some(value::of_type(&member.type_name, own))
        })
        .collect();
    let is_whole = bytes.len() == arg.size as usize;
    let value = is_whole.then(|| value::of_arg(arg, bytes, &members));
    Field { arg: index, hex: value::hex(bytes), value, members }
}
