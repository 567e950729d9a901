//! `kernarg decode` reads back what `pack` wrote, as the real tools print it.

use std::process::Command;

use serde_json::{Value, json};

use crate::support::{Run, assert_80_columns, command, items, kernel, module, pipe, run};

const V4: &str = "../../../assets/samples/rms_norm.v4.co";
const V5: &str = "../../../assets/samples/rms_norm.v5.co";
const LAUNCH: [&str; 4] = ["--grid", "1000", "--group", "256"];

fn packed(input: &str) -> Vec<u8> {
    let layout = run(&["show", input, "--format", "json"]).json();
    let tile = layout["code_objects"][0]["kernels"][0]["args"][5]["size"].as_u64().unwrap();
    let tile = format!("hex:{}", "41".repeat(tile as usize));
    let values =
        ["ptr:0x7f0000001000", "null", "u8:1", "i16:-3", "f32:2.5", &tile, "null", "i32:-7"];
    let mut pack = command(&["pack", input, "-o", "-"]);
    pack.args(LAUNCH).args(values.iter().flat_map(|value| ["--arg", value]));
    let output = pack.output().unwrap();
    assert!(output.status.success(), "{output:?}");
    output.stdout
}

fn decode(input: &str, dump: impl AsRef<[u8]>, options: &[&str]) -> Run {
    pipe(&[&["decode", input, "--dump", "-"], options].concat(), dump)
}

fn document(input: &str, dump: impl AsRef<[u8]>) -> Value {
    let run = decode(input, dump, &[&LAUNCH[..], &["--format", "json"]].concat());
    serde_json::from_str(&run.stdout).unwrap_or_else(|_| panic!("{}", run.stderr))
}

#[test]
fn every_form_reads_back_what_pack_wrote() {
    let (folder, bytes) = (tempfile::tempdir().unwrap(), packed(V5));
    std::fs::write(folder.path().join("s"), &bytes).unwrap();
    std::fs::write(folder.path().join("s.s"), ".data\nsegment: .incbin \"s\"\n").unwrap();
    let shell = |line: &str| {
        let output = Command::new("sh").args(["-c", line]).current_dir(&folder).output().unwrap();
        assert!(output.status.success(), "{line}: {output:?}");
        output.stdout
    };
    let expected = document(V5, &bytes);
    let values: Vec<_> = items(&expected, "fields").iter().map(|it| it["value"].clone()).collect();
    assert_eq!(json!(values[..5]), json!(["0x7f0000001000", "0x0", true, -3, 2.5]));
    assert_eq!(json!(values[7..12]), json!([-7, 3, 1, 1, 256]));
    assert_eq!(expected["findings"], json!([]));

    assert_eq!(document(V5, [shell("hexdump -C s"), vec![0]].concat()), expected);
    shell("cc -shared -nostdlib s.s -o s.so");
    let xxd = ["", "-g1", "-g3", "-g4", "-g8", "-g0", "-e", "-e -g8", "-p", "-a", "-u", "-o 4096"];
    let others = ["hexdump -C s", "hexdump -Cv s", "hexdump s", "od -tx1 s", "xxd -i s"];
    let mut lines = Vec::from(others.map(String::from));
    lines.push("od -Ad -tx1 s".into());
    lines.extend(xxd.map(|options| format!("xxd {options} s")));
    for (unit, size) in [('b', 1), ('h', 2), ('w', 4), ('g', 8)] {
        let count = bytes.len() / size;
        let gdb = |format| format!("gdb -nx -batch s.so -ex 'x/{count}{format}{unit} &segment'");
        lines.extend(['x', 'd', 'u'].map(gdb));
    }
    for line in lines {
        println!("{line}");
        assert_eq!(document(V5, shell(&line)), expected, "{line}");
    }
}

#[test]
fn implicit_values_are_compared_with_the_launch() {
    let wrong = decode(V5, packed(V5), &["--grid", "1024", "--group", "256"]);
    assert_eq!(wrong.code, 1);
    assert!(wrong.stdout.contains("[launch-mismatch]: hidden_block_count_x is 3, not 4"));
    assert_80_columns(&wrong.stdout);

    // The block is at 56, with grid_dims at 64 in it and v4's hostcall pointer at 24.
    let (mut of_hip, mut of_v4) = (packed(V5), packed(V5));
    of_hip[56 + 64] = 3;
    decode(V5, of_hip, &LAUNCH).ok();
    let title = |input, dump: &[u8]| document(input, dump)["findings"][0]["title"].clone();
    assert_eq!(title(V4, &packed(V5)), "The implicit block was filled for v5");
    of_v4[56..].fill(0);
    assert_eq!(title(V5, &of_v4), "The implicit block was not filled");
    of_v4[56 + 24 + 5] = 0x7f;
    assert_eq!(title(V5, &of_v4), "The implicit block was filled for v4");
}

