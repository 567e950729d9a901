//! The diagram, read back from the terminal's characters.

use crate::support::{assembly, assert_80_columns, fixtures, items, kernels, pipe, run, span};

/// Where the edge before a row's first byte stands, and how far apart edges are.
const LEFT: usize = 9;
const PITCH: usize = 4;

/// The bytes that each box lies on, by its edges alone, and what is written in it.
fn boxes(text: &str) -> Vec<((u64, u64), String)> {
    let hex = |digits: &str| u64::from_str_radix(digits.trim().strip_prefix("0x")?, 16).ok();
    let (mut found, mut row) = (Vec::new(), 0);
    for line in text.lines().filter(|line| line.contains('│') && !line[..LEFT].trim().is_empty())
    {
        row = hex(&line[..LEFT]).unwrap_or(row);
        let line: Vec<char> = line.chars().collect();
        let edges: Vec<usize> = (0..line.len()).filter(|&at| line[at] == '│').collect();
        assert!(edges.iter().all(|edge| (edge - LEFT).is_multiple_of(PITCH)), "{text}");
        for pair in edges.windows(2) {
            let words: String = line[pair[0] + 1..pair[1]].iter().collect();
            let byte = |edge: usize| row + ((edge - LEFT) / PITCH) as u64;
            let fold_end =
                words.split_once(", to ").and_then(|(_, to)| hex(to.split(' ').next()?));
            if !words.trim().is_empty() {
                let end = fold_end.map_or(byte(pair[1]), |last| last + 1);
                found.push(((byte(pair[0]), end), words.trim().into()));
            }
        }
    }
    found
}

#[test]
fn every_box_sits_on_the_bytes_of_its_field_or_gap() {
    let mut checked = 0;
    for entry in std::fs::read_dir(fixtures()).unwrap() {
        let file = entry.unwrap().file_name().into_string().unwrap();
        if !file.ends_with(".co") && !file.starts_with("every-field") && !file.starts_with("align")
        {
            continue;
        }
        for kernel in kernels(&run(&["show", &file, "--format", "json"]).json()) {
            let text = run(&["show", &file, "-k", kernel["name"].as_str().unwrap()]).ok().stdout;
            assert_80_columns(&text);
            let mut left: Vec<_> = boxes(&text).into_iter().map(|(bytes, _)| bytes).collect();
            for (mut at, end) in items(kernel, "args").iter().chain(items(kernel, "gaps")).map(span)
            {
                while at < end {
                    let is_next = |&(from, to): &(u64, u64)| {
                        from == at && (to == end || to < end && to % 16 == 0)
                    };
                    let next = left.iter().position(is_next);
                    at = left.remove(next.unwrap_or_else(|| panic!("no box at {at}:\n{text}"))).1;
                }
            }
            assert_eq!(left, [], "boxes on no field:\n{text}");
            checked += 1;
        }
    }
    assert!(checked > 20);
}

#[track_caller]
fn assert_box(text: &str, bytes: (u64, u64), words: &str) {
    let found = boxes(text).into_iter().any(|(at, has)| at == bytes && has.contains(words));
    assert!(found, "no {words:?} on {bytes:?}:\n{text}");
}

#[test]
fn boxes_say_what_they_are_without_colour() {
    let text = run(&["show", "padded.co"]).ok().stdout;
    assert_box(&text, (1, 8), "░░░");
    let text = run(&["show", "empty-O0.co"]).ok().stdout;
    assert_box(&text, (80, 88), "hostcall_buffer");
    assert_box(&text, (72, 80), "(printf_buffer)");
    assert_box(&text, (24, 32), "···");
    let text = run(&["show", "overlap.co"]).ok().stdout;
    assert_box(&text, (0, 8), "!arg0");
    assert_box(&text, (4, 12), "!arg1");
    assert_box(&text, (12, 16), "???");
}

#[test]
fn the_block_the_end_and_an_empty_segment_are_named() {
    let text = run(&["show", "short-block.co"]).ok().stdout;
    assert!(text.contains("Implicit block: 16 bytes from 16 "), "{text}");
    let (inside, outside) = text.split_once("Past the end of the segment, from 32 ").unwrap();
    assert_box(inside, (30, 32), "group_y");
    assert_box(outside, (32, 34), "group_z");
    assert!(run(&["show", "empty-O2.co"]).ok().stdout.contains("The segment is empty"));
    assert!(run(&["show", "big.co"]).ok().stdout.lines().count() < 25);
}

#[test]
fn an_sgpr_stands_under_its_dword() {
    let text = run(&["show", "preload-gfx942.o", "-k", "over_padding"]).ok().stdout;
    let line = text.lines().skip_while(|line| !line.contains("0x000 │")).nth(1).unwrap();
    let under =
        |byte: usize| line.chars().skip(LEFT + 1 + byte * PITCH).take(2).collect::<String>();
    assert_eq!([0, 4, 8, 12].map(under), ["s2", "s3", "s4", "s5"]);
}

#[test]
fn equal_kernels_are_drawn_once() {
    let file = [("gfx900", 4), ("gfx906", 8), ("gfx1100", 4), ("gfx900", 4)];
    let file = file.map(|(target, size)| assembly(target, size, &["k"])).concat();
    let text = pipe(&["show", "-"], file).ok().stdout;
    let origins: Vec<_> = text.lines().filter(|line| line.starts_with("Code object")).collect();
    assert_eq!(origins, ["Code object v5 for gfx900, gfx1100", "Code object v5 for gfx906"]);
}

#[test]
fn past_20_diagrams_the_kernels_are_listed() {
    let names: Vec<_> = (0..25).map(|number| format!("k{number}")).collect();
    let show = |count: usize| {
        let file = ["gfx900", "gfx906"].map(|target| assembly(target, 4, &names[..count]));
        pipe(&["show", "-"], file.concat()).ok()
    };
    assert_eq!(show(20).stdout.matches('┌').count(), 20);
    for count in [21, 25] {
        let run = show(count);
        let listed: Vec<_> =
            run.stdout.lines().filter_map(|line| line.rsplit(' ').next()).collect();
        assert_eq!(listed, names[..count]);
        assert!(run.stderr.contains(&format!("{count} layouts")) && run.stderr.contains("-k NAME"));
    }
}
