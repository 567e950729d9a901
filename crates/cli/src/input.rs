//! An input that the user named. Its reads show progress, and tell of what they left out.

use std::io::{self, IsTerminal};
use std::ops::{Deref, DerefMut};
use std::path::Path;

use kernarg_core::input::{
    self, Compared, Coverage, Detail, ErrorKind, Examined, Kernels, Match, Named, Names, Object,
    ObjectProblem, PerSideArgs, SideError,
};
use kernarg_core::link::Side;
use kernarg_core::{LayoutFile, Selection};
use kernarg_native::{Paths, Threads};
use kernarg_render::{listing, plain};

use crate::failure::Failure;
use crate::progress::{self, Progress};
use crate::{output, suggest};

pub struct Input {
    /// What messages call it.
    pub name: String,
    inner: kernarg_native::Input,
}

/// Why a read ends early.
pub enum Stop {
    Refused(input::Error),
    Output(io::Error),
}

impl From<input::Error> for Stop {
    fn from(error: input::Error) -> Self {
        Self::Refused(error)
    }
}

impl From<io::Error> for Stop {
    fn from(error: io::Error) -> Self {
        Self::Output(error)
    }
}

impl Deref for Input {
    type Target = kernarg_native::Input;

    fn deref(&self) -> &Self::Target {
        &self.inner
    }
}

impl DerefMut for Input {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.inner
    }
}

impl Input {
    pub fn open(path: &Path) -> Result<Self, Failure> {
        Self::open_quietly(path).map(Self::with_notes_told)
    }

    /// A copy of `bytes`.
    pub fn of_bytes(bytes: &[u8]) -> Result<Self, Failure> {
        Self::new("the bytes".into(), Paths::of_stream(bytes)).map(Self::with_notes_told)
    }

    fn with_notes_told(self) -> Self {
        let notes = self.layout_file().into_iter().flat_map(LayoutFile::notes);
        notes.for_each(|note| self.note(&note));
        self
    }

    /// Leaves its notes to the caller.
    pub fn open_quietly(path: &Path) -> Result<Self, Failure> {
        let typed = path.to_string_lossy();
        let (name, paths) = if typed == "-" {
            if io::stdin().is_terminal() {
                output::note("reading standard input: paste the text, then press Ctrl-D", &[]);
            }
            ("standard input".into(), Paths::of_stdin())
        } else if Paths::is_link(path) {
            (plain::fit(typed.trim(), 40), Paths::open(path))
        } else {
            (typed.trim().into(), Paths::open(path))
        };
        Self::new(name, paths)
    }

    fn new(name: String, paths: Result<Paths, kernarg_native::Error>) -> Result<Self, Failure> {
        let engine = Threads::with_progress(progress::advance);
        let opened = paths.and_then(|paths| Ok(kernarg_native::Input::with_engine(paths, engine)?));
        Ok(Self { inner: opened.map_err(|cause| Failure::of_input(&name, cause))?, name })
    }

    /// Runs a read under a progress bar, and leaves its coverage to the caller.
    pub fn watch<T, X: Into<Stop>>(
        &self,
        read: impl FnOnce() -> Result<T, X>,
    ) -> Result<T, Failure> {
        let progress = Progress::start(&self.name, self.size());
        let outcome = read();
        drop(progress);
        outcome.map_err(|stop| match stop.into() {
            Stop::Refused(error) => self.refusal(error),
            Stop::Output(error) => Failure::Output(error),
        })
    }

    /// Calls `take` with each selected code object.
    pub fn print_each<K: Detail>(
        &self,
        selection: &Selection,
        take: impl FnMut(Object<Named<K>>) -> io::Result<()>,
    ) -> Result<(), Failure> {
        self.print_digested(selection, Named::all, take)
    }

    /// [`print_each`](Self::print_each), with `digest` run on each kernel by the thread that read it.
    pub fn print_digested<K: Detail, T: Send>(
        &self,
        selection: &Selection,
        digest: impl Fn(Kernels<K>, &dyn Names) -> Vec<T> + Sync,
        mut take: impl FnMut(Object<T>) -> io::Result<()>,
    ) -> Result<(), Failure> {
        let take = |object| take(object).map_err(Stop::Output);
        self.tell(&self.watch(|| self.each_digested(selection, digest, take))?);
        Ok(())
    }

