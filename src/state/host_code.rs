//! The host code that is compared with the kernel in view: pasted text, or files.

use std::rc::Rc;

use kernarg_core::host::{self, Headers, HostComparison, HostLayout, Options};
use kernarg_core::signature::{Error, Lang};
use kernarg_core::text;
use yew::AttrValue;

use super::Subject;

const SOURCES: [&str; 9] = ["c", "cc", "cpp", "cxx", "cu", "hip", "cl", "rs", "py"];
const HEADERS: [&str; 7] = ["h", "hh", "hpp", "hxx", "cuh", "inc", "inl"];

fn extension(path: &str) -> &str {
    path.rsplit_once('.').map_or("", |(_, extension)| extension)
}

/// Whether a file's name says that it is host code.
pub fn is_host_source(path: &str) -> bool {
    SOURCES.iter().chain(&HEADERS).any(|known| *known == extension(path))
}

/// Each with its path.
#[derive(Default, PartialEq)]
pub struct HostFiles(pub Vec<(String, Vec<u8>)>);

pub enum HostAction {
    Text(String),
    Lang(Lang),
    Defines(String),
    Files(HostFiles),
    /// Which of the files is the launcher.
    Main(Option<usize>),
    Type(Option<String>),
}

#[derive(Clone, Default)]
pub struct HostCode {
    /// What is in the box. A file's contents are not put there.
    pub text: AttrValue,
    pub files: Rc<HostFiles>,
    /// `None` until the user says which of several it is.
    pub main: Option<usize>,
    pub defines: AttrValue,
    pub options: Options,
    /// What the user can pick as the struct.
    pub choices: Vec<String>,
    parsed: Option<Rc<Result<host::HostCode, Error>>>,
}

impl PartialEq for HostCode {
    fn eq(&self, other: &Self) -> bool {
        (&self.text, self.main, &self.defines, &self.options)
            == (&other.text, other.main, &other.defines, &other.options)
            && Rc::ptr_eq(&self.files, &other.files)
    }
}

impl HostCode {
    pub fn apply(&mut self, action: HostAction) {
        let chosen = self.options.host_type.take();
        match action {
            HostAction::Type(name) => {
                self.options.host_type = name;
                self.parsed = self.parse();
                return;
            }
            HostAction::Text(text) => {
                (self.text, self.files, self.main) = (text.into(), Rc::default(), None)
            }
            HostAction::Lang(lang) => self.options.lang = lang,
            HostAction::Defines(text) => {
                self.options.defines = text
                    .split_whitespace()
                    .map(|word| word.trim_start_matches("-D").to_owned())
                    .filter(|it| !it.is_empty())
                    .collect();
                self.defines = text.into();
            }
            HostAction::Files(files) => self.add(files),
            HostAction::Main(place) => self.main = place,
        }
        self.parsed = self.parse();
        self.choices = self
            .parsed
            .as_deref()
            .and_then(|it| it.as_ref().ok())
            .map(host::HostCode::choices)
            .unwrap_or_default();
        if let Some(chosen) = chosen.filter(|name| self.choices.contains(name)) {
            self.apply(HostAction::Type(Some(chosen)));
        }
    }

    /// They join the files that are open. Headers alone leave the launcher as it is.
    fn add(&mut self, HostFiles(added): HostFiles) {
        let is_header = |path: &&String| HEADERS.contains(&extension(path));
        let paths = || added.iter().map(|(path, _)| path);
        let present = self.main.map(|main| &self.files.0[main].0);
        let main = match paths().filter(|path| !is_header(path)).collect::<Vec<_>>()[..] {
            [] => present
                .filter(|path| !is_header(path))
                .or(paths().next().filter(|_| added.len() == 1)),
            [only] => Some(only),
            _ => None,
        }
        .cloned();
        let kept = self.files.0.iter().filter(|(path, _)| paths().all(|new| new != path));
        let files = [kept.cloned().collect(), added].concat();
        self.main = files.iter().position(|(path, _)| Some(path) == main.as_ref());
        (self.text, self.files) = (AttrValue::default(), HostFiles(files).into());
    }

    fn parse(&self) -> Option<Rc<Result<host::HostCode, Error>>> {
        Some(Rc::new(match self.main.map(|main| &self.files.0[main]) {
            Some((_, bytes)) if host::is_binary(bytes) => {
                host::HostCode::of_binary(bytes, &self.options)
            }
            Some((path, bytes)) => {
                host::HostCode::of_source(path, &text::decode(bytes), &self.options, &*self.files)
            }
            None if self.text.trim().is_empty() => return None,
            None => host::HostCode::of_source("", &self.text, &self.options, &()),
        }))
    }

    /// The text that an error's span counts in.
    pub fn source(&self) -> String {
        self.main.map_or(self.text.to_string(), |main| text::decode(&self.files.0[main].1).into())
    }

    /// With the code that was given here, or else with what a link holds.
    pub fn compare(&self, subject: &Subject) -> Option<Result<HostComparison, Error>> {
        let kernel = subject.kernel();
        match self.parsed.as_deref() {
            Some(parsed) => {
                Some(parsed.as_ref().map_err(Error::clone).and_then(|code| code.compare(&kernel)))
            }
            None => subject
                .linked
                .as_ref()?
                .host
                .as_ref()
                .filter(|_| self.files.0.is_empty())
                .map(|host: &HostLayout| Ok(host.compare(&kernel))),
        }
    }
}

/// A page is given no folders to search, so a header is the one file whose path ends with its name.
impl Headers for HostFiles {
    fn find(&self, name: &str, beside: Option<&str>) -> Result<Option<String>, String> {
        let paths = || self.0.iter().map(|(path, _)| path);
        let own = beside.and_then(|file| crate::upload::beside(file, name));
        if let Some(path) = paths().find(|&path| Some(path) == own.as_ref()) {
            return Ok(Some(path.clone()));
        }
        let name = name.trim_start_matches(['.', '/']);
        // Files that are chosen one by one have lost their folders.
        let ends_with =
            |long: &str, short: &str| format!("/{long}").ends_with(&format!("/{short}"));
        match paths()
            .filter(|path| ends_with(path, name) || (beside.is_some() && ends_with(name, path)))
            .collect::<Vec<_>>()[..]
        {
            [] => Ok(None),
            [only] => Ok(Some(only.clone())),
            [first, second, ..] => {
                Err(format!("it could be {first} or {second}. Give only one of them"))
            }
        }
    }

    fn read(&self, path: &str) -> Result<String, String> {
        Ok(text::decode(&self.0.iter().find(|(own, _)| own == path).ok_or(path)?.1).into())
    }
}
