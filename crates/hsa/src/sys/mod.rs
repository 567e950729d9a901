//! The runtime's C interface, and its two calling patterns: queries and iteration.

#[allow(clippy::all, clippy::undocumented_unsafe_blocks, reason = "generated")]
#[allow(dead_code, nonstandard_style, unsafe_op_in_unsafe_fn, unused_imports, reason = "generated")]
mod bindings;

use std::ffi::{CStr, c_void};

pub use bindings::*;

use crate::{Error, Status};

impl Api {
    /// `action` completes "the HSA runtime could not …".
    pub fn check(&self, action: &'static str, code: hsa_status_t) -> Result<(), Error> {
        match code {
            HSA_STATUS_SUCCESS => Ok(()),
            _ => Err(Error::Call { action, status: self.status(code) }),
        }
    }

    pub fn status(&self, code: hsa_status_t) -> Status {
        let mut text = std::ptr::null();
        // SAFETY: this call needs no initialised runtime, and writes one pointer.
        let known = unsafe { self.hsa_status_string(code, &mut text) } == HSA_STATUS_SUCCESS;
        let description = if known && !text.is_null() {
            // SAFETY: the text is a C literal in a library that is never unloaded.
            unsafe { CStr::from_ptr(text) }.to_string_lossy().into_owned()
        } else {
            format!("HSA status {code:#x}")
        };
        Status { code, description }
    }

    /// Gives the `T` that `get` writes through its pointer.
    pub fn query<T: Default>(&self, get: impl FnOnce(*mut c_void) -> u32) -> Result<T, Error> {
        let mut value = T::default();
        self.check("report a property", get((&raw mut value).cast()))?;
        Ok(value)
    }

    /// Gives every item that `iterate` passes to its callback.
    pub fn collect<T>(
        &self,
        iterate: impl FnOnce(Visitor<T>, *mut c_void) -> hsa_status_t,
    ) -> Result<Vec<T>, Error> {
        unsafe extern "C" fn push<T>(item: T, items: *mut c_void) -> hsa_status_t {
            // SAFETY: the runtime hands back the pointer below, on this thread, before it returns.
            unsafe { &mut *items.cast::<Vec<T>>() }.push(item);
            HSA_STATUS_SUCCESS
        }
        let mut items = Vec::new();
        self.check("list the hardware", iterate(Some(push::<T>), (&raw mut items).cast()))?;
        Ok(items)
    }
}

type Visitor<T> = Option<unsafe extern "C" fn(T, *mut c_void) -> hsa_status_t>;

/// The text before the first NUL.
pub fn text(bytes: &[u8]) -> String {
    let text = bytes.split(|&byte| byte == 0).next().unwrap_or_default();
    String::from_utf8_lossy(text).trim().into()
}
