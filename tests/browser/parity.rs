//! The page's report on two files is the command's.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::{env, fs};

use crate::harness::command::{kernarg, printed};
use crate::harness::inputs::{
    GFX90A, GFX942, bundle, code_object, damaged_object, kernel, library,
};
use crate::harness::{Browser, Page, eventually};

in_both_browsers!(
    made_libraries,
    picked_targets_are_named,
    #[ignore = "needs KERNARG_CORPUS"]
    shipped_libraries,
);

/// Opens the two together, as a user would.
fn assert_same_report(page: &Page, old: &Path, new: &Path) {
    page.reload();
    page.upload(&[old.into(), new.into()]);
    page.find("button.copy-report, .changes .refused");
    let refusal = kernarg(&[&"diff", &old, &new]);
    if refusal.status.code() == Some(2) {
        let shown = page.text(".changes .refused");
        let (_, reason) =
            shown.trim_end_matches('.').split_once(": ").expect("the page refuses too");
        let told = String::from_utf8(refusal.stderr).unwrap();
        return assert!(told.contains(reason), "{shown}\n{told}");
    }
    let report =
        printed(&[&"diff", &old, &new, &"--format=markdown", &"--base", &page.server.site_url()]);
    assert_eq!(
        page.copied_by("button.copy-report"),
        report,
        "{} against {}",
        old.display(),
        new.display()
    );
}

fn made_libraries(browser: Browser) {
    let page = Page::open(browser);
    let [old, new] = [4, 8].map(|size| [("steady", 4), ("grows", size)]);
    let damaged =
        [(GFX90A, code_object(GFX90A, [kernel("steady", 4)])), (GFX942, damaged_object(GFX942))];
    let files = [
        page.file("old", &library(&[(GFX90A, &old), (GFX942, &old)])),
        page.file("mixed", &library(&[(GFX90A, &old), (GFX942, &new)])),
        page.file("one-target", &library(&[(GFX942, &old)])),
        page.file("one-kernel", &library(&[(GFX942, &old[1..])])),
        page.file("one-new-kernel", &library(&[(GFX942, &new[1..])])),
        page.file("damaged", &bundle(&damaged)),
    ];
    for (a, b) in [(0, 1), (0, 2), (1, 2), (2, 3), (3, 4), (0, 5)] {
        assert_same_report(&page, &files[a], &files[b]);
        assert_same_report(&page, &files[b], &files[a]);
    }
}

fn picked_targets_are_named(browser: Browser) {
    let page = Page::open(browser);
    let [old, new] = [4, 8].map(|size| [("steady", 4), ("grows", size)]);
    let files = [
        page.file("old", &library(&[(GFX90A, &old), (GFX942, &old)])),
        page.file("mixed", &library(&[(GFX90A, &old), (GFX942, &new)])),
    ];
    page.upload(&files);
    page.wait_for_text(".changes .summary", "1 breaking");
    page.choose(".pane.a select.target", "gfx90a");
    page.choose(".pane.b select.target", "gfx942");
    let picks = ["--old-target=gfx90a", "--new-target=gfx942"];
    let report = printed(&[
        &"diff",
        &files[0],
        &files[1],
        &picks[0],
        &picks[1],
        &"--format=markdown",
        &"--base",
        &page.server.site_url(),
    ]);
    eventually(|| page.copied_by("button.copy-report"), &*report);
    let summary = page.text(".changes .summary");
    assert!(summary.contains("gfx90a") && summary.contains("gfx942"), "{summary}");
}

fn kernel_names(path: &Path) -> HashSet<String> {
    let report: serde_json::Value =
        serde_json::from_slice(&kernarg(&[&"show", &path, &"--format=json"]).stdout)
            .unwrap_or_default();
    let all = |list: &serde_json::Value| list.as_array().cloned().unwrap_or_default();
    let kernels =
        all(&report["code_objects"]).into_iter().flat_map(|object| all(&object["kernels"]));
    kernels.map(|kernel| kernel["name"].to_string()).collect()
}

fn shipped_libraries(browser: Browser) {
    let page = Page::open(browser);
    let folder = PathBuf::from(env::var_os("KERNARG_CORPUS").expect("KERNARG_CORPUS is set"));
    let names = fs::read_dir(&folder)
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let libraries: Vec<_> = names
        .filter_map(|name| Some(name.split_once(".expected.json")?.0.to_owned()))
        .map(|name| page.file(&name, &crate::corpus::read(&folder, &name)))
        .map(|path| (kernel_names(&path), path))
        .collect();
    let mut pairs = 0;
    for (old_names, old) in &libraries {
        for (_, new) in
            libraries.iter().filter(|(names, new)| new != old && !names.is_disjoint(old_names))
        {
            assert_same_report(&page, old, new);
            pairs += 1;
        }
    }
    println!("{pairs} pairs");
    assert!(pairs >= 6, "three builds of bitsandbytes alone make 6 pairs");
}
