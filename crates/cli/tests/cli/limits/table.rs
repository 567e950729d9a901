//! The documentation gives every limit, with its value.

use kernarg_render::plain::thousands;

const SOURCE: &str = include_str!("../../../../core/src/model/limits.rs");
const DOCUMENT: &str = include_str!("../../../../../docs/limits.md");

/// Reads `16_384` or `16 << 20`, and spells it as the table does.
fn spelled(expression: &str, is_bytes: bool) -> String {
    let number = |digits: &str| thousands(digits.replace('_', "").parse().unwrap());
    match expression.split_once(" << ") {
        None => number(expression),
        Some((count, "10")) => format!("{} Ki", number(count)),
        Some((count, "20")) if !is_bytes => thousands(count.parse::<usize>().unwrap() << 20),
        Some((count, "20")) => format!("{} Mi", number(count)),
        Some((count, "30")) => format!("{} Gi", number(count)),
        Some(_) => panic!("cannot spell {expression}"),
    }
}

#[test]
fn the_table_has_a_row_for_each_limit_and_no_other() {
    let between = |text: &'static str, start, end| text.split_once(start)?.1.split(end).next();
    let row = |item: &'static str| {
        let name = item.split_whitespace().next()?;
        let counts = between(item, "\"", "\"")?;
        let max = spelled(between(item, " = ", ",")?, counts.starts_with("bytes"));
        let words = format!("{max} {counts}").replace("i bytes", "iB");
        Some(format!("| `{name}` | {words} |"))
    };
    let rows: Vec<_> = SOURCE
        .lines()
        .filter(|line| line.ends_with("\";"))
        .map(|item| row(item).unwrap())
        .collect();
    let missing: Vec<_> = rows.iter().filter(|row| !DOCUMENT.contains(*row)).collect();
    assert!(missing.is_empty(), "docs/limits.md lacks {missing:#?}");
    let is_row = |line: &&str| line.starts_with("| `") && line[3..].starts_with(char::is_uppercase);
    assert_eq!(DOCUMENT.lines().filter(is_row).count(), rows.len());
}
