//! The folders of the core and of `render` import one way only.

use std::fs;
use std::path::{Path, PathBuf};

#[test]
fn a_folder_of_the_core_imports_only_those_before_it() {
    let order = ["model", "text", "types", "binary", "launch", "analysis", "formats", "input"];
    assert_order("core", &order);
}

#[test]
fn a_folder_of_render_imports_only_those_before_it() {
    assert_order("render", &["escape", "words", "draw", "reports", "export"]);
}

fn assert_order(name: &str, order: &[&str]) {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(name).join("src");
    let mut expected: Vec<_> = order.iter().chain(&["lib.rs"]).map(|it| root.join(it)).collect();
    expected.sort();
    assert_eq!(entries(&root), expected, "a new folder needs a place in the order");

    for (place, folder) in order.iter().enumerate() {
        for (path, depth) in sources(&root.join(folder), 1) {
            let text = fs::read_to_string(&path).unwrap();
            let code = text.lines().filter(|line| !line.trim_start().starts_with("//"));
            // A path through the root's re-exports, or a group at the root, names no folder.
            let to_root = ["crate::".into(), "super::".repeat(depth)];
            for line in code {
                for rest in to_root.iter().flat_map(|start| line.split(start).skip(1)) {
                    let imported = rest.split(|c: char| !c.is_alphanumeric()).next().unwrap();
                    assert!(order[..=place].contains(&imported), "{}: {line}", path.display());
                }
            }
        }
    }
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = fs::read_dir(folder).unwrap().map(|it| it.unwrap().path()).collect();
    paths.sort();
    paths
}

/// Each Rust file, with how many modules deep it is.
fn sources(folder: &Path, depth: usize) -> Vec<(PathBuf, usize)> {
    let of_entry = |path: PathBuf| match path.extension() {
        None => sources(&path, depth + 1),
        Some(_) if path.ends_with("mod.rs") => vec![(path, depth)],
        Some(extension) if extension == "rs" => vec![(path, depth + 1)],
        Some(_) => Vec::new(),
    };
    entries(folder).into_iter().flat_map(of_entry).collect()
}
