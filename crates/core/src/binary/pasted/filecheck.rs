//! FileCheck directives: `; PREFIX-NEXT: pattern`.

use super::entry::KeyValue;

/// How a line stands to the one before it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Step {
    /// Not a directive: the text itself.
    Plain,
    Next,
    /// Any number of lines may lie between.
    Later,
    AnyOrder,
}

pub struct Directive<'a> {
    pub prefix: &'a str,
    /// `None` if it states no line of the output.
    pub step: Option<Step>,
    pub pattern: &'a str,
}

pub fn parse(line: &str) -> Option<Directive<'_>> {
    let line = line.trim_start();
    let comment = line.trim_start_matches([';', '/', '#']);
    let (word, pattern) = comment.trim_start().split_once(':')?;
    let word = word.trim_end_matches("{LITERAL}");
    let is_name = word.starts_with(|c: char| c.is_ascii_alphabetic())
        && word.bytes().all(|c| c.is_ascii_alphanumeric() || b"-_".contains(&c));
    let is_marked = comment.len() < line.len() || !word.contains(char::is_lowercase);
    if !is_name || !is_marked || KeyValue::parse(0, comment).is_some() {
        return None;
    }
    let (prefix, step) = match word.rsplit_once('-') {
        Some((prefix, "NEXT")) => (prefix, Some(Step::Next)),
        Some((prefix, "LABEL")) => (prefix, Some(Step::Later)),
        Some((prefix, "DAG")) => (prefix, Some(Step::AnyOrder)),
        Some((prefix, "NOT" | "SAME" | "EMPTY")) => (prefix, None),
        _ if matches!(word, "RUN" | "COM" | "FIXME" | "TODO" | "XFAIL") => (word, None),
        _ => (word.split("-COUNT-").next()?, Some(Step::Later)),
    };
    Some(Directive { prefix, step, pattern })
}
