//! Times the page on two large libraries in Chromium, and prints rows of a Markdown table.
//!
//! `KERNARG_DIST` names a release build of the site. Without it, one is made.

#[allow(dead_code, unused_imports, reason = "the tests use the rest")]
#[path = "../../tests/browser/harness/mod.rs"]
mod harness;
mod probe;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

use fantoccini::key::Key;
use kernarg_render::plain::thousands;

use harness::{Browser, Page};
use probe::Probe;

const USAGE: &str = "usage: cargo bench --profile dev --bench page -- \
                     ROCSPARSE LLVM_SECONDS XLA LLVM_SECONDS";
/// The last word is in no name, so every byte of every name is searched.
const FILTER: &str = "kernel float zq";

/// A quick hand's time from the window's edge to the drop, in milliseconds.
const DRAG: u32 = 300;
/// Each in a fresh browser. The best counts, as it does for LLVM.
const LISTINGS: usize = 3;

struct Library {
    name: &'static str,
    /// As LLVM counts them.
    kernels: usize,
    first_diagram_goal: &'static str,
    path: PathBuf,
    llvm_seconds: f64,
}

fn main() {
    let arguments: Vec<_> = env::args().skip(1).filter(|argument| argument != "--bench").collect();
    assert!(arguments.len() == 4, "{USAGE}");
    let known = [("rocSPARSE", 88_137, "0.3 s"), ("XLA", 409_773, "")];
    println!("| Work | Must reach | Measured |\n|---|---|---|");
    for ((name, kernels, first_diagram_goal), given) in known.into_iter().zip(arguments.chunks(2)) {
        let (path, llvm_seconds) = (given[0].clone().into(), given[1].parse().expect(USAGE));
        Library { name, kernels, first_diagram_goal, path, llvm_seconds }.measure();
    }
    let size = thousands(gzipped_size(harness::site()));
    println!("| HTML, CSS, JS and wasm, gzipped | 2,000,000 bytes | {size} bytes |");
}

impl Library {
    fn measure(&self) {
        // The baseline ran on a warm cache too.
        io::copy(&mut fs::File::open(&self.path).expect(USAGE), &mut io::sink()).unwrap();
        let afresh = |_| {
            let page = Page::open(Browser::Chromium);
            self.list(&page, &Probe::install(&page))
        };
        let earlier: Vec<_> = (1..LISTINGS).map(afresh).collect();
        let page = Page::open(Browser::Chromium);
        let probe = Probe::install(&page);
        let best = |[a, b]: [f64; 2], [c, d]: [f64; 2]| [a.min(c), b.min(d)];
        self.listing_rows(earlier.into_iter().fold(self.list(&page, &probe), best));
        self.task_row("longest task while listing", &probe);
        self.work_with_list(&page, &probe);
        self.find_launch(&page, &probe);
        self.compare_with_itself(&page, &probe);
        assert_eq!(page.text("[role=alert]"), "");
    }

    /// The seconds to the first diagram, and to the whole list.
    fn list(&self, page: &Page, probe: &Probe) -> [f64; 2] {
        page.drag_and_drop(std::slice::from_ref(&self.path), DRAG);
        let times = ["drawn", "listed"].map(|moment| probe.seconds_until(moment));
        page.wait_for_text("select.target option[value=all]", &self.count());
        times
    }

    fn count(&self) -> String {
        format!("{} kernels", thousands(self.kernels))
    }

    fn listing_rows(&self, [drawn, listed]: [f64; 2]) {
        self.row("to the first diagram", self.first_diagram_goal, format!("{drawn:.2} s"));
        self.row(
            &format!("all {} listed", self.count()),
            &format!("4× LLVM's {:.1} s", self.llvm_seconds),
            format!("{listed:.2} s, {:.1}× LLVM", self.llvm_seconds / listed),
        );
    }

    fn work_with_list(&self, page: &Page, probe: &Probe) {
        page.choose("select.target", "all");
        type_and_erase(page);
        self.key_row("slowest keystroke, all targets", probe);
        for sort in ["name", "size", "padding", "file order"] {
            page.choose("select.sort", sort);
        }
        for only in ["hostcall", "errors", "all"] {
            page.choose("select.only", only);
        }
        self.task_row("longest task while filtering and sorting", probe);
    }

    /// Thousands of rocPRIM's names start alike, which makes them the slowest to tell apart.
    fn find_launch(&self, page: &Page, probe: &Probe) {
        page.filter("rocprim");
        page.tab_to("[role=listbox]");
        page.press(Key::End);
        let mangled = page.copied_by(".heading .title button.square");
        let demangled = Command::new("c++filt").args(["-r", &mangled]).output().unwrap().stdout;
        let log = format!("ShaderName : {:.4082}", String::from_utf8(demangled).unwrap());
        page.filter("");
        probe.take_longest("tasks");
        page.drop_files(&[page.file("hip.log", log.as_bytes())]);
        page.find(".values");
        self.task_row("longest task while finding a HIP log's kernel", probe);
        probe.take_longest("keys");
        page.click(".side-foot .segments button");
    }

    fn compare_with_itself(&self, page: &Page, probe: &Probe) {
        page.drop_files(std::slice::from_ref(&self.path));
        probe.seconds_until("drawn");
        while page.count("[role=progressbar]") > 0 {
            type_and_erase(page);
            std::thread::sleep(std::time::Duration::from_secs(1));
        }
        self.key_row("slowest keystroke while a second copy loads", probe);
        page.click("button.compare-tab");
        page.wait_for_text(".changes .summary", "No layout changes");
        self.task_row("longest task while loading and comparing the copy", probe);
    }

    fn task_row(&self, work: &str, probe: &Probe) {
        // The browser reports no shorter task.
        let longest = probe.take_longest("tasks");
        self.row(work, "100 ms", longest.map_or("under 50 ms".into(), |it| format!("{it:.0} ms")));
    }

    fn key_row(&self, work: &str, probe: &Probe) {
        let slowest = probe.take_longest("keys").expect("keys were pressed");
        self.row(work, "100 ms", format!("{slowest:.0} ms"));
    }

    fn row(&self, work: &str, goal: &str, measured: String) {
        println!("| {}, {work} | {goal} | {measured} |", self.name);
    }
}

/// At a fast typist's pace.
fn type_and_erase(page: &Page) {
    page.click("input.filter");
    for key in FILTER.chars().chain(FILTER.chars().map(|_| Key::Backspace.into())) {
        page.type_keys(&key.to_string());
        std::thread::sleep(std::time::Duration::from_millis(80));
    }
}

fn gzipped_size(site: &Path) -> usize {
    let size = |file: io::Result<fs::DirEntry>| {
        let gzip = Command::new("gzip").arg("-nc").arg(file.unwrap().path()).output().unwrap();
        assert!(gzip.status.success(), "{}", String::from_utf8_lossy(&gzip.stderr));
        gzip.stdout.len()
    };
    fs::read_dir(site).unwrap().map(size).sum()
}
