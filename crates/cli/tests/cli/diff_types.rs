//! `kernarg diff` on real builds of one library: members, representations and launch limits.

use std::path::Path;

use crate::compilers::device_code;
use crate::diff::{File, changes};
use crate::support::{Run, run};

const LIBRARY: &str = r#"
typedef int Index;
enum class Order : int { Rows, Columns };
struct Extent { Index width, height; };
struct Header { unsigned version; float gain; };
struct Node { Node *next; int weight; };
struct Job : Header {
  const float *source; float *sink;
  int steps; float rate;
  Extent extent;
  short taps[4];
  union { int whole; char parts[4]; } any;
  unsigned mode : 3, level : 5;
  Order order;
  char last; /* room */
  Node *list;
};
template <class T, int Tile> __global__ void filter(Job job) { job.sink[0] = job.rate * job.list->weight * Tile; }
template __global__ void filter<float, 64>(Job);
__global__ void blend(float *to, const float *from, int amount) { *to = *from + amount; }
extern "C" __global__ __attribute__((amdgpu_flat_work_group_size(1, 512)))
void copy(float *dst, const float *src, int n, Extent *bounds) { if (n < bounds->width) *dst = *src; }
"#;

/// What is replaced in the library, by what, and the start of the one change that results.
const EDITS: [(&str, &str, &str); 31] = [
    (
        "int steps; float rate;",
        "float rate; int steps;",
        "breaking: job.rate moved from 28 to 24; job.steps moved from 24 to 28",
    ),
    (
        "const float *source; float *sink;",
        "float *sink; const float *source;",
        "breaking: job.sink moved from 16 to 8",
    ),
    ("float rate", "int rate", "breaking: job.rate changed from float to int"),
    (
        "int steps",
        "long steps",
        "breaking: job.steps widened from 4 to 8 bytes; job.rate moved from 28 to 32",
    ),
    (
        "unsigned version; float gain;",
        "float gain; unsigned version;",
        "breaking: job.gain moved from 4 to 0",
    ),
    ("short taps[4]", "short taps[3]", "breaking: job.taps narrowed from 8 to 6 bytes"),
    (
        "short taps[4]",
        "_Float16 taps[4]",
        "breaking: job.taps changed from short[4] to _Float16[4]",
    ),
    ("int whole", "float whole", "breaking: job.any.whole changed from int to float"),
    (
        "mode : 3, level : 5",
        "mode : 4, level : 4",
        "breaking: job.mode widened from 3 to 4 bits; job.level narrowed from 5 to 4 bits",
    ),
    (
        "mode : 3, level : 5",
        "level : 5, mode : 3",
        "breaking: job.level moved from 52 bit 3 to 52 bit 0",
    ),
    ("Order : int", "Order : short", "breaking: job.order narrowed from 4 to 2 bytes"),
    ("/* room */", "short extra;", "breaking: job.extra (short) added at 62"),
    ("char last;", "", "breaking: job.last (char) removed from 60"),
    ("int weight", "float weight", "breaking: job.list->weight changed from int to float"),
    (
        "const float *source",
        "const double *source",
        "breaking: job.source changed from const float* to const double*",
    ),
    (
        "float *dst, const float *src",
        "const float *src, float *dst",
        "breaking: src moved 8 → 0; dst moved 0 → 8",
    ),
    ("int amount", "float amount", "breaking: amount changed from int to float"),
    (
        "const float *src",
        "const _Float16 *src",
        "breaking: src changed from const float* to const _Float16*",
    ),
    ("(1, 512)", "(1, 128)", "breaking: largest workgroup 512 → 128"),
    (
        "filter<float, 64>",
        "filter<float, 128>",
        "breaking: filter<float, 64> removed, filter<float, 128> added",
    ),
    (
        "const float *from",
        "float *from",
        "runtime: from type const float* → float*; symbol changed",
    ),
    ("(1, 512)", "(1, 1024)", "harmless: largest workgroup 512 → 1024"),
    (
        "int n, Extent *bounds) { if (n",
        "int count, Extent *bounds) { if (count",
        "harmless: n renamed to count",
    ),
    ("int n,", "unsigned n,", "harmless: n type int → unsigned int"),
    ("int steps", "Index steps", "harmless: job.steps type int → Index"),
    ("int steps", "int passes", "harmless: job.steps renamed to job.passes"),
    ("Extent extent", "Extent size", "harmless: job.extent.width renamed to job.size.width"),
    ("Order order", "int order", "harmless: job.order type Order → int"),
    ("const float *source", "float *__restrict source", "harmless: job.source type"),
    ("int whole; char parts[4];", "char parts[4]; int whole;", ""),
    ("struct Job : Header {", "struct Job { unsigned version; float gain;", ""),
];

