//! The devices that tests run on.

use std::env;
use std::ffi::{OsStr, OsString};
use std::path::Path;
use std::process::Command;

use crate::tools::{build_folder, old_rocr, rocm};

/// Tells a test that `on_devices` started it, and for which device.
const CHILD: &str = "KERNARG_TEST_DEVICE";

/// A GPU and the runtime that drives it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Device {
    /// The processor, such as `gfx900`.
    pub target: String,
    pub is_emulated: bool,
    runtime: &'static Path,
    switches: Vec<(String, OsString)>,
}

/// Both emulated chips, or the real GPU that `KERNARG_TEST_GPU` names.
pub fn devices() -> Vec<Device> {
    match env::var("KERNARG_TEST_GPU") {
        Ok(target) => vec![Device { is_emulated: false, ..Device::emulated(&target) }],
        Err(_) => ["gfx900", "gfx942"].map(Device::emulated).into(),
    }
}

impl Device {
    /// For tests that need the emulator's switches, or would hang a real GPU.
    pub fn emulated(target: &str) -> Self {
        Self { target: target.into(), is_emulated: true, runtime: rocm(), switches: Vec::new() }
    }

    /// An emulated gfx900 under Debian's ROCr 5.2.3.
    pub fn with_old_runtime() -> Self {
        Self { runtime: old_rocr(), ..Self::emulated("gfx900") }
    }

    /// Sets the emulator's `KERNARG_EMULATE_<name>`. `docs/emulator.md` lists the switches.
    pub fn switch(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        assert!(self.is_emulated, "a real GPU has no {name} switch");
        self.switches.push((format!("KERNARG_EMULATE_{name}"), value.as_ref().into()));
        self
    }

    /// A command that runs `program` on this device.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env("LD_LIBRARY_PATH", self.runtime.join("lib")).env("KERNARG_ROCM", rocm());
        if self.is_emulated {
            let emulator = build_folder().join("libkernarg_emulator.so");
            assert!(emulator.exists(), "Cargo did not build {}", emulator.display());
            command.env("LD_PRELOAD", emulator).env("KERNARG_EMULATE", &self.target);
            command.envs(self.switches.iter().cloned());
        }
        command
    }
}

/// Runs `body` on each of [`devices`]. See [`on_devices`].
pub fn on_device(test_name: &str, body: impl FnOnce(&Device)) {
    on_devices(&devices(), test_name, body);
}

/// Runs the calling test again in a child process for each device, and `body` there.
/// `test_name` is the test's path as `cargo test` prints it, such as `launch::saxpy`.
pub fn on_devices(devices: &[Device], test_name: &str, body: impl FnOnce(&Device)) {
    if let Ok(index) = env::var(CHILD) {
        return body(&devices[index.parse::<usize>().unwrap()]);
    }
    for (index, device) in devices.iter().enumerate() {
        let mut child = device.command(env::current_exe().unwrap());
        child.args([test_name, "--exact", "--nocapture"]).env(CHILD, index.to_string());
        let output = child.output().unwrap();
        let stdout = String::from_utf8_lossy(&output.stdout);
        let stderr = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success(), "{device:?}: {}\n{stdout}{stderr}", output.status);
        assert!(stdout.contains(" 1 passed"), "no test is named {test_name}:\n{stdout}");
    }
}
