//! A selected kernel, from the thread that read it to the command.

use std::sync::Arc;

use kernarg_core::Kernel;
use kernarg_core::names::Demangled;

use super::names::Names;

/// A selected kernel, still on the thread that read it. Its name is demangled only if asked for.
pub struct Picked<'a> {
    pub kernel: Kernel,
    /// Empty unless [`Detail::Metadata`](super::Detail::Metadata) was asked for.
    pub metadata: String,
    pub(super) names: &'a Names,
}

/// What most commands keep of a kernel.
pub struct Entry {
    pub kernel: Kernel,
    pub demangled: Arc<Demangled>,
}

impl Entry {
    pub fn new(Picked { kernel, names, .. }: Picked) -> Self {
        Self { demangled: names.demangle(&kernel.name), kernel }
    }
}
