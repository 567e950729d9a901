//! OpenMP target regions, launched as LLVM's runtime launches them.

mod arguments;
pub(crate) mod globals;
mod mapping;

use kernarg_core::openmp::{DynPtr, Environment, Gpu, geometry};
pub use kernarg_core::openmp::{MapError, Request, map_type};

use crate::{Buffer, Completed, Device, Error, Kernel, Launch, Options, Queue, Value};
use arguments::Call;
pub use arguments::{KernelArguments, KernelArgumentsV1};
use mapping::Mapped;

/// Why a region was not launched. Nothing was dispatched.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant's message documents it")]
pub enum Refusal {
    #[error("the kernel is no OpenMP target region. Launch it with a grid and a workgroup")]
    NoRegion,
    #[error(
        "__tgt_kernel_arguments has version {0}, and versions 1 to {latest} are known. Set its \
         Version field",
        latest = kernarg_core::openmp::LATEST_VERSION
    )]
    Version(u32),
    #[error("__tgt_kernel_arguments has {0}")]
    Arguments(&'static str),
    #[error(
        "map entry {index}{} has a user-defined mapper (`declare mapper`), which is not supported. \
         Map its members one by one",
        name.as_ref().map_or(String::new(), |name| format!(", {name:?},"))
    )]
    Mapper { index: usize, name: Option<String> },
    #[error(transparent)]
    Map(MapError),
    #[error(
        "the region has a reduction across teams, and the record that clang 23 and later expect \
         for it is not known. Build it with clang 18 to 22"
    )]
    ReductionRecord,
}

/// What `dyn_ptr` points at. It serves one launch, and must outlive it.
#[derive(Debug)]
pub struct LaunchEnvironment {
    /// `KernelLaunchEnvironmentTy`, and the reduction buffer that it names.
    buffers: Option<[Buffer; 2]>,
}

impl LaunchEnvironment {
    /// The value of `dyn_ptr`.
    pub fn value(&self) -> Value {
        Value::Pointer(self.buffers.as_ref().map_or(DynPtr::UNUSED, |[record, _]| record.address()))
    }
}

impl Device {
    /// For a caller that gives a region's kernel to [`Queue::launch`] itself.
    pub fn launch_environment(&self, region: &Environment) -> Result<LaunchEnvironment, Error> {
        if region.reduction_bytes() == 0 {
            return Ok(LaunchEnvironment { buffers: None });
        }
        if region.dyn_ptr == Some(DynPtr::Last) {
            return Err(Refusal::ReductionRecord.into());
        }
        let partial_results = self.allocate(region.reduction_bytes() as usize)?;
        // Two 32-bit counters come first.
        let record = [0, partial_results.address()].map(u64::to_le_bytes);
        let record = self.upload(record.as_flattened())?;
        Ok(LaunchEnvironment { buffers: Some([record, partial_results]) })
    }
}

impl Queue {
    /// Launches a region on data that is already on the device. `values` are the region's own
    /// arguments, of 8 bytes each: this adds `dyn_ptr`, and works out the teams and threads.
    ///
    /// # Safety
    /// As for [`launch`](Self::launch).
    pub unsafe fn launch_region(
        &mut self,
        kernel: &Kernel,
        values: Vec<Value>,
        request: Request,
        options: Options,
    ) -> Result<Completed, Error> {
        let (launch, _environment) = prepare(self.device(), kernel, values, request)?;
        // SAFETY: the caller vouches for the values, and the environment outlives the call.
        unsafe { self.launch(kernel, &launch, options) }
    }

    /// Does what `__tgt_target_kernel` does: maps the data to the device, launches the region and
    /// maps the results back. `teams` is -1 for a region with no `teams` construct. Otherwise it
    /// and `thread_limit` count only in version 1, as later versions hold their own.
    ///
    /// # Safety
    /// `arguments` points at as many bytes as its version has, so a [`KernelArgumentsV1`] may be
    /// cast. Its arrays have `num_args` entries, and the memory that they describe can be read and,
    /// if mapped `from`, written. For the kernel, as for [`launch`](Self::launch).
    pub unsafe fn launch_target(
        &mut self,
        kernel: &Kernel,
        teams: i32,
        thread_limit: i32,
        arguments: *const KernelArguments,
        options: Options,
    ) -> Result<Completed, Error> {
        // SAFETY: the caller vouches for the struct and its arrays.
        let call = unsafe { Call::read(arguments, teams, thread_limit) }?;
        // SAFETY: the caller vouches for the memory that the entries describe.
        let mapped = unsafe { Mapped::enter(self.device(), &call.entries) }?;
        let values = mapped.values.iter().copied().map(Value::Pointer).collect();
        let (mut launch, _environment) = prepare(self.device(), kernel, values, call.request)?;
        launch.dynamic_lds = call.dynamic_lds;
        // SAFETY: the caller vouches for the kernel, and the buffers outlive the call.
        let completed = unsafe { self.launch(kernel, &launch, options) }?;
        // SAFETY: as for `enter`.
        unsafe { mapped.exit() }?;
        Ok(completed)
    }
}

fn prepare(
    device: &Device,
    kernel: &Kernel,
    mut values: Vec<Value>,
    request: Request,
) -> Result<(Launch, LaunchEnvironment), Error> {
    let kernarg_core::Kernel { openmp, layout, wavefront_size, .. } = kernel.metadata();
    let region = openmp.ok_or(Refusal::NoRegion)?;
    let (expected, given) = (region.region_args(layout).count(), values.len());
    if given != expected {
        return Err(kernarg_core::launch::Error::ArgumentCount { expected, given }.into());
    }
    let gpu = Gpu::new(device.compute_units, wavefront_size.unwrap_or(device.wavefront_size));
    let geometry = geometry(region.rule(), &region, gpu, request)?;
    let environment = device.launch_environment(&region)?;
    if let Some(index) = region.dyn_ptr_index(layout) {
        values.insert(index, environment.value());
    }
    Ok((Launch::new(geometry, values), environment))
}
