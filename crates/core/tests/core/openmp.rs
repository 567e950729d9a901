//! OpenMP's geometry, names and map entries.

use kernarg_core::openmp::map_type::*;
use kernarg_core::openmp::*;

/// Mode, teams, thread limit, trip count and `MaxThreads`; then teams and threads as LLVM 15's and
/// today's sources give them for 60 compute units.
type Row = (u8, u32, u32, u64, u32, (u32, u16), (u32, u16));

const TABLE: [Row; 16] = [
    (2, 0, 0, 0, 256, (240, 256), (240, 256)),
    (2, 0, 0, 1, 256, (1, 256), (1, 32)),
    (2, 0, 0, 1000, 256, (4, 256), (32, 32)),
    (2, 0, 0, 7680, 256, (30, 256), (240, 32)),
    (2, 0, 0, 7681, 256, (31, 256), (121, 64)),
    (2, 0, 0, 20000, 256, (79, 256), (157, 128)),
    (2, 0, 0, 1000000, 256, (240, 256), (240, 256)),
    (2, 0, 100, 1000, 256, (10, 100), (10, 100)),
    (2, 0, 512, 10000, 512, (40, 256), (20, 512)),
    (2, 0, 2048, 10000, 1024, (40, 256), (10, 1024)),
    (2, 1000, 0, 10, 256, (1000, 256), (1000, 256)),
    (1, 0, 0, 100, 256, (100, 256), (100, 256)),
    (1, 0, 64, 1000, 256, (240, 128), (240, 128)),
    (1, 0, 128, 100, 128, (100, 192), (100, 128)),
    (1, 4, 256, 0, 1024, (4, 256), (4, 320)),
    (3, 0, 64, 100, 256, (100, 64), (100, 64)),
];

fn sizes(rule: Rule, environment: Environment, request: Request) -> Option<(u32, u16)> {
    let launch = geometry(rule, &environment, Gpu::new(60, 64), request).ok()?;
    Some((launch.block_count()[0], launch.group()[0]))
}

#[test]
fn both_rules_give_what_llvm_gives() {
    for row @ (mode, teams, thread_limit, tripcount, max_threads, old, current) in TABLE {
        let mut environment = Environment::new(Mode::from_number(mode));
        environment.max_threads = max_threads;
        let request = Request { tripcount, teams, thread_limit };
        assert_eq!(sizes(Rule::Old, environment, request), Some(old), "{row:?}");
        assert_eq!(sizes(Rule::Current, environment, request), Some(current), "{row:?}");
    }
}

#[test]
fn newer_modes_and_extreme_requests() {
    let current = |mode, tripcount, teams, thread_limit| {
        sizes(Rule::Current, Environment::new(mode), Request { tripcount, teams, thread_limit })
    };
    assert_eq!(current(Mode::Bare, 9, 3, 1000), Some((3, 1000)));
    assert_eq!(current(Mode::Bare, 9, 0, 0), None);
    assert_eq!(current(Mode::NoLoop, 1_000_000, 0, 0), Some((3907, 256)));
    assert_eq!(current(Mode::NoLoop, u64::MAX, 0, 0), None);
    assert_eq!(current(Mode::Spmd, u64::MAX, 0, 0), Some((240, 256)));
    assert_eq!(current(Mode::Generic, 0, u32::MAX, u32::MAX), Some((4_194_303, 1024)));
}

#[test]
fn a_name_gives_function_and_line() {
    let parse = |name| Region::parse(name).map(|region| (region.function, region.line));
    assert_eq!(parse("__omp_offloading_fe00_a06f41_my_l2_loop_l40"), Some(("my_l2_loop", 40)));
    assert_eq!(parse("__omp_offloading_10_2b__Z3addPi_l7_1"), Some(("_Z3addPi", 7)));
    assert_eq!(parse("__omp_offloading_10_2b_table_l7_ctor"), None);
    assert_eq!(parse("saxpy_l7"), None);
}

#[test]
fn overlapping_entries_share_a_range_and_odd_ones_are_refused() {
    let entry = |begin, size, map_type| MapEntry { base: 0x108, begin, size, map_type };
    let entries = [
        entry(0x900, 12, TO | PTR_AND_OBJ),
        entry(0x100, 16, TARGET_PARAM),
        entry(0x100, 4, FROM),
        entry(0x110, 4, TO),
        entry(0x500, 8, TO | PRIVATE),
        entry(7, 4, LITERAL),
    ];
    assert_eq!(mapped_ranges(&entries).unwrap(), [0x100..0x110, 0x110..0x114, 0x900..0x90c]);
    for (entry, word) in [
        (entry(0x100, 4, PRESENT), "present"),
        (entry(0x100, 4, NON_CONTIG), "strided"),
        (entry(0x100, 8, LITERAL | PTR_AND_OBJ), "lambda"),
        (entry(0x100, 4, RETURN_PARAM), "not supported"),
        (entry(0x100, -4, TO), "negative"),
        (entry(u64::MAX, 4, TO), "too large"),
        (entry(0, 4, TO), "null"),
    ] {
        assert!(mapped_ranges(&[entry]).unwrap_err().to_string().contains(word), "{entry:?}");
    }
}
