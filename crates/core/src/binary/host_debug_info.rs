//! The structs in the debug info of a host's object, archive, library or program.

use alloc::{
    borrow::Cow,
    format,
    string::{String, ToString},
    vec::Vec,
};

use object::read::archive::ArchiveFile;

use super::Source;
use super::elf::Elf;
use super::source::Window;
use crate::model::limits;
use crate::types::dwarf::{self, Loss};
use crate::types::signature::Declaration;

const MOST: usize = 200;
const ELF_64_LITTLE: &[u8] = b"\x7fELF\x02\x01";
const NO_DEBUG_INFO: &str = "it has no debug info. Build it with -g and without -gsplit-dwarf, or give its separate debug file";

/// Those called `wanted`, or with no name the likeliest. There is at least one.
pub(crate) fn host_structs(
    file: &dyn Source,
    wanted: Option<&str>,
) -> Result<Vec<Declaration>, String> {
    let mut structs = Vec::<Declaration>::new();
    let mut incomplete = Vec::new();
    let mut has_debug_info = false;
    for object in objects(Window::whole(file))? {
        let lost = |loss: Loss| format!("its debug info cannot be read: {}", loss.reason());
        let elf = Elf::parse(object).map_err(|problem| problem.to_string())?;
        let Some(sections) = elf.debug_sections(dwarf::SECTIONS).map_err(lost)? else { continue };
        has_debug_info = true;
        let mut found =
            dwarf::structs(sections.each_ref().map(Cow::as_ref), wanted).map_err(lost)?;
        found.read.retain(|it| !structs.contains(it));
        structs.extend(found.read);
        structs.truncate(MOST);
        incomplete.extend(found.incomplete);
    }
    // Another object may have it whole. Of several structs the user picks, but one alone is taken.
    let is_lacking = |name: &&String| structs.iter().all(|it| it.name != **name);
    let is_in_doubt = structs.is_empty() || structs.len() == 1 && wanted.is_none();
    match wanted {
        _ if !has_debug_info => Err(NO_DEBUG_INFO.into()),
        _ if is_in_doubt && let Some(name) = incomplete.iter().find(is_lacking) => Err(format!(
            "its debug info gives no layout for `{name}`, since it only declares that or a class in it. \
             Build with clang's -fstandalone-debug or gcc's -femit-class-debug-always, \
             or name another struct with --host-type"
        )),
        _ if !structs.is_empty() => Ok(structs),
        Some(name) => Err(format!(
            "its debug info defines no struct called `{name}`. Compilers leave out a type that nothing uses: see -fno-eliminate-unused-debug-types"
        )),
        None => Err("its debug info defines no struct".into()),
    }
}

/// The file itself, or the objects in an archive.
fn objects(file: Window) -> Result<Vec<Window>, String> {
    let is_elf = |window: &Window| {
        window.take(ELF_64_LITTLE.len() as u64).bytes().is_ok_and(|head| *head == *ELF_64_LITTLE)
    };
    if is_elf(&file) {
        return Ok([file].into());
    }
    limits::DEBUG_SECTION
        .check(file.size)
        .map_err(|cause| format!("{cause}. Give one object of the archive"))?;
    let bytes = file.bytes().map_err(|problem| problem.to_string())?;
    let archive = ArchiveFile::parse(&*bytes)
        .map_err(|_| "it is no 64-bit little-endian ELF file, and no archive of such")?;
    let window = |member: object::read::archive::ArchiveMember| {
        let (offset, size) = member.file_range();
        file.skip(offset).take(size)
    };
    let members: Vec<_> = archive
        .members()
        .map(|member| member.map(window))
        .collect::<Result<_, _>>()
        .map_err(|error| format!("the archive is damaged: {error}"))?;
    Ok(members.into_iter().filter(is_elf).collect())
}
