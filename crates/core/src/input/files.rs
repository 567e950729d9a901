//! Where an input's binaries live: in the file, in a folder, or in a library's kpack archives.

use alloc::{string::String, vec::Vec};
use core::task::Poll;

use super::PendingUnit;
use crate::binary::Source;
use crate::binary::container::{Expansion, Scanner, Unit};
use crate::model::{Cause, limits};
use crate::text;
use crate::types::triton;

/// One file or a folder of files, by number: bytes, paths, or what a browser was given.
pub trait Files {
    /// An open file. Copies of it should be cheap.
    type File: Source + Clone;

    /// For a folder, how many files it has. They are numbered from 0, in the order to read them.
    /// A file on its own is number 0.
    fn count_in_folder(&self) -> Option<usize> {
        None
    }

    /// A file's path from the folder, with `/` between the parts. Outside one, its own name.
    fn name(&self, _file: usize) -> String {
        String::new()
    }

    /// A part of a folder that could not be listed is a file that fails here.
    fn open(&self, file: usize) -> Result<Self::File, Cause>;

    /// The files at `path` from the folder that `file` lies in. `@GFXARCH@` stands for any target.
    /// One that is no part of the input gets a number past the input's own.
    fn find(&self, _file: usize, _path: &str) -> Vec<usize> {
        Vec::new()
    }
}

impl<S: Source + ?Sized> Files for &S {
    type File = Self;

    fn open(&self, _: usize) -> Result<Self, Cause> {
        Ok(self)
    }
}

/// Every unit of an input, in order.
pub(super) struct Scan<'a, F: Files> {
    files: &'a F,
    /// The input's own files that are still to be read.
    rest: core::ops::Range<usize>,
    /// The bytes of those before the current one.
    passed: u64,
    expansion: Expansion,
    current: Option<Current<F::File>>,
    /// What a reference in the current file stands for.
    moved: alloc::vec::IntoIter<(usize, F::File, Unit)>,
}

struct Current<S> {
    number: usize,
    file: S,
    scanner: Scanner,
    /// Its name, if it is in a folder.
    member: Option<String>,
    /// What Triton's cache keeps beside it.
    side_texts: Vec<String>,
}

impl<'a, F: Files> Scan<'a, F> {
    pub fn new(files: &'a F) -> Self {
        let rest = 0..files.count_in_folder().unwrap_or(1);
        let expansion = Expansion::default();
        Self { files, rest, passed: 0, expansion, current: None, moved: Default::default() }
    }

    /// Gives the unit that stands for the file, if it cannot be opened.
    fn start(&mut self, number: usize) -> Option<Unit> {
        let name = self.files.name(number);
        let own_name = name.rsplit('/').next().unwrap_or_default();
        let in_folder = self.files.count_in_folder().is_some();
        if in_folder
            && triton::assembled_form(own_name).is_some_and(|it| self.is_in_folder(number, &it))
        {
            return None;
        }
        let file = match self.files.open(number) {
            Ok(file) => file,
            Err(cause) => return Unit::unopened(&name, cause),
        };
        let side_texts = self.side_texts(number, own_name);
        let member = in_folder.then_some(name);
        let scanner = Scanner::new(&file, member.as_deref());
        self.expansion.add_file(file.size());
        self.current = Some(Current { number, file, scanner, member, side_texts });
        None
    }

    /// Whether what lies at `path` from the file `number` is read in its own turn.
    fn is_in_folder(&self, number: usize, path: &str) -> bool {
        self.files.find(number, path).into_iter().any(|found| self.is_own(found))
    }

    fn is_own(&self, number: usize) -> bool {
        self.files.count_in_folder().is_some_and(|count| number < count)
    }

    fn side_texts(&self, number: usize, name: &str) -> Vec<String> {
        let read = |side_file| {
            let file = self.files.open(side_file).ok()?;
            limits::SIDE_FILE.check(file.size()).ok()?;
            Some(text::decode(&file.read(0, file.size() as usize).ok()?).into_owned())
        };
        triton::side_files(name)
            .iter()
            .flat_map(|it| self.files.find(number, it))
            .filter_map(read)
            .collect()
    }

    /// Whether `unit` stands for other files, and all of those are read.
    fn follow(&mut self, number: usize, unit: &Unit) -> bool {
        if let Some(members) = unit.thin_members() {
            return self.is_own(number) && members.iter().all(|it| self.is_in_folder(number, it));
        }
        let Some((library, patterns)) = unit.kpack_reference() else { return false };
        let mut seen = hashbrown::HashSet::new();
        let archives = patterns
            .iter()
            .flat_map(|it| self.files.find(number, it))
            .filter(|&it| seen.insert(it));
        let (own, outside): (Vec<_>, Vec<_>) = archives.partition(|&archive| self.is_own(archive));
        let mut moved = Vec::new();
        for archive in outside {
            let Ok(file) = self.files.open(archive) else { return false };
            let name = self.files.name(archive);
            let mut scanner = Scanner::new(&file, None);
            self.expansion.add_file(file.size());
            let units = core::iter::from_fn(|| scanner.next(&file, &mut self.expansion))
                .filter(|it| it.is_of_library(library));
            moved
                .extend(units.map(|unit| (archive, file.clone(), unit.unfollowed().inside(&name))));
        }
        self.moved = moved.into_iter();
        self.moved.len() + own.len() > 0
    }

    /// A short part of the way to the next unit.
    pub fn step(&mut self) -> Poll<Option<PendingUnit<F::File>>> {
        let unit = match self.current.take() {
            Some(current) => self.step_in(current),
            None => {
                let Some(number) = self.rest.next() else { return Poll::Ready(None) };
                let read_to = self.passed;
                self.start(number).map(|unit| PendingUnit { unit, number, file: None, read_to })
            }
        };
        unit.map_or(Poll::Pending, |unit| Poll::Ready(Some(unit)))
    }

    fn step_in(&mut self, mut current: Current<F::File>) -> Option<PendingUnit<F::File>> {
        let mut read_to = self.passed;
        let found = match self.moved.next() {
            Some(moved) => Some(moved),
            None => match current.scanner.step(&current.file, &mut self.expansion) {
                Poll::Pending => None,
                Poll::Ready(Some(unit)) => {
                    read_to += unit.progress;
                    let is_followed = self.follow(current.number, &unit);
                    (!is_followed).then(|| {
                        (current.number, current.file.clone(), unit.beside(&current.side_texts))
                    })
                }
                Poll::Ready(None) => {
                    self.passed += current.file.size();
                    return None;
                }
            },
        };
        let member = self.current.insert(current).member.as_deref();
        let (number, file, unit) = found?;
        let unit = unit.among_others(member)?.unfollowed();
        Some(PendingUnit { unit, number, file: Some(file), read_to })
    }
}

impl<F: Files> Iterator for Scan<'_, F> {
    type Item = PendingUnit<F::File>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            if let Poll::Ready(unit) = self.step() {
                return unit;
            }
        }
    }
}
