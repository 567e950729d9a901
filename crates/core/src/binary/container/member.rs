//! The units of one file among many, in an archive or a folder.

use alloc::{string::String, vec::Vec};

use super::file_names::{suggests_binary, suggests_gpu_code, suggests_no_kernel};
use super::packed::Within;
use super::unit::{Payload, Unit};
use crate::binary::assembly;
use crate::binary::source::Window;
use crate::binary::text_file::{self, TextFile};
use crate::model::{Cause, Foreign, Problem};

impl Payload {
    /// What it amounts to as `contents` of the member `name`. `None` if that holds no kernel.
    pub fn in_member(self, name: &str, contents: Window) -> Option<Self> {
        let unread = |foreign| Self::Damaged(contents.problem(Cause::NotOpened(foreign)));
        match self {
            Self::Text => match is_assembly(name, contents) {
                Ok(true) => Some(self),
                Ok(false) => suggests_gpu_code(name).then(|| {
                    Self::Damaged(
                        contents
                            .problem(Cause::malformed("it is named as GPU code, and holds none")),
                    )
                }),
                Err(problem) => Some(Self::Damaged(problem)),
            },
            // These are followed later, where other files can be looked for.
            Self::Foreign(Foreign::MovedToKpack { .. } | Foreign::ThinArchive { .. }) => Some(self),
            Self::Foreign(it @ Foreign::LfsPointer) => suggests_binary(name).then(|| unread(it)),
            Self::Foreign(it @ Foreign::Package(_)) => {
                (!suggests_no_kernel(name)).then(|| unread(it))
            }
            _ => Some(self),
        }
    }
}

/// A document or a generator may quote assembly, so it must also start as assembly does.
fn is_assembly(name: &str, file: Window) -> Result<bool, Problem> {
    const HEAD_SIZE: u64 = 64 << 10;
    /// Larger text that starts otherwise is a log or data.
    const LARGEST_IN_DOUBT: u64 = 16 << 20;
    if name.ends_with(".s") || name.ends_with(".S") {
        return Ok(true);
    }
    if text_file::is_binary(file)? {
        return Ok(false);
    }
    let starts_like_it =
        assembly::starts_like_assembly(&crate::text::decode(&file.take(HEAD_SIZE).bytes()?));
    if !starts_like_it && (suggests_no_kernel(name) || file.size > LARGEST_IN_DOUBT) {
        return Ok(false);
    }
    TextFile::open(file)?.opens_metadata_block()
}

impl Unit {
    /// Stands for the member `name`, which cannot be opened. `None` if that holds no kernel.
    pub fn unopened(name: &str, cause: Cause) -> Option<Self> {
        let unit = Self::new(
            Window::whole(&Vec::new()),
            Payload::Damaged(cause.at(0)),
            None,
            Some(name.into()),
        );
        // A link to a folder such as `rocm-6.2` is named like a man page.
        let is_numbered = name.ends_with(|c: char| c.is_ascii_digit());
        (is_numbered || !suggests_no_kernel(name)).then_some(unit)
    }

    /// This unit as part of the file `name`, if that is one among others. `None` if it is nothing
    /// to speak of there: code for another device.
    pub fn among_others(self, name: Option<&str>) -> Option<Self> {
        let Some(name) = name else { return Some(self) };
        let is_wanted = !matches!(&self.payload, Payload::Foreign(it) if !it.may_hide_kernels());
        is_wanted.then(|| self.inside(name))
    }

    /// If this stands for other files, says that they went unread.
    pub fn unfollowed(mut self) -> Self {
        if let Payload::Foreign(
            foreign @ (Foreign::MovedToKpack { .. } | Foreign::ThinArchive { .. }),
        ) = self.payload
        {
            self.payload = Payload::Damaged(Cause::NotOpened(foreign).at(self.offset));
        }
        self
    }

    /// If this is a file that is a thin archive, the paths of its members.
    pub fn thin_members(&self) -> Option<&[String]> {
        match &self.payload {
            Payload::Foreign(Foreign::ThinArchive { members }) if self.member.is_none() => {
                members.as_deref()
            }
            _ => None,
        }
    }

    /// This unit, with `name` put before its member's name.
    pub fn inside(self, name: &str) -> Self {
        Self { member: Some(joined(Some(name), self.member.as_deref())), ..self }
    }

    /// Labels its kernels from the texts of Triton's side files.
    pub fn beside(self, texts: &[String]) -> Self {
        // Triton's file is one code object. Any number of others must not each get a copy.
        if texts.is_empty() || self.offset > 0 {
            return self;
        }
        Self {
            beside: texts.iter().map(|text| crate::types::triton::essence(text)).collect(),
            ..self
        }
    }

    /// A handle to keep: it holds no expanded bytes, so opening it expands them again.
    pub fn released(&self) -> Self {
        let within = Within { packings: self.within.packings.clone(), bytes: None };
        Self { within, ..self.clone() }
    }

    /// If this stands for kernels that were moved to kpack archives: the library's name there, and
    /// their paths from the library's folder, in which `@GFXARCH@` stands for any target.
    pub fn kpack_reference(&self) -> Option<(&str, &[String])> {
        match &self.payload {
            Payload::Foreign(Foreign::MovedToKpack { library, paths }) => Some((library, paths)),
            _ => None,
        }
    }

    /// For a unit of a kpack archive, whether it is `library`'s, or damage that could be.
    pub fn is_of_library(&self, library: &str) -> bool {
        self.member.as_deref().is_none_or(|key| {
            key == library || key.rsplit_once('#').is_some_and(|(name, _)| name == library)
        })
    }
}

pub(super) fn joined(outer: Option<&str>, inner: Option<&str>) -> String {
    outer.into_iter().chain(inner).collect::<Vec<_>>().join("/")
}
