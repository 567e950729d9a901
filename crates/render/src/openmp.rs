//! An OpenMP kernel in words, and its `openmp` key in JSON.

use kernarg_core::Kernel;
use kernarg_core::openmp::{DynPtr, Environment, Mode, Region};
use serde::{Deserialize, Serialize};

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

#[derive(Serialize, Deserialize)]
pub(crate) struct EnvironmentJson {
    mode: u8,
    dyn_ptr: Option<Place>,
    min_threads: u32,
    max_threads: u32,
    reduction_data_size: u32,
    reduction_buffer_length: u32,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "DynPtr", rename_all = "lowercase")]
enum DynPtrJson {
    First,
    Last,
}

#[derive(Serialize, Deserialize)]
struct Place(#[serde(with = "DynPtrJson")] DynPtr);

impl EnvironmentJson {
    pub fn new(environment: Environment) -> Self {
        Self {
            mode: environment.mode.number(),
            dyn_ptr: environment.dyn_ptr.map(Place),
            min_threads: environment.min_threads,
            max_threads: environment.max_threads,
            reduction_data_size: environment.reduction_data_size,
            reduction_buffer_length: environment.reduction_buffer_length,
        }
    }

    pub fn restore(self) -> Environment {
        let mut environment = Environment::new(Mode::from_number(self.mode));
        environment.dyn_ptr = self.dyn_ptr.map(|Place(place)| place);
        (environment.min_threads, environment.max_threads) = (self.min_threads, self.max_threads);
        environment.reduction_data_size = self.reduction_data_size;
        environment.reduction_buffer_length = self.reduction_buffer_length;
        environment
    }
}
