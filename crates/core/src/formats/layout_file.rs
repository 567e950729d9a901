//! Inputs that describe layouts and hold no binary: a link, saved JSON, a diff or a trace.

use alloc::string::{String, ToString};
use alloc::{borrow::Cow, boxed::Box, vec, vec::Vec};
use core::ops::ControlFlow;

use object::archive;

use super::link::{self, Link};
use super::trace::Trace;
use super::{Patch, json};
use crate::binary::codec::{Codec, expand_stream};
use crate::binary::source::Window;
use crate::binary::{Source, assembly};
use crate::model::{Kernel, ObjectInfo, Problem, limits};
use crate::text;

/// How much of a file is read to tell text from a binary.
const HEAD_SIZE: u64 = 1024;

/// A file of layouts, with no code.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum LayoutFile {
    /// One kernel, or a comparison of two.
    Link(Box<Link>),
    /// What `show --format json` printed.
    Saved(Vec<SavedObject>),
    /// A unified diff of metadata.
    Patch(Patch),
    /// What `kernarg trace` wrote.
    Trace(Box<Trace>),
}

/// A code object as a layout file describes it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SavedObject {
    /// Its place in the file that the document was made from.
    pub index: usize,
    /// Its target and version, and where it lay.
    pub info: ObjectInfo,
    /// Why it has no kernels, or not all.
    pub problem: Option<Problem>,
    /// In the file's order.
    pub kernels: Vec<Kernel>,
}

impl LayoutFile {
    /// `None` for a binary or assembly.
    pub(crate) fn read(source: &dyn Source) -> Result<Option<Self>, String> {
        if let Some(trace) = Trace::open(source)? {
            return Ok(Some(Self::Trace(trace.into())));
        }
        Self::read_nested(source, 0)
    }

    fn read_nested(source: &dyn Source, nesting: u64) -> Result<Option<Self>, String> {
        let size = source.size();
        let start = |size: u64| source.read(0, size as usize).map_err(|cause| cause.to_string());
        let head = start(size.min(HEAD_SIZE))?;
        if Codec::of(&head).is_some() {
            return Self::read_compressed(source, nesting);
        }
        if is_saved(&head) {
            limits::SAVED_SIZE.check(size).map_err(|cause| cause.to_string())?;
            return Ok(Some(Self::Saved(json::read(&start(size)?)?)));
        }
        if size > limits::LINK_TEXT.max || is_binary(&head) {
            return Ok(None);
        }
        let bytes = start(size)?;
        let text = text::decode(&bytes);
        if let Some(patch) = Patch::read(&text).map_err(|cause| cause.to_string())? {
            return Ok(Some(Self::Patch(patch)));
        }
        // Assembly may quote a link in a comment.
        if assembly::has_metadata_block(&text) {
            return Ok(None);
        }
        if !link::is_link(&text) {
            return json::is_quoted(&text).then(|| json::read(&bytes).map(Self::Saved)).transpose();
        }
        let link = Link::parse(&text).map_err(|error| error.to_string())?;
        Ok(Some(Self::Link(Box::new(link))))
    }

    /// What does not expand, or is too large, is left to the walk through containers to report.
    fn read_compressed(source: &dyn Source, nesting: u64) -> Result<Option<Self>, String> {
        let allowed = limits::EXPANSION.of(source.size()).min(limits::SAVED_SIZE.max);
        let mut unread = Window::whole(source);
        let mut read = |buffer: &mut [u8]| {
            let bytes = unread.take(buffer.len() as u64).bytes().map_err(|it| it.cause)?;
            buffer[..bytes.len()].copy_from_slice(&bytes);
            unread = unread.skip(bytes.len() as u64);
            Ok(bytes.len())
        };
        let mut expanded = Vec::new();
        let mut most = HEAD_SIZE;
        let outcome = expand_stream(&mut read, &mut |piece| {
            expanded.extend_from_slice(piece);
            if most == HEAD_SIZE && expanded.len() as u64 > most {
                let head = &expanded[..HEAD_SIZE as usize];
                most = if is_saved(head) {
                    allowed.max(limits::LINK_TEXT.max)
                } else if Codec::of(head).is_none() && is_binary(head) {
                    0
                } else {
                    limits::LINK_TEXT.max
                };
            }
            if expanded.len() as u64 > most {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        });
        let is_whole = outcome.is_ok() && expanded.len() as u64 <= most;
        if !is_whole || nesting == limits::CONTAINER_NESTING.max {
            return Ok(None);
        }
        Self::read_nested(&expanded, nesting + 1)
    }

    /// The two sides of a comparison come one after the other.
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
            Self::Patch(patch) => patch.sides.concat().into(),
            Self::Trace(trace) => trace.objects().into(),
        }
    }

    /// Before and after, if it holds a comparison.
    pub fn sides(&self) -> Option<[Vec<SavedObject>; 2]> {
        match self {
            Self::Patch(patch) => Some(patch.sides.clone()),
            Self::Link(link) if link.second.is_some() => {
                Some([0, 1].map(|side| vec![self.objects()[side].clone()]))
            }
            _ => None,
        }
    }

    /// What its reader should know, such as that a newer version made it.
    pub fn notes(&self) -> Vec<String> {
        match self {
            Self::Link(link) => link.notes(),
            Self::Trace(trace) => {
                let gaps =
                    trace.gaps.iter().map(|gap| alloc::format!("the trace is incomplete: {gap}"));
                gaps.chain(trace.notes.iter().cloned()).collect()
            }
            _ => Vec::new(),
        }
    }
}

/// The start of an archive shows its first member, which may be JSON. A file that starts as JSON
/// and runs into zeros is damaged JSON.
fn is_saved(head: &[u8]) -> bool {
    json::is_saved(head) && (head.starts_with(b"{") || !is_binary(head))
}

/// The start of a static library need not have a NUL.
fn is_binary(head: &[u8]) -> bool {
    head.starts_with(&archive::MAGIC) || text::decode(head).contains('\0')
}
