//! `run` and `devices`, through AMD's runtime. Results are worked out again on the host.

mod buffered;
mod confirm;
mod containers;
mod faults;
mod hip;
mod hip_log;
mod hostcall;
mod named;
mod openmp;
mod outputs;
mod phases;
mod refusals;
mod results;
mod trace;
mod variants;
mod waiting;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use tempfile::TempDir;
use testbed::Device;

use crate::support::{Run, finish};

/// A device, a code object for it, and an empty folder to run in.
struct Bench {
    device: Device,
    code: PathBuf,
    folder: TempDir,
}

impl Bench {
    fn new(device: Device, source: &str, version: u8) -> Self {
        let code = device.compile(source, version, &[]);
        Self { device, code, folder: tempfile::tempdir().unwrap() }
    }

    fn emulated(source: &str) -> Self {
        Self::new(Device::emulated("gfx900"), source, 5)
    }

    /// `source` as v4, v5 and v6, on each of the usual devices.
    fn all(source: &str) -> impl Iterator<Item = Self> {
        Self::in_each_version(testbed::devices(), source)
    }

    /// Likewise, on every chip and in each size of wave.
    fn on_every_chip(source: &str) -> impl Iterator<Item = Self> {
        Self::in_each_version(testbed::every_device(), source)
    }

    fn in_each_version(devices: Vec<Device>, source: &str) -> impl Iterator<Item = Self> {
        let devices = devices.into_iter();
        let pairs = devices.flat_map(|device| [4, 5, 6].map(|version| (device.clone(), version)));
        pairs.map(move |(device, version)| {
            println!("{source} as v{version} on {}, wave{}", device.target, device.lanes());
            Self::new(device, source, version)
        })
    }

    fn program(&self, program: impl AsRef<Path>) -> Command {
        let mut command = self.device.command(program.as_ref());
        command.current_dir(&self.folder).env_remove("CLICOLOR_FORCE");
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    fn kernarg(&self, subcommand: &str) -> Command {
        let mut command = self.program(env!("CARGO_BIN_EXE_kernarg"));
        command.arg(subcommand);
        command
    }

    /// `kernarg run CODE`, with the words of `options`.
    fn command(&self, options: &str) -> Command {
        let mut command = self.kernarg("run");
        command.arg(&self.code).args(options.split_whitespace());
        command
    }

    fn run(&self, options: &str) -> Run {
        finish(&mut self.command(options), &[])
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn write(&self, name: &str, words: impl IntoIterator<Item = u32>) {
        let bytes: Vec<u8> = words.into_iter().flat_map(u32::to_le_bytes).collect();
        fs::write(self.path(name), bytes).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u32> {
        let bytes = fs::read(self.path(name)).unwrap();
        bytes.chunks(4).map(|word| u32::from_le_bytes(word.try_into().unwrap())).collect()
    }

    fn files(&self) -> Vec<String> {
        let names = fs::read_dir(&self.folder).unwrap().map(|entry| entry.unwrap().file_name());
        let mut names: Vec<_> = names.map(|name| name.into_string().unwrap()).collect();
        names.sort();
        names
    }
}

impl Run {
    /// Asserts exit code 3, and a message with each of `words`.
    #[track_caller]
    fn fails(&self, words: &[&str]) {
        assert_eq!((self.code, self.stdout.as_str()), (3, ""), "{}", self.stderr);
        for word in words {
            assert!(self.stderr.contains(word), "no {word:?} in {}", self.stderr);
        }
    }
}

const CAPTURE: &str = "KERNARG_EMULATE_CAPTURE";
