//! What stands before the data on a dump's lines: a rank, a label, or a count with no colon.

use alloc::{borrow::Cow, format, vec::Vec};

use super::line::{self, Kind, Line};
use super::{Error, after_0x, at, is_hex};
use crate::analysis::rank;

/// The lines without the prefix of a rank. `0: 00 60` could also start with an offset, but no two
/// lines share one.
pub fn without_ranks<'a>(
    lines: &'a [(usize, Cow<str>)],
) -> Result<Vec<(usize, Cow<'a, str>)>, Error> {
    let split = |text: &'a str| {
        let (prefix, rest) = rank::split(text);
        // Of `1: 0010: 00 60`, the last is the offset.
        let has_offset = matches!(line::kind(rest), Kind::Addressed { .. });
        match prefix.strip_suffix(':').and_then(|it| it.rsplit_once([' ', ':'])) {
            Some((outer, last)) if !has_offset && is_hex(last) => {
                let (prefix, rest) = text.trim_start().split_at(outer.len() + 1);
                (prefix.trim_end(), rest)
            }
            _ => (prefix, rest),
        }
    };
    let holds_data = |(_, rest): &(&str, &str)| {
        matches!(line::kind(rest), Kind::Addressed { .. } | Kind::Bare(_))
    };
    let data: Vec<_> = lines
        .iter()
        .map(|(number, text)| (*number, split(text)))
        .filter(|(_, it)| holds_data(it))
        .collect();
    let may_be_offset = |(prefix, rest): (&str, &str)| {
        is_hex(prefix.trim_end_matches(':')) && !matches!(line::kind(rest), Kind::Addressed { .. })
    };
    let first = data.first().map_or("", |(_, (prefix, _))| prefix);
    let is_shared = data.len() > 1 && data.iter().all(|(_, (prefix, _))| *prefix == first);
    let has_ranks = !first.is_empty() && (is_shared || !may_be_offset(data[0].1));
    if has_ranks
        && let Some((number, (other, _))) = data.iter().find(|(_, (prefix, _))| *prefix != first)
    {
        return Err(at(
            *number,
            format!(
                "it starts with `{other}`, and an earlier one with `{first}`. Keep one rank's lines"
            ),
        ));
    }
    let agent = lines
        .iter()
        .find(|(_, text)| super::is_agents_dump(text))
        .map(|(_, text)| rank::split(text).0);
    let strips = has_ranks || agent.is_some_and(|prefix| !prefix.is_empty());
    Ok(lines
        .iter()
        .map(|(number, text)| (*number, Cow::Borrowed(if strips { split(text).1 } else { text })))
        .collect())
}

/// Takes a first column that counts the bytes before it as offsets, however narrow it is.
pub fn find_counts(lines: &mut [Line]) {
    let rows: Vec<_> = (lines.iter().enumerate())
        .filter_map(|(place, line)| {
            if let Kind::Bare(text) = line.kind {
                Some((place, text.split_once([' ', '\t'])?))
            } else {
                None
            }
        })
        .collect();
    let size = |data: &str| {
        data.split_whitespace().take_while(|word| is_hex(word)).map(str::len).sum::<usize>() / 2
    };
    let Some(step) = rows
        .first()
        .map(|(_, (_, data))| size(data))
        .filter(|step| *step >= 4 && step.is_power_of_two())
    else {
        return;
    };
    let counts = |radix| {
        (0..)
            .zip(&rows)
            .all(|(row, (_, (count, _)))| usize::from_str_radix(count, radix) == Ok(row * step))
    };
    let is_set_apart =
        rows[0].1.1.split_whitespace().next().is_some_and(|word| word.len() < rows[0].1.0.len());
    if (rows.len() > 1 || is_set_apart) && (counts(16) || counts(10)) {
        for (place, (address, data)) in rows {
            lines[place].kind = Kind::Addressed { address, has_colon: true, data };
        }
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| c.is_whitespace() || ",;=:{}[]()\"'\\|".contains(c))
        .filter(|word| !word.is_empty())
}

/// The number of digits in a word of data.
pub fn width(word: &str) -> Option<usize> {
    let digits = after_0x(word).or(word.strip_prefix('x')).unwrap_or(word);
    (is_hex(digits) && digits.len().is_multiple_of(2)).then_some(digits.len())
}

pub fn first_width(data: &str) -> Option<usize> {
    width(words(data).next()?)
}

/// Whether prose has a run of what could be a dump's data in it.
pub fn holds_data(text: &str) -> bool {
    const RUN: usize = 4;
    const LONG_WORD: usize = 32;
    let widths: Vec<_> = words(text).map(width).collect();
    let is_run =
        |run: &[Option<usize>]| run[0].is_some_and(|width| run.len() >= RUN || width >= LONG_WORD);
    widths.chunk_by(|a, b| a == b).any(is_run)
        || after_label(text).is_some_and(|data| words(data).count() > 1 || text.contains('{'))
}

/// What follows `args =`, `kernarg:` or `char segment[] = {`, if it is all data.
pub fn after_label(text: &str) -> Option<&str> {
    let text = text.split("//").next().unwrap_or(text);
    let data = text[text.rfind(['=', '{']).or_else(|| text.rfind(": "))? + 1..]
        .trim()
        .trim_start_matches("b'");
    let is_data = words(data).all(|word| width(word).is_some()) && !data.contains(':');
    (is_data && words(data).next().is_some()).then_some(data)
}
