//! One kernel, whose details are read when they are first needed.

use std::sync::{Arc, OnceLock};

use kernarg::base::Base;
use kernarg::failure::Failure;
use kernarg::input::{Input, Stop};
use kernarg::output;
use kernarg_core::check::Code;
use kernarg_core::input::{
    Checker, Examined, Launchable, Match, Object, ObjectId, Outcome, Summary,
};
use kernarg_core::link::{Link, Side};
use kernarg_core::{ObjectInfo, Selection, check, decode};
use kernarg_render::export::{Format, html};
use kernarg_render::{findings, json, text};
use pyo3::prelude::*;

use crate::errors::{InputError, detached, raise, refuse};
use crate::host::Host;
use crate::launch::{self, Grid, Request};
use crate::library::Shared;
use crate::report::{FindingsReport, Report, without_colours};

/// The selected kernels of one code object. One read gives the details of them all.
pub struct Batch {
    library: Arc<Shared>,
    object: usize,
    info: ObjectInfo,
    /// With the way to their details, unless those came first.
    summaries: Option<(Vec<Summary>, ObjectId)>,
    examined: OnceLock<Vec<Examined>>,
    /// What picked its one kernel, which may have copies in other code objects.
    selection: Option<Selection>,
}

impl Batch {
    fn new(library: Arc<Shared>, object: usize, info: ObjectInfo) -> Self {
        Self { library, object, info, summaries: None, examined: OnceLock::new(), selection: None }
    }

    pub fn of_summaries(library: Arc<Shared>, object: Object<Summary>) -> Self {
        let summaries = object.id.map(|id| (object.kernels, id));
        Self { summaries, ..Self::new(library, object.index, object.info) }
    }

    pub fn of_examined(library: Arc<Shared>, object: Object<Examined>) -> Self {
        Self { examined: object.kernels.into(), ..Self::new(library, object.index, object.info) }
    }

    pub fn into_kernels(self) -> Vec<Kernel> {
        let count = match &self.summaries {
            Some((summaries, _)) => summaries.len(),
            None => self.examined.get().map_or(0, Vec::len),
        };
        let batch = Arc::new(self);
        (0..count).map(|place| Kernel { batch: batch.clone(), place }).collect()
    }
}

#[pyclass(frozen, module = "kernarg._native")]
pub struct Kernel {
    batch: Arc<Batch>,
    place: usize,
}

impl Kernel {
    pub fn of_match(library: Arc<Shared>, found: Match<Examined>, selection: Selection) -> Self {
        let batch = Batch {
            examined: vec![found.kernel].into(),
            selection: Some(selection),
            ..Batch::new(library, found.object, found.info)
        };
        Self { batch: batch.into(), place: 0 }
    }

    fn input(&self) -> &Input {
        &self.batch.library.input
    }

    /// At least what the metadata declares.
    fn declared(&self) -> &kernarg_core::Kernel {
        match &self.batch.summaries {
            Some((summaries, _)) => &summaries[self.place],
            None => &self.batch.examined.get().expect("a batch has one or the other")[self.place],
        }
    }

    fn examined(&self) -> Result<&kernarg_core::Kernel, Failure> {
        let Batch { library, summaries, examined, .. } = &*self.batch;
        if let (Some((summaries, id)), None) = (summaries, examined.get()) {
            let _ = examined.set(library.examine(id, summaries)?);
        }
        Ok(&examined.get().expect("a batch has one or the other")[self.place])
    }

    fn side(&self) -> Result<Side, Failure> {
        Ok(self.input().as_side(self.examined()?.clone(), self.batch.info.target.clone()))
    }

    /// It refuses namesakes whose code differs, though their layouts are one.
    fn launchable(&self) -> Result<Match<Launchable>, Failure> {
        let own = || Selection {
            is_exact: true,
            object: Some(self.batch.object),
            ..Selection::kernel(&self.declared().name)
        };
        let selection = self.batch.selection.clone().unwrap_or_else(own);
        // What the read left out was told when the kernel was found.
        Ok(self.input().watch(|| self.input().one(&selection))?.0)
    }

    fn drawing(&self, side: &Side, values: Option<&decode::Decoded>) -> String {
        let name = self.input().demangle(&side.kernel.name);
        text::with_values(&side.kernel, &name, side.target.as_slice(), values)
    }
}

#[pymethods]
impl Kernel {
    #[getter]
    fn name(&self) -> &str {
        &self.declared().name
    }

    #[getter]
    fn demangled(&self) -> String {
        self.input().demangle(self.name()).to_string()
    }

    #[getter]
    fn kernarg_size(&self) -> Option<u32> {
        self.declared().layout.declared_size
    }

