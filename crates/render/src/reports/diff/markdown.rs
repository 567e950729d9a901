//! A comparison or a report as a review comment. Each is complete without its links.

use kernarg_core::Layout;
use kernarg_core::diff::{Class, Comparison, Item, compare_kernels};
use kernarg_core::link::Side;
use kernarg_core::names::Demangled;

use super::{KernelChange, Report, Row, Topic, rows, verdict};
use crate::escape::markdown::{code, text};
use crate::escape::plain::{count, fit_middle, thousands};
use crate::words::describe;

/// GitHub refuses a comment of more than 65,536 characters. The rest is for the last lines, and
/// for what a script adds.
const BUDGET: usize = 60_000;
const LONGEST_URL: usize = 16_000;
const NAME_COLUMNS: usize = 120;
const MESSAGE_COLUMNS: usize = 1_000;
const MOST_FAMILIES: usize = 8;

/// One comparison.
pub fn markdown(old: &Side, new: &Side, url: Option<&str>) -> String {
    let [from, to] = [old, new].map(|side| name(&Demangled::new(&side.kernel.name).name));
    let title = if from == to { from } else { format!("{from} → {to}") };
    let [from, to] = [old, new].map(|side| {
        let layout = &side.kernel.layout;
        let target = side.target.as_deref().map(|target| name(target) + ", ").unwrap_or_default();
        let projected = layout.projected_from.map(|from| format!(" (projected from v{from})"));
        let version = describe::version(layout.version) + &projected.unwrap_or_default();
        format!("{target}{version}, {} bytes", layout.size())
    });
    let mut page = format!("### {title}\n\nOld: {from}. New: {to}.\n\n");
    let link = link("Open this comparison in Kernarg", url).map(|link| format!("{link}\n"));
    let link = link.unwrap_or_default();
    let room = BUDGET.saturating_sub(page.len() + link.len());
    let differences = compare_kernels(&old.kernel, &new.kernel);
    page += &comparison([&old.kernel.layout, &new.kernel.layout], &differences, room);
    (page + &link).trim_end().to_owned() + "\n"
}

/// A whole report. `url` gives the link to an entry's layouts, and is asked only for those shown.
pub fn report_markdown(
    report: &Report,
    items: [&[Item]; 2],
    url: impl Fn(&KernelChange) -> Option<String>,
) -> String {
    let mut page = format!("### Kernel ABI\n\n{}\n\n", text(&report.summary()));
    page.extend(super::projection_note(items).map(|note| format!("{note}\n\n")));
    let (mut class, mut left_out) = (None, 0);
    for topic in report.topics() {
        let with = |links: bool| of_topic(&topic, &|entry| links.then(|| url(entry)).flatten());
        let mut sections = [true, false].into_iter().filter(|_| left_out == 0).map(with);
        match sections.find(|section| page.len() + section.len() <= BUDGET) {
            Some(section) => {
                if class.replace(topic.class) != Some(topic.class) {
                    page = format!("{}\n\n#### {}\n\n", page.trim_end(), heading(topic.class));
                }
                page += &section;
            }
            None => left_out += topic.entries.len(),
        }
    }
    if left_out > 0 {
        let changes = count(left_out, "more change");
        page += &format!("\nNo room for {changes}. `kernarg diff --all` lists every one.\n");
    }
    if let Some((layouts, differences)) = report.sole_comparison(items) {
        let room = BUDGET.saturating_sub(page.len());
        page += &format!("\n{}", comparison(layouts, &differences, room));
    }
    page.trim_end().to_owned() + "\n"
}

fn heading(class: Class) -> &'static str {
    match class {
        Class::Breaking => "Breaking: callers must change",
        Class::Runtime => "Runtime: matters to code that builds the segment itself",
        Class::Harmless => "Harmless",
    }
}

fn of_topic(topic: &Topic, url: &impl Fn(&KernelChange) -> Option<String>) -> String {
    let families = topic.families();
    let mut section = format!("- **{}**", prose(&topic.title));
    if !families.is_empty() {
        section += &format!(" ({})", prose(&topic.extent()));
    }
    section += "\n";
    // One link for each distinct change: kernels with the same message show the same thing.
    let mut linked = Vec::new();
    for (family, entries) in families.iter().take(MOST_FAMILIES) {
        let first = entries[0];
        section += &format!("  - {}", name(family));
        if entries.len() > 1 {
            section += &format!(" ×{}", thousands(entries.len()));
        }
        if topic.example().is_some() {
            let is_shared = entries.iter().all(|entry| entry.message == first.message);
            let lead = if is_shared { ":" } else { ", the first:" };
            section += &format!("{lead} {}", prose(&first.message));
        }
        if !linked.contains(&&first.message) {
            linked.push(&first.message);
            let label = if first.old.and(first.new).is_some() { "compare" } else { "layout" };
            section.extend(link(label, url(first).as_deref()).map(|link| format!(" · {link}")));
        }
        section += "\n";
    }
    let unnamed: usize = families.iter().skip(MOST_FAMILIES).map(|(_, all)| all.len()).sum();
    if unnamed > 0 {
        section += &format!("  - and {} more\n", thousands(unnamed));
    }
    section
}

/// The verdict, and as much of the table as `room` bytes hold.
fn comparison([old, new]: [&Layout; 2], comparison: &Comparison, room: usize) -> String {
    let verdict = verdict(old, new, comparison);
    let mut page = format!("**{}** {}\n\n", text(&verdict.headline), text(&verdict.sentence));
    let rows = rows(old, new, comparison);
    if rows.is_empty() {
        return page;
    }
    page += "| Change | Field | Old | New | In the block |\n|---|---|--:|--:|--:|\n";
    for (place, row) in rows.iter().enumerate() {
        let line = of_row(row);
        if page.len() + line.len() > room {
            return page + &format!("\nNo room for {}.\n\n", count(rows.len() - place, "more row"));
        }
        page += &line;
    }
    page + "\n"
}

fn of_row(row: &Row) -> String {
    let field = if row.label.is_some() { name(&row.name) } else { text(&row.name) };
    let (old, new) = (text(&row.old), text(&row.new));
    format!("| {} | {field} | {old} | {new} | {} |\n", row.change, row.in_block)
}

fn name(name: &str) -> String {
    code(&fit_middle(name, NAME_COLUMNS))
}

fn prose(words: &str) -> String {
    text(&fit_middle(words, MESSAGE_COLUMNS))
}

fn link(label: &str, url: Option<&str>) -> Option<String> {
    url.filter(|url| url.len() <= LONGEST_URL).map(|url| crate::escape::markdown::link(label, url))
}
