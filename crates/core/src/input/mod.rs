//! The way in. Every front end opens, selects, checks and compares through an [`Input`].

mod check;
mod choose;
mod compare;
mod coverage;
mod detail;
mod engine;
mod error;
mod files;
mod kernels;
mod match_buffer;
mod object;
mod pool;
mod reader;
mod relay;
mod revisit;
mod selection;
mod walk;

use alloc::string::{String, ToString};
use alloc::{sync::Arc, vec::Vec};
use core::cell::Cell;
use core::ops::ControlFlow;

pub use crate::binary::codec::expand_stream;
use crate::formats::LayoutFile;
use crate::formats::link::{Link, Side};
use crate::formats::trace::{self, Trace};
use crate::model::Kernel;
use crate::model::abi::Abi;
use crate::types::names::Demangled;
pub use check::{Checker, Located, Outcome, Report, Subject};
pub use choose::{Match, PerObject, PerTarget};
pub use compare::{Compared, PerSideArgs, SideError};
pub use coverage::{Coverage, ObjectProblem};
pub use detail::{Detail, Examined, Launchable, RawMetadata, Summary, Typed, WithPreload};
pub use engine::{Engine, NameCache, Names, OpenUnit, PendingUnit, Serial};
pub use error::{Error, ErrorKind};
pub use files::Files;
use files::Scan;
pub use kernels::Kernels;
use match_buffer::MatchBuffer;
pub use object::{Named, Object, ObjectId};
use reader::{Digest, Reader};
pub use relay::{Receipt, Relay, Ticket};
pub use revisit::Revisit;
pub use selection::{Fit, Selection};
pub use walk::Objects;
use walk::Walk;

/// A binary, a folder of them, assembly, pasted metadata, a link, saved JSON, a patch or a trace.
///
/// Nothing is handed over until a read is sure to find what was selected, so a read that fails
/// gives no result before its error, unless memory runs out on the way.
pub struct Input<F, E = Serial> {
    files: F,
    engine: E,
    layout_file: Option<LayoutFile>,
    /// `None` for a folder.
    size: Option<u64>,
    /// The version that its layouts are projected to as they are read.
    pub view_as: Option<Abi>,
}

impl<F: Files> Input<F> {
    /// To be read on the caller's thread. `files` may be a reference to bytes.
    pub fn open(files: F) -> Result<Self, Error> {
        Self::with_engine(files, Serial::default())
    }
}

impl<F: Files, E: Engine<F::File>> Input<F, E> {
    /// To be read by `engine`, which may have threads.
    pub fn with_engine(files: F, engine: E) -> Result<Self, Error> {
        let mut input = Self { files, engine, layout_file: None, size: None, view_as: None };
        if input.files.count_in_folder().is_none() {
            let file = input.open_file(0)?;
            input.size = Some(crate::binary::Source::size(&file));
            input.layout_file = LayoutFile::read(&file).map_err(Error::invalid)?;
        }
        Ok(input)
    }

    fn open_file(&self, number: usize) -> Result<F::File, Error> {
        self.files.open(number).map_err(|cause| Error::invalid(cause.to_string()))
    }

    /// What it was opened from.
    pub fn files(&self) -> &F {
        &self.files
    }

    /// Its bytes, unless it is a folder.
    pub fn size(&self) -> Option<u64> {
        self.size
    }

    /// What it says, if it is no binary or assembly.
    pub fn layout_file(&self) -> Option<&LayoutFile> {
        self.layout_file.as_ref()
    }

    /// The link that it is. A comparison reads as two code objects.
    pub fn link(&self) -> Option<&Link> {
        if let Some(LayoutFile::Link(link)) = &self.layout_file { Some(link) } else { None }
    }

    /// The trace that it is.
    pub fn trace(&self) -> Option<&Trace> {
        if let Some(LayoutFile::Trace(trace)) = &self.layout_file { Some(trace) } else { None }
    }

    /// What that trace keeps of the launch with this number.
    pub fn kept(&self, number: u64) -> Result<trace::Kept<Vec<u8>>, Error> {
        self.needed_trace()?.kept(&self.open_file(0)?, number).map_err(Error::invalid)
    }

    /// A launch of that trace.
    pub fn launch(&self, row: &trace::Row) -> Result<trace::Launch, Error> {
        self.needed_trace()?.launch(&self.open_file(0)?, row).map_err(Error::invalid)
    }

    fn needed_trace(&self) -> Result<&Trace, Error> {
        self.trace().ok_or_else(|| Error::usage("this is no trace"))
    }

