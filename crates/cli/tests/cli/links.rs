//! `kernarg link`, links as input, and `--as`.

use kernarg_core::json;
use kernarg_core::link::Link;
use kernarg_render::export::{self, Format};
use serde_json::{Value, json};

use crate::support::{assembly, command, finish, items, kernels, pipe, run};

fn link(args: &[&str]) -> String {
    run(&[&["link"], args].concat()).ok().stdout.trim_end().into()
}

fn opened(args: &[&str]) -> Link {
    Link::parse(&link(args)).unwrap()
}

/// The side, offset and size of the selected part.
fn selected(link: &Link) -> Option<(usize, u32, u32)> {
    let selected = link.selected?;
    let part = link.sides().nth(selected.side)?.kernel.layout.parts()[selected.part];
    Some((selected.side, part.offset, part.size))
}

/// These were published. If this fails, fix the reader: never change either file.
#[test]
fn frozen_links_open_for_ever() {
    let lines = include_str!("../frozen/k1-links.txt").lines();
    let links: Vec<_> = lines.map(|line| Link::parse(line).unwrap()).collect();
    let saved = json::read(include_bytes!("../frozen/schema-1.json")).unwrap();
    let sides: Vec<_> = links.iter().flat_map(Link::sides).collect();
    assert_eq!((sides.len(), saved.len()), (10, 10));
    for (side, object) in sides.iter().zip(&saved) {
        let (linked, saved) = (&side.kernel, &object.kernels[0]);
        assert_eq!((&side.target, &linked.name), (&object.info.target, &saved.name));
        assert_eq!((&linked.layout, linked.wavefront_size), (&saved.layout, saved.wavefront_size));
    }
    let selections: Vec<_> = links.iter().filter_map(selected).collect();
    assert_eq!(selections, [(0, 88, 8), (0, 1, 7), (1, 32, 8)]);
}

#[test]
fn a_link_draws_what_its_file_draws() {
    for file in
        ["mixed-v2.co", "mixed-v5.s", "overlap.co", "../../../assets/samples/rms_norm.v5.co"]
    {
        let (url, drawn) = (link(&[file]), run(&["show", file]).ok().stdout);
        assert_eq!(run(&["show", &url]).ok().stdout, drawn, "{file}");
        assert_eq!(run(&["show", &format!("<{url}>.")]).ok().stdout, drawn, "{file}");
        assert_eq!(pipe(&["show", "-"], format!("See\r\n{url}\r\n")).ok().stdout, drawn, "{file}");
        assert_eq!(run(&["diff", &url, file, "--strict"]).code, 0, "{file}");
    }
}

#[test]
fn the_base_is_the_flag_then_the_variable_then_trunk() {
    let base = |variable: &str, flag: &[&str]| {
        let mut command = command(&[&["link", "before.co"], flag].concat());
        let url = finish(command.env("KERNARG_URL", variable), &[]).ok().stdout;
        url.split_once("#k1.").unwrap().0.to_owned()
    };
    assert_eq!(base("", &[]), "http://127.0.0.1:8080/");
    assert_eq!(base("https://a.example/k/#old\n", &[]), "https://a.example/k/");
    assert_eq!(base("https://a.example/", &["--base", "https://b.example/"]), "https://b.example/");
}

#[test]
fn one_kernel_is_needed_and_repeats_count_once() {
    run(&["link", "host.so"]).refuses(&["4 kernels match", "gfx1100", "second", "--target"]);
    run(&["link", "host.so", "-k", "secnod"]).refuses(&["nearest", "second"]);
    let twice = pipe(&["link", "-"], assembly("gfx942", 4, &["k", "k"])).ok();
    assert_eq!(Link::parse(&twice.stdout).unwrap().first.kernel.name, "k");
}

