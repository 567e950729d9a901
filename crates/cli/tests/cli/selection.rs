//! `-k`, `--target` and `--object`.

use crate::support::{Run, assembly, items, pipe, run};

fn library() -> String {
    assembly("gfx90a:xnack-", 4, &["scale_rows", "_Z4fillPf", "_Z8fill_allPf"])
        + &assembly("gfx900", 4, &["_Z5scalePf", "scale", "_ZN4blas4axpyIfEEvT_"])
        + &assembly("gfx90a:xnack+", 8, &["scale_rows", "_Z4fillPi"])
}

fn list(options: &[&str]) -> Run {
    pipe(&[&["list", "-"], options].concat(), library())
}

/// Each line's code object and name.
fn picked(options: &[&str]) -> Vec<String> {
    let columns = |line: &str| {
        let words: Vec<_> = line.split_whitespace().collect();
        format!("{} {}", words[0], words[7])
    };
    list(options).ok().stdout.lines().map(columns).collect()
}

#[test]
fn an_exact_name_wins_over_earlier_partial_matches() {
    assert_eq!(picked(&["-k", "scale"]), ["1 scale"]);
    assert_eq!(picked(&["-k", " scale\r\n"]), ["1 scale"]);
    assert_eq!(picked(&["-k", "fill"]), ["0 _Z4fillPf", "2 _Z4fillPi"]);
    assert_eq!(picked(&["-k", "fill(int*)"]), ["2 _Z4fillPi"]);
    assert_eq!(picked(&["-k", "void blas::axpy<float>(float)"]), ["1 _ZN4blas4axpyIfEEvT_"]);
}

#[test]
fn a_part_of_either_name_matches() {
    assert_eq!(picked(&["-k", "rows"]), ["0 scale_rows", "2 scale_rows"]);
    assert_eq!(picked(&["-k", "blas::ax"]), ["1 _ZN4blas4axpyIfEEvT_"]);
    assert_eq!(picked(&["-k", "_Z8"]), ["0 _Z8fill_allPf"]);
}

#[test]
fn a_descriptor_symbol_names_its_kernel() {
    assert!(run(&["list", "before.co", "-k", "k.kd"]).ok().stdout.ends_with(" k\n"));
}

#[test]
fn a_target_matches_with_or_without_features() {
    assert_eq!(picked(&["--target", "gfx90a", "-k", "rows"]), ["0 scale_rows", "2 scale_rows"]);
    for target in ["gfx90a:xnack+", "GFX90A:xnack+", "amdgcn-amd-amdhsa--gfx90a:xnack+"] {
        assert_eq!(picked(&["--target", target]), ["2 scale_rows", "2 _Z4fillPi"]);
    }
}

#[test]
fn an_object_is_its_index_in_the_whole_document() {
    let all = run(&["show", "host-compressed.so", "--format", "json"]).json();
    assert_eq!(items(&all, "code_objects").len(), 4);
    for (index, object) in items(&all, "code_objects").iter().enumerate() {
        let index = index.to_string();
        let one =
            run(&["show", "host-compressed.so", "--format", "json", "--object", &index]).json();
        assert_eq!(items(&one, "code_objects"), std::slice::from_ref(object));
    }
}

#[test]
fn no_match_says_what_there_is() {
    list(&["-k", "scale_rwos"]).refuses(&["nearest are:\n  scale_rows\n"]);
    list(&["-k", "AXPY"]).refuses(&["nearest are:\n  blas::axpy\n"]);
    list(&["--target", "gfx90"]).refuses(&["  gfx900\n  gfx90a:xnack+\n  gfx90a:xnack-\n"]);
    list(&["--target", "gfx90a", "-k", "axpy"]).refuses(&["One does in:\n  gfx900\n"]);
    list(&["--object", "0", "-k", "axpy"]).refuses(&["One does in:\n  code object 1\n"]);
    list(&["--object", "3"]).refuses(&["no code object 3", "the last is 2"]);
    list(&["--object", "1", "--target", "gfx90a"]).refuses(&["is for gfx900, not gfx90a"]);
}

/// The ABI has hostcall 24 bytes into the v4 block and 80 into the v5 one, after 8 of arguments.
#[test]
fn list_gives_a_fields_offset_and_short_names() {
    let at = |file: &str, field| run(&["list", file, "--field", field]).ok();
    assert!(at("hostcall-v4.o", "hostcall_buffer").stdout.contains(" at 32 "));
    assert!(at("hostcall-v5.o", "hidden_hostcall_buffer").stdout.contains(" at 88 "));
    assert!(at("padded.co", "n").stdout.contains(" at 16 "));
    let omitted = at("group-size-v5.co", "hostcall_buffer");
    assert!(omitted.stdout.contains(" at - ") && omitted.stderr.contains("no kernel here lists"));

    let short = picked(&["--short", "--target", "gfx900"]);
    assert_eq!(short, ["1 scale", "1 scale", "1 blas::axpy<…>"]);
}
