//! Which findings an input gets.

use serde_json::Value;

use crate::corpus::each_file;
use crate::support::{Run, fixture, items, kernel, module, pipe, run};

pub fn document(run: &Run) -> Value {
    serde_json::from_str(&run.stdout).unwrap_or_else(|_| panic!("{}", run.stderr))
}

/// Each finding as `severity code@offset`.
fn briefs(run: Run) -> Vec<String> {
    let brief = |finding: &Value| {
        let [severity, code] = ["severity", "code"].map(|key| finding[key].as_str().unwrap());
        format!("{severity} {code}@{}", finding["offset"])
    };
    items(&document(&run), "findings").iter().map(brief).collect()
}

fn of_file(input: &str) -> Vec<String> {
    briefs(run(&["check", input, "--format", "json"]))
}

fn of_text(text: impl AsRef<[u8]>) -> Vec<String> {
    briefs(pipe(&["check", "-", "--format", "json"], text))
}

/// The offsets are those in each case's source.
const CASES: &[(&str, &[&str])] = &[
    ("overlap.co", &["error overlap@4"]),
    ("short-block.co", &["error past-segment@32"]),
    ("descriptor-size.co", &["error descriptor-size@16"]),
    ("wrong-symbol.co", &["error missing-descriptor@null", "warning symbol-name@null"]),
    ("two-hostcalls.co", &["error duplicate-hidden@40"]),
    ("printf-and-hostcall.co", &["error printf-and-hostcall@40"]),
    ("preload-uncounted.co", &["error preload-sgprs@0"]),
    ("partial-block.co", &["warning implicit-misplaced@201"]),
    ("big.co", &["warning over-budget@4096"]),
    ("padded.co", &["note padding@1"]),
    ("empty-O0.co", &["note needs-hostcall@80"]),
];

#[test]
fn each_case_gets_its_findings_and_no_other_error() {
    for (file, expected) in CASES {
        let found = of_file(file);
        let has = |wanted: &&str| found.iter().any(|brief| brief == wanted);
        assert!(expected.iter().all(has), "{file}: {found:?}");
        let errors: Vec<_> = found.iter().filter(|brief| brief.starts_with("error")).collect();
        assert!(errors.iter().all(|error| expected.contains(&error.as_str())), "{file}: {found:?}");
        assert_eq!(run(&["check", file]).code, i32::from(!errors.is_empty()), "{file}");
    }
}

#[test]
fn sound_kernels_get_no_error_or_warning() {
    assert_eq!(of_file("empty-O2.co"), [""; 0]);
    let files = "mixed-v2.co mixed-v2.s mixed-v2-no-sections.co mixed-v3.o mixed-v4.co mixed-v5.s \
        mixed-v6.co preload-gfx90a.s preload-gfx942.o preload-gfx1250.o host.so \
        preload-no-sections-gnu.co every-field-v4.o every-field-v5.o";
    for file in files.split(' ') {
        let checked = run(&["check", file, "--deny", "warnings"]);
        assert_eq!(checked.code, 0, "{}{}", checked.stdout, checked.stderr);
    }
}

#[test]
fn a_link_has_the_findings_of_its_binary() {
    for (file, _) in CASES {
        assert_eq!(of_file(run(&["link", file]).ok().stdout.trim()), of_file(file), "{file}");
    }
}

#[test]
fn a_projection_adds_no_finding() {
    let args = "{.offset: 0, .size: 4000, .value_kind: by_value}, \
        {.offset: 4000, .size: 8, .value_kind: hidden_global_offset_x}";
    let text = module("gfx942", &kernel("k", 4056, args)).replace("version 5", "version 4");
    let link = pipe(&["link", "-", "--as", "v5"], text).ok().stdout;
    assert_eq!(of_file(link.trim()), [""; 0]);
    for (file, version) in [("group-size-v4.co", "v5"), ("group-size-v5.co", "v4")] {
        let link = run(&["link", file, "--as", version]).ok().stdout;
        assert_eq!(of_file(link.trim()), of_file(file), "{file}");
    }
}

