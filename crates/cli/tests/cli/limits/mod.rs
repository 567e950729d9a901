//! Files that are made to hurt, given to the command under a cap on its memory and processor time.

mod bombs;
mod counts;
mod far;
mod nesting;
mod output;
mod sharing;
mod streams;
mod table;
mod texts;

use std::path::Path;
use std::process::Command;

use kernarg_core::limits::Limit;

use crate::support::{Run, finish};

/// Unguarded, each input here takes gigabytes or minutes. Guarded, each takes seconds, unoptimised.
/// Waiting for a processor does not count.
const CAPS: &str = "ulimit -c 0 && ulimit -d 600000 && ulimit -t 60";

fn capped_on(path: impl AsRef<Path>, args: &[&str]) -> Run {
    let path = path.as_ref().to_str().unwrap();
    let mut command = Command::new("sh");
    command.args(["-c", &format!("{CAPS} && exec \"$@\""), "sh", env!("CARGO_BIN_EXE_kernarg")]);
    command.args(args.iter().map(|arg| arg.replace("FILE", path)));
    let piped = std::process::Stdio::piped;
    finish(command.stdin(piped()).stdout(piped()).stderr(piped()), &[])
}

/// Runs the command, with a file of these bytes in place of `FILE`.
fn capped(file: impl AsRef<[u8]>, args: &[&str]) -> Run {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("input"), file).unwrap();
    capped_on(folder.path().join("input"), args)
}

fn list(file: impl AsRef<[u8]>) -> Run {
    capped(file, &["list", "FILE"])
}

fn show(file: impl AsRef<[u8]>) -> Run {
    capped(file, &["show", "FILE", "--format", "json"])
}

/// Asserts that the command says that it met `limit`, whether or not other parts could be read.
#[track_caller]
fn names(run: Run, limit: Limit) -> Run {
    let words = format!("past the limit of {} {}", limit.max, limit.counts);
    let head = |text: &str| text.chars().take(600).collect::<String>();
    let is_named = run.stderr.contains(&words) || run.stdout.contains(&words);
    assert!(
        is_named && run.code <= 2,
        "no {words:?} in {}{}",
        head(&run.stderr),
        head(&run.stdout)
    );
    run
}

/// A file of `size` bytes that takes no room on disk, but for these parts.
fn sparse(size: u64, parts: &[(u64, &[u8])]) -> tempfile::NamedTempFile {
    use std::os::unix::fs::FileExt;
    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len(size).unwrap();
    parts.iter().for_each(|(offset, bytes)| file.as_file().write_all_at(bytes, *offset).unwrap());
    file
}
