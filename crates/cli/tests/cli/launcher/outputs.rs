//! The files that `run` reads and writes.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use super::Bench;
use crate::support::Run;

/// Sets the first byte of both buffers to 1.
fn mark(bench: &Bench, first: &str, second: &str) -> Run {
    bench.run(&format!("-k stray --grid 1 --group 1 --arg {first} --arg {second} --arg i64:0"))
}

#[test]
fn paths_may_hold_colons() {
    let bench = Bench::emulated("failing.hip");
    bench.write("gfx900:xnack-.in", [0x200, 3]);
    mark(&bench, "inout:gfx900:xnack-.in:a:b", "out:8:c:d").ok();
    assert_eq!((bench.read("a:b"), bench.read("c:d")), (vec![0x201, 3], vec![1, 0]));
    assert_eq!(bench.read("gfx900:xnack-.in"), [0x200, 3]);

    bench.write("gfx900", []);
    mark(&bench, "inout:gfx900:xnack-.in:a:b", "null").refuses(&["could be the input"]);
}

#[test]
fn an_output_keeps_its_link_and_its_permissions() {
    let bench = Bench::emulated("failing.hip");
    bench.write("file", [7, 7, 7]);
    fs::set_permissions(bench.path("file"), fs::Permissions::from_mode(0o640)).unwrap();
    symlink("file", bench.path("link")).unwrap();
    assert_eq!(mark(&bench, "out:4:link", "out:2:/dev/stdout").ok().stdout, "\x01\0");
    assert_eq!((bench.read("file"), bench.files()), (vec![1], vec!["file".into(), "link".into()]));
    assert_eq!(bench.path("file").metadata().unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn one_output_that_fails_keeps_the_others_as_they_were() {
    let bench = Bench::emulated("failing.hip");
    bench.write("kept", [42]);
    mark(&bench, "out:4:kept", "out:4:/dev/full").refuses(&["/dev/full: cannot write it"]);
    assert_eq!((bench.read("kept"), bench.files()), (vec![42], vec!["kept".into()]));
}

#[test]
fn only_a_buffer_s_own_file_may_be_its_output() {
    let bench = Bench::emulated("failing.hip");
    bench.write("data", [0x200]);
    for other in ["out:4:data", "inout:/dev/null:data"] {
        mark(&bench, "in:data", other).refuses(&["argument 0 is read from it"]);
    }
    mark(&bench, "inout:data:data", "in:data").ok();
    assert_eq!(bench.read("data"), [0x201]);
}
