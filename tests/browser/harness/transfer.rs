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
        fs::write(&path, bytes).unwrap();
        path
    }

    pub fn upload(&self, paths: &[PathBuf]) {
        self.fill("input[type=file]", paths);
    }

    fn fill(&self, css: &str, paths: &[PathBuf]) {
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
        let add = "const e = document.createElement('input');
            document.head.after(Object.assign(e, {type: 'file', multiple: true, id: 'dragged'}))";
        self.run::<()>(add, json!([]));
        self.fill("#dragged", paths);
        let drag = "const input = document.getElementById('dragged'), dataTransfer = new DataTransfer();
            for (const file of input.files) dataTransfer.items.add(file);
            input.remove();
            const target = document.elementFromPoint(innerWidth / 2, innerHeight / 2);
            return ['dragenter', 'dragover', 'drop'].map(type =>
                !target.dispatchEvent(new DragEvent(type, {dataTransfer, bubbles: true, cancelable: true})))";
        let [_, over, dropped]: [bool; 3] = self.run(drag, json!([]));
        assert!(over && dropped, "the browser would leave the page to open the file");
    }

    pub fn paste_on_page(&self, text: &str) {
        let script = "const event = new Event('paste', {bubbles: true, cancelable: true});
            const clipboardData = new DataTransfer();
            clipboardData.setData('text', arguments[0]);
            document.body.dispatchEvent(Object.assign(event, {clipboardData}))";
        self.run::<()>(script, json!([text]));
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