#[test]
fn a_comparison_holds_two_kernels_whatever_their_names() {
    let url = link(&["hostcall-v4.o", "mixed-v5.co"]);
    let shown = run(&["show", &url, "--format", "json"]).json();
    assert_eq!(kernels(&shown).map(|kernel| &kernel["name"]).collect::<Vec<_>>(), ["k", "mixed"]);
    assert_eq!(link(&[&url]), url);
    assert_eq!(link(&[&url, "--object", "1"]), link(&["mixed-v5.co"]));

    let within = opened(&["host.so", "-k", "first", "--target", "gfx906", "--new-target=gfx1100"]);
    let targets: Vec<_> = within.sides().map(|side| side.target.as_deref().unwrap()).collect();
    assert_eq!(targets, ["gfx906:xnack-", "gfx1100"]);
}

#[test]
fn a_field_is_selected_by_name_or_by_any_of_its_bytes() {
    for field in ["hostcall_buffer", "hidden_hostcall_buffer", "hostcall", "32", "39", "0x20"] {
        assert_eq!(selected(&opened(&["hostcall-v4.o", "--field", field])), Some((0, 32, 8)));
    }
    run(&["link", "hostcall-v4.o", "--field", "64"]).refuses(&["below 64", "global_offset_x"]);
}

#[test]
fn a_bad_link_says_what_is_wrong_with_it() {
    let url = link(&["mixed-v5.co"]);
    let (head, tail) = url.split_at(url.len() - 20);
    run(&["show", head]).refuses(&["cut short"]);
    run(&["list", &format!("{head}{}", "A".repeat(tail.len()))]).refuses(&["edited"]);
    run(&["diff", &url.replace("#k1.", "#k2."), "before.co"]).refuses(&["newer version"]);
    run(&["show", url.split_once('#').unwrap().0]).refuses(&["not a Kernarg link"]);
    run(&["show", &url, "--format", "metadata"]).refuses(&["Open the binary"]);
    run(&["show", "k1.co"]).refuses(&["no such file"]);
}

#[test]
fn assembly_that_quotes_a_link_is_assembly() {
    let text = format!("; was {}\n{}", link(&["before.co"]), assembly("gfx942", 4, &["own"]));
    assert!(pipe(&["list", "-"], text).ok().stdout.ends_with(" own\n"));
}

#[test]
fn a_projection_says_so_in_every_format() {
    let url = link(&["mixed-v5.co", "--as", "v4"]);
    let side = Link::parse(&url).unwrap().first;
    for format in Format::ALL {
        assert!(
            export::of_kernel(format, &side, None).contains("projection"),
            "{}",
            format.title()
        );
    }
    for format in ["text", "json"] {
        let is_labelled = |args: &[&str]| {
            run(&[&["show", "--format", format], args].concat()).ok().stdout.contains("projection")
        };
        assert!(is_labelled(&["mixed-v5.co", "--as", "v4"]) && is_labelled(&[&url]), "{format}");
        assert!(!is_labelled(&["mixed-v5.co", "--as", "v5"]), "{format}");
    }
    let shown = run(&["show", "mixed-v5.co", "--as", "v4", "--format", "json"]).json();
    let projection: &Value = &kernels(&shown).next().unwrap()["projection"];
    assert_eq!(
        (&shown["code_objects"][0]["version"], &projection["from_version"]),
        (&json!(4), &json!(5))
    );
    let source = items(projection, "slotless")[0]["comes_from"].as_str().unwrap();
    assert!(source.contains("dispatch packet"));
}

#[test]
fn a_kernel_is_compared_with_its_projection() {
    let link = opened(&["mixed-v5.co", "--as", "v4", "--compare"]);
    let from: Vec<_> = link.sides().map(|side| side.kernel.layout.projected_from).collect();
    assert_eq!(from, [None, Some(5)]);
    run(&["link", "mixed-v5.co", "--as", "v5", "--compare"]).refuses(&["--as v4"]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_terminal_is_told_that_the_default_base_is_local() {
    let said = |base: &str| {
        let (mut screen, stderr) = crate::support::terminal();
        let mut link = crate::support::command(&["link", "padded.co"]);
        assert!(link.env("KERNARG_URL", base).stderr(stderr).output().unwrap().status.success());
        drop(link);
        let mut text = String::new();
        // A terminal ends with an error.
        let _ = std::io::Read::read_to_string(&mut screen, &mut text);
        text
    };
    assert!(said("").contains("set KERNARG_URL"));
    assert_eq!(said("https://example.com/"), "");
}