fn saved(code: &File) -> File {
    File::new(run(&["show", code.path(), "--format", "json"]).ok().stdout)
}

/// From binaries, and the same from saved JSON on either side.
fn compared(old: &File, new: &File) -> Vec<String> {
    let (code, found) = changes(&[old.path(), new.path()]);
    assert_eq!(code == 1, found.iter().any(|change| change.starts_with("breaking")));
    assert_eq!(changes(&[saved(old).path(), new.path()]).1, found);
    assert_eq!(changes(&[old.path(), saved(new).path()]).1, found);
    found
}

fn edited(prefix: &Path, from: &str, to: &str) -> File {
    assert_eq!(LIBRARY.matches(from).count(), 1, "{from}");
    device_code(prefix, &LIBRARY.replace(from, to), &[])
}

#[test]
fn each_edit_gets_its_class_and_is_named() {
    for prefix in testbed::clangs() {
        let base = device_code(prefix, LIBRARY, &[]);
        for (from, to, expected) in EDITS {
            let found = compared(&base, &edited(prefix, from, to));
            assert!(
                found.len() == usize::from(!expected.is_empty())
                    && found.concat().starts_with(expected),
                "{to}: {found:?}"
            );
        }
    }
}

#[test]
fn a_typedef_that_changes_beneath_its_name_breaks_every_user() {
    let base = device_code(testbed::rocm(), LIBRARY, &[]);
    let mut found =
        compared(&base, &edited(testbed::rocm(), "typedef int Index", "typedef float Index"));
    found.sort();
    assert!(
        found[0].starts_with("breaking: bounds->width changed from Index (i32) to Index (f32)"),
        "{found:?}"
    );
    assert!(found[1].starts_with("breaking: job.extent.width changed from"), "{found:?}");
}

#[test]
fn arrays_of_another_shape_are_compared_whatever_their_length() {
    let build = |member: &str| {
        let source =
            format!("struct S {{ {member}; }}; __global__ void k(S *to) {{ *to = {{}}; }}");
        device_code(testbed::rocm(), &source, &["-fstandalone-debug"])
    };
    for (old, new, code) in [
        ("float m[2][3]", "float m[3][2]", 1),
        ("float m[2][3]", "float m[6]", 0),
        ("float m[10000]", "double m[5000]", 1),
        ("float m[10000]", "int m[100][100]", 1),
        ("float m[10000]", "float m[100][100]", 0),
    ] {
        assert_eq!(changes(&[build(old).path(), build(new).path()]).0, code, "{old} to {new}");
    }
}

#[test]
fn a_class_that_debug_info_only_declares_costs_no_other_argument_its_name() {
    for prefix in testbed::clangs() {
        let build = |params: &str, flags: &[&str]| {
            let source = format!(
                "struct Scale {{ float by; Scale(float by) : by(by) {{}} }};
                 __global__ void k(float *to, {params}, Scale scale) {{ to[2 * rows + columns] = scale.by; }}"
            );
            device_code(prefix, &source, flags)
        };
        let [old, new] =
            ["int rows, int columns", "int columns, int rows"].map(|it| build(it, &[]));
        let found = compared(&old, &new);
        assert!(found.len() == 1 && found[0].starts_with("breaking: columns moved"), "{found:?}");

        let note = |file: &File| run(&["diff", file.path(), file.path()]).ok().stderr;
        for words in ["1 struct argument was compared by size alone", "-fstandalone-debug"] {
            assert!(note(&old).contains(words), "{}", note(&old));
        }
        let whole = build("int rows, int columns", &["-fstandalone-debug"]);
        assert!(!note(&whole).contains("size alone"), "{}", note(&whole));
        assert_eq!(compared(&old, &whole), [""; 0]);
    }
}

