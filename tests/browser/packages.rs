//! Compressed files and packages, as their own tools write them.

use std::fs;
use std::process::Command;

use crate::harness::diagram::Diagram;
use crate::harness::inputs::{PADDED, PADDED_SIZE, fixture};
use crate::harness::{Browser, Page};

in_both_browsers!(each_kind_opens);

fn each_kind_opens(browser: Browser) {
    let page = Page::open(browser);
    let object = page.file("k.co", &fs::read(fixture("padded.co")).unwrap());
    let folder = object.parent().unwrap();
    let script = "gzip -k k.co; tar -c k.co | zstd > k.tar.zst; \
                  tar -cJf data.tar.xz k.co.gz; echo 2.0 > debian-binary; \
                  ar rc k.deb debian-binary data.tar.xz";
    assert!(
        Command::new("sh").args(["-ec", script]).current_dir(folder).status().unwrap().success()
    );
    for name in ["k.co.gz", "k.tar.zst", "k.deb"] {
        page.reload();
        page.upload(&[folder.join(name)]);
        page.wait_for_kernel("k");
        Diagram::shown(&page).assert_draws(PADDED_SIZE, &PADDED);
    }
}
