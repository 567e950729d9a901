//! Links: a layout, or two to compare, in a URL's fragment. `docs/formats.md` specifies the encoding.
//!
//! A link must open for ever, so nothing here may change the meaning of bytes already written.

mod args;
mod dictionary;
mod envelope;
mod facts;
mod find;
mod observed;
mod sections;
mod types;
pub(super) mod wire;

use alloc::{format, string::String, vec::Vec};

use crate::analysis::decode::Capture;
use crate::analysis::host::HostLayout;
use crate::launch::confirm::Report;
use crate::model::{Cause, Kernel, ObjectInfo, limits};
pub use find::is_link;
pub use observed::Observed;
use sections::DerivedTypes;

/// What a person gives away by sharing a link.
pub const REVEALS: &str = "A link holds the kernel's name and target, its arguments' names, \
    types and offsets, which of them it loads, and the layout of any host code in view. \
    It holds no code, no file name and, unless you ask, no values. \
    Opening it sends it to no server.";

/// The characters of payload, for each kernel, past which a link leaves out what it can.
const BUDGET: usize = 600;

/// One kernel of a link.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Side {
    /// With all that was known of it.
    pub kernel: Kernel,
    /// Its code object's target.
    pub target: Option<String>,
    /// What `kernarg confirm` found on the sender's device.
    pub report: Option<Report>,
    /// The values of one launch. They may be private, so a link has them only if its sender asks.
    pub capture: Option<Capture>,
    /// What a log or a grid adds to those values.
    pub observed: Option<Observed>,
    /// What became of it, if it is one side of a comparison that has no other.
    pub fate: Option<Fate>,
    /// What the sender's host code sends. The reader works the findings out.
    pub host: Option<HostLayout>,
}

/// Why a kernel has no partner in a comparison.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Fate {
    /// Only the old side has it.
    Removed,
    /// Only the new side has it.
    Added,
}

impl Side {
    /// With no report and no values.
    pub fn new(kernel: Kernel, target: Option<String>) -> Self {
        Self { kernel, target, report: None, capture: None, observed: None, fate: None, host: None }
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

/// The field or gap that a link opens at.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Selected {
    /// 0 for the first kernel, 1 for the second.
    pub side: usize,
    /// An index into that kernel's [`Layout::parts`](crate::model::Layout::parts).
    pub part: usize,
}

/// One layout or a comparison of two, complete without their binaries.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Link {
    /// The only kernel, or the old side.
    pub first: Side,
    /// In a comparison, the new kernel.
    pub second: Option<Side>,
    /// `None` selects nothing.
    pub selected: Option<Selected>,
    /// The tags of sections that this version does not know. They are not written again.
    pub skipped: Vec<u64>,
}

impl Link {
    /// A link to one kernel.
    pub fn new(first: Side) -> Self {
        Self { first, second: None, selected: None, skipped: Vec::new() }
    }

    /// A link to two kernels side by side.
    pub fn comparison(old: Side, new: Side) -> Self {
        Self { second: Some(new), ..Self::new(old) }
    }

    /// A link to the first of `sides`, or to a comparison of the first two.
    pub fn of_sides(sides: impl IntoIterator<Item = Side>) -> Option<Self> {
        let mut sides = sides.into_iter();
        let first = sides.next()?;
        Some(Self { second: sides.next(), ..Self::new(first) })
    }

    /// A link to a change: a comparison, or a kernel that says that it went or came.
    pub fn of_change(sides: [Option<Side>; 2]) -> Option<Self> {
        match sides {
            [Some(old), Some(new)] => Some(Self::comparison(old, new)),
            [Some(old), None] => Some(Self::new(Side { fate: Some(Fate::Removed), ..old })),
            [None, new] => Some(Self::new(Side { fate: Some(Fate::Added), ..new? })),
        }
    }

    /// One or two, the old first.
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

    /// What a link holds inside its compression and checksum. A trace stores its kernels so, and
    /// the fuzzer starts here, since the checksum would stop it.
    #[doc(hidden)]
    pub fn sections(&self) -> Result<Vec<u8>, Error> {
        sections::write(self, DerivedTypes::Stored)
    }

    /// The reverse of [`sections`](Self::sections).
    #[doc(hidden)]
    pub fn from_sections(sections: &[u8]) -> Result<Self, Error> {
        sections::read(sections)
    }

    /// What a reader should be told about this link.
    pub fn notes(&self) -> Vec<String> {
        let fate = self.first.fate.map(|fate| match fate {
            Fate::Removed => "This kernel was removed: only the old side of the comparison has it.",
            Fate::Added => "This kernel is new: only the new side of the comparison has it.",
        });
        let kinds = match self.skipped.len() {
            0 => None,
            1 => Some("1 kind".into()),
            count => Some(format!("{count} kinds")),
        };
        let skipped = kinds.map(|kinds| {
            format!(
                "Skipped {kinds} of section that a newer Kernarg put in this link. \
                 The layout is complete; update Kernarg to see the rest."
            )
        });
        fate.map(String::from).into_iter().chain(skipped).collect()
    }
}

/// Why a link cannot be read or made.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant's message documents it")]
pub enum Error {
    #[error("this is not a Kernarg link: it has no #k1. part. Copy the whole link again")]
    NotALink,
    #[error("this link is cut short: characters are missing. Copy the whole link again")]
    Cut,
    #[error(
        "this link was edited or damaged: its checksum does not match. \
         Copy it again from where it was first posted"
    )]
    Edited,
    #[error(
        "this link is from a newer version of Kernarg (format k{0}). Update Kernarg to open it"
    )]
    Newer(u32),
    #[error("this text holds several different links. Give one at a time")]
    Several,
    /// The checksum holds, so it was written this way.
    #[error("this link is malformed: {0}. Ask for a new one")]
    Malformed(&'static str),
    #[error("this link is too large: {0}. Share the file, or its JSON, instead")]
    TooLarge(#[from] Cause),
}
