//! Pairing arguments and kernels. Layouts are laid out by the rule that each argument is aligned
//! to its size.

use kernarg_core::abi::ValueKind;
use kernarg_core::diff::{Class, Item, compare, pair_kernels, pair_targets};
use kernarg_core::names::Demangled;
use kernarg_core::{Arg, Layout, Preload, limits};

use crate::support;

/// Words such as `8`, `*` for a pointer, and `n:4`.
fn layout(words: &str) -> Layout {
    let mut layout = Layout::default();
    let mut end = 0_u32;
    for word in words.split_whitespace() {
        let (name, shape) = word.split_once(':').map_or((None, word), |(a, b)| (Some(a), b));
        let (size, kind) =
            shape.parse().map_or((8, ValueKind::GlobalBuffer), |size| (size, ValueKind::ByValue));
        let mut arg = Arg::new(end.next_multiple_of(size), size, kind);
        (arg.name, end) = (name.map(String::from), arg.end());
        layout.args.push(arg);
    }
    layout
}

/// A letter for each pair: added, removed, sized, kind, moved, named, or `.` for the same.
fn edits(old: &str, new: &str) -> String {
    let pairs = compare(&layout(old), &layout(new)).pairs;
    let letters = pairs.iter().map(|pair| {
        let tests = [
            (pair.old.is_none(), '+'),
            (pair.new.is_none(), '-'),
            (pair.resized, 's'),
            (pair.rekinded, 'k'),
            (pair.moved, 'm'),
            (pair.renamed, 'n'),
        ];
        tests.into_iter().find_map(|(holds, letter)| holds.then_some(letter)).unwrap_or('.')
    });
    letters.collect()
}

#[test]
fn an_edit_reads_as_itself_and_what_it_shifted() {
    let cases = [
        ("* * 4 4", "* 2 * 4 4", ".+mmm"),
        ("* 2 * 4 4", "* * 4 4", ".-mmm"),
        ("* 4", "* 4 *", "..+"),
        ("* 4 4 4", "* 4 8 4", "..sm"),
        ("4 4 4", "8 4 4", "smm"),
        ("* 8 4", "* * 4", ".k."),
        ("", "*", "+"),
        ("a:* b:* n:4", "a:* x:* b:* n:4", ".+mm"),
        ("a:4 b:4", "b:4 a:4", "mm"),
        ("a:* n:4", "a:* count:4", ".n"),
        ("a:* n:4", "a:* p:*", ".-+"),
        ("a:4 x:4 b:4", "x:4 b:4 c:4", "-mm+"),
        ("a:* n:4", "* 4", ".."),
        ("a:* pad:8 b:* pad:8", "a:* pad:8 x:* pad:8 b:* pad:8", "..++mm"),
        ("a:4 pad:4 pad:4 pad:4", "a:4 pad:4 used:4 pad:4", "..n."),
    ];
    for (old, new, expected) in cases {
        assert_eq!(edits(old, new), expected, "{old} to {new}");
    }
}

#[test]
fn types_say_which_of_several_pointers_is_new() {
    let typed = |types: &[&str]| {
        let mut layout = layout(&"* ".repeat(types.len()));
        layout
            .args
            .iter_mut()
            .zip(types)
            .for_each(|(arg, &name)| arg.type_name = Some(name.into()));
        layout
    };
    let pairs = compare(&typed(&["A*", "B*"]), &typed(&["X*", "A*", "B*"])).pairs;
    assert_eq!(pairs.iter().map(|pair| pair.old).collect::<Vec<_>>(), [None, Some(0), Some(1)]);
    let swapped = compare(&typed(&["A*", "B*"]), &typed(&["B*", "A*"]));
    assert_eq!(swapped.class(), Some(Class::Harmless));
}

#[test]
fn only_what_both_sides_say_can_differ() {
    let known = support::layout("mixed-v5.co");
    type Edit = fn(&mut Layout);
    let edits: [(Edit, _); 7] = [
        (|layout| layout.version = Some(6), None),
        (|layout| layout.declared_size = None, None),
        (|layout| layout.align = None, None),
        (|layout| layout.preload = None, None),
        (|layout| layout.declared_size = Some(4096), Some(Class::Runtime)),
        (|layout| layout.align = Some(256), Some(Class::Runtime)),
        (
            |layout| layout.preload = Some(Preload { dwords: 2, ..Preload::NONE }),
            Some(Class::Runtime),
        ),
    ];
    for (place, (edit, class)) in edits.into_iter().enumerate() {
        let mut other = known.clone();
        edit(&mut other);
        let classes = [compare(&known, &other).class(), compare(&other, &known).class()];
        assert_eq!(classes, [class; 2], "edit {place}");
    }
}

