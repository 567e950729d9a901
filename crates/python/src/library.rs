//! An open input.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use kernarg::failure::Failure;
use kernarg::input::{Input, Stop};
use kernarg::{selection, traced};
use kernarg_core::Selection;
use kernarg_core::input::{Checker, Examined, ObjectId, Outcome, Revisit, Summary};
use kernarg_core::trace::{Row, Trace};
use kernarg_native::{Paths, Threads};
use kernarg_render::launches;
use pyo3::prelude::*;

use crate::comparison::Comparison;
use crate::errors::{InputError, detached};
use crate::kernel::Kernel;
use crate::reader::Reader;
use crate::report::{FindingsReport, Report};

#[pyclass(frozen, module = "kernarg._native")]
pub struct Library(pub Arc<Shared>);

/// What a library's kernels keep alive.
pub struct Shared {
    pub input: Arc<Input>,
    /// It keeps the last bundle expanded, for the next code object in that.
    revisit: Mutex<OwnedRevisit>,
}

type NativeRevisit<'a> = Revisit<'a, Paths, Threads>;

self_cell::self_cell!(
    struct OwnedRevisit {
        owner: Arc<Input>,
        #[not_covariant]
        dependent: NativeRevisit,
    }
);

impl Shared {
    pub fn examine(&self, id: &ObjectId, kernels: &[Summary]) -> Result<Vec<Examined>, Failure> {
        let mut revisit = self.revisit.lock().unwrap_or_else(PoisonError::into_inner);
        let read = revisit.with_dependent_mut(|_, revisit| revisit.kernels(id, kernels));
        read.map_err(|error| self.input.refusal(error))
    }
}

/// A name, a target and a code object's number, as `-k`, `--target` and `--object` take them.
#[derive(FromPyObject)]
pub struct Wanted(Option<String>, Option<String>, Option<usize>);

impl Wanted {
    pub fn selection(self) -> PyResult<Selection> {
        Ok(Selection {
            kernel: parsed("name", self.0, selection::trimmed)?,
            target: parsed("target", self.1, selection::target_id)?,
            object: self.2,
            is_exact: false,
        })
    }
}

pub fn parsed(
    what: &str,
    text: Option<String>,
    parse: fn(&str) -> Result<String, &'static str>,
) -> PyResult<Option<String>> {
    let parsed = text.as_deref().map(parse).transpose();
    parsed.map_err(|cause| InputError::new_err(format!("{what}: {cause}")))
}

impl Library {
    fn new(input: Input) -> Self {
        let input = Arc::new(input);
        let revisit = OwnedRevisit::new(input.clone(), |input| input.revisit()).into();
        Self(Arc::new(Shared { input, revisit }))
    }

    fn trace(&self) -> Result<&Trace, Failure> {
        let input = &self.0.input;
        input.trace().ok_or_else(|| input.failure("it is no trace. Make one with `kernarg trace`"))
    }

    fn row(&self, place: usize) -> Result<&Row, Failure> {
        self.trace()?.rows.get(place).ok_or_else(|| self.0.input.failure("it has no such launch"))
    }
}

#[pymethods]
impl Library {
    #[staticmethod]
    fn of_path(py: Python, path: PathBuf) -> PyResult<Self> {
        detached(py, || Input::open(&path).map(Self::new))
    }

    #[staticmethod]
    fn of_bytes(py: Python, data: &[u8]) -> PyResult<Self> {
        detached(py, || Input::of_bytes(data).map(Self::new))
    }

    #[getter]
    fn name(&self) -> &str {
        &self.0.input.name
    }

    fn kernels(&self, wanted: Wanted) -> PyResult<Reader> {
        Reader::start(self.0.clone(), wanted.selection()?)
    }

    fn kernel(&self, py: Python, wanted: Wanted) -> PyResult<Kernel> {
        let selection = wanted.selection()?;
        let found = detached(py, || self.0.input.one_kernel(&selection))?;
        Ok(Kernel::of_match(self.0.clone(), found, selection))
    }

    fn check(&self, py: Python, wanted: Wanted) -> PyResult<Report> {
        let (input, selection) = (&self.0.input, wanted.selection()?);
        detached(py, || {
            FindingsReport::of(&input.name, |report| {
                let mut checker = Checker::default();
                let take = |outcome: Outcome| report.add(outcome).map_err(Stop::Output);
                input.note_passed_over(&input.watch(|| checker.check(input, &selection, take))?);
                Ok(checker.counts)
            })
        })
    }

    #[pyo3(signature = (new, wanted, old_target, new_target, new_name))]
    fn compare(
        &self,
        py: Python,
        new: Option<&Self>,
        wanted: Wanted,
        old_target: Option<String>,
        new_target: Option<String>,
        new_name: Option<String>,
    ) -> PyResult<Comparison> {
        let per_side = kernarg_core::input::PerSideArgs {
            old_target: parsed("old_target", old_target, selection::target_id)?,
            new_target: parsed("new_target", new_target, selection::target_id)?,
            new_kernel: parsed("new_name", new_name, selection::trimmed)?,
        };
        let (new, selection) = (new.map(|new| &*new.0.input), wanted.selection()?);
        detached(py, || self.0.input.compare(new, &selection, &per_side).map(Comparison))
    }

    /// The places of a trace's selected launches.
    fn launches(&self, py: Python, wanted: Wanted) -> PyResult<Vec<usize>> {
        let selection = wanted.selection()?;
        detached(py, || {
            let (rows, is_selected) =
                (&self.trace()?.rows, traced::selected(&self.0.input, &selection)?);
            Ok((0..rows.len()).filter(|&place| is_selected(&rows[place])).collect())
        })
    }

    /// As JSON.
    fn launch(&self, py: Python, place: usize) -> PyResult<String> {
        let input = &self.0.input;
        detached(py, || {
            let launch = input.launch(self.row(place)?).map_err(|error| input.refusal(error))?;
            let kernels = &self.trace()?.kernels;
            let side = launch.kernel.map(|kernel| &kernels[kernel].side);
            Ok(launches::of_trace(&launch, side).to_string())
        })
    }

    fn decode_launch(&self, py: Python, place: usize) -> PyResult<Report> {
        detached(py, || {
            let (side, launch) = traced::open(&self.0.input, self.trace()?, self.row(place)?)?;
            Report::of_values(&side, &launch.decoded(&side.kernel), traced::drawing(&side, &launch))
        })
    }
}
