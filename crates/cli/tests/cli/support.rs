//! Running the command, and making its input.

use std::io::Write;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use harness::build;
use serde_json::Value;

pub struct Run {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    pub fn of(child: Child) -> Self {
        let output = child.wait_with_output().unwrap();
        Self {
            code: output.status.code().expect("a signal ended the command"),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }

    #[track_caller]
    pub fn ok(self) -> Self {
        assert_eq!(self.code, 0, "{}", self.stderr);
        self
    }

    #[track_caller]
    pub fn json(self) -> Value {
        serde_json::from_str(&self.ok().stdout).unwrap()
    }

    /// Asserts exit code 2, no result, and a message with each of `words`.
    #[track_caller]
    pub fn refuses(&self, words: &[&str]) {
        assert_eq!((self.code, self.stdout.as_str()), (2, ""), "{}", self.stderr);
        for word in words {
            assert!(self.stderr.contains(word), "no {word:?} in {}", self.stderr);
        }
    }
}

/// The command, started in the folder of the fixtures.
pub fn command(args: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_kernarg"));
    command.args(args).current_dir(fixtures()).env_remove("CLICOLOR_FORCE").env_remove("NO_COLOR");
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

pub fn finish(command: &mut Command, stdin: &[u8]) -> Run {
    let mut child = command.spawn().unwrap();
    child.stdin.take().unwrap().write_all(stdin).unwrap();
    Run::of(child)
}

pub fn run(args: &[&str]) -> Run {
    finish(&mut command(args), &[])
}

pub fn pipe(args: &[&str], stdin: impl AsRef<[u8]>) -> Run {
    finish(&mut command(args), stdin.as_ref())
}

pub fn fixtures() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/fixtures/built"))
}

pub fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(fixtures().join(name)).unwrap()
}

/// A MiB that does not compress.
pub fn noise() -> Vec<u8> {
    let mut random = fastrand::Rng::with_seed(1);
    std::iter::repeat_with(|| random.u8(..)).take(1 << 20).collect()
}

/// Assembly for `target` with a kernel of one `size`-byte argument for each name.
pub fn assembly(target: &str, size: u32, names: &[impl AsRef<str>]) -> String {
    let args = format!("{{.offset: 0, .size: {size}, .value_kind: by_value}}");
    let kernels: Vec<_> = names.iter().map(|name| kernel(name.as_ref(), size, &args)).collect();
    module(target, &kernels.concat())
}

/// `name` is in YAML's double quotes, so it may hold escapes.
pub fn kernel(name: &str, size: u32, args: &str) -> String {
    format!("  - {{.name: \"{name}\", .kernarg_segment_size: {size}, .args: [{args}]}}\n")
}

pub fn module(target: &str, kernels: &str) -> String {
    format!(
        ".amdgcn_target \"amdgcn-amd-amdhsa--{target}\"\n.amdhsa_code_object_version 5\n\
         .amdgpu_metadata\namdhsa.kernels:\n{kernels}.end_amdgpu_metadata\n"
    )
}

pub fn items<'a>(value: &'a Value, key: &str) -> &'a [Value] {
    value[key].as_array().unwrap_or_else(|| panic!("no {key} in {value}"))
}

pub fn kernels(document: &Value) -> impl Iterator<Item = &Value> {
    items(document, "code_objects").iter().flat_map(|object| items(object, "kernels"))
}

/// The bytes of an argument or gap.
pub fn span(part: &Value) -> (u64, u64) {
    let offset = part["offset"].as_u64().unwrap();
    (offset, offset + part["size"].as_u64().unwrap())
}

#[track_caller]
pub fn assert_80_columns(text: &str) {
    for line in text.lines() {
        assert!(kernarg_render::plain::width(line) <= 80, "too wide: {line}");
    }
}

/// A compressed bundle of format version 2, with zstd and no hash.
pub fn compressed(bundle: &[u8]) -> Vec<u8> {
    let frame = zstd::bulk::compress(bundle, 1).unwrap();
    build::compressed(2, &frame, bundle.len() as u64)
}

/// The two ends of a pseudo-terminal: the screen, and what a command writes to.
#[cfg(target_os = "linux")]
pub fn terminal() -> (std::fs::File, std::fs::File) {
    use rustix::pty::{self, OpenptFlags};

    let flags = OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC;
    let screen = pty::openpt(flags).unwrap();
    pty::unlockpt(&screen).unwrap();
    let other_end = pty::ioctl_tiocgptpeer(&screen, flags).unwrap();
    (screen.into(), other_end.into())
}

/// A bundle of these targets' code objects.
pub fn bundle<'a>(entries: impl Iterator<Item = (&'a str, Vec<u8>)>) -> Vec<u8> {
    let with_id = |(target, image)| (format!("hipv4-amdgcn-amd-amdhsa--{target}"), image);
    let entries: Vec<_> = entries.map(with_id).collect();
    build::bundle_of(&Vec::from_iter(entries.iter().map(|(id, image)| (&id[..], &image[..]))))
}

/// A temporary folder with these files, whose names may hold folders.
pub fn folder_of(files: &[(&str, &[u8])]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, bytes).unwrap();
    }
    folder
}

/// Runs a line of bash in `folder`, where `kernarg` is the command under test.
pub fn shell(folder: impl AsRef<Path>, line: &str) -> Run {
    let mut bash = Command::new("bash");
    bash.args([
        "-c",
        &format!("kernarg() {{ \"$0\" \"$@\"; }}; {line}"),
        env!("CARGO_BIN_EXE_kernarg"),
    ]);
    finish(
        bash.current_dir(folder)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped()),
        &[],
    )
}

/// The exit code of a command whose output nobody reads.
pub fn code_past_closed_pipe(command: &mut Command) -> i32 {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    finish(command.stdout(writer), &[]).code
}

/// The code of each finding in `check --format json`.
pub fn codes(checked: &Run) -> Vec<String> {
    let document: Value = serde_json::from_str(&checked.stdout).expect(&checked.stderr);
    items(&document, "findings")
        .iter()
        .map(|found| found["code"].as_str().unwrap().into())
        .collect()
}
