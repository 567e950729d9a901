//! What `run` says while a kernel takes long.

use std::io::Read;
use std::process::Command;

use super::Bench;
use crate::support::terminal;

const LINGER: &str = "--grid 1 --group 1 --arg out:4:flag";

#[test]
fn a_terminal_is_told_what_run_waits_for() {
    let bench = Bench::emulated("waiting.hip");
    let (mut screen, stderr) = terminal();
    // The limit is only so that a broken test ends.
    let mut command = bench.command(&format!("{LINGER} --timeout 120"));
    command.env("NO_COLOR", "1").stdout(stderr.try_clone().unwrap()).stderr(stderr);
    let mut child = command.spawn().unwrap();
    drop(command);

    let mut shown = String::new();
    let mut chunk = [0; 4096];
    while !(shown.contains("sooner") && shown.contains("so far"))
        && let Ok(count @ 1..) = screen.read(&mut chunk)
    {
        shown += &String::from_utf8_lossy(&chunk[..count]);
    }
    Command::new("kill").args(["-INT", &child.id().to_string()]).status().unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(130), "{shown}");
    let note = "note: waiting for linger to finish on Emulated gfx900. \
                It has 120s in all, and Ctrl-C stops it sooner";
    assert!(shown.lines().any(|line| line.trim_end() == note), "{shown:?}");
}

#[test]
fn a_pipe_is_not() {
    let run = Bench::emulated("waiting.hip").run(&format!("{LINGER} --timeout 3"));
    assert!(run.stderr.starts_with("error: the kernel timed out"), "{}", run.stderr);
}