#[test]
fn debug_info_hides_no_exchange_of_types_whose_members_it_lacks() {
    const TYPES: &str = "struct A { float x; A(float x) : x(x) {} }; typedef A Alias;
        struct B { int x; B(int x) : x(x) {} };
        struct Root { int r; }; struct V : virtual Root { float x; }; struct W : virtual Root { int x; };
        struct Stream; struct Event; typedef Stream *Queue, *Handle;";
    for (old, new, is_breaking) in [
        ("A p, B q", "B p, A q", true),
        ("A p, B q", "A p, A q", true),
        ("V p, W q", "W p, V q", true),
        ("Stream *p, Event *q", "Event *p, Stream *q", true),
        ("A p, Alias q", "A p, A q", false),
        ("Queue p, Handle q", "Queue p, Queue q", false),
    ] {
        for level in ["-g", "-g0"] {
            let [old, new] = [old, new].map(|params| {
                let source = format!("{TYPES} __global__ void k({params}) {{}}");
                device_code(testbed::rocm(), &source, &[level])
            });
            let found = compared(&old, &new);
            assert_eq!(found.concat().starts_with("breaking"), is_breaking, "{level}: {found:?}");
        }
    }
}

#[test]
fn another_compiler_or_level_breaks_nothing() {
    let builds = testbed::clangs().map(|prefix| {
        [["-O2", "-g"], ["-O3", "-g"], ["-O3", "-g0"]]
            .map(|flags| device_code(prefix, LIBRARY, &flags))
    });
    for old in builds.as_flattened() {
        for new in builds.as_flattened() {
            let (code, found) = changes(&[old.path(), new.path()]);
            assert_eq!(code, 0, "{found:?}");
        }
    }
}

#[test]
fn the_wave_size_and_lost_members_fail_a_strict_gate() {
    let build = |flags| device_code(testbed::rocm(), LIBRARY, flags);
    let base = build(&[]);
    assert_eq!(compared(&base, &build(&["-mwavefrontsize64"])), ["runtime: wave size 32 → 64"; 3]);
    let stripped = build(&["-g0"]);
    let mut lost = compared(&base, &stripped);
    lost.sort();
    assert_eq!(
        lost,
        ["bounds", "job"].map(|name| format!("runtime: the members of {name} are no longer known"))
    );
    assert_eq!(compared(&stripped, &base), [""; 0]);
}

#[test]
fn a_required_workgroup_breaks_when_it_comes_or_changes() {
    let requiring = |limit: &str| {
        File::new(crate::support::module(
            "gfx942",
            &format!(
                "  - {{.name: k, .kernarg_segment_size: 0, .max_flat_workgroup_size: 256{limit}}}\n"
            ),
        ))
    };
    let [free, wide, tall] =
        ["", ", .reqd_workgroup_size: [64, 1, 1]", ", .reqd_workgroup_size: [1, 64, 1]"]
            .map(requiring);
    assert_eq!(compared(&free, &wide), ["breaking: required workgroup none → 64×1×1"]);
    assert_eq!(compared(&wide, &tall), ["breaking: required workgroup 64×1×1 → 1×64×1"]);
    assert_eq!(compared(&tall, &free), ["harmless: required workgroup 1×64×1 → none"]);
}

