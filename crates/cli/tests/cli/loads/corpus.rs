//! The loads of shipped kernels, against `llvm-objdump -d`.

use kernarg_core::{CodeObject, Found, Kernel, Ruzstd, Units, target};

use super::disassembly::{Listing, Spans};
use crate::corpus::each_file;
use crate::support::run;

/// Those of each generation that LLVM 19 disassembles.
const GENERATIONS: [&[&str]; 5] = [
    &["gfx803"],
    &["gfx900", "gfx906", "gfx908", "gfx90a", "gfx942"],
    &["gfx1010", "gfx1012", "gfx1030"],
    &["gfx1100", "gfx1101", "gfx1102", "gfx1150", "gfx1151"],
    &["gfx1200", "gfx1201"],
];
const LARGEST_OBJECT: usize = 1 << 20;
const KERNELS_OF_AN_OBJECT: usize = 40;
/// For each file and generation.
const QUOTA: usize = 40;

#[test]
fn a_sample_of_the_corpus_loads_what_llvm_objdump_shows() {
    let (mut counts, mut unknown, mut aiter) = ([0; GENERATIONS.len()], 0, 0);
    let has_corpus = each_file(|name, path, _| {
        let (file, mut taken) = (std::fs::read(path).unwrap(), [0; GENERATIONS.len()]);
        let mut random = fastrand::Rng::with_seed(6);
        let mut units: Vec<_> = Units::new(&file).collect();
        random.shuffle(&mut units);
        for unit in units.iter().take(8) {
            for found in unit.open(&file, &mut Ruzstd::default()).contents(&file) {
                let Found::Object(object) = found else { continue };
                let is_aiter = name.starts_with("aiter-");
                // gfx950 encodes scalar instructions as gfx942 does.
                let own = target::processor(object.info.target.as_deref().unwrap_or_default());
                let processor = if is_aiter && own == "gfx950" { "gfx942" } else { own };
                let generation = GENERATIONS.iter().position(|all| all.contains(&processor));
                let Some(generation) = generation.filter(|&at| taken[at] < QUOTA) else { continue };
                for kernel in sample(name, &object, processor, &mut random) {
                    let loads = kernel.loads.unwrap();
                    assert!(!is_aiter || (loads.is_complete && loads.ranges.len() > 2), "{name}");
                    taken[generation] += 1;
                    counts[generation] += 1;
                    unknown += usize::from(!loads.is_complete);
                    aiter += usize::from(is_aiter);
                }
            }
        }
    });
    if has_corpus {
        let total: usize = counts.iter().sum();
        println!("{total} kernels, {counts:?} from gfx8 to gfx12, {unknown} unknown");
        assert!(total >= 1000 && counts.iter().all(|&count| count >= 40), "{counts:?}");
        assert!(unknown * 2 < total, "{unknown} of {total} are unknown");
        assert_eq!(aiter, 6);
    }
}

/// XLA has hundreds of empty kernels, each at the address of another kernel.
#[test]
fn the_corpus_gets_no_warning_about_a_load() {
    each_file(|name, path, _| {
        let checked = run(&["check", path, "--format", "json"]).stdout;
        for code in ["load-past-segment", "load-undeclared"] {
            assert!(!checked.contains(code), "{name} gets {code}");
        }
    });
}

/// Compares some of the object's kernels, and returns them.
fn sample(
    name: &str,
    object: &CodeObject,
    processor: &str,
    random: &mut fastrand::Rng,
) -> Vec<Kernel> {
    let (image, mut kernels) = (object.image().unwrap().unwrap(), object.kernels().kernels);
    if image.len() > LARGEST_OBJECT || kernels.is_empty() {
        return Vec::new();
    }
    random.shuffle(&mut kernels);
    kernels.truncate(KERNELS_OF_AN_OBJECT);
    object.follow_loads(&mut kernels);
    compare(name, object, processor, &kernels);
    kernels
}

fn compare(name: &str, object: &CodeObject, processor: &str, kernels: &[Kernel]) {
    let image = object.image().unwrap().unwrap();
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, image).unwrap();
    let listing = Listing::new(file.path(), processor);
    for (kernel, descriptor) in kernels.iter().zip(object.descriptors(kernels)) {
        let (descriptor, loads) = (descriptor.unwrap(), kernel.loads.as_ref().unwrap());
        let pointer = descriptor.user_sgprs().find(|(name, _)| *name == "kernarg_segment_ptr");
        let [first, all] = pointer.map_or_else(Default::default, |(_, sgprs)| {
            listing.loads(&kernel.name, sgprs.start, descriptor.preload_dwords > 0)
        });
        let found: Spans = loads.ranges.iter().map(|load| (load.start, load.end)).collect();
        let place = format!("{name}, {processor}, {}: {found:?} against {all:?}", kernel.name);
        assert!(found.is_subset(&all), "a load is invented in {place}");
        assert!(first.is_subset(&found), "a load is missed in {place}");
        assert!(!loads.is_complete || found == all, "not complete in {place}");
    }
}
