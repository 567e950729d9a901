//! The page as `kernarg serve` serves it.

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::{env, fs};

use crate::harness::inputs::sample;
use crate::harness::{Browser, Page, command, site};

in_both_browsers!(a_printed_link_opens);

struct Serving(Child);

impl Drop for Serving {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).unwrap();
    }
}

/// The command that `KERNARG_INSTALLED` names, or else one laid out as in the release archive.
fn install(prefix: &Path) -> PathBuf {
    env::var_os("KERNARG_INSTALLED").map(PathBuf::from).unwrap_or_else(|| {
        let share = prefix.join("share/kernarg");
        fs::create_dir_all(&share).and_then(|()| fs::create_dir(prefix.join("bin"))).unwrap();
        std::os::unix::fs::symlink(site(), share.join("site")).unwrap();
        fs::hard_link(command::path(), prefix.join("bin/kernarg")).unwrap();
        prefix.join("bin/kernarg")
    })
}

fn a_printed_link_opens(browser: Browser) {
    let prefix = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let kernarg = install(prefix.path());
    let serve = Command::new(&kernarg).args(["serve", "--port=0"]).stdout(Stdio::piped()).spawn();
    let mut serving = Serving(serve.unwrap());
    let base = BufReader::new(serving.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let link =
        Command::new(kernarg).arg("link").arg(sample("blur.co")).env("KERNARG_URL", base).output();

    let page = Page::open(browser);
    page.go_to(String::from_utf8(link.unwrap().stdout).unwrap().trim());
    page.wait_for_kernel("blur");
    // Files are read by a worker, which fetches the page's code for itself.
    page.upload(&[sample("rms_norm.v5.co")]);
    page.wait_for_kernel("_Z8rms_normPfPKfbsf4TileS1_i");
}
