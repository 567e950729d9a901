//! Links: a layout, or two to compare, in a URL's fragment. `docs/links.md` specifies the encoding.
//!
//! A link must open for ever, so nothing here may change the meaning of bytes already written.

mod args;
mod capture;
mod conflicts;
mod dictionary;
mod envelope;
mod error;
mod find;
mod launch;
mod loads;
mod members;
mod openmp;
mod report;
mod sections;
mod wire;

use alloc::{format, string::String, vec::Vec};

use crate::{Kernel, ObjectInfo, confirm::Report, decode::Capture, limits};
pub use error::Error;
pub use find::is_link;
use sections::DerivedTypes;

/// What a person gives away by sharing a link.
pub const REVEALS: &str = "A link holds the kernel's name and target, its arguments' names, \
    types and offsets, and which of them it loads. It holds no code, no file name and, unless you \
    ask, no values. Opening it sends it to no server.";

/// The characters of payload, for each kernel, past which a link leaves out what it can.
const BUDGET: usize = 600;

/// One kernel of a link.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Side {
    pub kernel: Kernel,
    pub target: Option<String>,
    /// What `kernarg confirm` found on the sender's device.
    pub report: Option<Report>,
    /// The values of one launch. They may be private, so a link has them only if its sender asks.
    pub capture: Option<Capture>,
}

impl Side {
    pub fn new(kernel: Kernel, target: Option<String>) -> Self {
        Self { kernel, target, report: None, capture: None }
    }

    /// As much as it says of the kernel's code object.
    pub fn info(&self) -> ObjectInfo {
        let (target, version) = (self.target.clone(), self.kernel.layout.version);
        ObjectInfo { target, version, ..ObjectInfo::default() }
    }

    /// The report, unless the layout is no longer the one that the device saw.
    pub fn report(&self) -> Option<&Report> {
        let layout = &self.kernel.layout;
        let is_as_built = layout.projected_from.is_none();
        self.report.as_ref().filter(|own| is_as_built && own.fields.len() == layout.args.len())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Selected {
    /// 0 for the first kernel, 1 for the second.
    pub side: usize,
    /// An index into that kernel's [`Layout::parts`](crate::Layout::parts).
    pub part: usize,
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Link {
    pub first: Side,
    /// In a comparison, the new kernel.
    pub second: Option<Side>,
    pub selected: Option<Selected>,
    /// The tags of sections that this version does not know. They are not written again.
    pub skipped: Vec<u64>,
}

impl Link {
    pub fn new(first: Side) -> Self {
        Self { first, second: None, selected: None, skipped: Vec::new() }
    }

    pub fn comparison(old: Side, new: Side) -> Self {
        Self { second: Some(new), ..Self::new(old) }
    }

    /// A link to the first of `sides`, or to a comparison of the first two.
    pub fn of_sides(sides: impl IntoIterator<Item = Side>) -> Option<Self> {
        let mut sides = sides.into_iter();
        let first = sides.next()?;
        Some(Self { second: sides.next(), ..Self::new(first) })
    }

    pub fn sides(&self) -> impl Iterator<Item = &Side> {
        core::iter::once(&self.first).chain(&self.second)
    }

    /// `k1.PAYLOAD`. A selection that names no part is left out.
    pub fn fragment(&self) -> Result<String, Error> {
        let seal = |types| envelope::seal(&sections::write(self, types)?);
        let mut payload = seal(DerivedTypes::Stored)?;
        // A short mangled name can stand for kilobytes of types.
        if payload.len() > BUDGET * self.sides().count() {
            payload = seal(DerivedTypes::LeftToReader)?;
        }
        Ok(format!("k{}.{payload}", find::VERSION))
    }

    /// The link at the page `base`, in place of any fragment that it has.
    pub fn url(&self, base: &str) -> Result<String, Error> {
        let page = base.split_once('#').map_or(base, |(page, _)| page);
        Ok(format!("{page}#{}", self.fragment()?))
    }

    /// Reads the link in `text`: a URL or its fragment, as mail, chat or Markdown left it.
    pub fn parse(text: &str) -> Result<Self, Error> {
        limits::LINK_TEXT.check(text.len() as u64)?;
        sections::read(&envelope::inflate(&find::stream(text)?)?)
    }

    /// What a link holds inside its compression and checksum, which stop a fuzzer.
    #[doc(hidden)]
    pub fn sections(&self) -> Result<Vec<u8>, Error> {
        sections::write(self, DerivedTypes::Stored)
    }

    #[doc(hidden)]
    pub fn from_sections(sections: &[u8]) -> Result<Self, Error> {
        sections::read(sections)
    }

    /// What a reader should be told about this link.
    pub fn notes(&self) -> Vec<String> {
        let kinds = match self.skipped.len() {
            0 => return Vec::new(),
            1 => "1 kind".into(),
            count => format!("{count} kinds"),
        };
        Vec::from([format!(
            "Skipped {kinds} of section that a newer Kernarg put in this link. \
             The layout is complete; update Kernarg to see the rest."
        )])
    }
}