#[test]
fn a_short_dump_names_what_lies_beyond_it() {
    let short = document(V5, &packed(V5)[..56]);
    assert_eq!(short["fields"][7]["value"], -7);
    assert_eq!(short["fields"][8]["value"], Value::Null);
    // It is the only implicit field that the code loads.
    let message = short["findings"][0]["message"].as_str().unwrap();
    assert!(message.contains("from beyond the dump: hidden_hostcall_buffer."), "{message}");
}

#[test]
fn unreadable_and_ambiguous_lines_are_named() {
    decode(V5, "0000: 0100 0000\n0004: 01g0 0000\n", &[]).refuses(&["line 2", "01g0"]);
    decode(V5, "01 02\n03 zz\n05 06\n", &[]).refuses(&["line 2", "zz"]);
    decode(V5, "00000000: 00000001 00000002  ........\n", &[]).refuses(&["xxd -e"]);
    decode(V5, "0000000          39          39\n0000010\n", &[])
        .refuses(&["do not count the bytes"]);
    decode(V5, "0x1000:\t1\t2\n", &[]).refuses(&["size of these numbers"]);
}

#[test]
fn a_link_holds_values_only_when_asked() {
    for (options, holds) in [(&[][..], false), (&["--link-values"], true)] {
        let markdown = decode(V5, packed(V5), &[options, &["--format", "markdown"]].concat()).ok();
        assert!(markdown.stdout.contains("`0x7f0000001000`"));
        let url = markdown.stdout.rsplit('(').next().unwrap().trim_end_matches([')', '\n']);
        assert_eq!(run(&["show", url]).ok().stdout.contains("0x7f0000001000"), holds);
    }
    let svg = decode(V5, packed(V5), &["--format", "svg"]).ok().stdout;
    assert!(svg.contains(">0x7f0000001000<"));
}

/// As an IEEE float, the bits of 1,000,000 are 1.401298e-39.
#[test]
fn a_narrow_cell_never_cuts_off_an_exponent() {
    let dump = [&[0; 8][..], &1_000_000u32.to_le_bytes()].concat();
    let svg = decode("group-size-v4.co", dump, &["--raw", "--format", "svg"]).ok().stdout;
    assert!(svg.contains(">1000000 or …<"), "{svg}");
}

#[test]
fn a_logged_name_that_was_cut_says_how_many_kernels_fit() {
    let long = "T".repeat(5000);
    let name = |number| format!("_Z1kI5000{long}Li{number}EEvv");
    let instance = |(number, size): (u32, u32)| {
        let arg = format!("{{.offset: 0, .size: {size}, .value_kind: by_value}}");
        kernel(&name(number), 8, &arg)
    };
    let file = tempfile::NamedTempFile::new().unwrap();
    let kernels = [(1, 8), (2, 4), (3, 4)].map(instance).concat();
    std::fs::write(&file, module("gfx90a", &kernels)).unwrap();
    let log = format!("Arg0:   = val:0x7 (size:0x4)\nShaderName : void k<{}\n", &long[..4075]);
    let decoded = |options: &[&str]| {
        let run =
            decode(file.path().to_str().unwrap(), &log, &[options, &["--format=json"]].concat());
        (serde_json::from_str::<Value>(&run.stdout).expect(&run.stderr), run.stderr)
    };

    let (first, notes) = decoded(&[]);
    assert_eq!(first["kernel"], name(2));
    assert!(notes.contains("name short, and 2 kernels fit"), "{notes}");
    let (picked, notes) = decoded(&["-k", ", 3>"]);
    assert_eq!((&picked["kernel"], &picked["fields"][0]["value"]), (&name(3).into(), &7.into()));
    assert!(!notes.contains("kernels fit"), "{notes}");
}

#[test]
fn a_logged_name_that_fits_several_layouts_is_listed() {
    let long = "T".repeat(5000);
    let instance = |(number, offset): (u32, u32)| {
        kernel(
            &format!("_Z1kI5000{long}Li{number}EEvv"),
            16,
            &format!("{{.offset: {offset}, .size: 4, .value_kind: by_value}}"),
        )
    };
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, module("gfx90a", &[(1, 0), (2, 8)].map(instance).concat())).unwrap();
    let log = format!("Arg0:   = val:0x7 (size:0x4)\nShaderName : void k<{}\n", &long[..4075]);
    let path = file.path().to_str().unwrap();
    decode(path, &log, &[]).refuses(&["2 kernels match", "Li1EEvv", "Li2EEvv"]);
    assert_eq!(
        decode(path, &log, &["-k", ", 2>", "--format=json"]).json()["fields"][0]["offset"],
        8
    );
}

