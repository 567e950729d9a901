//! The page as a user works it. Each `Page` has its own tab and server, and its calls block.

use std::path::Path;
use std::{env, fs};

use fantoccini::actions::{InputSource, KeyAction, KeyActions};
use fantoccini::{Locator, elements::Element, error::CmdError, key::Key};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::driver::Browser;
use super::server::Server;
use super::tab::Tab;
use super::{eventually, poll};

pub const WIDE: u32 = 1440;
pub const MEDIUM: u32 = 1100;
pub const NARROW: u32 = 390;

pub struct Page {
    browser: Browser,
    tab: Tab,
    pub(super) scratch: TempDir,
    pub server: Server,
}

impl Page {
    pub fn open(browser: Browser) -> Self {
        Self::open_at(browser, WIDE)
    }

    pub fn open_at(browser: Browser, width: u32) -> Self {
        let (server, scratch) = (Server::start(), TempDir::new().unwrap());
        let page = Self { browser, tab: Tab::open(browser, width), scratch, server };
        page.reload();
        eventually(|| page.run::<u32>("return innerWidth", json!([])), width);
        page
    }

    /// Returns to the start view, with no file open.
    pub fn reload(&self) {
        self.go_to(&self.server.site_url());
        self.find("input[type=file]");
    }

    /// Loads the page anew with this fragment, as a followed link does.
    pub fn open_afresh(&self, fragment: &str) {
        self.go_to(&self.server.blank_url());
        self.go_to(&format!("{}#{fragment}", self.server.site_url()));
    }

    pub fn address(&self) -> String {
        self.run("return location.href", json!([]))
    }

    pub fn back(&self) {
        self.run::<()>("history.back()", json!([]));
    }

    pub fn title(&self) -> String {
        self.run("return document.title", json!([]))
    }

    /// What is in an input.
    pub fn value(&self, css: &str) -> String {
        self.each::<String>(css, "e.value").join("\n")
    }

    /// The offsets of what is selected in the diagram.
    pub fn selected(&self) -> Vec<u32> {
        self.each(".middle svg[data-kernel] .selected", "+e.dataset.offset")
    }

    pub fn go_to(&self, url: &str) {
        self.finish(self.tab.client.goto(url));
    }

    #[track_caller]
    pub(super) fn finish<T>(&self, command: impl Future<Output = Result<T, CmdError>>) -> T {
        self.tab.runtime.block_on(command).unwrap()
    }

    /// Runs a function body, and waits for the promise if it returns one.
    #[track_caller]
    pub fn run<T: DeserializeOwned>(&self, script: &str, arguments: Value) -> T {
        let arguments = serde_json::from_value(arguments).unwrap();
        serde_json::from_value(self.finish(self.tab.client.execute(script, arguments))).unwrap()
    }

    /// The value of `expression` for each element `e` that matches.
    #[track_caller]
    pub fn each<T: DeserializeOwned>(&self, css: &str, expression: &str) -> Vec<T> {
        let script =
            format!("return [...document.querySelectorAll(arguments[0])].map(e => ({expression}))");
        self.run(&script, json!([css]))
    }

    pub fn count(&self, css: &str) -> usize {
        self.each::<u8>(css, "0").len()
    }

    pub fn text(&self, css: &str) -> String {
        self.each::<String>(css, "e.textContent").join("\n")
    }

    pub fn is_visible(&self, css: &str) -> bool {
        self.each(css, "e.checkVisibility({visibilityProperty: true})").contains(&true)
    }

    #[track_caller]
    pub fn find(&self, css: &str) -> Element {
        let find = || self.tab.runtime.block_on(self.tab.client.find(Locator::Css(css)));
        poll(|| find().map_err(|error| format!("{css}: {error}")))
    }

    #[track_caller]
    pub fn wait_for_text(&self, css: &str, part: &str) {
        poll(|| match self.text(css) {
            text if text.contains(part) => Ok(()),
            text => Err(format!("{css} lacks {part:?}: {text:.2000}")),
        });
    }