    /// Only before (0) or after (1), if it holds a comparison. Any other input stays whole.
    pub fn into_side(mut self, side: usize) -> Self {
        if let Some(objects) =
            self.layout_file().and_then(|file| file.sides()?.into_iter().nth(side))
        {
            self.layout_file = Some(LayoutFile::Saved(objects));
        }
        self
    }

    /// `kernel` as one side of a link, with the report and values that came with it if this is one.
    pub fn as_side(&self, kernel: Kernel, target: Option<String>) -> Side {
        let mut sides = self.link().into_iter().flat_map(Link::sides);
        let sent = sides.find(|side| side.kernel == kernel && side.target == target);
        sent.cloned().unwrap_or_else(|| Side::new(kernel, target))
    }

    /// The selected code objects in file order, each read when it is asked for.
    pub fn objects<K: Detail>(&self, selection: &Selection) -> Objects<'_, F, E, K> {
        Objects::new(self, selection)
    }

    /// Calls `take` with each selected code object in file order, while the engine reads ahead.
    pub fn each_object<K: Detail, X: From<Error>>(
        &self,
        selection: &Selection,
        take: impl FnMut(Object<Named<K>>) -> Result<(), X>,
    ) -> Result<Coverage, X> {
        self.each_digested(selection, Named::all, take)
    }

    /// [`each_object`](Self::each_object), with what `digest` makes of each kernel, on the
    /// thread that read it.
    pub fn each_digested<K: Detail, T: Send, X: From<Error>>(
        &self,
        selection: &Selection,
        digest: impl Fn(Kernels<K>, &dyn Names) -> Vec<T> + Sync,
        take: impl FnMut(Object<T>) -> Result<(), X>,
    ) -> Result<Coverage, X> {
        self.read(self.reader(selection, &digest), take)
    }

    fn reader<'a, K, T>(
        &self,
        selection: &'a Selection,
        digest: Digest<'a, K, T>,
    ) -> Reader<'a, K, T> {
        Reader {
            selection,
            view_as: self.view_as,
            meets_all_damage: false,
            known_names: None,
            digest,
        }
    }

    /// [`each_object`](Self::each_object) for a launch, which must hear of all damage: that may
    /// have taken the kernel's name.
    fn each_to_launch<K: Detail>(
        &self,
        selection: &Selection,
        mut take: impl FnMut(Object<Named<K>>),
    ) -> Result<Coverage, Error> {
        let reader = Reader { meets_all_damage: true, ..self.reader(selection, &Named::all) };
        self.read(reader, |object| {
            take(object);
            Ok(())
        })
    }

    fn read<K: Detail, T: Send, X: From<Error>>(
        &self,
        reader: Reader<K, T>,
        mut take: impl FnMut(Object<T>) -> Result<(), X>,
    ) -> Result<Coverage, X> {
        self.check_offers::<K>()?;
        let selection = reader.selection;
        let mut buffer = MatchBuffer::new(self, selection);
        let mut push = |item, read_to| {
            buffer.push(item)?;
            self.engine.progress(read_to, buffer.objects());
            core::iter::from_fn(|| buffer.pop()).try_for_each(&mut take)
        };
        // A code object's number is known only once every unit before it has been opened.
        if self.layout_file.is_some() || selection.object.is_some() {
            let mut walk = Walk::new(self);
            while let Some(item) = walk.next(&reader) {
                push(item, walk.read_to)?;
            }
        } else {
            let read_to = Cell::new(0);
            let units = Scan::new(&self.files).inspect(|unit| read_to.set(unit.read_to));
            let read = |unit: &OpenUnit<_>, place, names: &dyn Names| {
                reader.read(unit, place, true, names)
            };
            let mut count = 0;
            let flow = self.engine.read_all(units, read, |item| {
                push(item.numbered(&mut count), read_to.get())
                    .map_or_else(ControlFlow::Break, ControlFlow::Continue)
            });
            flow.break_value().map_or(Ok(()), Err)?;
        }
        buffer.finish()?;
        core::iter::from_fn(|| buffer.pop()).try_for_each(take)?;
        Ok(buffer.coverage)
    }

    /// A way back to the code objects of an earlier read.
    pub fn revisit(&self) -> Revisit<'_, F, E> {
        Revisit::new(self)
    }

    /// `name` as people read it.
    pub fn demangle(&self, name: &str) -> Arc<Demangled> {
        self.engine.demangle(name)
    }

    fn check_offers<K: Detail>(&self) -> Result<(), Error> {
        match (K::IS_RAW, &self.layout_file, self.view_as) {
            (true, Some(_), _) => {
                Err(Error::usage("only the layout is here, not the raw metadata. Open the binary"))
            }
            (true, _, Some(_)) => {
                Err(Error::usage("a projection has no raw metadata. Leave out --as"))
            }
            _ => Ok(()),
        }
    }
}
