//! Text as it is copied from a terminal, a CI log, a mail or a Markdown page.

pub mod integer;
mod margin;

use alloc::{borrow::Cow, string::String};

use anstyle_parse::{DefaultCharAccumulator, Parser, Perform};

use crate::model::limits;

/// UTF-8, or what a byte order mark says, so it takes the UTF-16 that PowerShell writes.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// The cleaned lines of `text`, numbered from 1. Markdown fences are left out.
pub fn lines(text: &str) -> impl Iterator<Item = (usize, Cow<'_, str>)> {
    cleaned(raw_lines(text).map(Cow::Borrowed))
}

pub(crate) fn raw_lines(text: &str) -> impl Iterator<Item = &str> {
    text.split_terminator('\n').flat_map(|line| line.trim_end_matches('\r').split('\r'))
}

/// As [`lines`], from lines that are split already.
pub(crate) fn cleaned<'a>(
    lines: impl Iterator<Item = Cow<'a, str>>,
) -> impl Iterator<Item = (usize, Cow<'a, str>)> {
    let mut lines = (1..).zip(lines).peekable();
    let whole = core::iter::from_fn(move || {
        let (number, mut line) = lines.next()?;
        while (line.len() as u64) < limits::TEXT_LINE.max
            && let Some(more) = lines.peek().and_then(|(_, next)| margin::continuation(next))
        {
            line.to_mut().push_str(more);
            lines.next();
        }
        Some((number, line))
    });
    whole.filter_map(|(number, line)| match line {
        Cow::Borrowed(line) => Some((number, clean(line)?)),
        Cow::Owned(line) => Some((number, clean(&line)?.into_owned().into())),
    })
}

/// One line without what copying added to it. Its indentation stays. `None` for a Markdown fence.
pub fn clean(line: &str) -> Option<Cow<'_, str>> {
    let cleaned = match line.is_ascii() && !line.contains('\x1b') {
        true => Cow::Borrowed(margin::strip(line)),
        false => {
            Cow::Owned(margin::strip(&visible(&margin::without_buildkite_stamps(line))).into())
        }
    };
    (!is_fence(cleaned.trim_start())).then_some(cleaned)
}

/// A compiler underlines with tildes too, but then the line has a caret.
fn is_fence(line: &str) -> bool {
    let is_language = |rest: &str| !rest.contains(['`', '^']);
    ['`', '~'].into_iter().any(|mark| {
        let rest = line.trim_start_matches(mark);
        line.len() - rest.len() >= 3 && is_language(rest)
    })
}

/// What a terminal or a browser shows of the line.
fn visible(line: &str) -> String {
    let mut parser = Parser::<DefaultCharAccumulator>::new();
    let mut shown = Visible(String::with_capacity(line.len()));
    line.bytes().for_each(|byte| parser.advance(&mut shown, byte));
    shown.0
}

struct Visible(String);

impl Perform for Visible {
    fn print(&mut self, character: char) {
        match character {
            '\u{feff}' | '\u{200b}'..='\u{200f}' | '\u{2060}' => {}
            '\u{a0}' | '\u{2000}'..='\u{200a}' | '\u{202f}' | '\u{3000}' => self.0.push(' '),
            _ => self.0.push(character),
        }
    }

    fn execute(&mut self, control: u8) {
        self.0.push(control.into());
    }
}
