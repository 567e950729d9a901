//! A kernel's `openmp` key, as it is written and read back.

use kernarg_core::openmp::{DynPtr, Environment, Mode};
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub struct EnvironmentJson {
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
