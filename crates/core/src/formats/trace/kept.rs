//! What a trace keeps of a launch, so that it can be repeated.

use alloc::{string::String, vec::Vec};
use core::ops::Range;

use crate::formats::link::Error;
use crate::formats::link::wire::{WireReader, WireWriter};

/// A launch's code object and memory, as they were before it ran. In the file, `B` is a range of
/// [pieces](super::Record::Piece).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Kept<B> {
    /// The launch's number.
    pub launch: u64,
    /// The code object.
    pub code: B,
    /// The allocations that it points into, and the global variables that the program had changed.
    pub memory: Vec<KeptMemory<B>>,
}

/// An allocation or a global variable.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct KeptMemory<B> {
    /// Its address in the traced process.
    pub start: u64,
    /// A variable's symbol.
    pub symbol: Option<String>,
    /// The offset of the first pointer that is stored in it.
    pub stored_pointer: Option<u64>,
    /// Its contents.
    pub bytes: B,
}

impl<B> Kept<B> {
    /// With `convert` applied to the code and to each memory's contents.
    pub fn try_map<T, E>(self, mut convert: impl FnMut(B) -> Result<T, E>) -> Result<Kept<T>, E> {
        let code = convert(self.code)?;
        let each = |KeptMemory { start, symbol, stored_pointer, bytes }| {
            Ok(KeptMemory { start, symbol, stored_pointer, bytes: convert(bytes)? })
        };
        Ok(Kept {
            launch: self.launch,
            code,
            memory: self.memory.into_iter().map(each).collect::<Result<_, _>>()?,
        })
    }
}

impl Kept<Range<usize>> {
    pub(super) fn write(&self, out: &mut WireWriter) -> Result<(), Error> {
        let pieces = |out: &mut WireWriter, range: &Range<usize>| {
            out.number(range.start as u64);
            out.number(range.end as u64);
        };
        out.number(self.launch);
        pieces(out, &self.code);
        for memory in &self.memory {
            out.number(memory.start);
            out.optional_text(memory.symbol.as_deref())?;
            out.optional(memory.stored_pointer);
            pieces(out, &memory.bytes);
        }
        Ok(())
    }

    pub(super) fn read(mut from: WireReader) -> Result<Self, Error> {
        let mut kept = Self {
            launch: from.number()?,
            code: from.number()?..from.number()?,
            memory: Vec::new(),
        };
        while !from.is_empty() {
            kept.memory.push(KeptMemory {
                start: from.number()?,
                symbol: from.optional_text()?,
                stored_pointer: from.optional()?,
                bytes: from.number()?..from.number()?,
            });
        }
        Ok(kept)
    }
}

impl super::Trace {
    /// The numbers of the launches that can be repeated.
    pub fn kept_launches(&self) -> impl Iterator<Item = u64> {
        self.kept.keys().copied().filter(|&number| self.place_of(number).is_some())
    }

    /// `source` is the one that it was opened from.
    pub fn kept(
        &self,
        source: &dyn crate::binary::Source,
        number: u64,
    ) -> Result<Kept<Vec<u8>>, String> {
        use super::Record;
        const DAMAGED: &str = "the memory that it keeps of that launch is damaged";
        let position = *self.kept.get(&number).ok_or("that launch was not kept")?;
        let stored = Self::read(source, position, |it| {
            if let Record::Kept(kept) = it { Some(kept) } else { None }
        })?;
        // No piece is used twice, so a small file cannot ask for much.
        let (mut room, mut pieces_left) = (source.size(), self.pieces.len());
        stored.try_map(|pieces| {
            pieces_left = pieces_left.checked_sub(pieces.len()).ok_or(DAMAGED)?;
            let mut bytes = Vec::new();
            for &position in self.pieces.get(pieces).ok_or(DAMAGED)? {
                Self::read(source, position, |record| {
                    let Record::Piece(piece) = record else { return None };
                    room = room.checked_sub(piece.len() as u64)?;
                    bytes.extend_from_slice(piece);
                    Some(())
                })?;
            }
            Ok(bytes)
        })
    }
}
