//! A saved `show --format json` as input.

use serde_json::{Value, json};

use crate::support::{fixture, pipe, run};

const AS_JSON: [&str; 4] = ["show", "-", "--format", "json"];

fn saved(args: &[&str]) -> String {
    run(&[&["show", "--format", "json"], args].concat()).ok().stdout
}

#[test]
fn saving_it_again_changes_nothing() {
    let inputs: [&[&str]; 5] = [
        &["host.a"],
        &["host.so", "--object", "2"],
        &["preload-gfx942.o"],
        &["signatures.co"],
        &["every-field-v5.o", "--as", "v4"],
    ];
    for args in inputs {
        let document = saved(args);
        assert_eq!(pipe(&AS_JSON, &document).ok().stdout, document, "{args:?}");
    }
}

#[test]
fn it_reads_as_editors_and_shells_save_it() {
    let document = saved(&["mixed-v5.co"]);
    // `Value` sorts keys, as `jq -S` does.
    let pretty = format!("{:#}", serde_json::from_str::<Value>(&document).unwrap());
    let marked = format!("\u{feff}{}", pretty.replace('\n', "\r\n"));
    let utf16 = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let later_key = document.replace("\"args\"", "\"later\":[1],\"args\"");
    for bytes in [pretty.into_bytes(), marked.into_bytes(), utf16, later_key.into_bytes()] {
        assert_eq!(pipe(&AS_JSON, bytes).ok().stdout, document);
    }
}

#[test]
fn selection_works_as_on_the_file() {
    let document = saved(&["host.so"]);
    for selection in [["-k", "sec"], ["--target", "gfx906"], ["--object", "3"]] {
        let from_file = run(&[&["list", "host.so"], &selection[..]].concat()).ok().stdout;
        let listed = pipe(&[&["list", "-"], &selection[..]].concat(), &document);
        assert_eq!(listed.ok().stdout, from_file);
    }
    pipe(&["list", "-", "--object", "0"], saved(&["host.so", "--object", "2"]))
        .refuses(&["no code object 0"]);
}

#[test]
fn damage_stays_damage() {
    let bundle = fixture("bundle.hipfb");
    let document = pipe(&AS_JSON, &bundle[..bundle.len() - 2000]).ok().stdout;
    assert!(document.contains("\"damaged\":true"));
    let again = pipe(&AS_JSON, &document).ok();
    assert!(again.stdout == document && again.stderr.contains("warning"), "{}", again.stderr);
    assert_eq!(pipe(&["diff", "-", "bundle.hipfb"], &document).code, 2);
}

#[test]
fn a_bad_document_says_what_is_wrong_with_it() {
    let document = saved(&["before.co"]);
    let refuses = |text: &str, words: &[&str]| pipe(&["list", "-"], text).refuses(words);
    refuses(&document.replace("\"schema\":1", "\"schema\":2"), &["newer version", "schema 2"]);
    refuses(&json!({"schema": 7, "code_objects": {}}).to_string(), &["newer version"]);
    refuses(&json!({"schema": 1, "changes": []}).to_string(), &["code_objects", "Save it again"]);
    refuses(&document[..document.len() / 2], &["cut short"]);
    refuses(&format!("Before:\n{document}\nAfter:\n{document}"), &["several JSON documents"]);
    refuses(&format!("It is:\n```\n{document}]}}\n```"), &["trailing characters", "Save it again"]);
    refuses(&document.replacen('\n', "\n<<<<<<< HEAD\n", 1), &["merge conflict"]);
    refuses(&document.replace("kernarg_size", "size"), &["kernarg_size", "line 3"]);
    refuses(&document.replace("\"size\":8", "\"size\":4000000000"), &["past the limit"]);
}

#[test]
fn it_reads_with_sentences_around_it() {
    let document = saved(&["padded.co"]);
    let code = "```c\nvoid k(int x)\n{\n}\n```\n".repeat(100);
    for before in ["// saved", "Here it is:\n```json", &format!("{code}Its \"schema\":\n```")] {
        let message = format!("{before}\n{document}\n```\nThanks {{in advance}}\n");
        assert_eq!(pipe(&["show", "-", "--format", "json"], message).ok().stdout, document);
    }
}
