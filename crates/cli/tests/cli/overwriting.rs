//! No output takes the place of an input, or of what a stream already holds.

use std::fs;

use crate::support::{folder_of, shell};

const LAUNCH: &str = "--grid 1 --group 1";

/// Its kernel takes one pointer, in a segment of 8 bytes.
fn binary() -> Vec<u8> {
    fs::read(testbed::compile("variant.hip", "gfx900", 5, &["-DVALUE=1", "-DLARGEST=64"])).unwrap()
}

#[test]
fn the_binary_is_no_output_by_any_name() {
    let folder = folder_of(&[("cache/k.hsaco", &binary()), ("cache/k.ttir", b"names")]);
    shell(&folder, "ln -s cache/k.hsaco link && ln cache/k.hsaco hard").ok();
    let uri = format!("'file://{}/cache/k.hsaco#offset=0'", folder.path().display());
    let cases = [
        ("cache/k.hsaco", "cache/k.hsaco"),
        ("link", "cache/../cache/k.hsaco"),
        ("cache/k.hsaco", "link"),
        ("cache/k.hsaco", "hard"),
        (&uri, "cache/k.hsaco"),
        ("- < cache/k.hsaco", "cache/k.hsaco"),
        ("cache", "cache/k.hsaco"),
        ("cache", "cache/k.ttir"),
        ("cache/k.hsaco", "cache/k.ttir"),
    ];
    for (input, output) in cases {
        for command in [
            format!("pack {input} {LAUNCH} --arg null -o {output}"),
            format!("run {input} {LAUNCH} --arg out:4:{output}"),
        ] {
            shell(&folder, &format!("kernarg {command}")).refuses(&["the kernel is read from it"]);
        }
    }
    shell(&folder, &format!("kernarg pack link {LAUNCH} --arg null -o - >> link"))
        .refuses(&["is read from it"]);
    assert_eq!(fs::read(folder.path().join("link")).unwrap(), binary());
}

#[test]
fn an_earlier_result_in_the_input_folder_is_replaced() {
    let folder = folder_of(&[("k.co", &binary()), ("segment.bin", b"earlier")]);
    shell(&folder, &format!("kernarg pack . {LAUNCH} --arg ptr:1 -o segment.bin")).ok();
    assert_eq!(fs::read(folder.path().join("segment.bin")).unwrap(), 1u64.to_le_bytes());
}

#[test]
fn the_file_of_a_buffer_is_no_output() {
    let folder = folder_of(&[("k.co", &binary()), ("data", b"precious")]);
    for buffer in ["in:data", "inout:data:result"] {
        shell(&folder, &format!("kernarg pack k.co {LAUNCH} --arg {buffer} -o ./data"))
            .refuses(&["no address until it is run"]);
    }
    assert_eq!(fs::read(folder.path().join("data")).unwrap(), b"precious");
}

#[test]
fn a_stream_keeps_what_it_held() {
    for output in [
        "/dev/stdout >> log",
        "/proc/self/fd/1 >> log",
        "/dev/stderr 2>> log",
        "/dev/fd/3 3>> log",
        "log >> log",
    ] {
        let folder = folder_of(&[("k.co", &binary()), ("log", b"before\n")]);
        shell(&folder, &format!("kernarg pack k.co {LAUNCH} --arg ptr:1 -o {output}")).ok();
        assert_eq!(
            fs::read(folder.path().join("log")).unwrap(),
            b"before\n\x01\0\0\0\0\0\0\0",
            "{output}"
        );
    }
}
