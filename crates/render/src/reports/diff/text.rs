//! A report for a terminal.

use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use kernarg_core::Layout;
use kernarg_core::diff::{Class, Comparison, Item};
use kernarg_core::names::Demangled;

use super::{KernelChange, Report, Row, Topic, rows, verdict};
use crate::escape::plain::{self, COLUMNS, count, fit_middle};

const INDENT: usize = 10;
const MOST_TOPICS_IN_A_CLASS: usize = 12;
const MOST_FAMILIES: usize = 4;
const MOST_ROWS: usize = 40;

/// Writes the report with colour codes: in brief, or with `all` every entry. An empty report
/// writes nothing.
pub fn text(
    out: &mut impl Write,
    report: &Report,
    items: [&[Item]; 2],
    all: bool,
) -> io::Result<()> {
    let mut is_cut = false;
    if all {
        report.entries.iter().try_for_each(|entry| in_full(out, entry, items))?;
    } else {
        for topics in report.topics().chunk_by(|a, b| a.class == b.class) {
            is_cut |= in_brief(out, topics)?;
        }
    }
    if let Some((layouts, differences)) = report.sole_comparison(items) {
        is_cut |= comparison(out, layouts, &differences, all)?;
    }
    if !report.entries.is_empty() {
        writeln!(out, "{}", textwrap::fill(&report.summary(), COLUMNS))?;
    }
    if is_cut {
        writeln!(out, "--all lists every change, and -k NAME shows one kernel's table.")?;
    }
    Ok(())
}

fn in_full(out: &mut impl Write, entry: &KernelChange, items: [&[Item]; 2]) -> io::Result<()> {
    heading(out, entry.class, &entry.message)?;
    if let Some(item) = entry.item(items).filter(|_| !entry.is_whole_target) {
        writeln!(out, "{:INDENT$}{}", "", plain::safe(&Demangled::new(item.name).to_string()))?;
        if !entry.targets.is_empty() {
            indented(out, &format!("on {}", entry.targets.join(", ")))?;
        }
    }
    writeln!(out)
}

/// Writes the topics of one class, and tells whether that leaves anything out.
fn in_brief(out: &mut impl Write, topics: &[Topic]) -> io::Result<bool> {
    let (shown, rest) = topics.split_at(topics.len().min(MOST_TOPICS_IN_A_CLASS));
    let mut is_cut = !rest.is_empty();
    for topic in shown {
        heading(out, topic.class, &topic.title)?;
        let families = topic.families();
        if !families.is_empty() {
            indented(out, &format!("{}:", topic.extent()))?;
        }
        for (name, entries) in families.iter().take(MOST_FAMILIES) {
            let times =
                (entries.len() > 1).then(|| format!(" ×{}", plain::thousands(entries.len())));
            let times = times.unwrap_or_default();
            let name = fit_middle(name, COLUMNS - INDENT - 2 - plain::width(&times));
            writeln!(out, "{:INDENT$}  {name}{times}", "")?;
        }
        let unnamed: usize = families.iter().skip(MOST_FAMILIES).map(|(_, all)| all.len()).sum();
        if unnamed > 0 {
            writeln!(out, "{:INDENT$}  and {} more", "", plain::thousands(unnamed))?;
        }
        if let Some(example) = topic.example() {
            indented(out, &format!("The first: {}", example.message))?;
        }
        is_cut |= topic.example().is_some() || families.len().min(MOST_FAMILIES) < topic.kernels();
        writeln!(out)?;
    }
    if let Some(first) = rest.first() {
        let changes = rest.iter().map(|topic| topic.entries.len()).sum();
        heading(out, first.class, &format!("and {}", count(changes, "other change")))?;
        writeln!(out)?;
    }
    Ok(is_cut)
}

/// Writes the table and verdict, and tells whether that leaves rows out.
fn comparison(
    out: &mut impl Write,
    [old, new]: [&Layout; 2],
    comparison: &Comparison,
    all: bool,
) -> io::Result<bool> {
    let rows = rows(old, new, comparison);
    if rows.is_empty() {
        return Ok(false);
    }
    let shown = if all { rows.len() } else { rows.len().min(MOST_ROWS) };
    table(out, &rows[..shown])?;
    if shown < rows.len() {
        writeln!(out, "and {}", count(rows.len() - shown, "more row"))?;
    }
    let verdict = verdict(old, new, comparison);
    let words = format!("{} {}", verdict.headline, verdict.sentence);
    writeln!(out, "\n{}\n", textwrap::fill(&words, COLUMNS))?;
    Ok(shown < rows.len())
}

fn table(out: &mut impl Write, rows: &[Row]) -> io::Result<()> {
    let cells = |row: &Row| {
        let fitted = [(&row.name, 22), (&row.old, 14), (&row.new, 14), (&row.in_block, 13)];
        let [name, old, new, in_block] = fitted.map(|(cell, columns)| fit_middle(cell, columns));
        [row.change.into(), name, old, new, in_block]
    };
    let titles = ["Change", "Field", "Old", "New", "In the block"].map(String::from);
    let lines: Vec<[String; 5]> = [titles].into_iter().chain(rows.iter().map(cells)).collect();
    let widths: [usize; 5] = std::array::from_fn(|column| {
        lines.iter().map(|line| plain::width(&line[column])).max().unwrap_or(0)
    });
    lines.iter().try_for_each(|line| {
        let padded = |(cell, width): (&String, usize)| {
            format!("{cell}{}", " ".repeat(width + 2 - plain::width(cell)))
        };
        writeln!(out, "{}", line.iter().zip(widths).map(padded).collect::<String>().trim_end())
    })
}

fn heading(out: &mut impl Write, class: Class, title: &str) -> io::Result<()> {
    let colour = match class {
        Class::Breaking => AnsiColor::Red,
        Class::Runtime => AnsiColor::Yellow,
        Class::Harmless => AnsiColor::Green,
    };
    let style = Style::new().bold().fg_color(Some(colour.into()));
    writeln!(out, "{style}{:INDENT$}{style:#}{}", class.name(), wrapped(title))
}

fn indented(out: &mut impl Write, text: &str) -> io::Result<()> {
    writeln!(out, "{:INDENT$}{}", "", wrapped(text))
}

/// Symbols and target ids stay whole, so that they can be searched for.
fn wrapped(text: &str) -> String {
    let options = textwrap::Options::new(COLUMNS - INDENT)
        .break_words(false)
        .word_splitter(textwrap::WordSplitter::NoHyphenation);
    textwrap::wrap(text, options).join(&format!("\n{:INDENT$}", ""))
}
