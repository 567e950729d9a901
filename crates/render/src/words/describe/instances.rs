//! The part in which the names of two instances of a template differ.

use kernarg_core::names::split_template;

use crate::escape::plain::fit_middle;

/// A name this short is given whole.
const SHORT: usize = 40;
const DEEPEST: usize = 16;
const PART_COLUMNS: usize = 80;

/// Both names, with `…` for the template arguments that they share: `gemm<…, 64>`.
pub fn differing_parts(names: [&str; 2]) -> [String; 2] {
    if names.iter().all(|name| name.len() <= SHORT) {
        names.map(String::from)
    } else {
        shortened(names, DEEPEST)
    }
}

fn shortened(names: [&str; 2], depth: usize) -> [String; 2] {
    let [Some((head, old)), Some((new_head, new))] =
        names.map(|name| split_template(name).filter(|_| depth > 0))
    else {
        return from_first_difference(names);
    };
    if head != new_head {
        return [head, new_head].map(|head| format!("{}<…>", fit_middle(head, PART_COLUMNS)));
    }
    let mut lists = [Vec::new(), Vec::new()];
    for place in 0..old.len().max(new.len()) {
        let parts = match (old.get(place), new.get(place)) {
            (Some(old), Some(new)) if old == new => ["…", "…"].map(|it| Some(it.to_owned())),
            (Some(old), Some(new)) => shortened([old, new], depth - 1).map(Some),
            (old, new) => [old, new].map(|extra| Some(fit_middle(extra?, PART_COLUMNS))),
        };
        for (list, part) in lists.iter_mut().zip(parts) {
            list.extend(part);
        }
    }
    lists.map(|mut list| {
        list.dedup_by(|a, b| a == "…" && b == "…");
        format!("{}<{}>", fit_middle(head, PART_COLUMNS), list.join(", "))
    })
}

/// Cutting the middle out of a long name could cut out all that differs.
fn from_first_difference(names: [&str; 2]) -> [String; 2] {
    const CONTEXT: usize = 24;
    let shared = names[0].chars().zip(names[1].chars()).take_while(|(old, new)| old == new).count();
    let skipped = if names.iter().all(|name| name.len() <= PART_COLUMNS) {
        0
    } else {
        shared.saturating_sub(CONTEXT)
    };
    names.map(|name| {
        fit_middle(
            &"…".chars().take(skipped).chain(name.chars().skip(skipped)).collect::<String>(),
            PART_COLUMNS,
        )
    })
}
