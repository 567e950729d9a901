//! Which new instance of a template stands for one that went.

use alloc::vec::Vec;

use hashbrown::HashSet;

use super::matching::{Matching, Sides, groups};

/// Pairs names of one template, of which none is on both sides. What one name has alone among
/// several is left out of its key, so `gemm<float, 64>` finds `gemm<float, 128>` beside
/// `gemm<half, 64>` and `gemm<half, 128>`. Where several fit, none is picked.
pub fn pair(names: [&[&str]; 2]) -> Vec<(usize, usize)> {
    let all: Sides = names.map(|names| (0..names.len()).collect());
    let used: [HashSet<_>; 2] =
        names.map(|names| names.iter().flat_map(|name| words(name)).collect());
    let shared_words = |side: usize, at: usize| {
        Some(
            words(names[side][at]).filter(|word| used[1 - side].contains(word)).collect::<Vec<_>>(),
        )
    };
    let mut matching = Matching::new(names[0].len(), names[1].len());
    groups(&all, shared_words).iter().for_each(|group| matching.join_if_alone(group));
    matching.join_if_alone(&matching.single(&all));
    matching.pairs(&all).into_iter().filter_map(|(old, new)| old.zip(new)).collect()
}

fn words(name: &str) -> impl Iterator<Item = (usize, &str)> {
    name.split(['<', '>', ',']).map(str::trim).enumerate()
}