    #[getter]
    fn target(&self) -> Option<&str> {
        self.batch.info.target.as_deref()
    }

    #[getter]
    fn version(&self) -> Option<u8> {
        self.batch.info.version
    }

    #[getter]
    fn object(&self) -> usize {
        self.batch.object
    }

    #[getter]
    fn member(&self) -> Option<&str> {
        self.batch.info.member.as_deref()
    }

    fn json(&self, py: Python) -> PyResult<String> {
        detached(py, || Ok(json::of_kernel(self.batch.object, &self.batch.info, self.examined()?)))
    }

    fn text(&self, py: Python) -> PyResult<String> {
        detached(py, || {
            let side = self.side()?;
            let drawing = self.drawing(&side, side.decoded().as_ref());
            Ok(without_colours(&(drawing + &findings::text(&check::findings(&side.kernel)))))
        })
    }

    fn html(&self, py: Python) -> PyResult<String> {
        detached(py, || Ok(html::of_link(&Link::new(self.side()?))))
    }

    fn link(&self, py: Python, base: &str) -> PyResult<String> {
        let base = Base::new(base).map_err(InputError::new_err)?;
        detached(py, || base.url(&Link::new(self.side()?)).map_err(|it| self.input().failure(it)))
    }

    /// A Python module whose last class is the segment.
    fn ctypes_source(&self, py: Python) -> PyResult<String> {
        detached(py, || {
            let mut file = Format::Python.source_file().expect("Python is a language");
            let name = self.input().demangle(self.name());
            let addition = file.add(self.examined()?, &name, self.target());
            addition.warnings.iter().for_each(|warning| output::warning(warning));
            Ok(addition.text)
        })
    }

    #[pyo3(signature = (host, allowed))]
    fn check(&self, py: Python, host: Option<&Host>, allowed: Vec<String>) -> PyResult<Report> {
        let code = |name: &String| {
            Code::parse(name)
                .ok_or_else(|| InputError::new_err(format!("no finding is called {name:?}")))
        };
        let mut checker = Checker::default();
        checker.allowed = allowed.iter().map(code).collect::<PyResult<_>>()?;
        checker.host = host.map(|host| &host.0.code);
        detached(py, || {
            let (input, side) = (self.input(), self.side()?);
            // Its refusal quotes the host code.
            host.iter().try_for_each(|host| host.0.compare(&side.kernel).map(drop))?;
            FindingsReport::of(&input.name, |report| {
                let take = |outcome: Outcome| report.add(outcome).map_err(Stop::Output);
                input.watch(|| checker.check_side(&side, self.batch.object, take))?;
                Ok(checker.counts)
            })
        })
    }

    /// `data` is a dump as text, or else the bytes themselves.
    #[pyo3(signature = (data, is_text, grid))]
    fn decode(
        &self,
        py: Python,
        data: &[u8],
        is_text: bool,
        grid: Option<Grid>,
    ) -> PyResult<Report> {
        let geometry = grid.map(|grid| grid.geometry()).transpose();
        let geometry = geometry.map_err(|cause| refuse(self.declared(), &cause))?;
        detached(py, || {
            let side = self.side()?;
            let capture = match is_text {
                true => decode::read_dump_for(data, Some(side.kernel.layout.extent())),
                false => decode::read_raw(data),
            };
            let capture = capture.map_err(|error| Failure::of_input("the data", error))?;
            let decoded = decode::decode(&side.kernel, &capture, geometry.as_ref());
            Report::of_values(&side, &decoded, self.drawing(&side, Some(&decoded)))
        })
    }

    fn pack(&self, py: Python, request: &Request) -> PyResult<Vec<u8>> {
        let kernel = detached(py, || self.examined())?;
        Ok(request.plan(py, kernel)?.packed.bytes)
    }

    /// Gives `buffers` back, as the kernel left them.
    #[pyo3(signature = (request, buffers, device, timeout))]
    fn launch(
        &self,
        py: Python,
        request: &Request,
        buffers: Vec<Vec<u8>>,
        device: usize,
        timeout: Option<f64>,
    ) -> PyResult<Vec<Vec<u8>>> {
        let found = detached(py, || self.launchable())?;
        found.machine_code().map_err(|error| raise(self.input().refusal(error)))?;
        let plan = request.plan(py, &found.kernel)?;
        let timeout = timeout.map(|it| kernarg::launch::seconds(&it.to_string())).transpose();
        let timeout =
            timeout.map_err(|cause| refuse(&found.kernel, &format!("timeout: {cause}")))?;
        launch::Job { input: self.input(), found, plan, buffers, device, timeout }.run(py)
    }
}
