//! The devices that tests run on.

use std::env;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::compile::{compile, hip_program};
use crate::tools::{build_folder, old_hips, old_rocr, rocm};

/// Tells a test that `on_devices` started it, and for which device.
const CHILD: &str = "KERNARG_TEST_DEVICE";

/// A GPU and the runtime that drives it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Device {
    /// The processor, such as `gfx900`.
    pub target: String,
    pub is_emulated: bool,
    /// Whether to compile for waves of 64 lanes where the default is 32.
    pub forces_wave64: bool,
    runtime: &'static Path,
    switches: Vec<(String, OsString)>,
}

/// Two emulated chips, or the real GPU that `KERNARG_TEST_GPU` names.
pub fn devices() -> Vec<Device> {
    match env::var("KERNARG_TEST_GPU") {
        Ok(target) => vec![Device { is_emulated: false, ..Device::emulated(&target) }],
        Err(_) => ["gfx900", "gfx942"].map(Device::emulated).into(),
    }
}

/// [`devices`], and more chips in each size of wave. For tests whose outcome depends on the chip.
pub fn every_device() -> Vec<Device> {
    match devices() {
        real if !real[0].is_emulated => in_each_wave_size(real),
        _ => every_emulated_device(),
    }
}

/// As [`every_device`], but emulated even where there is a real GPU.
pub fn every_emulated_device() -> Vec<Device> {
    in_each_wave_size(
        ["gfx900", "gfx942", "gfx90a", "gfx1100", "gfx1201"].map(Device::emulated).into(),
    )
}

fn in_each_wave_size(devices: Vec<Device>) -> Vec<Device> {
    let sizes = |device: Device| {
        let wide = (device.lanes() == 32).then(|| Device { forces_wave64: true, ..device.clone() });
        [Some(device), wide]
    };
    devices.into_iter().flat_map(sizes).flatten().collect()
}

impl Device {
    /// For tests that need the emulator's switches, or would hang a real GPU.
    pub fn emulated(target: &str) -> Self {
        Self {
            target: target.into(),
            is_emulated: true,
            forces_wave64: false,
            runtime: rocm(),
            switches: Vec::new(),
        }
    }

    /// An emulated gfx900 under Debian's ROCr 5.2.3.
    pub fn with_old_runtime() -> Self {
        Self { runtime: old_rocr(), ..Self::emulated("gfx900") }
    }

    /// An emulated gfx900 under HIP and ROCr 6.0.2, 6.1.0 and 6.3.3.
    pub fn with_each_hip() -> [Self; 3] {
        let [oldest, older] = old_hips();
        [oldest, older, rocm()].map(|runtime| Self { runtime, ..Self::emulated("gfx900") })
    }

    /// The size of the waves of what [`compile`](Self::compile) makes.
    pub fn lanes(&self) -> u32 {
        if self.target.starts_with("gfx1") && !self.forces_wave64 { 32 } else { 64 }
    }

    /// [`compile`], for this processor and size of wave.
    pub fn compile(&self, source: &str, version: u8, flags: &[&str]) -> PathBuf {
        compile(source, &self.target, version, &self.with_wave_size(flags))
    }

    /// [`hip_program`], likewise.
    pub fn hip_program(&self, source: &str, flags: &[&str]) -> PathBuf {
        hip_program(source, &self.target, &self.with_wave_size(flags))
    }

    fn with_wave_size<'a>(&self, flags: &[&'a str]) -> Vec<&'a str> {
        flags.iter().copied().chain(self.forces_wave64.then_some("-mwavefrontsize64")).collect()
    }

    /// Sets the emulator's `KERNARG_EMULATE_<name>`. `docs/architecture.md` lists the switches.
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