#[test]
fn every_argument_is_in_one_pair_and_no_changed_byte_is_missed() {
    let mut random = fastrand::Rng::with_seed(3);
    let mut any = |length: usize| {
        let words = ["*", "1", "4", "8", "a:4", "b:4", "c:*", "pad:4", "pad:8"];
        layout(
            &(0..length).map(|_| words[random.usize(..words.len())]).collect::<Vec<_>>().join(" "),
        )
    };
    let most = limits::ARGUMENTS.max as usize;
    for lengths in (0..4000).map(|round| (round % 7, round % 5)).chain([(most, most)]) {
        let (old, new) = (any(lengths.0), any(lengths.1));
        let comparison = compare(&old, &new);
        let mut seen: [Vec<_>; 2] = [
            comparison.pairs.iter().filter_map(|pair| pair.old).collect(),
            comparison.pairs.iter().filter_map(|pair| pair.new).collect(),
        ];
        seen.iter_mut().for_each(|side| side.sort_unstable());
        assert_eq!(seen, [lengths.0, lengths.1].map(|length| Vec::from_iter(0..length)));
        if support::args(&old) != support::args(&new) {
            assert_eq!(comparison.class(), Some(Class::Breaking), "{old:?} {new:?}");
        }
        assert_eq!(compare(&old, &old).class(), None);
    }
}

type Pairs = Vec<(Option<usize>, Option<usize>)>;

/// Pairs kernels given as `TARGET SYMBOL WORDS`, with `?` for an unknown target.
fn paired(pair: fn(&[Item], &[Item]) -> Pairs, old: &[&str], new: &[&str]) -> String {
    let parts = [old, new].map(|kernels| {
        let parts = kernels.iter().map(|kernel| {
            let words: Vec<_> = kernel.split(' ').collect();
            (words[0], words[1], Demangled::new(words[1]), layout(&words[2..].join(" ")))
        });
        parts.collect::<Vec<_>>()
    });
    let terms = kernarg_core::diff::Terms::default();
    let [old, new] = parts.each_ref().map(|parts| {
        let items = parts.iter().map(|(target, name, demangled, layout)| {
            Item::new(
                Some(*target).filter(|&target| target != "?"),
                name,
                demangled,
                layout,
                &terms,
            )
        });
        items.collect::<Vec<_>>()
    });
    let show = |at: Option<usize>| at.map_or("-".into(), |at| at.to_string());
    let mut pairs: Vec<_> = pair(&old, &new).into_iter().map(|(a, b)| show(a) + &show(b)).collect();
    pairs.sort();
    pairs.join(" ")
}

#[test]
fn kernels_pair_by_symbol_then_by_name_in_order() {
    let kernels = |old, new| paired(pair_kernels, old, new);
    // f(int) stays, and f(float) becomes f(float, int).
    assert_eq!(kernels(&["a _Z1ff 4", "a _Z1fi 4"], &["a _Z1fi 4", "a _Z1ffi 4 4"]), "01 10");
    // Both overloads gain a parameter.
    assert_eq!(kernels(&["a _Z1ff 4", "a _Z1fd 8"], &["a _Z1ffi 4 4", "a _Z1fdi 8 4"]), "00 11");
    // t<1> and t<2> change places, and gain a parameter.
    let new = ["a _Z1tILi2EEvi 4", "a _Z1tILi1EEvi 4"];
    assert_eq!(kernels(&["a _Z1tILi1EEvv", "a _Z1tILi2EEvv"], &new), "01 10");
    assert_eq!(kernels(&["a k 4", "a k 8"], &["a k 8", "a k 4"]), "00 11");
    assert_eq!(kernels(&["a k 4", "a k 8"], &["a k 8"]), "0- 10");
    assert_eq!(kernels(&["a k 4", "a k 4"], &["a k 4"]), "00 10");
    assert_eq!(kernels(&["a k 4", "b k 4"], &["b k 4", "c k 4"]), "-1 0- 10");
}

#[test]
fn targets_pair_across_features_only_without_doubt() {
    let targets = |old, new| paired(pair_targets, old, new);
    assert_eq!(targets(&["gfx90a k"], &["gfx942 k", "gfx90a:xnack- k"]), "-0 01");
    assert_eq!(targets(&["gfx90a k"], &["gfx90a:xnack+ k", "gfx90a:xnack- k"]), "-0 -1 0-");
    assert_eq!(targets(&["gfx90a k"], &["gfx90a:xnack+ k", "gfx90a k"]), "-0 01");
    assert_eq!(targets(&["? k"], &["gfx942 k"]), "00");
}
