//! `kernarg diff`: classes, exit codes and what is compared. Offsets are those of `llvm-readelf`.

use serde_json::{Value, json};

use crate::support::{
    Run, assembly, code_past_closed_pipe, command, fixture, items, kernel, module, pipe, run,
};

/// The exit code, and each change as `class: message`.
#[track_caller]
pub fn changes(args: &[&str]) -> (i32, Vec<String>) {
    let Run { code, stdout, stderr } = run(&[&["diff", "--format", "json"], args].concat());
    let document: Value = serde_json::from_str(&stdout).expect(&stderr);
    assert_eq!(document["schema"], 1);
    let line =
        |change: &Value| ["class", "message"].map(|key| change[key].as_str().unwrap()).join(": ");
    (code, items(&document, "changes").iter().map(line).collect())
}

#[track_caller]
fn assert_changes(args: &[&str], code: i32, expected: &[&str]) {
    let (found_code, found) = changes(args);
    assert_eq!((found_code, found.iter().map(String::as_str).collect()), (code, expected.to_vec()));
}

/// A file that lasts as long as the value.
pub struct File(tempfile::NamedTempFile);

impl File {
    pub fn new(content: impl AsRef<[u8]>) -> Self {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, content).unwrap();
        Self(file)
    }

    /// Saved JSON with a kernel of one argument for each (target, name, size).
    pub fn library<T: AsRef<str>>(kernels: impl IntoIterator<Item = (T, T, u32)>) -> Self {
        let object = |(target, name, size): (T, T, u32)| {
            let args = json!([{"offset": 0, "size": size, "value_kind": "by_value"}]);
            let kernel = json!({
                "name": name.as_ref(), "kernarg_size": size, "kernarg_align": 8, "args": args
            });
            json!({"target": target.as_ref(), "version": 5, "kernels": [kernel]})
        };
        let objects: Vec<_> = kernels.into_iter().map(object).collect();
        Self::new(json!({"schema": 1, "code_objects": objects}).to_string())
    }

    pub fn path(&self) -> &str {
        self.0.path().to_str().unwrap()
    }
}

const APPENDED: &str =
    "breaking: arg3 (global_buffer, 8 B) added at 24; segment size 20 → 32 bytes";
const RESIZED: &str = "breaking: arg0 resized 4 → 8 bytes; segment size 4 → 8 bytes";

#[test]
fn an_appended_argument_is_breaking() {
    assert_changes(&["before.co", "appended.co"], 1, &[APPENDED]);
    assert_changes(&["before.co", "compressed.hsaco", "--strict"], 0, &[]);
}

#[test]
fn a_new_implicit_block_fails_only_a_strict_gate() {
    let (code, found) = changes(&["group-size-v4.co", "group-size-v5.co"]);
    assert!(code == 0 && found.len() == 1 && found[0].starts_with("runtime"), "{found:?}");
    assert!(found[0].contains("group_size_xyz") && found[0].ends_with("12 → 272 bytes"));
    assert_eq!(changes(&["group-size-v4.co", "group-size-v5.co", "--strict"]).0, 1);
    assert_changes(&["group-size-v5.co", "group-size-v6.co", "--strict"], 0, &[]);
}

#[test]
fn alignment_alone_is_a_change() {
    let args = ["alignment-llvm13-v4.o", "alignment-llvm14-v3.o", "-k", "none_48", "--strict"];
    let (code, found) = changes(&args);
    assert_eq!((code, found[0].as_str()), (1, "runtime: segment alignment 4 → 8"));
}

#[test]
fn no_version_of_one_source_breaks_callers() {
    for version in 2..=6 {
        assert_eq!(changes(&[&format!("mixed-v{version}.co"), "mixed-v5.co"]).0, 0, "v{version}");
    }
}

#[test]
fn a_change_on_many_targets_and_a_lost_target_are_each_one_change() {
    let on = |targets: std::ops::Range<u32>, size| {
        File::library(targets.flat_map(move |target| {
            [("k", size), ("same", 4)]
                .map(|(name, size)| (format!("gfx{target}"), name.into(), size))
        }))
    };
    let (old, new) = (on(1000..1015, 4), on(1001..1016, 8));
    let expected = ["breaking: target gfx1000 removed", RESIZED, "harmless: new target gfx1015"];
    assert_changes(&[old.path(), new.path()], 1, &expected);
    assert_changes(&[old.path(), new.path(), "--target", "gfx1000"], 1, &expected[..1]);
    assert_changes(&[old.path(), new.path(), "--target", "gfx1015"], 0, &expected[2..]);
    run(&["diff", old.path(), new.path(), "--target", "gfx7"]).refuses(&["gfx7", "gfx1003"]);

    let document = run(&["diff", old.path(), new.path(), "--format", "json"]).stdout;
    let change = &serde_json::from_str::<Value>(&document).unwrap()["changes"][1];
    assert_eq!((&change["kernel"], &change["target"]), (&json!("k"), &json!("gfx1001")));
    assert_eq!(items(change, "targets").len(), 14);
}

