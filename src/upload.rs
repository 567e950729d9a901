//! What the user hands over: files, each with what belongs beside it, or a folder.

use js_sys::{Array, Promise};
use kernarg_core::triton;
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{DataTransfer, File, FileSystemDirectoryEntry, FileSystemEntry, FileSystemFileEntry};

/// A link loop ends here.
const DEEPEST: usize = 32;

/// What one worker reads, and the page lists as one file.
pub struct Upload {
    pub name: String,
    pub is_folder: bool,
    /// Each with its path.
    pub files: Vec<(String, File)>,
    /// What could not be read of a folder.
    pub warnings: Vec<String>,
}

impl Upload {
    /// One for each file, but that Triton's files go with the kernel that they describe.
    pub fn of_files(files: &[File]) -> Vec<Self> {
        let named = |file: &File| (file.name(), file.clone());
        let sides: Vec<_> =
            files.iter().flat_map(|file| triton::side_files(&file.name())).collect();
        let upload = |file: &File| {
            let own = triton::side_files(&file.name());
            let beside = files.iter().filter(|other| own.contains(&other.name()));
            let files = [file].into_iter().chain(beside).map(named).collect();
            Self { name: file.name(), is_folder: false, files, warnings: Vec::new() }
        };
        files.iter().filter(|file| !sides.contains(&file.name())).map(upload).collect()
    }

    /// A drop's contents are gone once its event returns, so they are taken before any wait.
    pub fn of_drop(data: &DataTransfer) -> impl Future<Output = Vec<Self>> + use<> {
        let (items, mut files, mut folders) = (data.items(), Vec::new(), Vec::new());
        for item in (0..items.length()).filter_map(|index| items.get(index)) {
            match item.webkit_get_as_entry().ok().flatten().filter(|entry| entry.is_directory()) {
                Some(folder) => folders.push(folder),
                None => files.extend(item.get_as_file().ok().flatten()),
            }
        }
        async move {
            let mut uploads = Self::of_files(&files);
            for folder in folders {
                uploads.push(Self::of_folder(folder).await);
            }
            uploads
        }
    }

    async fn of_folder(folder: FileSystemEntry) -> Self {
        let (name, prefix) = (folder.name(), format!("{}/", folder.full_path()));
        let (mut files, mut warnings, mut waiting) = (Vec::new(), Vec::new(), vec![folder]);
        while let Some(entry) = waiting.pop() {
            let path = entry.full_path().replacen(&prefix, "", 1);
            let read = match entry.is_directory() {
                true if path.matches('/').count() >= DEEPEST => None,
                true => children(entry).await.map(|children| waiting.extend(children)),
                false => file(entry).await.map(|file| files.push((path.clone(), file))),
            };
            warnings.extend(read.is_none().then(|| format!("{path} could not be read")));
        }
        Self { name, is_folder: true, files, warnings }
    }

    pub fn size(&self) -> u64 {
        self.files.iter().map(|(_, file)| file.size() as u64).sum()
    }

    /// For the worker: whether it is a folder, then the paths and files.
    pub fn message(&self) -> JsValue {
        let pairs = self.files.iter().map(|(path, file)| Array::of2(&path.into(), file));
        Array::of2(&self.is_folder.into(), &pairs.collect::<Array>()).into()
    }
}

/// By falling name, so that a stack gives them in order.
async fn children(folder: FileSystemEntry) -> Option<Vec<FileSystemEntry>> {
    let reader = folder.unchecked_into::<FileSystemDirectoryEntry>().create_reader();
    let mut children = std::collections::BTreeMap::new();
    loop {
        let some = Promise::new(&mut |done, failed| {
            let _ = reader.read_entries_with_callback_and_callback(&done, &failed);
        });
        let some: Array = some.await.ok()?.unchecked_into();
        if some.length() == 0 {
            return Some(children.into_values().rev().collect());
        }
        let entries = some.iter().map(JsCast::unchecked_into::<FileSystemEntry>);
        children.extend(entries.map(|entry| (entry.name(), entry)));
    }
}

async fn file(entry: FileSystemEntry) -> Option<File> {
    let entry: FileSystemFileEntry = entry.unchecked_into();
    let file =
        Promise::new(&mut |done, failed| entry.file_with_callback_and_callback(&done, &failed));
    Some(file.await.ok()?.unchecked_into())
}
