//! Numbers, text and findings as links and traces spell them.

use alloc::{string::String, vec::Vec};

use gimli::{EndianSlice, LittleEndian, leb128};

use super::Error;
use crate::analysis::check::{Code, Finding};
use crate::model::limits;

// UTF-8 uses neither byte. A terminator compresses better than a length does.
const END_OF_TEXT: u8 = 0xff;
const NO_TEXT: u8 = 0xfe;

#[derive(Default)]
pub struct WireWriter(pub Vec<u8>);

impl WireWriter {
    /// Unsigned LEB128.
    pub fn number(&mut self, number: impl Into<u64>) {
        self.0.extend(leb128::write::Leb128::unsigned(number.into()).bytes());
    }

    pub fn optional(&mut self, number: Option<impl Into<u64>>) {
        self.number(number.map_or(0, |number| number.into() + 1));
    }

    pub fn text(&mut self, text: &str) -> Result<(), Error> {
        limits::NAME_LENGTH.check(text.len() as u64)?;
        self.0.extend(text.bytes().chain([END_OF_TEXT]));
        Ok(())
    }

    pub fn optional_text(&mut self, text: Option<&str>) -> Result<(), Error> {
        match text {
            Some(text) => self.text(text)?,
            None => self.0.push(NO_TEXT),
        }
        Ok(())
    }

    pub fn finding(&mut self, finding: &Finding) -> Result<(), Error> {
        let Finding { code, bytes, title, message } = finding;
        self.optional(bytes.as_ref().map(|bytes| bytes.start));
        if let Some(bytes) = bytes {
            self.number(bytes.end);
        }
        [code.name(), title, message].into_iter().try_for_each(|text| self.text(text))
    }

    /// An empty section is left out.
    pub fn section(&mut self, tag: u64, body: Self) {
        if !body.0.is_empty() {
            self.number(tag);
            self.number(body.0.len() as u64);
            self.0.extend(body.0);
        }
    }
}

pub struct WireReader<'a>(pub &'a [u8]);

const ENDS_EARLY: Error = Error::Malformed("a section ends early");
const OUT_OF_RANGE: Error = Error::Malformed("a number is out of range");

impl<'a> WireReader<'a> {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn take(&mut self, count: usize) -> Result<&'a [u8], Error> {
        self.0.split_off(..count).ok_or(ENDS_EARLY)
    }

    pub fn number<T: TryFrom<u64>>(&mut self) -> Result<T, Error> {
        let mut rest = EndianSlice::new(self.0, LittleEndian);
        let number = leb128::read::unsigned(&mut rest).map_err(|error| match error {
            gimli::Error::UnexpectedEof(_) => ENDS_EARLY,
            _ => OUT_OF_RANGE,
        })?;
        self.0 = rest.slice();
        T::try_from(number).map_err(|_| OUT_OF_RANGE)
    }

    pub fn optional<T: TryFrom<u64>>(&mut self) -> Result<Option<T>, Error> {
        let number = self.number::<u64>()?.checked_sub(1);
        number.map(|number| T::try_from(number).map_err(|_| OUT_OF_RANGE)).transpose()
    }

    pub fn text(&mut self) -> Result<String, Error> {
        let length = memchr::memchr(END_OF_TEXT, self.0).ok_or(ENDS_EARLY)?;
        limits::NAME_LENGTH.check(length as u64)?;
        let text = str::from_utf8(&self.take(length + 1)?[..length]);
        text.map(String::from).map_err(|_| Error::Malformed("a name is not UTF-8"))
    }

    pub fn optional_text(&mut self) -> Result<Option<String>, Error> {
        match self.0 {
            [NO_TEXT, ..] => self.take(1).map(|_| None),
            _ => self.text().map(Some),
        }
    }

    pub fn finding(&mut self) -> Result<Finding, Error> {
        let bytes =
            self.optional()?.map(|start| self.number().map(|end| start..end)).transpose()?;
        // One from a later version is still a warning about the launch.
        let code = Code::parse(&self.text()?).unwrap_or(Code::LaunchMismatch);
        Ok(Finding::new(code, bytes, self.text()?, self.text()?))
    }

    pub fn section(&mut self) -> Result<(u64, Self), Error> {
        let (tag, length) = (self.number()?, self.number()?);
        Ok((tag, Self(self.take(length)?)))
    }
}
