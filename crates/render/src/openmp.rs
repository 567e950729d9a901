//! An OpenMP kernel in words.

use kernarg_core::Kernel;
use kernarg_core::openmp::{Mode, Region};

use crate::plain;

/// Where the region stands in its source, and its mode where that is known.
pub fn origin(kernel: &Kernel) -> Option<String> {
    let region = Region::parse(&kernel.name)?;
    let function = plain::fit_middle(&region.demangled().to_string(), 160);
    let mode = kernel.openmp.map(|environment| match environment.mode {
        Mode::Unknown(number) => format!(", unknown mode {number}"),
        mode => format!(", {} mode", mode.name()),
    });
    let (line, mode) = (region.line, mode.unwrap_or_default());
    Some(format!("OpenMP target region in {function}, line {line}{mode}"))
}

/// What the runtime passes as `dyn_ptr`, if the kernel has one.
pub fn dyn_ptr(kernel: &Kernel) -> Option<String> {
    let environment = kernel.openmp?;
    environment.dyn_ptr_index(&kernel.layout)?;
    let value = match environment.reduction_bytes() {
        0 => "all ones, as this region needs no reduction buffer".into(),
        bytes => format!("a record that points to {bytes} bytes for the teams' reduction"),
    };
    Some(format!("The OpenMP runtime supplies dyn_ptr: {value}."))
}
