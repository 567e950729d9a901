//! A kernel: its layout, and all else that is known of it.

use alloc::string::String;

use crate::model::Layout;
use crate::model::openmp::Environment;

pub(crate) const DESCRIPTOR_SUFFIX: &str = ".kd";

/// One kernel of one code object.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Kernel {
    /// The metadata's own name, mangled if the language mangles.
    pub name: String,
    /// The symbol of its descriptor.
    pub symbol: Option<String>,
    /// 32 or 64.
    pub wavefront_size: Option<u32>,
    /// Its kernarg segment.
    pub layout: Layout,
    /// Whether it is a constructor or destructor.
    pub kind: KernelKind,
    /// What it asks of a launch.
    pub demands: Demands,
    /// For an OpenMP region, what its globals declare.
    pub openmp: Option<Environment>,
    /// `None` if the descriptor was not read.
    pub descriptor_mismatch: Option<crate::model::DescriptorMismatch>,
    /// What its code loads from the segment. `None` if the code was not read.
    pub loads: Option<crate::model::Loads>,
    /// Why names, types or members that its debug info should give may be missing.
    pub debug_info_loss: Option<String>,
}

impl Kernel {
    /// With nothing else known.
    pub fn new(name: String, layout: Layout) -> Self {
        Self { name, layout, ..Self::default() }
    }

    /// What compilers call the descriptor of the kernel with this name.
    pub fn usual_symbol(name: &str) -> String {
        [name, DESCRIPTOR_SUFFIX].concat()
    }

    /// Whether its symbol is known, and is the [usual one](Self::usual_symbol).
    pub fn has_usual_symbol(&self) -> bool {
        self.symbol.as_deref().and_then(Self::name_in_symbol) == Some(&self.name)
    }

    /// The name whose [usual symbol](Self::usual_symbol) this is.
    pub(crate) fn name_in_symbol(symbol: &str) -> Option<&str> {
        symbol.strip_suffix(DESCRIPTOR_SUFFIX)
    }
}

/// What a kernel asks of a launch, beyond its segment. Fields have the metadata's names.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Demands {
    /// The most work-items in a workgroup that it was compiled for.
    pub max_flat_workgroup_size: Option<u32>,
    /// The only workgroup that it was compiled for.
    pub reqd_workgroup_size: Option<[u32; 3]>,
    /// Whether it was compiled to assume that no workgroup is partial.
    pub uniform_work_group_size: bool,
    /// Bytes of LDS before any that a launch adds.
    pub group_segment_fixed_size: Option<u32>,
    /// Bytes of scratch for each work-item, as far as the compiler could tell.
    pub private_segment_fixed_size: Option<u32>,
    /// Whether it needs a stack of a size that the compiler could not tell.
    pub uses_dynamic_stack: bool,
}

/// Who launches a kernel: the metadata's `.kind`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum KernelKind {
    /// A program.
    #[default]
    Normal,
    /// The runtime, after loading the code object, to run its constructors.
    Init,
    /// The runtime, before unloading the code object, to run its destructors.
    Fini,
}
