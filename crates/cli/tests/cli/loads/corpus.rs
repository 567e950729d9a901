//! The loads of shipped kernels, against `llvm-objdump -d`.

use kernarg_core::input::{Launchable, Summary};
use kernarg_core::{Selection, target};

use super::disassembly::{Listing, Spans};
use crate::corpus::each_file;
use crate::support::run;

/// Those of each generation that LLVM 19 disassembles, and gfx1250 for LLVM 22.
const GENERATIONS: [&[&str]; 6] = [
    &["gfx803"],
    &["gfx900", "gfx906", "gfx908", "gfx90a", "gfx942"],
    &["gfx1010", "gfx1012", "gfx1030"],
    &["gfx1100", "gfx1101", "gfx1102", "gfx1150", "gfx1151"],
    &["gfx1200", "gfx1201"],
    &["gfx1250"],
];
const LARGEST_OBJECT: usize = 1 << 20;
const KERNELS_OF_AN_OBJECT: usize = 40;
/// For each file and generation.
const QUOTA: usize = 40;

#[test]
#[ignore = "needs KERNARG_CORPUS"]
fn a_sample_of_the_corpus_loads_what_llvm_objdump_shows() {
    let mut counts = [0; GENERATIONS.len()];
    let mut unknown = [0; GENERATIONS.len()];
    let mut aiter = 0;
    each_file(|name, path, _| {
        let mut taken = [0; GENERATIONS.len()];
        let mut random = fastrand::Rng::with_seed(6);
        let input = kernarg_native::open(path).unwrap();
        let mut revisit = input.revisit();
        let mut objects: Vec<_> =
            input.objects::<Summary>(&Selection::default()).flatten().collect();
        random.shuffle(&mut objects);
        for object in &objects {
            let is_aiter = name.starts_with("aiter-");
            // gfx950 encodes scalar instructions as gfx942 does.
            let own = target::processor(object.info.target.as_deref().unwrap_or_default());
            let processor = if is_aiter && own == "gfx950" { "gfx942" } else { own };
            let generation = GENERATIONS.iter().position(|all| all.contains(&processor));
            let Some(generation) = generation.filter(|&at| taken[at] < QUOTA) else { continue };
            let id = object.id.as_ref().unwrap();
            let image = revisit.image(id).unwrap();
            if image.len() > LARGEST_OBJECT || object.kernels.is_empty() {
                continue;
            }
            let read = |index| revisit.kernel::<Launchable>(id, index).unwrap();
            let kernels: Vec<_> = random
                .choose_multiple(0..object.kernels.len(), KERNELS_OF_AN_OBJECT)
                .into_iter()
                .map(read)
                .collect();
            compare(name, &image, processor, &kernels);
            for kernel in kernels {
                let loads = kernel.loads.as_ref().unwrap();
                assert!(!is_aiter || (loads.is_complete && loads.ranges.len() > 2), "{name}");
                taken[generation] += 1;
                counts[generation] += 1;
                unknown[generation] += usize::from(!loads.is_complete);
                aiter += usize::from(is_aiter);
            }
        }
    });
    let total: usize = counts.iter().sum();
    println!("{total} kernels, {counts:?} from gfx8 to gfx1250, {unknown:?} unknown");
    assert!(total >= 1000 && counts.iter().all(|&count| count >= 40), "{counts:?}");
    let is_mostly_known = counts.iter().zip(unknown).all(|(&count, unknown)| unknown * 2 < count);
    assert!(is_mostly_known, "{unknown:?} of {counts:?} are unknown");
    assert_eq!(aiter, 6);
}

/// XLA has hundreds of empty kernels, each at the address of another kernel.
#[test]
#[ignore = "needs KERNARG_CORPUS"]
fn the_corpus_gets_no_warning_about_a_load_or_debug_info() {
    each_file(|name, path, _| {
        let checked = run(&["check", path, "--format", "json"]).stdout;
        for code in ["load-past-segment", "load-undeclared", "debug-info-unread"] {
            assert!(!checked.contains(&format!("\"code\":\"{code}\"")), "{name} gets {code}");
        }
    });
}

pub fn compare(name: &str, image: &[u8], processor: &str, kernels: &[Launchable]) {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, image).unwrap();
    let listing = Listing::new(file.path(), processor);
    for kernel in kernels {
        let descriptor = kernel.descriptor.as_ref().unwrap();
        let has_header = descriptor.preload_dwords > 0 && !processor.starts_with("gfx125");
        let loads = kernel.loads.as_ref().unwrap();
        let pointer = descriptor.user_sgprs().find(|(name, _)| *name == "kernarg_segment_ptr");
        let [first, all] = pointer.map_or_else(Default::default, |(_, sgprs)| {
            listing.loads(&kernel.name, sgprs.start, has_header)
        });
        let found: Spans = loads.ranges.iter().map(|load| (load.start, load.end)).collect();
        let place = format!("{name}, {processor}, {}: {found:?} against {all:?}", kernel.name);
        assert!(found.is_subset(&all), "a load is invented in {place}");
        assert!(first.is_subset(&found), "a load is missed in {place}");
        assert!(!loads.is_complete || found == all, "not complete in {place}");
    }
}
