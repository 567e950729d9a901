//! A read that runs a little ahead of a Python loop, on threads of its own.

use std::sync::mpsc::{self, Receiver, SyncSender};
use std::sync::{Arc, Mutex};
use std::{io, process, thread};

use kernarg::failure::Failure;
use kernarg::output;
use kernarg_core::Selection;
use kernarg_core::input::{Detail, Examined, Kernels, Names, Object, Summary};
use pyo3::prelude::*;

use crate::errors::{InputError, raise, receive, warn};
use crate::kernel::{Batch, Kernel};
use crate::library::Shared;

/// How many code objects wait for the loop.
const AHEAD: usize = 8;

enum Message {
    Batch(Batch),
    End(Result<(), Failure>, Vec<String>),
}

/// Gives the selected kernels of one code object at a time. Dropping it ends the read.
#[pyclass(module = "kernarg._native")]
pub struct Reader {
    /// The lock only makes it `Sync`.
    messages: Mutex<Receiver<Message>>,
    process: u32,
}

impl Reader {
    pub fn start(library: Arc<Shared>, selection: Selection) -> PyResult<Self> {
        let (sender, messages) = mpsc::sync_channel(AHEAD);
        thread::Builder::new().spawn(move || {
            let (outcome, remarks) = output::collect(|| match library.input.layout_file() {
                // It has no code object to come back to for the details.
                Some(_) => send::<Examined>(&library, &selection, &sender, Batch::of_examined),
                None => send::<Summary>(&library, &selection, &sender, Batch::of_summaries),
            });
            let _ = sender.send(Message::End(outcome, remarks));
        })?;
        Ok(Self { messages: messages.into(), process: process::id() })
    }
}

fn send<K: Detail>(
    library: &Arc<Shared>,
    selection: &Selection,
    sender: &SyncSender<Message>,
    batch: fn(Arc<Shared>, Object<K>) -> Batch,
) -> Result<(), Failure> {
    let as_it_is = |kernels: Kernels<K>, _: &dyn Names| kernels.map(|kernel| kernel);
    library.input.print_digested(selection, as_it_is, |object| {
        let sent = sender.send(Message::Batch(batch(library.clone(), object)));
        sent.map_err(|_| io::ErrorKind::BrokenPipe.into())
    })
}

#[pymethods]
impl Reader {
    /// `None` at the end.
    fn read(&mut self, py: Python) -> PyResult<Option<Vec<Kernel>>> {
        if self.process != process::id() {
            return Err(InputError::new_err("this read began before a fork. Call kernels() again"));
        }
        match receive(py, self.messages.get_mut().expect("it is never locked"))? {
            Some(Message::Batch(batch)) => Ok(Some(batch.into_kernels())),
            Some(Message::End(outcome, remarks)) => {
                warn(py, remarks)?;
                outcome.map(|()| None).map_err(raise)
            }
            None => Err(InputError::new_err("the read ended before the input did")),
        }
    }
}
