//! Shipped binaries, against what LLVM reports for them.

use std::path::Path;
use std::{env, fs};

use serde::Deserialize;

use crate::harness::diagram::Diagram;
use crate::harness::{Browser, NARROW, Page, WIDE, eventually};

in_both_browsers!(
    #[ignore = "needs KERNARG_CORPUS"]
    shared_libraries,
    #[ignore = "needs KERNARG_CORPUS"]
    windows_library,
    #[ignore = "needs KERNARG_CORPUS"]
    many_arguments,
    #[ignore = "needs KERNARG_CORPUS"]
    long_name,
);

#[derive(Deserialize)]
struct Report {
    code_objects: Vec<CodeObject>,
}

#[derive(Deserialize)]
struct CodeObject {
    kernels: Vec<Kernel>,
}

#[derive(Deserialize)]
struct Kernel {
    name: String,
    kernarg_size: u64,
    args: Vec<Argument>,
}

#[derive(Deserialize)]
struct Argument {
    offset: u64,
    size: u64,
    value_kind: String,
}

/// The larger files of the corpus are stored compressed.
pub fn read(folder: &Path, name: &str) -> Vec<u8> {
    match fs::File::open(folder.join(format!("{name}.zst"))) {
        Ok(file) => zstd::decode_all(file).unwrap(),
        Err(_) => fs::read(folder.join(name)).unwrap(),
    }
}

/// Opens a file, checks its first kernel, and gives the kernels that LLVM found.
fn open(browser: Browser, width: u32, name: &str) -> (Page, Vec<Kernel>) {
    let folder = env::var_os("KERNARG_CORPUS").expect("KERNARG_CORPUS is set");
    let report = read(folder.as_ref(), &format!("{name}.expected.json"));
    let report: Report = serde_json::from_slice(&report).unwrap();
    let kernels: Vec<_> = report.code_objects.into_iter().flat_map(|o| o.kernels).collect();
    let page = Page::open_at(browser, width);
    page.upload(&[page.file(name, &read(folder.as_ref(), name))]);
    assert_shows(&page, &kernels[0]);
    assert_eq!(page.text("[role=alert], .problems:not(.mild)"), "");
    page.screenshot(&format!("{name}-{width}"));
    (page, kernels)
}

fn assert_shows(page: &Page, kernel: &Kernel) {
    page.wait_for_kernel(&kernel.name);
    let fields: Vec<_> =
        kernel.args.iter().map(|a| (a.offset, a.size, a.value_kind.as_str())).collect();
    Diagram::shown(page).assert_draws(kernel.kernarg_size, &fields);
}

fn shared_libraries(browser: Browser) {
    for name in ["bitsandbytes-rocm64.so", "jax7-prng.so", "hsa-runtime-5.2.3.so"] {
        open(browser, WIDE, name);
    }
}

fn windows_library(browser: Browser) {
    open(browser, WIDE, "bitsandbytes-rocm72.dll");
}

fn many_arguments(browser: Browser) {
    let name = "aiter-bwd_hd128_bf16_a16_psskddv.co";
    let (_, kernels) = open(browser, WIDE, name);
    assert_eq!(kernels[0].args.len(), 158);
}

fn long_name(browser: Browser) {
    for width in [WIDE, NARROW] {
        let (page, kernels) = open(browser, width, "xla-6-gfx942.co");
        let kernel = kernels.iter().find(|kernel| kernel.name.len() == 1006).unwrap();
        if width == NARROW {
            page.click("button.list-toggle");
        }
        page.paste("input.filter", &kernel.name);
        eventually(|| page.count("[role=option]"), 1);
        page.click("[role=option]");
        assert_shows(&page, kernel);
        page.screenshot(&format!("long-name-{width}"));
        page.assert_no_sideways_scroll("a long name");
    }
}