/// `packed`, 16 bytes a line, as a program's own loop prints them.
fn printed(lead: impl Fn(usize) -> String, byte: impl Fn(&u8) -> String) -> String {
    let row = |(row, bytes): (usize, &[u8])| {
        lead(16 * row) + &String::from_iter(bytes.iter().map(&byte)) + "\n"
    };
    packed(V5).chunks(16).enumerate().map(row).collect()
}

#[test]
fn offsets_labels_and_ranks_are_not_data() {
    let expected = document(V5, packed(V5));
    let with = |lead: fn(usize) -> String| printed(lead, |byte| format!("{byte:02x} "));
    let array = printed(|_| String::new(), |byte| format!("{byte:#04x}, "));
    let agent: String = (packed(V5).chunks(32).zip((0x7f30_0000_0000u64..).step_by(32)))
        .map(|(row, at)| {
            let dwords = row
                .chunks(4)
                .map(|it| format!(" {:08x}", u32::from_le_bytes(it.try_into().unwrap())));
            format!("    {at:#x}:{}\n", String::from_iter(dwords))
        })
        .collect();
    let wave = format!(
        "wave_1: pc=0x7f00 (stopped, reason: MEMORY_VIOLATION)\n  s0: 00000000 s1: 00007f10\nLocal memory content:\n    \
         0x0000: 22222222 11111111\nGlobal memory (kernarg segment, 312 bytes):\n{agent}\nDisassembly:\n"
    );
    for dump in [
        with(|at| format!("{at:02x}: ")),
        with(|at| format!("{at:x}: ")),
        with(|at| format!("{at}: ")),
        with(|at| format!("{at:4}: ")),
        with(|at| format!("{at:04}: ")),
        with(|at| format!("{at:02x} ")),
        with(|at| format!("{at:04x}  ")),
        with(|_| "3: ".into()),
        with(|_| "12: ".into()),
        with(|_| "[rank0]: ".into()),
        with(|at| format!("1: {at:02x}: ")),
        with(|at| format!("[1,0]<stdout>:{at:08x}: ")),
        format!("args = {}", with(|_| String::new())),
        format!("Launching.\nkernarg: {}Done.\n", with(|_| String::new())),
        format!("unsigned char seg[] = {{{array}}};\nunsigned seg_len = 312;\n"),
        format!("segment = {}\n", hex::encode(packed(V5))),
        format!(
            "Memory access fault by GPU node-1 (Agent handle: 0x5) on address 0x1000. Reason: Unknown.\n{wave}{wave}"
        ),
    ] {
        assert_eq!(document(V5, &dump), expected, "{dump}");
    }
    let two_launches = wave.clone() + &wave.replace("0x7f3000000", "0x7f3000001");
    decode(V5, two_launches, &[]).refuses(&["another launch"]);
}

#[test]
fn no_data_is_passed_over_or_made_up() {
    let row = "00 10 00 00 00 7f 00 00";
    for (dump, words) in [
        (format!("first 8 bytes {row}\n{row}\n"), "line 1: it seems to hold data"),
        (format!("{row}\nthe rest: {row}\n"), "line 2: it seems to hold data"),
        (format!("args: 0000: {row}\n0008: {row}\n"), "line 1: it seems to hold data"),
        (format!("hash = {}\n{row}\n", "ab12".repeat(8)), "line 1: it seems to hold data"),
        (format!("0: {row}\n16: {row}\n48: {row}\n"), "do not count the bytes"),
        (format!("[rank0]: {row}\n[rank1]: {row}\n"), "one rank's lines"),
        (format!("{} {}\n", "02".repeat(64), hex::encode(packed(V5))), "emulator"),
    ] {
        decode(V5, dump, &[]).refuses(&[words]);
    }
    for (bytes, words) in
        [(crate::support::fixture("padded.co"), "ELF"), (packed(V5).repeat(8), "far more")]
    {
        decode(V5, &bytes, &[]).refuses(&[words, "--raw"]);
        assert!(decode(V5, &bytes, &["--raw"]).stdout.contains("0x000"));
    }
}

#[test]
fn a_closing_address_in_decimal_cuts_nothing_off() {
    let bytes = &packed(V5)[..16];
    let folder = crate::support::folder_of(&[("s", bytes)]);
    let dumped = crate::support::shell(&folder, "od -Ad -tx1 s").ok().stdout;
    assert_eq!(document(V5, dumped), document(V5, bytes));
}

#[test]
fn pairs_that_od_may_have_swapped_need_its_command() {
    let bytes = &packed(V5)[..32];
    let folder = crate::support::folder_of(&[("s", bytes)]);
    let dumped = crate::support::shell(&folder, "od -An -vx s").ok().stdout;
    decode(V5, &dumped, &[]).refuses(&["could be numbers"]);
    assert_eq!(document(V5, format!("$ od -An -vx s\n{dumped}")), document(V5, bytes));
}
