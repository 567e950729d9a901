//! The steps of a read, for whoever has threads or a faster decoder to run them with.

use alloc::{boxed::Box, string::String, sync::Arc, vec::Vec};
use core::cell::RefCell;
use core::ops::ControlFlow;

use hashbrown::HashMap;

use super::object::Bookmark;
use crate::binary::container::{Found, Opened, Unit};
use crate::binary::{Ruzstd, Source, Zstd};
use crate::types::names::Demangled;

/// Runs the reads of an [`Input`](super::Input) whose open files are `S`.
pub trait Engine<S: Source>: Names + Sized {
    /// A decoder for one thread.
    fn zstd(&self) -> Box<dyn Zstd> {
        Box::new(Ruzstd::default())
    }

    /// Opens each unit, calls `read` for each place in it, and gives `take` the results in order.
    fn read_all<T: Send, B>(
        &self,
        units: impl Iterator<Item = PendingUnit<S>>,
        read: impl Fn(&OpenUnit<S>, usize, &dyn Names) -> T + Sync,
        take: impl FnMut(T) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        self.read_in_turn(units, read, take)
    }

    /// [`read_all`](Self::read_all) on the caller's thread.
    fn read_in_turn<T, B>(
        &self,
        mut units: impl Iterator<Item = PendingUnit<S>>,
        read: impl Fn(&OpenUnit<S>, usize, &dyn Names) -> T,
        mut take: impl FnMut(T) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        let mut zstd = self.zstd();
        units.try_for_each(|unit| {
            let unit = unit.open(&mut *zstd);
            (0..unit.places()).try_for_each(|place| take(read(&unit, place, self)))?;
            unit.close(&mut *zstd);
            ControlFlow::Continue(())
        })
    }

    /// Hears how many bytes and code objects a read has passed.
    fn progress(&self, _bytes: u64, _objects: usize) {}
}

/// Demangles each name once: a library repeats its kernels for every target.
pub trait Names {
    /// As [`Demangled::new`].
    fn demangle(&self, name: &str) -> Arc<Demangled>;

    /// `None` while another thread demangles it. Threads that read two targets meet the same names
    /// in the same order, so each should go on to the next and come back.
    fn demangle_unless_taken(&self, name: &str) -> Option<Arc<Demangled>> {
        Some(self.demangle(name))
    }
}

/// The latest demangled names. Repeats lie close together in a file.
#[derive(Default)]
pub struct NameCache {
    /// With the round in which each was kept.
    known: HashMap<String, (Arc<Demangled>, u32)>,
    round: u32,
    /// Of this round.
    bytes: usize,
}

impl NameCache {
    /// Past this many bytes of text, a new round starts. The last one's names stay.
    const CAPACITY: usize = 12 << 20;

    /// What was kept for `name`.
    pub fn get(&self, name: &str) -> Option<Arc<Demangled>> {
        self.known.get(name).map(|(demangled, _)| demangled.clone())
    }

    /// Keeps `demangled` for `name`, and gives it back.
    pub fn keep(&mut self, name: &str, demangled: Demangled) -> Arc<Demangled> {
        if self.bytes > Self::CAPACITY {
            self.known.retain(|_, (_, round)| *round == self.round);
            self.round += 1;
            self.bytes = 0;
        }
        let params: usize = demangled.params.iter().flatten().map(String::len).sum();
        self.bytes += name.len() + demangled.name.len() + params;
        let demangled = Arc::new(demangled);
        self.known.insert(name.into(), (demangled.clone(), self.round));
        demangled
    }
}

/// Reads on the caller's thread, with the built-in decoders.
#[derive(Default)]
pub struct Serial(RefCell<NameCache>);

impl<S: Source> Engine<S> for Serial {}

impl Names for Serial {
    fn demangle(&self, name: &str) -> Arc<Demangled> {
        let mut cache = self.0.borrow_mut();
        cache.get(name).unwrap_or_else(|| cache.keep(name, Demangled::new(name)))
    }
}

/// Work that is independent of all other: one code object, one compressed bundle, or a text.
pub struct PendingUnit<S> {
    pub(super) unit: Unit,
    /// Of its file.
    pub(super) number: usize,
    /// `None` if the unit says why that cannot be opened.
    pub(super) file: Option<S>,
    /// The bytes of the input before it.
    pub(super) read_to: u64,
}

/// A unit after its costly step: a bundle expanded, or text parsed.
pub struct OpenUnit<S> {
    opened: Opened,
    file: Option<S>,
    pub(super) bookmark: Arc<Bookmark>,
}

static NO_BYTES: Vec<u8> = Vec::new();

fn source<S: Source>(file: &Option<S>) -> &dyn Source {
    file.as_ref().map_or(&NO_BYTES, |file| file)
}

impl<S: Source> PendingUnit<S> {
    /// The memory that opening it takes, if it is compressed.
    pub fn expanded_size(&self) -> Option<u64> {
        self.unit.expanded_size()
    }

    /// The bytes that reading it goes through.
    pub fn weight(&self) -> u64 {
        self.unit.weight()
    }

    /// Whether both lie in one file, and so hold no more open than one does.
    pub fn shares_file_with(&self, other: &Self) -> bool {
        self.number == other.number
    }

    /// Expands or parses it.
    pub fn open(self, zstd: &mut dyn Zstd) -> OpenUnit<S> {
        let bookmark = Arc::new(Bookmark { file: self.number, unit: self.unit.released() });
        OpenUnit { opened: self.unit.open(source(&self.file), zstd), file: self.file, bookmark }
    }
}

impl<S: Source> OpenUnit<S> {
    /// How many things it holds.
    pub fn places(&self) -> usize {
        self.opened.count()
    }

    /// Drops it, and offers its memory to the decoder for the next bundle.
    pub fn close(self, zstd: &mut dyn Zstd) {
        self.opened.close(zstd);
    }

    pub(super) fn get(&self, place: usize) -> Option<Found<'_>> {
        self.opened.get(place, source(&self.file))
    }
}
