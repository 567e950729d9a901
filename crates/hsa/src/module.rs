//! A code object on a GPU, with its kernels and global variables.

use std::collections::{BTreeMap, HashMap};
use std::{fmt, sync::Arc};

use kernarg_core::launch::{self, Image, printf::Formats};
use kernarg_core::openmp::Environment;
use kernarg_core::{Cause, KernelKind};

use crate::lifetime::Lifetime;
use crate::{Buffer, Device, Error, Protocol, Status, Version, executable::Executable, sys::*};

/// A loaded code object. It is unloaded when this, its kernels and its globals are all dropped.
#[derive(Clone)]
pub struct Module {
    code: Arc<Executable>,
    /// The environment of each OpenMP region, by its kernel's name.
    regions: Arc<HashMap<String, Environment>>,
    refusals: Arc<BTreeMap<String, launch::Error>>,
    hostcall: Protocol,
    lifetime: Option<Arc<Lifetime>>,
}

/// A kernel that is ready to launch.
#[derive(Clone, Debug)]
pub struct Kernel {
    module: Module,
    metadata: kernarg_core::Kernel,
    sizes: LoadedSizes,
    /// The address of its descriptor.
    pub(crate) object: u64,
}

/// A kernel's sizes in bytes, as the loader reads them from its descriptor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LoadedSizes {
    /// The kernarg segment, or 0 if the descriptor does not say.
    pub kernarg: u32,
    /// The fixed LDS of a workgroup.
    pub group: u32,
    /// The fixed scratch of a work-item.
    pub private: u32,
}

impl Device {
    /// Loads one linked code object, such as [`kernarg_core::input::Revisit::image`] gives. For a
    /// bundle, a program or a library, use [`load_kernel`](Self::load_kernel).
    ///
    /// An image that is cut short is refused here. Beyond that ROCr's loader trusts it, so load
    /// only what you would run.
    pub fn load(&self, image: &[u8]) -> Result<Module, Error> {
        self.agent.session.check_alive()?;
        let Image { info, kernels, printf_formats, hostcall, refusals, .. } = inspect(image)?;
        let target = self.choose(info.target, String::as_str)?;
        match Executable::load(&self.agent, image.into(), printf_formats) {
            Ok(executable) => Module::new(self, executable, &kernels, hostcall, refusals),
            Err(Error::Call { status, .. }) => Err(self.why_refused(status, target, info.version)),
            Err(error) => Err(error),
        }
    }

    /// ROCr has one status for a damaged object and for a version that it does not know.
    fn why_refused(&self, status: Status, target: String, version: Option<u8>) -> Error {
        const FIRST_WITH_V6: Version = Version { major: 1, minor: 14 };
        let runtime = self.runtime;
        let known = 4..=if runtime < FIRST_WITH_V6 { 5 } else { 6 };
        match version.filter(|version| !known.contains(version)) {
            Some(version) if status.code == HSA_STATUS_ERROR_INVALID_CODE_OBJECT => {
                Error::VersionRefused { version, runtime }
            }
            _ => Error::Refused { target, status },
        }
    }
}

/// Checks that `image` is a whole, linked AMDGPU ELF file.
fn inspect(bytes: &[u8]) -> Result<Image, Error> {
    let parsed = Image::parse(bytes)
        .ok_or_else(|| Error::BadImage("it is not an AMDGPU ELF file for HSA".into()))?;
    let image = parsed.map_err(|problem| Error::BadImage(problem.to_string()))?;
    // The core reads on past a lost section table, but the loader would follow it.
    if let Some(problem) =
        image.problem.as_ref().filter(|it| matches!(it.cause, Cause::CutOff { .. }))
    {
        return Err(Error::BadImage(problem.to_string()));
    }
    if image.is_linked { Ok(image) } else { Err(Error::NotLinked) }
}