#[test]
fn assembly_is_held_against_its_own_descriptors() {
    let listed = "  - {.name: k, .symbol: k.kd, .kernarg_segment_size: 16, .sgpr_count: 32, \
                  .args: [{.offset: 0, .size: 16, .value_kind: by_value}]}\n";
    let with = |name: &str, directives: &str| {
        let descriptor = format!(".amdhsa_kernel {name}\n{directives}\n.end_amdhsa_kernel\n");
        of_text(module("gfx942", listed) + &descriptor)
    };
    assert_eq!(of_text(module("gfx942", listed)), [""; 0]);
    assert_eq!(with("k", ""), ["note descriptor-size-zero@0"]);
    assert_eq!(with("\\name", ""), [""; 0]);
    assert_eq!(with("k", ".amdhsa_kernarg_size SIZE"), [""; 0]);
    assert_eq!(with("other", ""), ["error missing-descriptor@null"]);
    assert_eq!(with("k", ".amdhsa_kernarg_size 32"), ["error descriptor-size@16"]);
    let preload = ".amdhsa_kernarg_size 16\n.amdhsa_user_sgpr_kernarg_segment_ptr 1\n\
        .amdhsa_user_sgpr_kernarg_preload_length 4\n.amdhsa_user_sgpr_count";
    assert_eq!(with("k", &format!("{preload} 6")), [""; 0]);
    assert_eq!(with("k", &format!("{preload} 5")), ["error preload-sgprs@12"]);
}

#[test]
fn fields_are_judged_at_their_edges() {
    let of = |size, fields: &[(u32, u32)]| {
        let arg = |(at, size): &(u32, u32)| {
            format!("{{.offset: {at}, .size: {size}, .value_kind: by_value}}")
        };
        let args = fields.iter().map(arg).collect::<Vec<_>>().join(", ");
        of_text(module("gfx942", &kernel("k", size, &args)))
    };
    assert_eq!(of(4096, &[(0, 4096)]), [""; 0]);
    // OpenCL C's empty struct shares the next argument's offset.
    assert_eq!(of(8, &[(0, 8), (0, 0)]), [""; 0]);
    assert_eq!(of(16, &[(12, 4), (0, 16), (4, 4)]), ["error overlap@4", "error overlap@12"]);
    assert_eq!(of(7, &[(0, 8)]), ["error past-segment@7"]);
    // The byte saved goes to rounding; slots of 16 bytes are not alignment.
    assert_eq!(of(4, &[(0, 1), (2, 2)]), [""; 0]);
    assert_eq!(of(24, &[(0, 4), (16, 8)]), [""; 0]);
    assert_eq!(of(16, &[(0, 4), (8, 8)]), ["note padding@4"]);
}

#[test]
fn alignment_below_a_pointers_is_a_note() {
    let with = |align: u32| {
        let args = ".args: [{.offset: 0, .size: 8, .value_kind: global_buffer}]";
        let listed = format!("  - {{.name: k, .kernarg_segment_align: {align}, {args}}}\n");
        of_text(module("gfx942", &listed))
    };
    assert_eq!(with(4), ["note segment-align@0"]);
    assert_eq!(with(8), [""; 0]);
}

#[test]
fn damage_is_an_error_and_having_no_kernels_a_note() {
    let mut bundles = fixture("two-bundles.bin");
    bundles.truncate(bundles.len() - 40);
    let checked = pipe(&["check", "-", "--format", "json"], bundles);
    assert_eq!((checked.code, checked.stderr.as_str()), (1, ""));
    assert_eq!(document(&checked)["counts"]["kernels"], 1);
    assert_eq!(briefs(checked).last().unwrap(), "error unreadable@null");
    assert_eq!(of_text(module("gfx942", "")), ["note no-metadata@null"]);
}

#[test]
#[ignore = "needs KERNARG_CORPUS"]
fn the_corpus_gets_no_error_and_lists_the_hostcalls_that_llvm_does() {
    each_file(|name, path, expected| {
        if items(expected, "code_objects").is_empty() {
            return run(&["check", path]).refuses(&["no AMDGPU code"]);
        }
        let found = run(&["check", path, "--format", "json"]).json();
        assert_eq!(found["counts"]["errors"], 0, "{name}");
        let is_hostcall = |arg: &Value| arg["value_kind"] == "hidden_hostcall_buffer";
        let declares = |kernel: &&Value| items(kernel, "args").iter().any(is_hostcall);
        let hostcalls = crate::support::kernels(expected).filter(declares).count();
        let notes = items(&found, "findings").iter().filter(|it| it["code"] == "needs-hostcall");
        let listed = run(&["list", path, "--needs", "hostcall"]).ok().stdout;
        assert_eq!((notes.count(), listed.lines().count()), (hostcalls, hostcalls), "{name}");
    });
}
