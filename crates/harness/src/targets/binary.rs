//! Binaries: whole, as metadata alone, and as instructions alone.

use kernarg_core::launch::Image;
use kernarg_core::{Selection, check, limits};
use miniz_oxide::deflate::compress_to_vec_zlib;

use super::Target;
use crate::build::{self, Elf, Member, Section};
use crate::tools::piped;
use crate::{fixtures, invariants, read};

pub const CONTAINERS: Target = Target { run: read::checked, seeds: containers };

fn containers() -> Vec<Vec<u8>> {
    let object = fixtures::built("before.co");
    let (bundle, size) = (build::bundle(&object, 1), object.len() as u64);
    let wheel = build::zip(&[
        Member::new("k.hsaco", &object),
        Member::new("k.ttir", b"tt.func public @k(%x: !tt.ptr<f32>) {"),
    ]);
    let streams = [compress_to_vec_zlib(&bundle, 6), build::zstd_zeros(&bundle, 0)];
    let mut seeds = fixtures::binaries();
    seeds.extend(streams.map(|stream| build::compressed(1, &stream, bundle.len() as u64)));
    seeds.push(build::kpack(&[build::zstd_zeros(&object, 0)], &[[0, size]]));
    seeds.extend([build::zip(&[Member::new("a.whl", &wheel)]), wheel]);
    seeds.extend(packages(&object));
    seeds
}

/// No checksum guards the xz and zstd streams, so that a mutation reaches what they hold.
fn packages(object: &[u8]) -> Vec<Vec<u8>> {
    let xz = |bytes: &[u8]| piped("xz -0 --check=none", bytes);
    let archive = |line: &str| {
        let in_folder =
            format!("d=$(mktemp -d); cd $d; cat > k.co; touch -d @0 k.co; {line}; rm -r $d");
        piped(&in_folder, object)
    };
    let tar = archive("tar -b 1 -c k.co");
    let cpio = archive("echo k.co | cpio -o -H newc --reproducible");
    vec![
        piped("gzip", object).repeat(2),
        piped("zstd --no-check", object),
        xz(&tar),
        build::zstd_zeros(&tar, 0),
        build::aks2(&[("k", object)], xz),
        build::rpm(&cpio),
    ]
}

/// MessagePack in a note, YAML in a note, or assembly.
pub const METADATA: Target = Target { run: metadata, seeds: documents };

fn metadata(input: &[u8]) -> bool {
    let file = match input {
        [0x80..=0xff, ..] => Elf::with_metadata(input).finish(),
        [b'-', ..] => {
            let mut elf = Elf::default();
            elf.abi_version = 0;
            elf.add(".note", Section::NOTE, &build::note("AMD", 10, input));
            elf.finish()
        }
        _ => input.into(),
    };
    Image::parse(&file);
    for kernel in
        read::objects(&file, &Selection::default()).iter().flat_map(|object| object.kernels.first())
    {
        kernarg_render::metadata::of_kernel(kernel);
    }
    read::checked(&file)
}

fn documents() -> Vec<Vec<u8>> {
    let mut seeds = fixtures::assembly();
    seeds.extend(
        fixtures::binaries()
            .iter()
            .flat_map(|file| read::images(file))
            .filter_map(|it| metadata_note(&it)),
    );
    let v2 = String::from_utf8(fixtures::built("mixed-v2.s")).unwrap();
    seeds.push(v2[v2.find("---").unwrap()..v2.rfind("...").unwrap()].into());
    seeds
}

/// The MessagePack in an ELF file. Its size stands eight bytes before the note's name.
fn metadata_note(elf: &[u8]) -> Option<Vec<u8>> {
    let at = elf.windows(12).position(|bytes| bytes == b"\x20\0\0\0AMDGPU\0\0")?;
    let size = u32::from_le_bytes(*elf[at - 4..].first_chunk()?);
    Some(elf[at + 12..].get(..size as usize)?.into())
}

/// A processor's number, a count of preloaded dwords, two spare bytes, then a kernel's code.
pub const INSTRUCTIONS: Target = Target { run: instructions, seeds: code };

fn instructions(input: &[u8]) -> bool {
    let &[processor, preloaded, _, _, ref code @ ..] = input else { return false };
    let mut descriptor = [0; 64];
    // The entry's distance, then the flag that enables the kernarg pointer.
    (descriptor[16], descriptor[56], descriptor[58]) = (64, 8, preloaded);
    let mut elf = Elf::with_metadata(&build::metadata(1));
    let text = elf.sections.len() as u64;
    elf.flags = processor.into();
    elf.add(".text", Section::PROGBITS, &[&descriptor, code].concat());
    let symbols = [build::symbol(0, text, 0, 64), build::symbol(5, text, 64, code.len() as u64)];
    elf.add_symbols(&symbols.concat(), b"k.kd\0k\0");

    let kernel = &read::kernels(&elf.finish())[0];
    let loads = kernel.loads.as_ref().expect("the kernel's code is found");
    assert!(loads.ranges.len() as u64 <= limits::LOADS.max);
    assert!(loads.ranges.is_sorted_by_key(|load| load.start));
    assert!(loads.ranges.iter().all(|load| load.start < load.end), "{loads:?}");
    check::findings(kernel);
    invariants::covers_each_byte_once(&kernel.layout);
    !loads.ranges.is_empty()
}

/// The executable sections of the fixtures.
fn code() -> Vec<Vec<u8>> {
    const EXECUTABLE: u8 = 4;
    let mut seeds = Vec::new();
    let mut add = |elf: &[u8]| {
        let number = |at: usize| u32::from_le_bytes(*elf[at..].first_chunk().unwrap()) as usize;
        let headers = (0..usize::from(elf[60])).map(|index| number(40) + 64 * index);
        for at in headers.filter(|at| elf[at + 8] & EXECUTABLE != 0) {
            seeds.push([&[elf[48], 0, 0, 0], &elf[number(at + 24)..][..number(at + 32)]].concat());
        }
    };
    for file in fixtures::binaries() {
        read::images(&file).iter().for_each(|image| add(image));
    }
    seeds
}