    /// The one selected kernel. If there are several, the failure lists them.
    pub fn one_kernel<K: Detail>(&self, selection: &Selection) -> Result<Match<K>, Failure> {
        let (only, coverage) = self.watch(|| self.one(selection))?;
        self.tell(&coverage);
        Ok(only)
    }

    /// The same, with whatever a link sent along with it.
    pub fn one_side(&self, selection: &Selection) -> Result<Side, Failure> {
        let only = self.one_kernel::<Examined>(selection)?;
        Ok(self.as_side(only.kernel.into(), only.info.target))
    }

    /// With no `new`, it holds both sides.
    pub fn compare(
        &self,
        new: Option<&Self>,
        selection: &Selection,
        per_side: &PerSideArgs,
    ) -> Result<Compared, Failure> {
        let inputs = [self, new.unwrap_or(self)];
        let progress = Progress::start("comparing", None);
        let read = Compared::read(self, new.map(|new| &**new), selection, per_side);
        drop(progress);
        let compared = read.map_err(|SideError { side, error }| inputs[side].refusal(error))?;
        kernarg_native::release_buffers();
        for (input, coverage) in inputs.into_iter().zip(&compared.coverage) {
            coverage.iter().for_each(|coverage| input.tell(coverage));
        }
        Ok(compared)
    }

    /// The code object of `found`, as a loader takes it.
    pub fn image<K: Detail>(&self, found: &Match<K>) -> Result<Vec<u8>, Failure> {
        found
            .machine_code()
            .and_then(|id| self.revisit().image(id))
            .map_err(|error| self.refusal(error))
    }

    /// Warns of all that a read left out.
    pub fn tell(&self, coverage: &Coverage) {
        coverage.problems.iter().for_each(|problem| self.warn_of(problem));
        if let Some(warning) = coverage.debug_info_warning() {
            output::warning(&format!("{}: {warning}", self.name));
        }
        self.note_passed_over(coverage);
    }

    /// Tells of what had no layout to read.
    pub fn note_passed_over(&self, coverage: &Coverage) {
        coverage.notes().iter().for_each(|note| self.note(note));
        if coverage.kernels == 0 && self.trace().is_none() {
            self.note("found AMDGPU code, but no kernels");
        }
    }

    pub fn note(&self, note: &str) {
        output::note(&format!("{}: {note}", self.name), &[]);
    }

    pub fn warn_of(&self, problem: &ObjectProblem) {
        if problem.problem.is_damage() {
            output::warning(&format!("{}: {problem}", self.name));
        } else {
            self.note(&problem.to_string());
        }
    }

    /// It first warns of any damage, which may be the true cause.
    pub fn refusal(&self, error: input::Error) -> Failure {
        if let ErrorKind::NoMatch(selection) = &error.kind {
            return suggest::no_kernel(self, selection);
        }
        let is_in_message = usize::from(matches!(error.kind, ErrorKind::NothingToRead));
        error
            .problems
            .iter()
            .filter(|it| it.problem.is_damage())
            .skip(is_in_message)
            .for_each(|problem| self.warn_of(problem));
        let details = match &error.kind {
            ErrorKind::Several { count, listed } => {
                let more =
                    (*count > listed.len()).then(|| format!("and {} more", count - listed.len()));
                listed
                    .iter()
                    .map(|one| {
                        listing::line(one.object, &one.info, &one.kernel, &one.demangled)
                            .trim_end()
                            .into()
                    })
                    .chain(more)
                    .collect::<Vec<_>>()
            }
            _ => error.choices.iter().map(|choice| plain::fit_middle(choice, 200)).collect(),
        };
        self.failure(error).with_details(details)
    }

    pub fn failure(&self, cause: impl std::fmt::Display) -> Failure {
        Failure::of_input(&self.name, cause)
    }
}
