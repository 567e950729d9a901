//! Inputs that describe layouts and hold no binary: a link, saved JSON, or a diff.

use std::borrow::Cow;

use kernarg_core::link::{self, Link};
use kernarg_core::{Source, limits, pasted};

use crate::json::{self, SavedObject};
use crate::patch::Patch;

/// How much of a file is read to tell text from a binary.
const HEAD_SIZE: u64 = 1024;

#[non_exhaustive]
pub enum Described {
    Link(Box<Link>),
    Saved(Vec<SavedObject>),
    Diff(Patch),
}

impl Described {
    /// `None` for a binary or assembly.
    pub fn read(source: &dyn Source) -> Result<Option<Self>, String> {
        let size = source.size();
        let head = source.read(0, size.min(HEAD_SIZE) as usize)?;
        if json::is_saved(&head) {
            limits::SAVED_SIZE.check(size).map_err(|cause| cause.to_string())?;
            return Ok(Some(Self::Saved(json::read(&source.read(0, size as usize)?)?)));
        }
        if size > limits::LINK_TEXT.max || kernarg_core::text::decode(&head).contains('\0') {
            return Ok(None);
        }
        let bytes = source.read(0, size as usize)?;
        let text = kernarg_core::text::decode(&bytes);
        if let Some(patch) = Patch::read(&text)? {
            return Ok(Some(Self::Diff(patch)));
        }
        // Assembly may quote a link in a comment.
        if pasted::has_metadata_block(&text) || !link::is_link(&text) {
            return Ok(None);
        }
        let link = Link::parse(&text).map_err(|error| error.to_string())?;
        Ok(Some(Self::Link(Box::new(link))))
    }

    /// A comparison reads as two code objects.
    pub fn objects(&self) -> Cow<'_, [SavedObject]> {
        let object = |(index, side): (usize, &link::Side)| SavedObject {
            index,
            info: side.info(),
            problem: None,
            kernels: vec![side.kernel.clone()],
        };
        match self {
            Self::Link(link) => link.sides().enumerate().map(object).collect(),
            Self::Saved(objects) => objects.into(),
            Self::Diff(patch) => patch.sides.concat().into(),
        }
    }

    pub fn notes(&self) -> Vec<String> {
        match self {
            Self::Link(link) => link.notes(),
            Self::Saved(_) => Vec::new(),
            Self::Diff(patch) => patch.warning.iter().cloned().collect(),
        }
    }
}
