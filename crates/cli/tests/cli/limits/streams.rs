//! Compressed files that are larger than the memory that the command has.

use harness::build::{self, Elf, Member, Section, zstd_zeros};
use harness::tools::piped;
use kernarg_core::limits;

use super::{capped_on, list, names};
use crate::support::{codes, fixture, folder_of, noise, shell};

// Noise is ballast here: a file may expand in proportion to its size.

const MIB: u64 = 1 << 20;

#[test]
fn a_file_larger_than_memory_is_searched_to_its_end() {
    let object = fixture("before.co");
    let frames = [zstd_zeros(&[&object[..], &noise()].concat(), 700 * MIB), zstd_zeros(&object, 0)];
    let listed = list(frames.concat()).ok();
    assert_eq!((listed.stdout.lines().count(), &*listed.stderr), (2, ""));
}

/// Each library's section names lie far from its section table, and both far from its bundle.
#[test]
fn libraries_larger_than_the_cache_take_a_few_passes_in_all() {
    let fat_binary = [&fixture("compressed.hsaco")[..], b"stray"].concat();
    let mut library = Elf::default();
    library.add(".hip_fatbin", Section::PROGBITS, &fat_binary);
    library.add(".text", Section::PROGBITS, &vec![0; 34 << 20]);
    let mut library = library.finish();
    library[18..20].copy_from_slice(&62_u16.to_le_bytes());
    let (table_at, moved) = (u64::from_le_bytes(*library[40..].first_chunk().unwrap()), MIB);
    library.splice(table_at as usize..table_at as usize, vec![0; moved as usize]);
    library[40..48].copy_from_slice(&(table_at + moved).to_le_bytes());

    let folder = folder_of(&[("lib.so", &library), ("ballast", &noise())]);
    let make = "tar --hard-dereference -c ballast $(yes lib.so | head -20) | zstd -1 > all";
    shell(&folder, make).ok();
    let checked = capped_on(folder.path().join("all"), &["check", "FILE", "--format", "json"]);
    assert_eq!(codes(&checked), ["unreadable"; 20]);
    assert_eq!(checked.stdout.matches("bytes that start no bundle").count(), 20);
}

#[test]
fn a_bomb_that_states_no_size_is_stopped() {
    names(list(zstd_zeros(&[], 4000 * MIB)), limits::EXPANSION);
    names(list(piped("gzip", &zstd_zeros(&[], 100_000 * MIB))), limits::EXPANSION);
    let deep = (0..9).fold(fixture("before.co"), |file, _| piped("gzip", &file));
    names(list(deep), limits::CONTAINER_NESTING);
}

#[test]
fn a_bomb_in_an_archive_hides_no_other_member() {
    let members = [
        Member::new("bomb.zst", &zstd_zeros(&[], 4000 * MIB)),
        Member::new("ballast", &noise()),
        Member::new("k.co", &fixture("before.co")),
    ];
    assert!(names(list(build::zip(&members)), limits::EXPANSION).stdout.contains("k.co"));
}

#[test]
fn the_files_of_a_folder_share_one_allowance() {
    let file = zstd_zeros(&fixture("before.co"), 100 * MIB);
    list(&file).ok();
    let folder = folder_of(&[("a.zst", &file), ("b.zst", &file), ("c.zst", &file)]);
    let listed = names(capped_on(&folder, &["list", "FILE"]), limits::EXPANSION);
    assert_eq!(listed.stdout.lines().count(), 1);
}

#[test]
fn a_table_that_points_back_and_forth_is_given_up_on() {
    let mut frames = vec![zstd_zeros(&vec![0; MIB as usize], 0); 100];
    frames.push(noise());
    let entries: Vec<_> = (0..300).map(|step| [99 - step * 37 % 100, MIB]).collect();
    names(list(piped("zstd -1", &build::kpack(&frames, &entries))), limits::PASSES);
}
