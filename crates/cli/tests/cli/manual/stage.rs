//! A home folder with the files that the manual names, and a shell in which `kernarg` has a GPU.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::LazyLock;
use std::{env, fs};

use tempfile::TempDir;
use testbed::{Device, compile, host_program, rocm};

use super::pages::repository;
use crate::support::bundle;

pub struct Stage(TempDir);

static TEMPLATE: LazyLock<std::path::PathBuf> = LazyLock::new(|| {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("manual");
    if folder.exists() {
        fs::remove_dir_all(&folder).unwrap();
    }
    furnish(&folder);
    folder
});

impl Stage {
    pub fn new() -> Self {
        let stage = Self(tempfile::tempdir().unwrap());
        stage.bash(&format!("cp -a '{}'/. .", TEMPLATE.display()));
        stage
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    /// Gives both of the script's streams as one.
    pub fn bash(&self, script: &str) -> String {
        bash(self.path(), script)
    }
}

fn bash(home: &Path, script: &str) -> String {
    let (own, llvm) = (home.join("bin"), rocm().join("bin"));
    let path = format!("{}:{}:{}", own.display(), llvm.display(), env::var("PATH").unwrap());
    let mut shell = Command::new("bash");
    shell.args(["-euo", "pipefail", "-c", &format!("exec 2>&1\n{script}")]).current_dir(home);
    shell.env("HOME", home).env("PATH", path).env("REPOSITORY", repository());
    shell.env_remove("KERNARG_URL").env_remove("CLICOLOR_FORCE").stdin(Stdio::null());
    // What GitHub gives a step.
    shell.env("BASE", "HEAD").env("GITHUB_STEP_SUMMARY", "summary.md");
    let output = shell.output().unwrap();
    let printed = String::from_utf8_lossy(&output.stdout).into_owned();
    assert!(output.status.success(), "{script}\n{}:\n{printed}", output.status);
    printed
}

fn furnish(home: &Path) {
    let write = |name: &str, bytes: &[u8]| {
        fs::create_dir_all(home.join(name).parent().unwrap()).unwrap();
        fs::write(home.join(name), bytes).unwrap();
    };
    let program = |name: &str, line: &str| {
        write(name, format!("#!/bin/sh\n{line}\n").as_bytes());
        fs::set_permissions(home.join(name), fs::Permissions::from_mode(0o755)).unwrap();
    };
    let code = |source: &str, target: &str, version: u8, flags: &[&str]| {
        fs::read(compile(source, target, version, flags)).unwrap()
    };
    let named =
        |source, version, flag| code(source, "gfx942", version, &["-fhip-kernel-arg-name", flag]);
    write("kernel.hsaco", &named("manual/scale.hip", 5, "-O0"));
    write("saxpy.co", &named("manual/saxpy.hip", 5, "-O2"));
    write("saxpy.v4.co", &named("manual/saxpy.hip", 4, "-O2"));
    write("hello.co", &named("manual/hello.hip", 5, "-O2"));
    write("printing.co", &code("printing.cl", "gfx942", 5, &[]));
    write("regions.co", &code("regions.c", "gfx942", 5, &[]));
    for (name, flag) in [("libfoo.so", "-DOLD"), ("new/libfoo.so", "-DNEW")] {
        let flags = ["-fhip-kernel-arg-name", flag];
        let image = |target| (target, code("manual/libfoo.hip", target, 5, &flags));
        write(name, &bundle(["gfx90a", "gfx942"].into_iter().map(image)));
    }

    // Exit code 1 is a finding or a change, which is what many examples are there to show.
    // The server never ends, so it has passed once it prints its address.
    let prefix = home.with_file_name("manual-install");
    let _ = fs::remove_dir_all(&prefix);
    write("../manual-install/share/kernarg/site/index.html", b"");
    fs::create_dir(prefix.join("bin")).unwrap();
    fs::hard_link(env!("CARGO_BIN_EXE_kernarg"), prefix.join("bin/kernarg")).unwrap();
    let serve = format!(
        "sh -c 'echo $$; PATH= exec \"$@\"' sh '{}/bin/kernarg' \"$@\" --port 0 | \
         {{ read -r pid; read -r url; kill \"$pid\"; [ \"$url\" ]; }}",
        prefix.display()
    );
    let other = on_gpu(env!("CARGO_BIN_EXE_kernarg"));
    let script =
        format!("if [ \"$1\" = serve ]; then {serve}; else {other} \"$@\" || [ $? = 1 ]; fi");
    program("bin/kernarg", &script);
    let hip = on_gpu(host_program("hip_launch.c", &["-lamdhip64"]));
    // The launch follows a freed pointer, and HIP aborts.
    let launch = "saxpy.co saxpy 1024,1,1 256,1,1 0 00002040 freed buffer 00040000";
    program("app", &format!("! {hip} {launch} > /dev/null"));
    let (own_home, dev) = (env::var("HOME").unwrap(), repository().join("dev"));
    let kernarg = Path::new(env!("CARGO_BIN_EXE_kernarg")).parent().unwrap().display();
    program("dev", &format!("HOME='{own_home}' PATH='{kernarg}':$PATH '{}' \"$@\"", dev.display()));
    bash(home, include_str!("stage.sh"));
}

/// A shell command that runs `program` on the emulator.
fn on_gpu(program: impl AsRef<Path>) -> String {
    let command = Device::emulated("gfx942").command(program.as_ref());
    let variables = command.get_envs().map(|(name, value)| {
        format!("{}='{}' ", name.display(), value.unwrap_or_default().display())
    });
    format!("{}'{}'", variables.collect::<String>(), program.as_ref().display())
}
