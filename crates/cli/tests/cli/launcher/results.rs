//! Compiled kernels give right answers.

use testbed::{Device, compile};

use super::Bench;
use crate::support::{finish, kernels, run};

pub fn saxpy(bench: &Bench) -> String {
    bench.write("x", (0..1024).map(|i| (i as f32).to_bits()));
    bench.write("y", (0..1024).map(|i| (7.0 - i as f32).to_bits()));
    let options = "-k saxpy --blocks 4 --group 256 \
                   --arg f32:-2.5 --arg in:x --arg inout:y:sum --arg u32:1000";
    let stderr = bench.run(options).ok().stderr;
    let sum = |i| if i < 1000 { -2.5 * i as f32 } else { 0.0 } + (7.0 - i as f32);
    assert_eq!(bench.read("sum"), Vec::from_iter((0..1024).map(|i| sum(i).to_bits())));
    stderr
}

fn mixed(bench: &Bench) {
    // Padding is `ee`. The double is 1.5.
    let options = "-k mixed --grid 1 --group 1 --arg i8:-5 --arg out:80:values \
                   --arg hex:c8_ee_3412 --arg i16:-0x102 \
                   --arg hex:09_eeeeeeeeeeeeee_000000000000f83f_0100_feff_0300_eeee \
                   --arg i32:-70000";
    bench.run(options).ok();
    let values = [-5, 200, 0x1234, -0x102, 9, 1.5f64.to_bits() as i64, 1, -2, 3, -70000];
    let words = values.map(|value| [value as u32, (value >> 32) as u32]);
    assert_eq!(bench.read("values"), words.as_flattened());
}

fn ragged(bench: &Bench) {
    let (grid, group) = ([21u32, 7, 5], [8, 3, 2]);
    bench.run("-k ragged --grid 21,7,5 --group 8,3,2 --arg out:38220:report").ok();
    let mut expected = Vec::new();
    for item in 0..21 * 7 * 5 {
        let id = [item % 21, item / 21 % 7, item / (21 * 7)];
        expected.extend((0..3).map(|axis| id[axis] / group[axis]));
        expected.extend((0..3).map(|axis| id[axis] % group[axis]));
        expected.extend((0..3).map(|axis| grid[axis].div_ceil(group[axis])));
        expected.extend(grid);
        expected.push(3);
    }
    assert_eq!(bench.read("report"), expected);
}

/// Runs a kernel over the words of `word`, in two workgroups of several waves.
fn check_words(bench: &Bench, kernel: &str, more: &str, expected: impl Fn(u32) -> u32) {
    bench.write("words", (0..256).map(word));
    bench.run(&format!("-k {kernel} --grid 256 --group 128 --arg inout:words:words {more}")).ok();
    assert_eq!(bench.read("words"), Vec::from_iter((0..256).map(expected)));
}

fn word(i: u32) -> u32 {
    i * i + 3
}

#[test]
fn saxpy_gives_the_sums_and_says_where_it_ran() {
    for bench in Bench::on_every_chip("compute.hip") {
        let said = saxpy(&bench);
        let target = &bench.device.target;
        assert!(said.starts_with(&format!("note: ran saxpy ({target}) on device 0, ")), "{said}");
        assert_eq!(said.contains(&format!("Emulated {target}, in ")), bench.device.is_emulated);
    }
}

#[test]
fn waves_have_the_size_that_was_compiled_for() {
    for bench in
        testbed::every_device().into_iter().map(|device| Bench::new(device, "lanes.hip", 5))
    {
        check_words(&bench, "lane", "", |i| i % bench.device.lanes());
    }
}

#[test]
fn values_and_structs_of_mixed_sizes_arrive() {
    Bench::on_every_chip("compute.hip").for_each(|bench| mixed(&bench));
}

#[test]
fn each_item_of_a_ragged_grid_knows_its_place() {
    Bench::on_every_chip("compute.hip").for_each(|bench| ragged(&bench));
}

#[test]
fn dynamic_lds_lies_after_the_fixed_lds() {
    for bench in Bench::on_every_chip("compute.hip") {
        check_words(&bench, "reverse", "--dynamic-lds 512", |i| word(i ^ 127) + word(i & 0x83));
    }
}

#[test]
fn lds_pointers_get_parts_of_their_own() {
    for bench in Bench::on_every_chip("local.cl") {
        let expected = |i| (127 - i % 128) + word(i ^ 127) + 1000 * (i % 4 + 1);
        check_words(&bench, "two_tiles", "--arg lds:129 --arg lds:2048", expected);
    }
}

#[test]
fn each_item_has_scratch_of_its_own() {
    for bench in Bench::on_every_chip("compute.hip") {
        check_words(&bench, "scratch", "", |i| i * (word(i) & 63));
    }
}

#[test]
fn a_recursive_kernel_gets_a_stack() {
    for bench in Bench::on_every_chip("compute.hip") {
        check_words(&bench, "recurse", "", |i| (0..=word(i) & 15).sum());
    }
}

/// Where the chip has no preload, the same flag gives an ordinary kernel.
#[test]
fn preloaded_arguments_arrive() {
    let flags = ["-mllvm", "-amdgpu-kernarg-preload-count=8"];
    for device in testbed::devices() {
        for version in [4, 5, 6] {
            let code = compile("compute.hip", &device.target, version, &flags);
            let shown = run(&["show", code.to_str().unwrap(), "-k", "saxpy", "--format", "json"]);
            let dwords = kernels(&shown.json()).next().unwrap()["preload"]["dwords"].clone();
            assert!(device.target != "gfx942" || dwords == 7, "{dwords} dwords are preloaded");
            let bench = Bench { code, ..Bench::new(device.clone(), "compute.hip", version) };
            saxpy(&bench);
            mixed(&bench);
        }
    }
}

#[test]
fn debians_older_runtime_gives_the_same_results() {
    for version in [4, 5] {
        let bench = Bench::new(Device::with_old_runtime(), "compute.hip", version);
        saxpy(&bench);
        mixed(&bench);
        ragged(&bench);
        check_words(&bench, "reverse", "--dynamic-lds 512", |i| word(i ^ 127) + word(i & 0x83));
        check_words(&bench, "scratch", "", |i| i * (word(i) & 63));
    }
}

#[test]
fn devices_lists_the_gpu() {
    for device in testbed::every_device() {
        let bench = Bench::new(device, "compute.hip", 5);
        let listed = finish(&mut bench.kernarg("devices"), &[]).ok().stdout;
        assert!(listed.starts_with(&format!("0  {}", bench.device.target)), "{listed}");
        assert_eq!(listed.contains("Emulated"), bench.device.is_emulated, "{listed}");
    }
}
