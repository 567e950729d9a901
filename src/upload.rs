//! What the user hands over: files, each with what belongs beside it, or a folder.

use js_sys::{Array, Promise};
use kernarg_core::{limits, triton};
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{DataTransfer, File, FileSystemDirectoryEntry, FileSystemEntry, FileSystemFileEntry};

use crate::state::{HostFiles, is_host_source};

/// A link loop ends here.
const DEEPEST: usize = 32;

/// What one worker reads, and the page lists as one file.
pub struct Upload {
    pub name: String,
    pub is_folder: bool,
    /// Each with its path. `None` is a part of a folder that the browser does not give.
    files: Vec<(String, Option<File>)>,
}

impl Upload {
    /// One for each file, but that Triton's files go with the kernel that they describe.
    pub fn of_files(files: &[File]) -> Vec<Self> {
        let named = |file: &File| (file.name(), Some(file.clone()));
        let sides: Vec<_> =
            files.iter().flat_map(|file| triton::side_files(&file.name())).collect();
        let upload = |file: &File| {
            let own = triton::side_files(&file.name());
            let beside = files.iter().filter(|other| own.contains(&other.name()));
            let files = [file].into_iter().chain(beside).map(named).collect();
            Self { name: file.name(), is_folder: false, files }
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
        let mut files = Vec::new();
        let mut waiting = vec![folder];
        while let Some(entry) = waiting.pop() {
            let path = entry.full_path().replacen(&prefix, "", 1);
            if !entry.is_directory() {
                files.push((path, file(entry).await));
            } else if path.matches('/').count() < DEEPEST
                && let Some(children) = children(entry).await
            {
                waiting.extend(children);
            } else {
                files.push((path + "/", None));
            }
        }
        Self { name, is_folder: true, files }
    }

    pub fn size(&self) -> u64 {
        self.files.iter().flat_map(|(_, file)| file).map(|file| file.size() as u64).sum()
    }

    /// Whether every file is source code.
    pub fn is_host_source(&self) -> bool {
        !self.is_folder && self.files.iter().all(|(path, _)| is_host_source(path))
    }

    /// Reads them as host code. Of a folder, only the source code counts.
    pub async fn host_files(uploads: Vec<Self>) -> Result<HostFiles, String> {
        let mut wanted = Vec::new();
        for Self { name, is_folder, files } in uploads {
            let files = files.into_iter().filter(|(path, _)| !is_folder || is_host_source(path));
            wanted.extend(files.map(|(path, file)| {
                (if is_folder { format!("{name}/{path}") } else { path }, file)
            }));
        }
        let size = wanted.iter().flat_map(|(_, file)| file).map(|file| file.size() as u64).sum();
        limits::DEBUG_SECTION
            .check(size)
            .map_err(|_| "these files are too large for the page. Use kernarg check --host")?;
        let mut read = Vec::new();
        for (path, file) in wanted {
            let unreadable = || format!("{path} could not be read");
            let buffer =
                file.ok_or_else(unreadable)?.array_buffer().await.map_err(|_| unreadable())?;
            read.push((path, js_sys::Uint8Array::new(&buffer).to_vec()));
        }
        if read.is_empty() {
            Err("there is no source code in this folder".into())
        } else {
            Ok(HostFiles(read))
        }
    }

    /// For the worker: whether it is a folder, then the paths and files.
    pub fn message(&self) -> JsValue {
        let pairs =
            self.files.iter().map(|(path, file)| Array::of2(&path.into(), &file.clone().into()));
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

/// `path` from the folder of the file `own`, unless that leaves what was uploaded.
pub fn beside(own: &str, path: &str) -> Option<String> {
    let mut parts: Vec<_> = own.split('/').collect();
    parts.pop();
    for part in path.split('/') {
        match part {
            "." => {}
            ".." => _ = parts.pop()?,
            part => parts.push(part),
        }
    }
    Some(parts.join("/"))
}
