//! Shortcuts for large input give what the plain way gives.

use crate::support::{compressed, fixture, items, pipe};

/// A bundle of these code objects, with `slack` zeros after them.
fn bundle(objects: &[Vec<u8>], slack: usize) -> Vec<u8> {
    let entries = objects.iter().map(|object| ("gfx942", object.clone()));
    [crate::support::bundle(entries), vec![0; slack]].concat()
}

#[test]
fn large_bundles_are_read_by_all_threads_and_stay_in_order() {
    let objects = ["before.co", "big.co", "fill.bc", "overlap.co", "padded.co", "mixed-v4.co"];
    let objects = objects.map(fixture);
    // Each buffer is used again, for larger and for smaller bundles.
    let file = |megabytes: [usize; 6]| -> Vec<u8> {
        let one = |(skipped, size)| compressed(&bundle(&objects[skipped..], size << 20));
        megabytes.into_iter().enumerate().flat_map(one).collect()
    };
    let (small, large) = (file([0; 6]), file([9, 20, 0, 10, 40, 9]));
    let list = |file: &[u8], options: &[&str]| pipe(&[&["list", "-"], options].concat(), file).ok();
    assert!(list(&small, &[]).stdout.lines().count() >= 18);
    for options in [&[][..], &["--object", "3"], &["--object", "14"]] {
        assert_eq!(list(&large, options).stdout, list(&small, options).stdout);
    }
}

#[test]
fn a_reused_buffer_does_not_hide_a_false_size() {
    let whole = bundle(&[fixture("before.co")], 9 << 20);
    let mut understated = compressed(&whole);
    understated[12..16].copy_from_slice(&(whole.len() as u32 - 1).to_le_bytes());
    let listed = pipe(&["list", "-"], [compressed(&whole).repeat(2), understated].concat()).ok();
    assert_eq!(listed.stdout.lines().count(), 2);
    assert!(listed.stderr.contains("larger than its header says"), "{}", listed.stderr);
}

#[test]
fn a_mangled_name_skips_other_metadata_but_not_the_damage_that_took_it() {
    let whole = fixture("signatures.co");
    let all = pipe(&["show", "-", "--format", "json"], &whole).json();
    let kernel = &items(&items(&all, "code_objects")[0], "kernels")[0];
    let name = kernel["name"].as_str().filter(|name| name.starts_with("_Z")).unwrap();
    let among_others = [fixture("before.co"), whole, fixture("big.co")].concat();
    let picked = pipe(&["show", "-", "--format", "json", "-k", name], among_others).json();
    let [object] = items(&picked, "code_objects") else { panic!("{picked}") };
    assert_eq!((&object["index"], &object["kernels"][0]), (&1.into(), kernel));

    let mut damaged = fixture("before.co");
    let list = memchr::memmem::find(&damaged, b"amdhsa.kernels").unwrap() + 14;
    damaged[list] = 0xc1;
    let file = [fixture("big.co"), damaged].concat();
    pipe(&["show", "-", "-k", name], &file).refuses(&["warning", "code object 1", "no kernel"]);
    let beside_it = [file, fixture("signatures.co")].concat();
    assert!(pipe(&["check", "-", "-k", name], beside_it).stdout.contains("unreadable"));
}

#[test]
fn threads_miss_no_code_object_in_host_code_and_keep_the_order() {
    // The search's chunks have reached their full size by here, and 256 of them make a step.
    const FIRST_FULL_CHUNK: usize = 248 << 10;
    const CHUNK: usize = 256 << 10;
    let object = fixture("before.co");
    for (chunks, bytes_before) in [(0, 1), (3, 0), (3, 1), (3, 3), (3, 63), (256, 2), (258, 2)] {
        let first = FIRST_FULL_CHUNK + chunks * CHUNK - bytes_before;
        // Two lie far apart, and the rest are enough for jobs of several each.
        let close = (0..300).map(|number| first + 12 * CHUNK + number * object.len());
        let offsets: Vec<_> = [first, first + 5 * CHUNK].into_iter().chain(close).collect();
        let mut file = Vec::new();
        for &offset in &offsets {
            file.resize(offset, 0);
            file.extend(&object);
        }
        file.resize(file.len() + 4 * CHUNK, 0);
        let json = pipe(&["show", "-", "--format", "json"], file).json();
        let found =
            items(&json, "code_objects").iter().map(|it| it["offset"].as_u64().unwrap() as usize);
        assert_eq!(found.collect::<Vec<_>>(), offsets);
    }
}
