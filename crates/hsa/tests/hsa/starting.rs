//! Finding the runtime, and why it does not start.

use std::{fs, path::Path, process::Command};

use kernarg_hsa::{Error, Runtime};

use crate::support::*;

/// A folder whose library cannot be loaded. On the search path, it hides the system's.
fn broken_runtime() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("libhsa-runtime64.so.1"), "broken").unwrap();
    folder
}

#[test]
fn rocm_path_is_tried_after_the_search_path() {
    let broken = broken_runtime();
    in_child(
        |child| _ = child.env("LD_LIBRARY_PATH", broken.path()).env("ROCM_PATH", testbed::rocm()),
        || check_works(&first_device()),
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
    with_setting("KERNARG_EMULATE_DRIVER", "missing", || {
        assert_says(&Runtime::load().unwrap_err(), &["no AMD GPU driver", "amdgpu module"])
    });
}

#[test]
fn no_permission() {
    with_setting("KERNARG_EMULATE_DRIVER", "denied", || {
        assert_says(&Runtime::load().unwrap_err(), &["no permission", "usermod"])
    });
}

#[test]
fn no_visible_gpu() {
    with_setting("ROCR_VISIBLE_DEVICES", "-1", || {
        assert_says(&Runtime::load().unwrap().device(0).unwrap_err(), &["sees no GPU"])
    });
}

#[test]
fn a_link_without_atomics_is_reported() {
    with_setting("KERNARG_EMULATE_ATOMICS", "off", || assert!(!first_device().has_host_atomics));
}
