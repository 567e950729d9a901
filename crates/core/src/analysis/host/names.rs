//! Which names stand for the same argument, and which only for room.

use alloc::{string::String, vec::Vec};

use hashbrown::HashMap;

use super::item::Item;
use crate::analysis::check::is_called_padding;

const PREFIXES: [&str; 9] = ["ptr_", "p_", "d_", "dev_", "device_", "m_", "s_", "arg_", "ptr"];
const SUFFIXES: [&str; 6] = ["_ptr", "Ptr", "_addr", "_d", "_dev", "_device"];

/// Whether a member only takes up room: `pad`, `reserved2`, `_p0`, `_`, or if it `is_bulk`, as an array
/// or a struct is, anything that starts with an underscore.
pub fn is_filler(path: &str, is_bulk: bool) -> bool {
    let is_numbered = |part: &str| {
        part.strip_prefix('_').is_some_and(|rest| {
            let stem = rest.trim_end_matches(|c: char| c.is_ascii_digit());
            stem.len() < rest.len() && stem.len() <= 2 || rest.bytes().all(|byte| byte == b'_')
        })
    };
    is_called_padding(path)
        || path.split('.').any(is_numbered)
        || (is_bulk && path.starts_with('_'))
}

/// Whether a word for filler is also what real arguments are called.
pub fn may_be_value(name: &str) -> bool {
    !name.starts_with('_') && ["pad", "padding", "gap"].contains(&&*exact_key(name))
}

/// The name less what an identifier cannot hold, and what clang adds to a coerced argument.
fn exact_key(name: &str) -> String {
    let key: String = name.chars().filter(|c| c.is_alphanumeric()).collect();
    key.strip_suffix("coerce").map_or_else(|| key.clone(), String::from)
}

/// The same, less its case and an affix such as `ptr_`.
pub fn loose_key(name: &str) -> String {
    let name = name.trim_start_matches('_');
    let is_word = |rest: &&str| rest.starts_with(char::is_alphabetic);
    let in_camel_case = name.strip_prefix('p').filter(|rest| rest.starts_with(char::is_uppercase));
    let stem = PREFIXES
        .iter()
        .find_map(|prefix| name.strip_prefix(prefix).filter(is_word))
        .or(in_camel_case);
    let stem = stem
        .or_else(|| SUFFIXES.iter().find_map(|suffix| name.strip_suffix(suffix).filter(is_word)));
    exact_key(stem.unwrap_or(name)).to_lowercase()
}

/// The host's and the kernel's items that have one name, in the kernel's order.
///
/// Where a name is only alike, or several are, the sizes must agree too: `ptr_K` may stand beside
/// the dimension `K`. `arg0` and so on, as exported structs call arguments with no name, count only
/// if the host has them all: others number from 1.
pub fn namesakes<'i, 'a>(
    host: &'i [Item<'a>],
    kernel: &'i [Item<'a>],
) -> Vec<(&'i Item<'a>, &'i Item<'a>)> {
    let by_key = |items: &'i [Item<'a>], with_unnamed: bool, key: fn(&str) -> String| {
        let mut map = HashMap::new();
        for item in items.iter().filter(|item| item.is_named || with_unnamed) {
            map.entry(key(&item.name)).and_modify(|only| *only = None).or_insert(Some(item));
        }
        map
    };
    let keys: [fn(&str) -> String; 2] = [exact_key, loose_key];
    let of_host = keys.map(|key| by_key(host, false, key));
    let numbers_alike =
        kernel.iter().all(|it| it.is_named || of_host[0].contains_key(&exact_key(&it.name)));
    let of_kernel = keys.map(|key| by_key(kernel, numbers_alike, key));
    let pair = |item: &Item| {
        let [exact, loose] = [0, 1].map(|stage| {
            let key = keys[stage](&item.name);
            Some(((*of_host[stage].get(&key)?)?, (*of_kernel[stage].get(&key)?)?))
        });
        exact.or(loose).filter(|(own, theirs)| {
            own.bytes.len() == theirs.bytes.len() || (exact.is_some() && loose.is_some())
        })
    };
    kernel.iter().filter(|item| !item.is_called_padding()).filter_map(pair).collect()
}
