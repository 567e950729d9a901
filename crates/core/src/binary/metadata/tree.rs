//! A code object's metadata as it is written, with the keys that Kernarg has no use for.

use alloc::{boxed::Box, sync::Arc, vec::Vec};

use super::msgpack::Cursor;
use crate::model::{Cause, Problem, limits};

/// A value in the metadata. Where that was YAML, each scalar is text.
#[derive(Clone, Debug, PartialEq)]
pub enum Node {
    /// No value.
    Nil,
    /// True or false.
    Boolean(bool),
    /// A whole number.
    Integer(i128),
    /// Any other number.
    Float(f64),
    /// A string.
    Text(Box<str>),
    /// Binary data, or an extension as it is encoded.
    Bytes(Box<[u8]>),
    /// Items in order.
    List(Box<[Node]>),
    /// Keys and values, in the file's order.
    Map(Box<[(Node, Node)]>),
}

/// One kernel's metadata: its document, with that kernel alone in the list of kernels.
#[derive(Clone, Debug, Default)]
pub struct Excerpt {
    /// The whole document, with an empty list for its kernels.
    document: Arc<Vec<(Node, Node)>>,
    /// The place of the key that lists the kernel, and a list of it alone.
    own: Option<(usize, Node)>,
    /// Whether the other top-level keys are left out, by [`limits::REPEATED_METADATA`].
    pub lacks_shared_keys: bool,
    /// Whether anything is left out by [`limits::METADATA_NESTING`].
    pub is_too_deep: bool,
}

impl Excerpt {
    /// The top-level keys and their values. There are none if the kernel's entry is unreadable.
    pub fn pairs(&self) -> impl Iterator<Item = (&Node, &Node)> {
        self.own.iter().flat_map(move |(own, kernel)| {
            let places =
                if self.lacks_shared_keys { *own..own + 1 } else { 0..self.document.len() };
            places.map(move |place| {
                let (key, value) = &self.document[place];
                (key, if place == *own { kernel } else { value })
            })
        })
    }
}

/// The excerpt for each of `places`, which count the kernels of all the documents.
pub(crate) fn excerpts(documents: &[Vec<u8>], places: &[usize]) -> Vec<Excerpt> {
    let mut kernels = Vec::new();
    let mut is_too_deep = false;
    for bytes in documents {
        let mut document = Document { shared_size: bytes.len() as u64, ..Document::default() };
        // The listing reports damage; this keeps whatever came before it.
        let fault = document.read(Cursor::new(bytes, 0)).err();
        is_too_deep |= fault.is_some_and(|fault| matches!(fault.cause, Cause::PastLimit { .. }));
        let pairs = Arc::new(document.pairs);
        kernels.extend(
            document.kernels.into_iter().map(|own| (pairs.clone(), document.shared_size, own)),
        );
    }
    let mut repeats_left =
        limits::REPEATED_METADATA.of(documents.iter().map(|it| it.len() as u64).sum());
    let excerpt = |&place: &usize| {
        let Some((document, shared_size, own)) = kernels.get_mut(place) else {
            return Excerpt { is_too_deep, ..Excerpt::default() };
        };
        let left = repeats_left.checked_sub(*shared_size);
        repeats_left = left.unwrap_or(repeats_left);
        Excerpt {
            document: document.clone(),
            own: own.take(),
            lacks_shared_keys: left.is_none(),
            is_too_deep,
        }
    };
    places.iter().map(excerpt).collect()
}

#[derive(Default)]
struct Document {
    pairs: Vec<(Node, Node)>,
    /// As [`Excerpt::own`]. `None` is the entry that damage cut off.
    kernels: Vec<Option<(usize, Node)>>,
    /// Its bytes that are no kernel's, and so are written with each.
    shared_size: u64,
}

impl Document {
    fn read(&mut self, mut cursor: Cursor) -> Result<(), Problem> {
        for place in 0..cursor.open_map().unwrap_or(0) as usize {
            let key = cursor.node(0)?;
            let lists_kernels =
                matches!(&key, Node::Text(key) if matches!(&**key, "amdhsa.kernels" | "Kernels"));
            if !lists_kernels || cursor.stated_length() == 0 {
                self.pairs.push((key, cursor.node(0)?));
                continue;
            }
            self.pairs.push((key, Node::List([].into())));
            cursor.array(|item| {
                let start = item.offset();
                let slot = self.kernels.push_mut(None);
                *slot = Some((place, Node::List([item.node(0)?].into())));
                self.shared_size -= item.offset() - start;
                Ok(())
            })?;
        }
        Ok(())
    }
}
