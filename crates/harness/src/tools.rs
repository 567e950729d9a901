//! Runs the programs that write real archives and compressed files.

use std::io::Write;
use std::process::{Command, Stdio};

/// What the shell command `line` prints, given `input`.
pub fn piped(line: &str, input: &[u8]) -> Vec<u8> {
    let mut shell = Command::new("sh");
    shell.args(["-ec", line]).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = shell.spawn().expect("a shell starts");
    let mut stdin = child.stdin.take().expect("its input is a pipe");
    let output = std::thread::scope(|scope| {
        scope.spawn(move || stdin.write_all(input));
        child.wait_with_output().expect("it ends")
    });
    assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}
