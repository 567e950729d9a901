//! A handle to one code object. Its kernels, descriptors and image load on demand.

mod descriptors;
mod listing;

use alloc::{borrow::Cow, string::String, vec::Vec};

use crate::binary::assembly::Module;
use crate::binary::elf::{Elf, Notes};
use crate::binary::metadata;
use crate::binary::metadata::msgpack::Cursor;
use crate::binary::metadata::{room::Room, yaml::Document};
use crate::binary::openmp;
use crate::binary::source::Window;
use crate::model::arg_lists::ArgLists;
use crate::model::{Cause, Descriptor, Foreign, Kernel, ObjectInfo, Problem, limits, target};
use crate::types::dwarf;
pub use listing::Listing;

pub struct CodeObject<'a> {
    pub info: ObjectInfo,
    body: Body<'a>,
    /// Whether offsets in `body` count in the expanded bytes of a compressed bundle.
    expanded: bool,
    /// What Triton's side files say of it.
    pub(crate) beside: &'a [String],
}

enum Body<'a> {
    Elf(Elf<'a>),
    Assembly(&'a Module),
    Unreadable(Problem),
}

/// Takes one MessagePack document and its offset.
type Visit<'v> = &'v mut dyn FnMut(&[u8], u64) -> Result<(), Problem>;

impl<'a> CodeObject<'a> {
    pub(crate) fn of_elf(window: Window<'a>, mut info: ObjectInfo, expanded: bool) -> Self {
        let elf = match Elf::parse(window) {
            Ok(elf) => elf,
            Err(problem) => return Self::unreadable(problem, info, expanded),
        };
        let (flags, version) = (elf.flags(), elf.version());
        info.version = version.as_ref().ok().copied();
        let processor =
            target::processor_of_flags(flags).or_else(|| processor_in_notes(&elf.notes().ok()?));
        let processor = processor.or_else(|| {
            (flags & 0xff != 0).then(|| alloc::format!("unknown-{:#04x}", flags & 0xff))
        });
        info.target =
            processor.map(|name| target::with_features(name, flags, info.version.unwrap_or(3)));
        let version = if elf.is_debug_only() { Err(Foreign::DebugOnly) } else { version };
        let body = match version {
            Ok(_) => Body::Elf(elf),
            Err(foreign) => Body::Unreadable(window.problem(Cause::Foreign(foreign))),
        };
        Self { info, body, expanded, beside: &[] }
    }

    pub(crate) fn of_assembly(module: &'a Module, mut info: ObjectInfo) -> Self {
        let header = module
            .documents
            .first()
            .map(|document| metadata::read_header(Cursor::new(&document.msgpack, 0)));
        let metadata::Header { triple, version } = header.unwrap_or_default();
        info.target = module.target.clone().or_else(|| target::in_triple(&triple?));
        info.version = module.version.or(version);
        info.member = info.member.or(module.label.clone());
        Self { info, body: Body::Assembly(module), expanded: false, beside: &[] }
    }

    pub(crate) fn unreadable(problem: Problem, mut info: ObjectInfo, expanded: bool) -> Self {
        info.target = info.bundle_id.as_deref().and_then(target::in_triple);
        Self { info, body: Body::Unreadable(problem), expanded, beside: &[] }
    }

    /// Reads the notes and nothing else, so no layout knows its preload yet.
    pub fn kernels(&self) -> Listing {
        let mut listing = self.kernels_sharing_args();
        core::mem::take(&mut listing.args).give_to(&mut listing.kernels);
        listing
    }

    /// [`kernels`](Self::kernels), with their arguments kept apart.
    pub(crate) fn kernels_sharing_args(&self) -> Listing {
        let mut listing = Listing::default();
        if let Body::Elf(elf) = &self.body {
            listing.object_size = Some(elf.window.size);
        }
        let read = self.each_document(&mut |bytes, offset| {
            metadata::read_kernels(Cursor::new(bytes, offset), self.info.version, &mut listing)
        });
        if let Body::Assembly(module) = self.body {
            for (kernel, &place) in listing.kernels.iter_mut().zip(&listing.places) {
                kernel.layout.completeness = module.listed.get(place).copied().unwrap_or_default();
            }
        }
        listing.problem = read.err().map(|problem| self.in_file(problem));
        if !self.beside.is_empty() {
            listing.args.unshared(&mut listing.kernels, |kernels| {
                let first = kernels.iter_mut().take(limits::TRITON_KERNELS.max as usize);
                first.for_each(|kernel| crate::types::triton::label(kernel, self.beside));
            });
        }
        listing
    }

    /// Whether no kernel's name or symbol can contain `text`. Much faster than reading the kernels.
    pub fn lacks_name(&self, text: &str) -> bool {
        let Body::Elf(elf @ Elf { lost_sections: None, .. }) = &self.body else { return false };
        let Ok(notes) = elf.notes() else { return false };
        let (contents, finder) = (notes.contents(), memchr::memmem::Finder::new(text));
        contents.problem.is_none()
            && !contents.metadata.is_empty()
            // YAML can spell a name with escapes.
            && contents.metadata.iter().all(|it| !it.is_yaml && finder.find(it.bytes).is_none())
    }

    /// Fills in what the code of each kernel loads. For assembly that stays unknown.
    pub fn follow_loads(&self, kernels: &mut [Kernel], descriptors: &[Option<Descriptor>]) {
        if let Body::Elf(elf) = &self.body {
            crate::binary::loads::read(elf, &self.info, kernels, descriptors);
        }
    }

    /// For each kernel, a hash of all that decides what it does when launched.
    pub(crate) fn digests(&self, kernels: &[Kernel], args: &ArgLists) -> Result<Vec<u64>, Problem> {
        match &self.body {
            Body::Elf(elf) => elf.digests(kernels, args).map_err(|problem| self.in_file(problem)),
            Body::Assembly(module) => Ok(alloc::vec![module.digest; kernels.len()]),
            Body::Unreadable(problem) => Err(self.in_file(problem.clone())),
        }
    }

    /// Fills in the environment of each OpenMP region, and names its `dyn_ptr`. For assembly
    /// they stay unknown.
    pub fn load_openmp(&self, kernels: &mut [Kernel]) {
        if let Body::Elf(elf) = &self.body {
            openmp::load(elf, kernels);
        }
    }

    /// Labels each kernel with the names, types and members that DWARF gives, if there is any.
    pub(crate) fn load_debug_info(&self, kernels: &mut [Kernel], args: &mut ArgLists) {
        let Body::Elf(elf) = &self.body else { return };
        match elf.debug_sections(dwarf::SECTIONS) {
            Ok(Some(sections)) => {
                dwarf::load(sections.each_ref().map(|section| &**section), kernels, args)
            }
            Ok(None) => {}
            Err(loss) => kernels.iter_mut().for_each(|kernel| loss.record_in(kernel)),
        }
    }

    /// Every metadata document, as MessagePack. Where it was YAML, each scalar is a string.
    pub fn metadata(&self) -> Vec<Vec<u8>> {
        let mut documents = Vec::new();
        // `kernels` reports what is wrong; this shows whatever is there.
        let _ = self.each_document(&mut |bytes, _| {
            documents.push(bytes.to_vec());
            Ok(())
        });
        documents
    }

    /// Whether it is machine code, or the damage in the place of some.
    pub fn is_machine_code(&self) -> bool {
        !matches!(self.body, Body::Assembly(_))
    }

    /// The ELF file, as a loader takes it. Assembly has none.
    pub fn image(&self) -> Option<Result<Cow<'a, [u8]>, Problem>> {
        match &self.body {
            Body::Elf(elf) => Some(elf.window.bytes()),
            Body::Assembly(_) => None,
            Body::Unreadable(problem) => Some(Err(self.in_file(problem.clone()))),
        }
    }

    /// What keeps it from being read at all.
    pub fn fault(&self) -> Option<Problem> {
        let Body::Unreadable(problem) = &self.body else { return None };
        Some(self.in_file(problem.clone()))
    }

    /// Visits every document, even after a fault, and gives the first fault.
    fn each_document(&self, visit: Visit) -> Result<(), Problem> {
        match &self.body {
            Body::Unreadable(problem) => Err(problem.clone()),
            Body::Assembly(module) => {
                let visited = visit_yaml(&module.documents, self.info.offset, visit);
                module.fault.clone().map_or(visited, |cause| Err(cause.at(self.info.offset)))
            }
            Body::Elf(elf) => {
                let notes = elf.notes()?;
                let contents = notes.contents();
                let mut outcome =
                    contents.problem.or(elf.lost_sections.clone()).map_or(Ok(()), Err);
                for note in &contents.metadata {
                    outcome = outcome.and(if note.is_yaml {
                        let text = String::from_utf8_lossy(note.bytes);
                        let documents = Document::parse_all(
                            text.trim_end_matches('\0'),
                            1,
                            &mut Room::default(),
                        );
                        documents
                            .map_err(|cause| cause.at(note.offset))
                            .and_then(|all| visit_yaml(&all, note.offset, visit))
                    } else {
                        visit(note.bytes, note.offset)
                    });
                }
                outcome.and(if contents.metadata.is_empty() {
                    Err(elf.window.problem(Cause::NoMetadata))
                } else {
                    Ok(())
                })
            }
        }
    }

    fn in_file(&self, mut problem: Problem) -> Problem {
        if self.expanded {
            problem.expanded_offset =
                Some(core::mem::replace(&mut problem.offset, self.info.offset));
        }
        problem
    }
}

fn visit_yaml(documents: &[Document], offset: u64, visit: Visit) -> Result<(), Problem> {
    let mut outcome = Ok(());
    for document in documents {
        let visited = visit(&document.msgpack, 0);
        outcome = outcome.and(
            visited.map_err(|problem| document.by_line(problem.offset, problem.cause).at(offset)),
        );
    }
    outcome
}

fn processor_in_notes(notes: &Notes) -> Option<String> {
    let contents = notes.contents();
    let triple = contents
        .metadata
        .iter()
        .filter(|note| !note.is_yaml)
        .find_map(|note| metadata::read_header(Cursor::new(note.bytes, 0)).triple);
    let named = triple.and_then(|triple| target::in_triple(&triple));
    named.map(|name| target::processor(&name).into()).or(contents.processor)
}
