//! Pipes in and out, and colour.

use std::io::Write;

use crate::support::{assembly, command, finish, fixture, pipe, run};

#[test]
fn a_pipe_gives_the_same_as_the_file() {
    let expected = run(&["show", "host-compressed.so"]).ok().stdout;
    assert_eq!(pipe(&["show", "-"], fixture("host-compressed.so")).ok().stdout, expected);
    #[cfg(unix)]
    assert_eq!(pipe(&["show", "/dev/stdin"], fixture("host-compressed.so")).ok().stdout, expected);
}

#[test]
fn many_units_come_out_in_file_order() {
    let pair = [fixture("two-bundles.bin"), fixture("overlap.co")].concat();
    let listed = pipe(&["list", "-"], pair.repeat(50)).ok().stdout;
    let sizes: Vec<_> =
        listed.lines().map(|line| line.split_whitespace().nth(3).unwrap()).collect();
    assert_eq!(sizes, ["20", "8200", "16"].repeat(50));
}

#[test]
fn a_closed_pipe_ends_the_command_quietly() {
    let names: Vec<_> = (0..3000).map(|number| format!("kernel_{number}")).collect();
    let commands: [&[&str]; 5] = [
        &["list", "-"],
        &["show", "-"],
        &["show", "-", "-k", "kernel_7"],
        &["show", "-", "--format", "json"],
        &["show", "-", "--format", "metadata"],
    ];
    for args in commands {
        let mut child = command(args).spawn().unwrap();
        drop(child.stdout.take());
        child.stdin.take().unwrap().write_all(assembly("gfx942", 4, &names).as_bytes()).unwrap();
        let output = child.wait_with_output().unwrap();
        assert_eq!((output.status.code(), &output.stderr[..]), (Some(0), &[][..]), "{args:?}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_an_error() {
    let full = std::fs::File::options().write(true).open("/dev/full").unwrap();
    finish(command(&["show", "before.co"]).stdout(full), &[]).refuses(&["cannot write"]);
}

#[test]
fn colour_is_only_for_those_who_want_it() {
    let is_coloured = |variables: &[&str]| {
        let mut command = command(&["show", "before.co"]);
        let run = finish(command.envs(variables.iter().map(|name| (name, "1"))), &[]);
        run.ok().stdout.contains('\x1b')
    };
    assert!(!is_coloured(&[]));
    assert!(is_coloured(&["CLICOLOR_FORCE"]));
    assert!(!is_coloured(&["CLICOLOR_FORCE", "NO_COLOR"]));
}

#[test]
fn assembly_reads_the_same_however_it_was_saved() {
    let clean = String::from_utf8(fixture("mixed-v5.s")).unwrap();
    let of_binary = run(&["show", "mixed-v5.co"]).ok().stdout;
    let expected = run(&["show", "mixed-v5.s"]).ok().stdout;
    // Only a binary tells what the code loads.
    assert!(expected.starts_with(of_binary.split("The code loads").next().unwrap().trim_end()));
    let windows = format!("\u{feff}{}", clean.replace('\n', "\r\n"));
    let utf_16 = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let stray_nul = clean.replacen('\n', "\0\n", 1) + "\0";
    for saved in [clean.into_bytes(), windows.into_bytes(), utf_16, stray_nul.into_bytes()] {
        assert_eq!(pipe(&["show", "-"], saved).ok().stdout, expected);
    }
}
