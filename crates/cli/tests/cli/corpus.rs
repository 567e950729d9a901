//! Shipped binaries, against what LLVM reports for them.

use std::path::Path;

use serde_json::Value;

use crate::support::{assert_80_columns, items, kernels, run, span};

#[test]
#[ignore = "needs KERNARG_CORPUS"]
fn every_file_gives_what_llvm_reports() {
    each_file(check_file);
}

/// Visits each file's name, its path and what LLVM reports.
pub fn each_file(mut visit: impl FnMut(&str, &str, &Value)) {
    let folder = std::env::var_os("KERNARG_CORPUS").expect("KERNARG_CORPUS is set");
    let (folder, scratch) = (Path::new(&folder), tempfile::tempdir().unwrap());
    let mut checked = 0;
    for entry in std::fs::read_dir(folder).unwrap() {
        let stored = entry.unwrap().file_name().into_string().unwrap();
        let Some(name) = stored.trim_end_matches(".zst").strip_suffix(".expected.json") else {
            continue;
        };
        let expected = serde_json::from_slice(&load(folder, &format!("{name}.expected.json")));
        let file = scratch.path().join("input");
        std::fs::write(&file, load(folder, name)).unwrap();
        visit(name, file.to_str().unwrap(), &expected.unwrap());
        checked += 1;
    }
    assert!(checked > 0, "KERNARG_CORPUS holds no expected files");
}

/// A `.zst` suffix is storage only.
fn load(folder: &Path, name: &str) -> Vec<u8> {
    std::fs::read(folder.join(name)).unwrap_or_else(|_| {
        zstd::decode_all(std::fs::File::open(folder.join(format!("{name}.zst"))).unwrap()).unwrap()
    })
}

fn check_file(name: &str, path: &str, expected: &Value) {
    let shown = run(&["show", path, "--format", "json"]);
    let expected_objects = items(expected, "code_objects");
    if expected_objects.is_empty() {
        return shown.refuses(&["no AMDGPU code"]);
    }
    assert!(shown.code == 0 && !shown.stderr.contains("warning"), "{name}: {}", shown.stderr);
    let found = shown.json();
    let objects = items(&found, "code_objects");
    assert_eq!(objects.len(), expected_objects.len(), "{name}: code objects");
    for (index, (object, expected)) in objects.iter().zip(expected_objects).enumerate() {
        let place = format!("{name}, code object {index}");
        assert_same(object, expected, &["version", "bundle_id", "damaged"], &place);
        // Null means that LLVM names no target, not that the file has none.
        if !expected["target"].is_null() {
            assert_same(object, expected, &["target"], &place);
        }
        assert_eq!(object["problem"].is_null(), expected["problem"].is_null(), "{place}");
        assert_eq!(items(object, "kernels").len(), items(expected, "kernels").len(), "{place}");
        for (kernel, expected) in items(object, "kernels").iter().zip(items(expected, "kernels")) {
            check_kernel(kernel, expected, &format!("{place}, {}", expected["name"]));
        }
    }

    assert_eq!(
        run(&["list", path]).ok().stdout.lines().count(),
        kernels(expected).count(),
        "{name}"
    );
    let longest_name = kernels(expected).max_by_key(|kernel| kernel["name"].as_str().map(str::len));
    let most_args = kernels(expected).max_by_key(|kernel| items(kernel, "args").len());
    for kernel in longest_name.into_iter().chain(most_args) {
        let text = run(&["show", path, "-k", kernel["name"].as_str().unwrap()]).ok().stdout;
        assert!(text.contains("Code object v"), "{name}: {text}");
        assert_80_columns(&text);
    }
}

fn check_kernel(kernel: &Value, expected: &Value, place: &str) {
    assert_same(kernel, expected, &["name", "kernarg_size", "kernarg_align"], place);
    assert_eq!(items(kernel, "args").len(), items(expected, "args").len(), "{place}");
    for (arg, expected) in items(kernel, "args").iter().zip(items(expected, "args")) {
        assert_same(arg, expected, &["offset", "size", "value_kind"], place);
    }
    let parts = items(kernel, "args").iter().chain(items(kernel, "gaps"));
    let mut spans: Vec<_> = parts.map(span).collect();
    spans.sort_unstable();
    let end = spans.into_iter().try_fold(0, |at, (start, end)| (at == start).then_some(end));
    assert_eq!(end, kernel["kernarg_size"].as_u64(), "{place}: the parts do not tile");
}

#[track_caller]
fn assert_same(found: &Value, expected: &Value, keys: &[&str], place: &str) {
    for key in keys {
        assert_eq!(found[key], expected[key], "{place}: {key}");
    }
}
