//! One code object in memory, as a loader is given it.

use alloc::{collections::BTreeMap, string::String, vec::Vec};

use super::hostcall::Protocol;
use super::printf::Formats;
use super::{Error, grid_sync};
use crate::binary::elf::{self, Elf};
use crate::binary::landmarks::{self, Landmark};
use crate::binary::metadata::{self, msgpack::Cursor};
use crate::binary::{CodeObject, source::Window};
use crate::model::{Kernel, ObjectInfo, Problem, target};

/// What a launcher must know of a code object before it loads it.
#[derive(Debug)]
#[non_exhaustive]
pub struct Image {
    /// Its target and version.
    pub info: ObjectInfo,
    /// Its kernels, with their OpenMP environments.
    pub kernels: Vec<Kernel>,
    /// What kept some of them from being read.
    pub problem: Option<Problem>,
    /// The formats of its buffered printf.
    pub printf_formats: Formats,
    /// Whether a linker has been over it.
    pub is_linked: bool,
    /// The hostcall protocol that its code speaks.
    pub hostcall: Protocol,
    /// The kernels that an ordinary dispatch would hang or fault, by name, with the reason.
    pub refusals: BTreeMap<String, Error>,
}

impl Image {
    /// `None` if `bytes` are no AMDGPU ELF file. The error is what makes it no whole one for HSA.
    pub fn parse(bytes: &[u8]) -> Option<Result<Self, Problem>> {
        const TYPE_AT: usize = 16;
        let object = elf::is_amdgpu(bytes)
            .then(|| CodeObject::of_elf(Window::whole(&bytes), ObjectInfo::default(), false))?;
        if let Some(problem) = object.fault() {
            return Some(Err(problem));
        }
        let mut listing = object.kernels();
        object.load_openmp(&mut listing.kernels);
        let elf = Elf::parse(Window::whole(&bytes)).ok()?;
        let landmarks = landmarks_of(&elf, &object.info);
        let documents = object.metadata();
        let syncing = landmarks
            .iter()
            .flat_map(|landmarks| grid_sync::users(&object, &elf, landmarks, &listing.kernels));
        let syncing = syncing.map(|index| (listing.kernels[index].name.clone(), Error::GridSync));
        Some(Ok(Self {
            refusals: syncing.chain(clustered(&documents)).collect(),
            hostcall: Protocol::of(&elf, landmarks.as_deref()),
            printf_formats: Formats::of(&documents),
            is_linked: !bytes[TYPE_AT..].starts_with(&object::elf::ET_REL.0.to_le_bytes()),
            info: object.info,
            kernels: listing.kernels,
            problem: listing.problem,
        }))
    }
}

fn landmarks_of(elf: &Elf, info: &ObjectInfo) -> Option<Vec<(u64, Landmark)>> {
    let code = elf.executable()?;
    landmarks::find(&code.bytes().ok()?, code.start, target::processor(info.target.as_deref()?))
}

fn clustered(documents: &[Vec<u8>]) -> impl Iterator<Item = (String, Error)> {
    let mut clusters = Vec::new();
    for document in documents {
        // The listing has reported any fault.
        let _ = metadata::read_cluster_dims(Cursor::new(document, 0), &mut clusters);
    }
    // In an ordinary dispatch each workgroup is a cluster of one.
    clusters.retain(|(_, dims)| dims.iter().any(|&dim| dim > 1));
    clusters.into_iter().map(|(name, dims)| (name, Error::Clusters(dims)))
}