impl Module {
    fn new(
        device: &Device,
        code: Executable,
        kernels: &[kernarg_core::Kernel],
        hostcall: Protocol,
        refusals: BTreeMap<String, launch::Error>,
    ) -> Result<Self, Error> {
        let regions =
            kernels.iter().filter_map(|kernel| Some((kernel.name.clone(), kernel.openmp?)));
        let bare = Self {
            code: code.into(),
            regions: Arc::new(regions.collect()),
            refusals: refusals.into(),
            hostcall,
            lifetime: None,
        };
        let special = kernels.iter().filter(|kernel| kernel.kind != KernelKind::Normal);
        let special = special.map(|kernel| bare.kernel(kernel)).collect::<Result<_, _>>()?;
        Ok(Self { lifetime: Some(Lifetime::new(device, bare.clone(), special)?.into()), ..bare })
    }

    /// The kernel that `metadata` describes, which comes from the same code object.
    pub fn kernel(&self, metadata: &kernarg_core::Kernel) -> Result<Kernel, Error> {
        let usual = || kernarg_core::Kernel::usual_symbol(&metadata.name);
        let name = metadata.symbol.clone().unwrap_or_else(usual);
        let symbol = self.code.symbol(&name, HSA_SYMBOL_KIND_KERNEL)?;
        // SAFETY: each of the sizes is a `u32`.
        let size = |key| unsafe { symbol.get::<u32>(key) };
        let sizes = LoadedSizes {
            kernarg: size(HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_KERNARG_SEGMENT_SIZE)?,
            group: size(HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_GROUP_SEGMENT_SIZE)?,
            private: size(HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_PRIVATE_SEGMENT_SIZE)?,
        };
        // SAFETY: this property is a `u64`.
        let object: u64 = unsafe { symbol.get(HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT) }?;
        let mut metadata = metadata.clone();
        metadata.openmp = metadata.openmp.or(self.regions.get(&metadata.name).copied());
        Ok(Kernel { module: self.clone(), metadata, sizes, object })
    }

    /// The memory of the global variable whose symbol is `name`.
    pub fn global(&self, name: &str) -> Result<Buffer, Error> {
        let symbol = self.code.symbol(name, HSA_SYMBOL_KIND_VARIABLE)?;
        // SAFETY: this property is a `u64`.
        let address: u64 = unsafe { symbol.get(HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_ADDRESS) }?;
        // SAFETY: this property is a `u32`.
        let size: u32 = unsafe { symbol.get(HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_SIZE) }?;
        Ok(Buffer::new(self.code.gpu.session, address, size as usize, self.code.clone()))
    }

    /// The hostcall protocol that its code speaks. Unless that is phases, it is served stacks.
    pub fn hostcall_protocol(&self) -> Protocol {
        self.hostcall
    }

    pub(crate) fn optional_global(&self, name: &str) -> Result<Option<Buffer>, Error> {
        match self.global(name) {
            Err(Error::NoSymbol(_)) => Ok(None),
            found => found.map(Some),
        }
    }

    pub(crate) fn lifetime(&self) -> Option<&Lifetime> {
        self.lifetime.as_deref()
    }

    /// Whether a launch was given up while this was loaded.
    pub(crate) fn may_be_running(&self) -> bool {
        !self.code.lease.may_free()
    }
}

impl Kernel {
    /// Its name, layout and limits, by which a launch is packed.
    pub fn metadata(&self) -> &kernarg_core::Kernel {
        &self.metadata
    }

    /// The sizes that the loader reports, to compare with the metadata's.
    pub fn loaded_sizes(&self) -> LoadedSizes {
        self.sizes
    }

    /// The code object that holds it.
    pub fn module(&self) -> &Module {
        &self.module
    }

    /// Refuses a kernel that needs more than an ordinary dispatch, as each launch of it does.
    pub fn check_launchable(&self) -> Result<(), Error> {
        let refusal = self.module.refusals.get(&self.metadata.name);
        refusal.map_or(Ok(()), |refusal| Err(refusal.clone().into()))
    }

    pub(crate) fn printf_formats(&self) -> &Formats {
        self.module.code.printf_formats()
    }

    pub(crate) fn is_on(&self, device: &Device) -> bool {
        self.module.code.gpu == device.agent
    }
}

impl fmt::Debug for Module {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_tuple("Module").field(&self.code.gpu).finish()
    }
}
