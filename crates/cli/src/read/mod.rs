//! Reads the selected kernels of an input, and hands them over in file order.
//!
//! Nothing is handed over until the read is sure to succeed, so a failed command prints no result.

mod described;
mod entry;
mod fitting;
mod gate;
mod names;
mod one;
mod parallel;
mod projection;
mod suggest;
mod unit;
mod zstd;

use std::io;
use std::ops::ControlFlow;
use std::sync::Arc;

use kernarg_core::{ObjectInfo, Problem};

pub use self::zstd::release_decoders;
use self::zstd::{LANES, Libzstd};
use crate::failure::Failure;
use crate::input::Input;
use crate::output;
use crate::places::{self, Bookmark, Location, Work};
use crate::progress::Progress;
use crate::selection::{Fit, Selection};
pub use entry::{Entry, Picked};
pub use fitting::{best_for_device, targets_with_code};
use gate::Gate;
pub use one::{Located, one_kernel, one_per_target};
pub use projection::Projection;
use unit::{Digest, Item, Reader};

/// The most diagrams that a command draws.
pub const MOST_DRAWN: usize = 20;

/// How much to read of each selected kernel.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Detail {
    /// The metadata as declared. No descriptor is read.
    Listing,
    /// With preload, and type names derived from the signature.
    Layout,
    /// With all that findings rest on, which takes reading the code.
    Examined,
    /// Examined, until more than [`MOST_DRAWN`] names are sure to be selected: then none is drawn.
    Drawn,
    /// With the raw metadata as text.
    Metadata,
}

/// A code object with its selected kernels.
pub struct Object<E = Entry> {
    /// Its place among all code objects of the input.
    pub index: usize,
    pub info: ObjectInfo,
    pub problem: Option<Problem>,
    pub entries: Vec<E>,
    /// One for each entry.
    fits: Vec<Fit>,
    /// Whether any kernel could be read, selected or not.
    pub has_kernels: bool,
    /// Its unit and its place among the code objects there, if it is machine code.
    place_in_unit: Option<(Arc<Bookmark>, usize)>,
}

impl<E> Object<E> {
    fn new(info: ObjectInfo) -> Self {
        let (entries, fits) = (Vec::new(), Vec::new());
        Self {
            index: 0,
            info,
            problem: None,
            entries,
            fits,
            has_kernels: false,
            place_in_unit: None,
        }
    }

    fn keep_only(&mut self, wanted: Option<Fit>) {
        let mut fits = self.fits.iter().copied();
        self.entries.retain(|_| fits.next() == wanted);
        self.fits.retain(|&fit| Some(fit) == wanted);
    }

    pub fn target(&self) -> &str {
        self.info.target.as_deref().unwrap_or("unknown")
    }

    /// Its number, target and member, for a message.
    pub fn describe(&self) -> String {
        let member = self.info.member.as_ref().map(|member| format!(" in {member}"));
        format!("code object {} ({}){}", self.index, self.target(), member.unwrap_or_default())
    }

    pub fn is_damaged(&self) -> bool {
        self.problem.as_ref().is_some_and(Problem::is_damage)
    }

    fn warn(&self, input: &Input) {
        let Some(problem) = &self.problem else { return };
        let message = format!("{}: {}: {problem}", input.name, self.describe());
        if self.is_damaged() { output::warning(&message) } else { output::note(&message, &[]) }
    }
}

/// Calls `take` with each selected code object, and warns of what could not be read.
pub fn each_object(
    input: &Input,
    selection: &Selection,
    detail: Detail,
    take: impl FnMut(Object) -> io::Result<()>,
) -> Result<(), Failure> {
    each_digested(input, selection, detail, &Entry::new, take)
}

/// [`each_object`], with `digest` run on each kernel by the thread that read it.
pub fn each_digested<E: Send>(
    input: &Input,
    selection: &Selection,
    detail: Detail,
    digest: Digest<E>,
    mut take: impl FnMut(Object<E>) -> io::Result<()>,
) -> Result<(), Failure> {
    if detail == Detail::Metadata {
        check_metadata(input)?;
    }
    let mut gate = Gate::new(input, selection, &mut take);
    let reader = Reader::new(selection, detail, input.view_as, digest);
    let walked = walk(input, &reader, |item| match gate.push(item) {
        Ok(()) => ControlFlow::Continue(()),
        Err(error) => ControlFlow::Break(error),
    });
    walked.break_value().map_or_else(|| gate.finish(), |error| Err(Failure::Output(error)))
}

fn check_metadata(input: &Input) -> Result<(), Failure> {
    if input.described.is_some() {
        Err(input.failure("only the layout is here, not the raw metadata. Open the binary"))
    } else if input.view_as.is_some() {
        Err(input.failure("a projection has no raw metadata. Leave out --as"))
    } else {
        Ok(())
    }
}

/// Visits everything in the input, with code objects numbered.
fn walk<E: Send, B>(
    input: &Input,
    reader: &Reader<E>,
    mut visit: impl FnMut(Item<E>) -> ControlFlow<B>,
) -> ControlFlow<B> {
    if let Some(described) = &input.described {
        let objects = described.objects();
        return objects.iter().try_for_each(|saved| visit(described::read(reader, saved)));
    }
    let is_folder = matches!(input.location, Location::Folder(_));
    let progress = Progress::start(&input.name, (!is_folder).then(|| input.source.size()));
    let units = places::work(input);
    let mut count = 0;
    let mut number = |offset, items: Vec<Item<E>>, count: &mut usize| {
        progress.iter().for_each(|progress| progress.advance(offset, *count));
        items.into_iter().try_for_each(|mut item| {
            if let Item::Selected(object) | Item::Skipped(object) = &mut item {
                object.index = *count;
                *count += 1;
            }
            visit(item)
        })
    };
    let Some(wanted) = reader.selection.object else {
        let read = |zstd: &mut _, work: Work| (work.unit.offset(), reader.read(&work, zstd, None));
        let at_once = |work: &Work| if unit::is_large(work) { 2 * LANES } else { usize::MAX };
        let take = |(offset, items)| number(offset, items, &mut count);
        return parallel::map_in_order(units, at_once, read, take);
    };
    // A place is known only once every unit before it has been opened.
    let mut zstd = Libzstd::default();
    for work in units {
        number(
            work.unit.offset(),
            reader.read(&work, &mut zstd, Some(wanted - count)),
            &mut count,
        )?;
        if count > wanted {
            break;
        }
    }
    ControlFlow::Continue(())
}
