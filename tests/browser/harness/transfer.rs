//! Getting files and text into the page, and text out of it.

use std::fs;
use std::path::PathBuf;

use serde_json::json;

use super::{Page, poll};

impl Page {
    /// Fills an input at once, as pasting does. Typing takes a round trip for each key.
    pub fn paste(&self, css: &str, text: &str) {
        self.find(css);
        let script = "const e = document.querySelector(arguments[0]);
            e.value = arguments[1];
            e.dispatchEvent(new InputEvent('input', {bubbles: true}))";
        self.run::<()>(script, json!([css, text]));
    }

    /// Writes a file that lasts as long as the page.
    pub fn file(&self, name: &str, bytes: &[u8]) -> PathBuf {
        let path = self.scratch.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, bytes).unwrap();
        path
    }

    pub fn upload(&self, paths: &[PathBuf]) {
        self.fill("input[type=file]", paths);
    }

    pub fn fill(&self, css: &str, paths: &[PathBuf]) {
        let input = self.find(css);
        // A file dialog replaces the last choice, where WebDriver would add to it.
        self.each::<String>(css, "e.value = ''");
        let paths: Vec<_> = paths
            .iter()
            .map(|path| path.canonicalize().unwrap_or_else(|e| panic!("{}: {e}", path.display())))
            .map(|path| path.display().to_string())
            .collect();
        self.finish(input.send_keys(&paths.join("\n")));
    }

    /// WebDriver cannot drag from the desktop, so this sends the events, carrying real files.
    pub fn drop_files(&self, paths: &[PathBuf]) {
        self.drag_and_drop(paths, 0);
    }

    /// The files are held over the page for so many milliseconds.
    pub fn drag_and_drop(&self, paths: &[PathBuf], held: u32) {
        let add = "const e = document.createElement('input');
            document.head.after(Object.assign(e, {type: 'file', multiple: true, id: 'dragged'}))";
        self.run::<()>(add, json!([]));
        self.fill("#dragged", paths);
        let drag = "const input = document.getElementById('dragged'), dataTransfer = new DataTransfer();
            for (const file of input.files) dataTransfer.items.add(file);
            input.remove();
            const target = document.elementFromPoint(innerWidth / 2, innerHeight / 2);
            const is_taken = type =>
                !target.dispatchEvent(new DragEvent(type, {dataTransfer, bubbles: true, cancelable: true}));
            is_taken('dragenter');
            const drop = () => ['dragover', 'drop'].map(is_taken);
            return arguments[0] ? new Promise(done => setTimeout(() => done(drop()), arguments[0])) : drop()";
        let [over, dropped]: [bool; 2] = self.run(drag, json!([held]));
        assert!(over && dropped, "the browser would leave the page to open the file");
    }

    pub fn paste_on_page(&self, text: &str) {
        self.paste_with_focus_on("body", text);
    }

    /// As a browser does it: an input gets the text unless the page takes it first.
    pub fn paste_with_focus_on(&self, css: &str, text: &str) {
        self.find(css);
        let script =
            "const e = document.querySelector(arguments[0]), clipboardData = new DataTransfer();
            const event = new Event('paste', {bubbles: true, cancelable: true});
            clipboardData.setData('text', arguments[1]);
            e.focus();
            if (e.dispatchEvent(Object.assign(event, {clipboardData})) && 'value' in e) {
                e.value = arguments[1];
                e.dispatchEvent(new InputEvent('input', {bubbles: true}));
            }";
        self.run::<()>(script, json!([css, text]));
    }

    /// The file that a click offers to save.
    pub fn saved_by(&self, css: &str) -> String {
        let watch = "URL.createObjectURL = blob => { window.saved = blob; return '#' };
            HTMLAnchorElement.prototype.click = () => {}";
        self.run::<()>(watch, json!([]));
        self.click(css);
        self.run("return window.saved.text()", json!([]))
    }

    /// The link that Copy link gives, once the address bar has it too.
    #[track_caller]
    pub fn link(&self) -> String {
        poll(|| match (self.copied_by("button.copy-link"), self.address()) {
            (copied, address) if copied == address => Ok(copied),
            both => Err(format!("Copy link and the address differ: {both:?}")),
        })
    }

    /// Loads the page anew with the link to what is in view.
    pub fn reopen_as_link(&self) {
        self.open_afresh(self.link().split_once('#').unwrap().1);
    }

    /// What a click writes to the clipboard, which a test has no permission to read.
    #[track_caller]
    pub fn copied_by(&self, css: &str) -> String {
        let watch = "const {dataset} = document.documentElement;
            delete dataset.copied;
            navigator.clipboard.writeText = async text => { dataset.copied = text }";
        self.run::<()>(watch, json!([]));
        self.click(css);
        let copied = || self.each::<Option<String>>("html", "e.dataset.copied ?? null").remove(0);
        poll(|| copied().ok_or_else(|| format!("{css} copies nothing")))
    }
}
