//! What `kernarg diff` gives a person to read.

use crate::corpus;
use crate::diff::{File, changes};
use crate::support::{assert_80_columns, items, run};

#[test]
fn one_kernel_gets_its_table_and_what_it_means() {
    let [old, new] =
        [4, 5].map(|version| format!("../../../assets/samples/rms_norm.v{version}.co"));
    let text = run(&["diff", &old, &new]).ok().stdout;
    assert_80_columns(&text);
    let words = text.split_whitespace().collect::<Vec<_>>().join(" ");
    for expected in [
        "Moved hostcall_buffer 0x050 0x088 +24 → +80",
        "Added block_count_xyz – 0x038 +0",
        "Removed none ×3 0x058 – +32",
        "the v4 block would put the hostcall pointer at +24; this v5 kernel reads it at +80.",
    ] {
        assert!(words.contains(expected), "no {expected:?} in {text}");
    }
}

/// Instances of the template `f`, whose sizes all differ.
fn instances(extra: u32) -> File {
    let kernel = |n| ("gfx942".into(), format!("_Z1fILi{n}EEvv"), n + extra);
    File::library((1..=300).map(kernel))
}

#[test]
fn instances_of_a_template_are_grouped_unless_all_are_asked_for() {
    let (old, new) = (instances(0), instances(4));
    let brief = run(&["diff", old.path(), new.path()]).stdout;
    assert!(brief.contains("f<…> ×300") && brief.contains("300 breaking"), "{brief}");
    assert!(brief.lines().count() < 10, "{brief}");
    let full = run(&["diff", old.path(), new.path(), "--all"]).stdout;
    assert_eq!(full.matches("arg0 resized").count(), 300);
}

#[test]
fn a_comment_links_to_the_change_that_it_describes() {
    let args = ["diff", "before.co", "appended.co", "--format=markdown", "--base=https://k.test/"];
    let comment = run(&args).stdout;
    assert!(comment.contains("| Added | `arg3` | – | 0x018 | – |"), "{comment}");
    let link = comment.split(['(', ')']).find(|part| part.starts_with("https://k.test/#k1."));
    assert_eq!(changes(&[link.unwrap()]), changes(&["before.co", "appended.co"]));
}

#[test]
fn a_comment_fits_github_however_much_changed() {
    // Each kernel has a target of its own, so none are grouped.
    let [old, new] = [4, 8].map(|size| {
        File::library((0..900).map(|n| (format!("gfx{n}"), format!("kernel{n}"), size)))
    });
    let comment = run(&["diff", old.path(), new.path(), "--format", "markdown"]).stdout;
    assert!(comment.len() < 65_536 && comment.contains("900 breaking"));
    let left_out = 900 - comment.matches("`kernel").count();
    assert!(comment.contains(&format!("No room for {left_out} more changes")));
}

#[test]
fn hostile_names_stay_text() {
    let name = "<img src=x>|`@team\n# \u{1b}[2J\u{202e}";
    let [old, new] = [4, 8].map(|size| File::library([(name, name, size)]));
    for format in ["--format=text", "--all", "--format=json", "--format=markdown"] {
        let output = run(&["diff", old.path(), new.path(), format]).stdout;
        assert!(output.contains("img src"), "{output}");
        assert!(!output.contains(['\u{1b}', '\u{202e}']) && !output.contains("\n# "), "{output}");
        if format.ends_with("markdown") {
            assert_eq!(output.matches("<img").count(), output.matches("\\<img").count());
            assert!(!output.contains("@team"), "{output}");
        }
    }
}

#[test]
#[ignore = "needs KERNARG_CORPUS"]
fn no_corpus_file_differs_from_itself_or_its_saved_json() {
    corpus::each_file(|name, path, expected| {
        if items(expected, "code_objects").is_empty() {
            return run(&["diff", path, path]).refuses(&["no AMDGPU code"]);
        }
        assert_eq!(run(&["diff", path, path, "--strict"]).ok().stdout, "", "{name}");
        let saved = File::new(run(&["show", path, "--format", "json"]).ok().stdout);
        assert_eq!(changes(&[saved.path(), path]), (0, Vec::new()), "{name}");
    });
}
