//! A launch as Python asks for it, and its run on a device.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc;
use std::time::Duration;
use std::{io, panic, thread};

use kernarg::failure::Failure;
use kernarg::input::Input;
use kernarg::launch::buffers::{Start, Uploaded};
use kernarg::launch::dispatch::{self, Dispatch};
use kernarg::launch::hostcall::for_terminal;
use kernarg::launch::{self, Plan};
use kernarg::output;
use kernarg_core::Kernel;
use kernarg_core::input::{Launchable, Match};
use kernarg_core::launch::Launch;
use kernarg_core::text::integer::unsigned;
use kernarg_hsa::{Geometry, Runtime, Stream};
use pyo3::prelude::*;

use crate::errors::{detached, raise, receive, refuse, warn};
use crate::host::Host;
use crate::values::{self, Given};

/// The texts of `--grid` or `--blocks`, and of `--group`.
#[derive(FromPyObject)]
pub struct Grid(Option<String>, Option<String>, String);

impl Grid {
    pub fn geometry(&self) -> Result<Geometry, String> {
        launch::geometry(self.0.as_deref(), self.1.as_deref(), &self.2)
    }
}

/// What `pack` and `launch` are both given.
#[pyclass(frozen, module = "kernarg._native")]
pub struct Request {
    by_place: Vec<Given>,
    by_name: Vec<(String, Given)>,
    grid: Grid,
    dynamic_lds: String,
    host: Option<Py<Host>>,
}

#[pymethods]
impl Request {
    #[new]
    #[pyo3(signature = (by_place, by_name, grid, dynamic_lds, host))]
    fn new(
        by_place: Vec<Given>,
        by_name: Vec<(String, Given)>,
        grid: Grid,
        dynamic_lds: String,
        host: Option<Py<Host>>,
    ) -> Self {
        Self { by_place, by_name, grid, dynamic_lds, host }
    }
}

impl Request {
    pub fn plan(&self, py: Python, kernel: &Kernel) -> PyResult<Plan> {
        let host = self.host.as_ref().map(|host| &host.get().0);
        let slots = launch::slots(kernel, host, None).map_err(raise)?;
        let plan = || {
            let (values, buffers) = values::bind(&slots, &self.by_place, &self.by_name)?;
            let mut launch = Launch::new(self.grid.geometry()?, values);
            launch.dynamic_lds =
                unsigned(&self.dynamic_lds).map_err(|cause| format!("dynamic_lds: {cause}"))?;
            Plan::new(kernel, &slots, launch, buffers)
        };
        let plan = plan().map_err(|cause| refuse(kernel, &cause))?;
        warn(py, output::collect(|| plan.warn_of_partial_groups(kernel)).1)?;
        Ok(plan)
    }
}

pub struct Job<'a> {
    pub input: &'a Input,
    pub found: Match<Launchable>,
    pub plan: Plan,
    pub buffers: Vec<Vec<u8>>,
    pub device: usize,
    pub timeout: Option<Duration>,
}

/// How many of a kernel's messages wait for Python to print them.
const WAITING_MESSAGES: usize = 256;

impl Job<'_> {
    /// The launch has a thread of its own, since only Python's own hears Ctrl-C.
    pub fn run(self, py: Python) -> PyResult<Vec<Vec<u8>>> {
        let is_cancelled = &AtomicBool::new(false);
        let (sender, mut printed) = mpsc::sync_channel(WAITING_MESSAGES);
        thread::scope(|scope| {
            let worker = thread::Builder::new().spawn_scoped(scope, move || {
                let print = |stream, bytes: &[u8]| {
                    let sent = sender.send((stream, bytes.to_vec()));
                    sent.map_err(|_| io::ErrorKind::BrokenPipe.into())
                };
                output::collect(|| self.dispatch(is_cancelled, &print))
            })?;
            let relayed = relay(py, &mut printed);
            if relayed.is_err() {
                is_cancelled.store(true, Ordering::Relaxed);
                // What the kernel printed so far still comes out. The first error is the one raised.
                let _ = relay(py, &mut printed);
            }
            drop(printed);
            let joined = detached(py, || Ok(worker.join()))?;
            let (outcome, remarks) = joined.unwrap_or_else(|panic| panic::resume_unwind(panic));
            relayed?;
            warn(py, remarks)?;
            outcome.map_err(raise)
        })
    }

    fn dispatch(
        mut self,
        interrupt: &AtomicBool,
        print: dispatch::Print,
    ) -> Result<Vec<Vec<u8>>, Failure> {
        let kernel = &self.found.kernel;
        let device = Runtime::load()?.device(self.device)?;
        let module = dispatch::load(&device, self.input, &self.input.image(&self.found)?)?;
        let sizes: Vec<_> = self.buffers.iter().map(Vec::len).collect();
        let starts = self.buffers.into_iter().map(Start::of_bytes).collect();
        let buffers = Uploaded::new(&device, &mut self.plan, starts)?;
        let dispatch = Dispatch {
            device: &device,
            timeout: self.timeout,
            printf: Default::default(),
            interrupt,
            print: Some(print),
        };
        let suspects = |address| buffers.suspects(address, kernel, &self.plan.launch);
        dispatch.run(&module.kernel(kernel)?, &self.plan, suspects)?;
        let download = |(place, size)| Ok(buffers.download(place, 0, size)?);
        sizes.into_iter().enumerate().map(download).collect()
    }
}

/// Writes a kernel's text to Python's own streams, which a notebook and pytest replace.
fn relay(py: Python, printed: &mut mpsc::Receiver<(Stream, Vec<u8>)>) -> PyResult<()> {
    while let Some((stream, bytes)) = receive(py, printed)? {
        let name = if stream == Stream::Stderr { "stderr" } else { "stdout" };
        let out = py.import("sys")?.getattr(name)?;
        let text = match out.call_method0("isatty")?.is_truthy()? {
            true => for_terminal(&bytes),
            false => String::from_utf8_lossy(&bytes).into(),
        };
        out.call_method1("write", (text,))?;
        out.call_method0("flush")?;
        py.check_signals()?;
    }
    Ok(())
}
