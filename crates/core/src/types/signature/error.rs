//! Why a text cannot be laid out, and where.

use alloc::{format, string::String};
use alloc::{sync::Arc, vec::Vec};
use core::ops::Range;

use super::sources::SourceFile;

/// Characters of the line that an excerpt shows on each side of the place.
const CONTEXT: usize = 36;

/// Why declarations cannot be laid out.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
#[non_exhaustive]
pub struct Error {
    /// The cause, then what to do.
    pub message: String,
    /// Bytes of the text, or of the [header](Self::header).
    pub span: Range<usize>,
    /// What the message offers to choose from.
    pub choices: Vec<String>,
    pub(super) header: Option<Arc<SourceFile>>,
    /// Whether a name is undefined, which a missing header or a condition may explain.
    pub(super) is_undefined: bool,
}

impl Error {
    /// `span` is the bytes of the text that are at fault.
    pub fn new(message: impl Into<String>, span: Range<usize>) -> Self {
        Self {
            message: message.into(),
            span,
            choices: Vec::new(),
            header: None,
            is_undefined: false,
        }
    }

    /// The path of the included file that is at fault, if one is.
    pub fn header(&self) -> Option<&str> {
        Some(&self.header.as_ref()?.path)
    }

    pub(crate) fn of_undefined_name(self) -> Self {
        Self { is_undefined: true, ..self }
    }

    /// Two lines: the numbered line of `text` that is at fault, and carets under the place.
    /// Empty if no one place is.
    pub fn excerpt(&self, text: &str) -> String {
        if self.span == (0..0) {
            return String::new();
        }
        let text = self.header.as_ref().map_or(text, |header| &header.text);
        let (before, rest) = text.split_at_checked(self.span.start).unwrap_or((text, ""));
        let number = format!("{}", before.replace("\r\n", "\n").split(['\n', '\r']).count());
        let before = before.rsplit(['\n', '\r']).next().unwrap_or_default();
        let before = before.trim_start_matches('\u{feff}').trim_start();
        let rest = rest.split(['\n', '\r']).next().unwrap_or_default();
        let marked = rest.get(..self.span.len()).unwrap_or(rest).chars().count().clamp(1, CONTEXT);

        let hidden = before.chars().count().saturating_sub(CONTEXT);
        let mut line = String::from(if hidden > 0 { "…" } else { "" });
        line.extend(before.chars().skip(hidden));
        let indent = " ".repeat(line.chars().count());
        line.extend(rest.chars().take(CONTEXT));
        if rest.chars().nth(CONTEXT).is_some() {
            line.push('…');
        }
        let (line, margin) = (line.replace(char::is_control, " "), " ".repeat(number.len()));
        format!("{number} | {line}\n{margin} | {indent}{}", "^".repeat(marked))
    }
}
