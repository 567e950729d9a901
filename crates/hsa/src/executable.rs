//! The runtime's loader: an executable, the reader that it came from, and its symbols.

use std::{ffi::CString, mem, ptr};

use kernarg_core::launch::printf::Formats;

use crate::{Error, agent::Agent, session::Lease, sys::*};

pub struct Executable {
    pub lease: Lease,
    pub gpu: Agent,
    handle: hsa_executable_t,
    reader: Option<hsa_code_object_reader_t>,
    /// The reader borrows this, and a debugger reads it while the code is loaded.
    image: Vec<u8>,
    formats: Formats,
}

pub struct Symbol<'a> {
    api: &'a Api,
    handle: hsa_executable_symbol_t,
}

impl Executable {
    /// `image` is a whole ELF file: ROCr reads what its tables name, whatever its length.
    pub fn load(gpu: &Agent, image: Vec<u8>, formats: Formats) -> Result<Self, Error> {
        let api = gpu.session;
        let (rounding, options) = (HSA_DEFAULT_FLOAT_ROUNDING_MODE_DEFAULT, ptr::null());
        let mut handle = hsa_executable_t::default();
        // SAFETY: options may be null, and the call writes one handle.
        api.check("create an executable", unsafe {
            api.hsa_executable_create_alt(HSA_PROFILE_FULL, rounding, options, &mut handle)
        })?;
        let lease = Lease::new(api);
        let mut this = Self { lease, gpu: gpu.clone(), handle, reader: None, image, formats };

        let (start, size) = (this.image.as_ptr().cast(), this.image.len());
        let mut reader = hsa_code_object_reader_t::default();
        // SAFETY: the image's bytes neither move nor change until the reader is destroyed.
        api.check("read the code object", unsafe {
            api.hsa_code_object_reader_create_from_memory(start, size, &mut reader)
        })?;
        this.reader = Some(reader);
        // SAFETY: the handles are live, and the last two arguments may be null.
        api.check("load the code object", unsafe {
            let loaded = ptr::null_mut();
            api.hsa_executable_load_agent_code_object(handle, gpu.handle, reader, options, loaded)
        })?;
        // SAFETY: the executable is live.
        api.check("upload the code", unsafe { api.hsa_executable_freeze(handle, options) })?;
        Ok(this)
    }

    pub fn printf_formats(&self) -> &Formats {
        &self.formats
    }

    pub fn symbol(&self, name: &str, kind: hsa_symbol_kind_t) -> Result<Symbol<'_>, Error> {
        let api: &Api = self.gpu.session;
        self.gpu.session.check_running()?;
        let missing = || Error::NoSymbol(name.into());
        let c_name = CString::new(name).map_err(|_| missing())?;
        let (gpu, mut handle) = (&self.gpu.handle, hsa_executable_symbol_t::default());
        // SAFETY: the executable is live, the name ends in NUL, and the call writes one handle.
        match unsafe {
            api.hsa_executable_get_symbol_by_name(self.handle, c_name.as_ptr(), gpu, &mut handle)
        } {
            HSA_STATUS_ERROR_INVALID_SYMBOL_NAME => return Err(missing()),
            code => api.check("look up a symbol", code)?,
        }
        let symbol = Symbol { api, handle };
        // SAFETY: this property is that enum.
        let found: hsa_symbol_kind_t = unsafe { symbol.get(HSA_EXECUTABLE_SYMBOL_INFO_TYPE) }?;
        if found == kind { Ok(symbol) } else { Err(missing()) }
    }
}

impl Symbol<'_> {
    /// # Safety
    /// `T` is the type that the headers give for `key`.
    pub unsafe fn get<T: Default>(&self, key: hsa_executable_symbol_info_t) -> Result<T, Error> {
        let Self { api, handle } = *self;
        // SAFETY: the executable is borrowed, and the caller vouches for the type.
        api.query(|value| unsafe { api.hsa_executable_symbol_get_info(handle, key, value) })
    }
}

impl Drop for Executable {
    fn drop(&mut self) {
        if !self.lease.may_free() {
            return mem::forget(mem::take(&mut self.image));
        }
        let api = self.lease.session;
        // SAFETY: this owns both. A launch borrows its kernel, so none of this code is running.
        unsafe {
            api.hsa_executable_destroy(self.handle);
            if let Some(reader) = self.reader {
                api.hsa_code_object_reader_destroy(reader);
            }
        }
    }
}