#[test]
fn features_pair_and_break_only_if_opposite() {
    let [any, off, on] = ["gfx90a", "gfx90a:xnack-", "gfx90a:xnack+"]
        .map(|target| File::library([(target, "k", 4)]));
    assert_changes(&[any.path(), off.path()], 0, &["harmless: target gfx90a is now gfx90a:xnack-"]);
    assert_eq!(changes(&[on.path(), off.path()]).0, 1);
}

#[test]
fn a_selected_kernel_may_be_renamed_new_or_gone() {
    let old = File::library([("gfx942", "_Z1fi", 4), ("gfx942", "gone", 4), ("gfx942", "k", 4)]);
    let new = File::library([("gfx942", "_Z1fl", 8), ("gfx942", "gone2", 4), ("gfx942", "k", 4)]);
    let with = |name| [old.path(), new.path(), "-k", name];
    assert_changes(&with("_Z1fi"), 1, &[&format!("{RESIZED}; symbol changed")]);
    assert_changes(&with("gone"), 1, &["breaking: kernel removed"]);
    assert_changes(&with("gone2"), 0, &["harmless: new kernel"]);
    assert_changes(&with("k"), 0, &[]);
    run(&[&["diff"], &with("gonf")[..]].concat()).refuses(&["gone"]);
}

#[test]
fn lone_kernels_are_compared_even_if_they_do_not_pair() {
    let old = File::new(assembly("gfx90a", 4, &["a"]));
    for (target, name) in [("gfx942", "a"), ("gfx90a", "b")] {
        let (code, found) = changes(&[old.path(), File::new(assembly(target, 8, &[name])).path()]);
        assert!(code == 1 && found[0].ends_with("removed"), "{found:?}");
        assert!(found[1].contains("compared with a on gfx90a: arg0 resized 4 → 8"), "{found:?}");
    }
}

#[test]
fn two_targets_or_kernels_of_one_file() {
    let file = File::library([("gfx90a", "k", 4), ("gfx942", "k", 8), ("gfx950", "k", 4)]);
    let against = |target| [file.path(), "--old-target", "gfx90a", "--new-target", target];
    assert_changes(&against("gfx942"), 1, &[RESIZED]);
    assert_changes(&against("gfx950"), 0, &[]);
    run(&["diff", file.path(), "--old-target", "gfx90a"]).refuses(&["--new-target", "gfx950"]);
    run(&["diff", file.path()]).refuses(&["second input"]);

    let file = File::library([("gfx942", "a", 4), ("gfx942", "b", 8)]);
    assert_changes(&[file.path(), "-k", "a", "--new-kernel", "b"], 1, &[RESIZED]);
}

#[test]
fn a_link_stands_for_its_own_kernel_only() {
    let link = |args: &[&str]| run(&[&["link"], args].concat()).ok().stdout;
    let first = link(&["host.so", "-k", "first", "--target", "gfx1100"]);
    assert_changes(&[&first, "host.so", "--strict"], 0, &[]);
    assert_changes(&["host.so", &first, "--strict"], 0, &[]);
    assert_changes(&[&link(&["before.co"]), "appended.co"], 1, &[APPENDED]);

    let comparison = link(&["before.co", "appended.co"]);
    assert_changes(&[&comparison], 1, &[APPENDED]);
    run(&["diff", &comparison, "before.co"]).refuses(&["holds a comparison"]);
    let projected = link(&["group-size-v5.co", "--as", "v4", "--compare"]);
    assert!(run(&["diff", &projected]).ok().stderr.contains("new side is a projection"));
}

#[test]
fn swapped_names_break_and_a_new_name_does_not() {
    let named = |first, second| {
        let arg =
            |name, at| format!("{{.name: {name}, .offset: {at}, .size: 4, .value_kind: by_value}}");
        File::new(module(
            "gfx942",
            &kernel("k", 8, &format!("{}, {}", arg(first, 0), arg(second, 4))),
        ))
    };
    let old = named("rows", "cols");
    let swap = "breaking: cols moved 4 → 0; rows moved 0 → 4";
    assert_changes(&[old.path(), named("cols", "rows").path()], 1, &[swap]);
    let rename = "harmless: cols renamed to width";
    assert_changes(&[old.path(), named("rows", "width").path(), "--strict"], 0, &[rename]);
}

#[test]
fn damage_is_no_verdict_even_once_saved() {
    let whole = fixture("two-bundles.bin");
    let cut = File::new(&whole[..whole.len() - 20]);
    let saved = File::new(run(&["show", cut.path(), "--format", "json"]).ok().stdout);
    for damaged in [cut.path(), saved.path()] {
        run(&["diff", "two-bundles.bin", damaged]).refuses(&["damage"]);
        run(&["diff", damaged, "two-bundles.bin", "--target", "gfx942"]).refuses(&["damage"]);
    }
    run(&["diff", "before.co", "missing.co"]).refuses(&["missing.co"]);
    run(&["diff", "-", "-"]).refuses(&["only one"]);
}

#[test]
fn a_gate_reads_a_pipe_and_fails_with_its_reader_gone() {
    let saved = run(&["show", "before.co", "--format", "json"]).ok().stdout;
    assert_eq!(pipe(&["diff", "-", "appended.co"], &saved).code, 1);
    assert_eq!(code_past_closed_pipe(&mut command(&["diff", "before.co", "appended.co"])), 1);
}
