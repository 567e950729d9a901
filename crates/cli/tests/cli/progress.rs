//! The progress bar.
#![cfg(target_os = "linux")]

use std::io::{Read, Write};
use std::sync::mpsc;
use std::time::Duration;

use crate::support::{Run, command, fixture, pipe, terminal};

/// A reader that has not started yet makes the work as long as the test needs.
#[test]
fn long_work_shows_a_bar_on_a_terminal_and_takes_it_away() {
    let library = fixture("two-bundles.bin").repeat(1000);
    let args = ["show", "-", "--format", "json"];
    let (mut screen, stderr) = terminal();
    let mut child = command(&args).env("TERM", "xterm").stderr(stderr).spawn().unwrap();
    child.stdin.take().unwrap().write_all(&library).unwrap();

    let (drawn, wait) = mpsc::channel();
    let watcher = std::thread::spawn(move || {
        let (mut shown, mut chunk) = (Vec::new(), [0; 4096]);
        while let Ok(count @ 1..) = screen.read(&mut chunk) {
            shown.extend(&chunk[..count]);
            if String::from_utf8_lossy(&shown).contains("code objects") {
                drawn.send(()).unwrap();
            }
        }
        String::from_utf8(shown).unwrap()
    });
    let has_bar = wait.recv_timeout(Duration::from_secs(120)).is_ok();
    let result = Run::of(child).ok();
    let shown = watcher.join().unwrap();

    assert!(has_bar && shown.contains("standard input [") && shown.contains("% "), "{shown:?}");
    assert!(shown.ends_with("\x1b[2K"), "the line is not erased: {shown:?}");
    let plain = pipe(&args, library).ok();
    assert_eq!((result.stdout, plain.stderr), (plain.stdout, String::new()));
}