#[test]
fn what_was_compared_by_size_alone_is_counted() {
    let [with, without] = ["-g", "-g0"].map(|flag| device_code(testbed::rocm(), LIBRARY, &[flag]));
    let diff =
        |file: &File, format| run(&["diff", file.path(), file.path(), "--format", format]).ok();
    for (file, counts) in [(&with, [0, 0]), (&without, [1, 4])] {
        let document = diff(file, "json").json();
        assert_eq!(
            ["opaque_arguments", "untyped_arguments"].map(|key| document[key].as_u64().unwrap()),
            counts
        );
        for Run { stdout, stderr, .. } in
            ["text", "markdown", "json"].map(|format| diff(file, format))
        {
            let words = (stdout + &stderr).split_whitespace().collect::<Vec<_>>().join(" ");
            assert_eq!(
                words.contains("1 struct argument and 4 untyped") && words.contains("with -g"),
                counts[0] > 0,
                "{words}"
            );
        }
    }
}

#[test]
fn structs_that_trade_places_break_without_debug_info() {
    let [old, new] = ["Keys *, Values *", "Values *, Keys *"].map(|list| {
        device_code(
            testbed::rocm(),
            &format!("struct Keys; struct Values; __global__ void k({list}) {{}}"),
            &["-g0"],
        )
    });
    assert!(compared(&old, &new)[0].starts_with("breaking: arg0 changed from Keys* to Values*"));
}

#[test]
fn links_carry_types_and_the_picture_marks_changed_members() {
    let old = device_code(testbed::rocm(), LIBRARY, &[]);
    let link = |files: &[&str]| run(&[&["link", "-k", "filter"], files].concat()).ok().stdout;
    for (from, to, expected) in &EDITS[..15] {
        let new = edited(testbed::rocm(), from, to);
        assert!(changes(&[&link(&[old.path()]), new.path()]).1[0].starts_with(expected), "{to}");
    }
    let new = edited(testbed::rocm(), EDITS[0].0, EDITS[0].1);
    let both = kernarg_core::link::Link::parse(&link(&[old.path(), new.path()])).unwrap();
    let picture = kernarg_render::export::standalone_comparison(&both.first, &both.second.unwrap());
    let document = roxmltree::Document::parse(&picture).unwrap();
    let marked =
        document.descendants().filter(|node| node.attribute("class") == Some("member differs"));
    assert_eq!(
        Vec::from_iter(marked.filter_map(|node| node.attribute("data-member"))),
        ["steps", "rate", "rate", "steps"]
    );
}

#[test]
fn a_review_has_one_row_for_a_moved_block_and_pairs_instances_by_what_they_share() {
    let build = |tile: u32, extra: &str| {
        let instance = |name| {
            format!(
                "template __global__ void gemm<Config<{name}, long long, unsigned long long, {tile}>>(int *{extra});\n"
            )
        };
        let source = format!("template <class, class, class, int> struct Config;
template <class C> __global__ void gemm(int *out{extra}) {{ *out = __builtin_amdgcn_workgroup_size_x(); }}\n");
        device_code(testbed::rocm(), &(source + &instance("float") + &instance("double")), &[])
    };
    let (old, retiled, longer) = (build(64, ""), build(128, ""), build(64, ", long"));
    let document: serde_json::Value = serde_json::from_str(
        &run(&["diff", old.path(), retiled.path(), "--format", "json"]).stdout,
    )
    .unwrap();
    assert_eq!(crate::support::items(&document, "changes").len(), 2);
    for change in crate::support::items(&document, "changes") {
        assert_eq!(change["message"], "gemm<Config<…, 64>> removed, gemm<Config<…, 128>> added");
        assert_eq!(
            change["new_kernel"],
            change["kernel"].as_str().unwrap().replace("Li64E", "Li128E")
        );
    }
    let review =
        run(&["diff", old.path(), longer.path(), "-k", "Config<float", "--format", "markdown"])
            .stdout;
    let moved: Vec<_> = review.lines().filter(|line| line.starts_with("| Moved")).collect();
    assert_eq!(moved, ["| Moved | 13 implicit fields | 0x008 | 0x010 | same |"], "{review}");
}
