//! Source text that is given as an argument, as `@FILE` or on standard input.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use kernarg_core::{limits, signature};

use crate::failure::Failure;

#[derive(Clone, Copy, Default, clap::ValueEnum)]
pub enum Lang {
    #[default]
    Hip,
    Opencl,
}

impl From<Lang> for signature::Lang {
    fn from(lang: Lang) -> Self {
        match lang {
            Lang::Hip => Self::Hip,
            Lang::Opencl => Self::OpenCl,
        }
    }
}

pub struct Declarations {
    /// What messages call it.
    pub name: String,
    pub text: String,
}

impl Declarations {
    /// What messages call text that comes from no file.
    pub const TEXT: &str = "the declaration";

    /// For host code that has no text.
    pub fn unwritten(name: &str) -> Self {
        Self { name: name.into(), text: String::new() }
    }

    pub fn read(argument: &str) -> Result<Self, Failure> {
        let (name, bytes) = match argument.strip_prefix('@').unwrap_or(argument) {
            "-" => ("standard input", head(io::stdin())),
            path if path != argument => (path, File::open(path).and_then(head)),
            path if Path::new(path).is_file() => {
                return Err(Failure::of_input(path, format!("to read this file, write @{path}")));
            }
            text => (Self::TEXT, Ok(text.into())),
        };
        Self::of_bytes(name, &bytes.map_err(|error| Failure::of_input(name, error))?)
    }

    pub fn of_bytes(name: &str, bytes: &[u8]) -> Result<Self, Failure> {
        let size = limits::SIGNATURE_SIZE.check(bytes.len() as u64);
        size.map_err(|cause| Failure::of_input(name, cause))?;
        Ok(Self { name: name.into(), text: kernarg_core::text::decode(bytes).into() })
    }

    pub fn failure(&self, error: &signature::Error) -> Failure {
        let excerpt = error.excerpt(&self.text);
        let details = excerpt.lines().map(String::from).chain(error.choices.iter().cloned());
        Failure::of_input(error.header().unwrap_or(&self.name), error).with_details(details)
    }
}

/// Enough to tell whether it is past the limit.
fn head(reader: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    reader.take(limits::SIGNATURE_SIZE.max + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}
