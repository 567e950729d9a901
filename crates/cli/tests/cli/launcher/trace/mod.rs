//! `kernarg trace`, around programs that run on AMD's runtimes.

mod chips;
mod file;
mod harmless;
mod mistakes;
mod replay;

use std::ffi::OsStr;
use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;
use testbed::Device;

use super::Bench;
use crate::support::{Run, finish, items};

impl Bench {
    /// With `traced.hip`, whole, as its code.
    fn with_program(target: &str, flags: &[&str]) -> Self {
        Self::with_program_on(Device::emulated(target), flags)
    }

    fn with_program_on(device: Device, flags: &[&str]) -> Self {
        Self {
            code: device.hip_program("traced.hip", flags),
            device,
            folder: tempfile::tempdir().unwrap(),
        }
    }

    fn tracing(&self, options: &str, program: impl AsRef<OsStr>) -> Command {
        let mut command = self.kernarg("trace");
        command.args(options.split_whitespace()).arg("--").arg(program);
        // Or HIP 6.3.3, traced or not, writes a graph's segments to memory that the CPU cannot reach.
        command.envs(
            (self.device.target == "gfx900").then_some(("DEBUG_CLR_GRAPH_PACKET_CAPTURE", "0")),
        );
        command
    }

    fn trace(&self, options: &str, words: &str) -> Run {
        finish(self.tracing(options, &self.code).args(words.split(' ')), &[])
    }

    fn on_trace(&self, subcommand: &str, options: &str) -> Run {
        finish(self.kernarg(subcommand).arg("kernarg.trace").args(options.split_whitespace()), &[])
    }

    fn document(&self, subcommand: &str, options: &str) -> Value {
        let run = self.on_trace(subcommand, &format!("--format json {options}"));
        serde_json::from_str(&run.stdout).expect(&run.stderr)
    }

    /// Each warning and error, with its offset.
    fn faults(&self) -> Vec<String> {
        let document = self.document("check", "");
        let faults = items(&document, "findings").iter().filter(|it| it["severity"] != "note");
        faults.map(|it| format!("{} {}", it["code"].as_str().unwrap(), it["offset"])).collect()
    }

    fn launches(&self, kernel: &str) -> Vec<Value> {
        items(&self.document("decode", &format!("--launches -k {kernel}")), "launches").to_vec()
    }
}

fn raw_hsa() -> PathBuf {
    testbed::host_program("driver/rocr.c", &["-lhsa-runtime64"])
}
