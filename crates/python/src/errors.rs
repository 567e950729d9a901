//! The command's failures as exceptions, and its remarks as warnings.

use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::Duration;

use kernarg::failure::Failure;
use kernarg::launch::signature;
use kernarg::output;
use kernarg_core::Kernel;
use pyo3::exceptions::PyKeyboardInterrupt;
use pyo3::prelude::*;

pyo3::import_exception!(kernarg, InputError);
pyo3::import_exception!(kernarg, ArgumentError);
pyo3::import_exception!(kernarg, DeviceError);

pub fn raise(failure: Failure) -> PyErr {
    match failure {
        Failure::Input { message, details } => {
            InputError::new_err(output::with_details(&message, &details))
        }
        Failure::Device { message, details } => {
            DeviceError::new_err(output::with_details(&message, &details))
        }
        Failure::Output(error) => error.into(),
        Failure::Interrupted => PyKeyboardInterrupt::new_err(()),
    }
}

/// A value or a grid that does not suit `kernel`.
pub fn refuse(kernel: &Kernel, message: &str) -> PyErr {
    ArgumentError::new_err(output::with_details(message, &[signature::expected(kernel)]))
}

pub fn warn(py: Python, remarks: Vec<String>) -> PyResult<()> {
    remarks.into_iter().try_for_each(|remark| {
        py.import("kernarg._errors")?.call_method1("warn", (remark,)).map(drop)
    })
}

/// Runs `work` while other Python threads go on.
pub fn detached<T: Send>(
    py: Python,
    work: impl FnOnce() -> Result<T, Failure> + Send,
) -> PyResult<T> {
    let (outcome, remarks) = py.detach(|| output::collect(work));
    warn(py, remarks)?;
    outcome.map_err(raise)
}

/// The next message, or `None` at the end. Ctrl-C ends the wait.
pub fn receive<T: Send>(py: Python, messages: &mut Receiver<T>) -> PyResult<Option<T>> {
    const BETWEEN_SIGNAL_CHECKS: Duration = Duration::from_millis(50);
    loop {
        let messages = &mut *messages;
        match py.detach(move || messages.recv_timeout(BETWEEN_SIGNAL_CHECKS)) {
            Err(RecvTimeoutError::Timeout) => py.check_signals()?,
            received => return Ok(received.ok()),
        }
    }
}
