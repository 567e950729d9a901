//! The examples run, and the manual prints them as they are.

use std::{env, fs};

use crate::support::{image, on_gpu, processor};

macro_rules! example {
    ($name:ident) => {
        mod $name {
            include!(concat!("../../examples/", stringify!($name), ".rs"));

            pub fn run() {
                main().unwrap();
            }
        }
    };
}

example!(host_function);
example!(scale);

#[test]
fn they_run() {
    on_gpu(|device| {
        let folder = tempfile::tempdir().unwrap();
        // This process runs no other test.
        env::set_current_dir(&folder).unwrap();
        for name in ["scale.hsaco", "ask.hsaco"] {
            fs::write(name, image("examples.hip", processor(device), 5)).unwrap();
        }
        scale::run();
        host_function::run();
    });
}

#[test]
fn the_manual_has_them() {
    let page = include_str!("../../../../docs/library.md");
    for example in
        [include_str!("../../examples/scale.rs"), include_str!("../../examples/host_function.rs")]
    {
        assert!(page.contains(example), "the manual lacks\n{example}");
    }
}
