//! Finding the runtime, and why it does not start.

use std::{env, fs, path::Path, process::Command};

use kernarg_hsa::{Error, Runtime};

use crate::support::*;

/// Runs `body` in a child on an emulated GPU, after `prepare` has changed its environment.
fn in_child(prepare: impl FnOnce(&mut Command), body: impl FnOnce()) {
    const CHILD: &str = "KERNARG_TEST_CHILD";
    if env::var_os(CHILD).is_some() {
        return body();
    }
    let mut child = testbed::Device::emulated("gfx900").command(env::current_exe().unwrap());
    prepare(child.args([&test_name(), "--exact"]).env(CHILD, "1"));
    let output = child.output().unwrap();
    let stdout = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success() && stdout.contains(" 1 passed"), "{output:?}");
}

/// A folder whose library cannot be loaded. On the search path, it hides the system's.
fn broken_runtime() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("libhsa-runtime64.so.1"), "broken").unwrap();
    folder
}

fn close_driver(child: &mut Command, errno: &str) {
    let flags = ["-shared", "-fPIC", &format!("-DERRNO={errno}")];
    child.env("LD_PRELOAD", testbed::host_program("closed_driver.c", &flags));
}

#[test]
fn rocm_path_is_tried_after_the_search_path() {
    let broken = broken_runtime();
    in_child(
        |child| _ = child.env("LD_LIBRARY_PATH", broken.path()).env("ROCM_PATH", testbed::rocm()),
        || check_works(&Runtime::load().unwrap().device(0).unwrap()),
    );
}

#[test]
fn the_default_folder_is_the_last_resort() {
    let broken = broken_runtime();
    let prepare = |child: &mut Command| {
        child.env("LD_LIBRARY_PATH", broken.path()).env("ROCM_PATH", "/no/rocm");
    };
    in_child(prepare, || match Runtime::load() {
        Err(Error::NoRuntime { attempts }) => {
            let places = ["too short", "/no/rocm/lib/", "/no/rocm/lib64/", "/opt/rocm/lib/"];
            for (index, place) in places.into_iter().enumerate() {
                assert!(attempts[index].contains(place), "{attempts:?}");
            }
            assert_says(&Error::NoRuntime { attempts }, &["Install ROCm", "ROCM_PATH"]);
        }
        other => assert!(Path::new("/opt/rocm").exists(), "{other:?}"),
    });
}

#[test]
fn no_driver() {
    in_child(
        |child| close_driver(child, "ENOENT"),
        || assert_says(&Runtime::load().unwrap_err(), &["no AMD GPU driver", "amdgpu module"]),
    );
}

#[test]
fn no_permission() {
    in_child(
        |child| close_driver(child, "EACCES"),
        || assert_says(&Runtime::load().unwrap_err(), &["no permission", "usermod"]),
    );
}

#[test]
fn no_visible_gpu() {
    in_child(
        |child| _ = child.env("ROCR_VISIBLE_DEVICES", "-1"),
        || assert_says(&Runtime::load().unwrap().device(0).unwrap_err(), &["sees no GPU"]),
    );
}
