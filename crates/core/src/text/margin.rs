//! What mail programs and CI services put before each line.

use alloc::{borrow::Cow, string::String};

/// The line without its quote marks and log prefixes, however they nest.
pub(super) fn strip(line: &str) -> &str {
    let line = without_quote_marks(line.trim_end());
    let line = after_job_and_step(line).unwrap_or(line);
    let line = after_timestamp(line.trim_start())
        .map_or(line, |rest| without_quote_marks(after_gitlab_stream(rest).unwrap_or(rest)));
    after_build_step(line.trim_start()).unwrap_or(line)
}

fn without_quote_marks(mut line: &str) -> &str {
    while let Some(rest) = line.trim_start().strip_prefix('>') {
        line = rest.strip_prefix(' ').unwrap_or(rest);
    }
    line
}

/// `gh run view --log` puts both before the timestamp, each with a tab.
fn after_job_and_step(line: &str) -> Option<&str> {
    let rest = line.splitn(3, '\t').nth(2)?;
    after_shape(rest, "0000-00-00T").and(Some(rest))
}

/// After `2025-01-31T12:00:00.123Z `, `[2025-01-31 12:00:00] `, `[12:00:00] ` or `12:00:00 `.
fn after_timestamp(line: &str) -> Option<&str> {
    let bracketed = line.strip_prefix('[');
    let stamp = bracketed.unwrap_or(line);
    let time = after_shape(stamp, "0000-00-00").and_then(|rest| rest.strip_prefix(['T', ' ']));
    let rest = after_shape(time.unwrap_or(stamp), "00:00:00")?;
    let rest = rest.trim_start_matches(|c: char| c.is_ascii_digit() || ".,:+-Z".contains(c));
    after_gap(if bracketed.is_some() { rest.strip_prefix(']')? } else { rest })
}

/// After GitLab's `01O `: a stream's number, and `O` for output or `E` for errors.
fn after_gitlab_stream(text: &str) -> Option<&str> {
    let rest = after_shape(text, "00")?.strip_prefix(['O', 'E'])?;
    rest.strip_prefix('+').or_else(|| after_gap(rest))
}

/// What a line adds to the one before it. GitLab marks with `+` where output came in two pieces.
pub(super) fn continuation(line: &str) -> Option<&str> {
    after_shape(line, "0000-00-00T00:00:00.000000Z 00")?.strip_prefix(['O', 'E'])?.strip_prefix('+')
}

/// After `#12 3.456 `: the step of a Docker build, and its seconds.
fn after_build_step(line: &str) -> Option<&str> {
    fn after_digits(text: &str) -> Option<&str> {
        after_shape(text, "0").map(|rest| rest.trim_start_matches(|c: char| c.is_ascii_digit()))
    }
    let seconds = after_digits(line.strip_prefix('#')?)?.strip_prefix(' ')?;
    after_gap(after_digits(after_digits(seconds)?.strip_prefix('.')?)?)
}

/// Buildkite's timestamps are escape sequences that end in a bell. A terminal's parser would wait
/// for another end, and swallow the line.
pub(super) fn without_buildkite_stamps(line: &str) -> Cow<'_, str> {
    const STAMP: &str = "\x1b_bk;";
    let Some((start, rest)) = line.split_once(STAMP) else { return line.into() };
    let texts = rest.split(STAMP).map(|part| part.split_once('\x07').map_or("", |(_, text)| text));
    [start].into_iter().chain(texts).collect::<String>().into()
}

fn after_gap(text: &str) -> Option<&str> {
    if text.is_empty() { Some(text) } else { text.strip_prefix([' ', '\t']) }
}

/// In `shape`, `0` stands for any digit.
fn after_shape<'a>(text: &'a str, shape: &str) -> Option<&'a str> {
    let (head, rest) = text.split_at_checked(shape.len())?;
    let fits = |(have, want): (u8, u8)| have == want || (want == b'0' && have.is_ascii_digit());
    head.bytes().zip(shape.bytes()).all(fits).then_some(rest)
}