    /// Waits until no file is being read and the kernel with this metadata name is drawn.
    #[track_caller]
    pub fn wait_for_kernel(&self, name: &str) {
        eventually(|| self.each::<String>("svg[data-kernel]", "e.dataset.kernel"), [name]);
        self.wait_until_read();
    }

    #[track_caller]
    pub fn wait_until_read(&self) {
        eventually(|| self.count("[role=progressbar]"), 0);
    }

    #[track_caller]
    pub fn click(&self, css: &str) {
        self.click_nth(css, 0);
    }

    #[track_caller]
    pub fn click_nth(&self, css: &str, index: usize) {
        poll(|| {
            let all = self.finish(self.tab.client.find_all(Locator::Css(css)));
            let element = all.get(index).ok_or_else(|| format!("{css} has no match {index}"))?;
            match self.tab.runtime.block_on(element.click()) {
                // A diagram is drawn again when the worker has examined its kernel.
                Err(error) if error.is_stale_element_reference() => Err(error.to_string()),
                outcome => Ok(outcome),
            }
        })
        .unwrap();
    }

    /// Picks the first option of a `select` whose text contains `label`.
    #[track_caller]
    pub fn choose(&self, select: &str, label: &str) {
        let options = format!("{select} option");
        self.wait_for_text(&options, label);
        let labels = self.each::<String>(&options, "e.textContent");
        self.click_nth(&options, labels.iter().position(|text| text.contains(label)).unwrap());
    }

    /// Presses keys on whatever has the focus.
    pub fn type_keys(&self, keys: &str) {
        let actions = keys.chars().fold(KeyActions::new("keys".into()), |actions, value| {
            actions.then(KeyAction::Down { value }).then(KeyAction::Up { value })
        });
        self.finish(self.tab.client.perform_actions(actions));
    }

    pub fn press(&self, key: Key) {
        self.type_keys(&key);
    }

    #[track_caller]
    pub fn tab_to(&self, css: &str) {
        let reached = (0..100).any(|_| {
            self.press(Key::Tab);
            self.count(&format!("{css}:focus")) == 1
        });
        assert!(reached, "Tab never reaches {css}");
    }

    pub fn filter(&self, text: &str) {
        self.click("input.filter");
        self.each::<()>("input.filter", "e.select()");
        self.press(Key::Backspace);
        self.type_keys(text);
    }

    /// Saves a picture if `KERNARG_SCREENSHOTS` names a folder.
    pub fn screenshot(&self, name: &str) {
        let Some(folder) = env::var_os("KERNARG_SCREENSHOTS") else { return };
        fs::create_dir_all(&folder).unwrap();
        let name = format!("{name}-{:?}.png", self.browser).to_lowercase();
        fs::write(Path::new(&folder).join(name), self.finish(self.tab.client.screenshot()))
            .unwrap();
    }

    pub fn set_theme(&self, theme: &str) {
        let wanted = format!("html[data-theme={theme}]");
        // Until the first click the page follows the system, and names no theme.
        for _ in 0..2 {
            if self.count(&wanted) == 0 {
                self.click("button.theme");
            }
        }
        self.find(&wanted);
        // Colours in mid-transition would be judged for contrast.
        eventually(|| self.run::<usize>("return document.getAnimations().length", json!([])), 0);
    }

    /// What axe-core rates serious or critical.
    pub fn accessibility_faults(&self) -> Vec<String> {
        if self.run("return !window.axe", json!([])) {
            let path = env::var_os("KERNARG_AXE").expect("KERNARG_AXE is not set: use ./dev test");
            self.run::<Value>(&fs::read_to_string(path).unwrap(), json!([]));
        }
        let audit = "return window.axe.run({preload: false}).then(result => result.violations
            .filter(v => ['serious', 'critical'].includes(v.impact))
            .flatMap(v => v.nodes.map(n => `${v.id} at ${n.target}: ${n.failureSummary}`)))";
        self.run(audit, json!([]))
    }

    #[track_caller]
    pub fn assert_no_sideways_scroll(&self, view: &str) {
        let extra: Vec<i32> = self.each("html", "e.scrollWidth - e.clientWidth");
        assert_eq!(extra, [0], "{view} is wider than the window");
    }
}
