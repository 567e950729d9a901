//! The closures that a queue's kernels may call.

use std::collections::HashMap;
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, PoisonError};

use crate::Error;

type Function = Box<dyn FnMut([u64; 7]) -> [u64; 2] + Send>;

/// An "address" is only a key. No two queues share one, and no real function has one this high.
static NEXT_ADDRESS: AtomicU64 = AtomicU64::new(0xf00c << 48);

#[derive(Default)]
pub struct Functions(HashMap<u64, Mutex<Function>>);

impl Functions {
    pub fn register(&mut self, function: Function) -> u64 {
        let address = NEXT_ADDRESS.fetch_add(1, Ordering::Relaxed);
        self.0.insert(address, Mutex::new(function));
        address
    }

    pub fn call(&self, address: u64, inputs: [u64; 7]) -> Result<Option<[u64; 2]>, Error> {
        let Some(function) = self.0.get(&address) else { return Ok(None) };
        let mut function = function.lock().unwrap_or_else(PoisonError::into_inner);
        // A panic stops the queue, so the closure is not called again.
        panic::catch_unwind(AssertUnwindSafe(|| Some(function(inputs)))).map_err(|panic| {
            let formatted = panic.downcast_ref::<String>().map(String::as_str);
            let message = formatted.or_else(|| panic.downcast_ref::<&str>().copied());
            Error::HostFunctionPanicked(message.unwrap_or("no message").into())
        })
    }
}
