//! `show --format markdown|svg`, read back by a Markdown parser and an XML parser.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use crate::support::{assembly, items, kernel, kernels, module, pipe, run, span};

const OPTIONS: Options = Options::all().difference(Options::ENABLE_SMART_PUNCTUATION);

/// The cells of each table row, the head first.
fn table(markdown: &str) -> Vec<Vec<String>> {
    let (mut rows, mut in_cell) = (Vec::<Vec<String>>::new(), false);
    for event in Parser::new_ext(markdown, OPTIONS) {
        match event {
            Event::Start(Tag::TableHead | Tag::TableRow) => rows.push(Vec::new()),
            Event::Start(Tag::TableCell) => {
                in_cell = true;
                rows.last_mut().unwrap().push(String::new());
            }
            Event::End(TagEnd::TableCell) => in_cell = false,
            Event::Text(text) | Event::Code(text) if in_cell => {
                *rows.last_mut().unwrap().last_mut().unwrap() += &text;
            }
            _ => {}
        }
    }
    rows
}

fn links(markdown: &str) -> Vec<String> {
    let address = |event| match event {
        Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
            Some(dest_url.to_string())
        }
        _ => None,
    };
    Parser::new_ext(markdown, OPTIONS).filter_map(address).collect()
}

/// The bytes of every field and gap of the file's one kernel, by offset.
fn parts(file: &str) -> Vec<(u64, u64)> {
    let document = run(&["show", file, "--format", "json"]).json();
    let kernel = kernels(&document).next().unwrap();
    let mut parts: Vec<_> =
        items(kernel, "args").iter().chain(items(kernel, "gaps")).map(span).collect();
    parts.sort_unstable();
    parts
}

fn hostile_file(name: &str) -> String {
    let name = serde_json::to_string(name).unwrap();
    let arg = format!(
        "{{.offset: 0, .size: 16, .name: {name}, .type_name: {name}, .value_kind: {name}}}"
    );
    module("gfx942<b>@team", &kernel(&name[1..name.len() - 1], 16, &arg))
}

const HOSTILE: [&str; 8] = [
    "a|b",
    r"a\|b\",
    "`a` ``b``",
    "<script>alert(1)</script>",
    "[a](b) ![c](d) <e:f>",
    "@team #12 *a* _b_ ~~c~~ $d$ &amp;",
    "]]></style>\"'",
    "`<img src=x>|@team",
];

#[test]
fn markdown_has_every_part_and_a_link_that_opens() {
    let args = ["show", "hostcall-v5.o", "--format", "markdown", "--base", "https://k.test/(a)/"];
    let markdown = run(&args).ok().stdout;
    let bytes = |row: &Vec<String>| {
        let [offset, size] = [&row[0], &row[2]].map(|cell| cell.parse::<u64>().unwrap());
        (offset, offset + size)
    };
    assert_eq!(table(&markdown)[1..].iter().map(bytes).collect::<Vec<_>>(), parts(args[1]));
    assert!(markdown.contains("`hidden_hostcall_buffer` | `void*` | implicit, block +80"));
    let [link] = &links(&markdown)[..] else { panic!("{markdown}") };
    assert!(link.starts_with("https://k.test/%28a%29/#k1."), "{link}");
    assert_eq!(parts(link), parts(args[1]));
}

#[test]
fn names_stay_text_in_markdown() {
    for name in HOSTILE {
        let markdown = pipe(&["show", "-", "--format", "markdown"], hostile_file(name)).ok().stdout;
        let cells: Vec<_> =
            table(&markdown)[1].iter().map(|cell| cell.replace('\u{200b}', "")).collect();
        assert_eq!(cells, ["0", "0x000", "16", name, name, name], "{markdown}");
        assert_eq!(links(&markdown).len(), 1, "{markdown}");
        let mut prose = String::new();
        for event in Parser::new_ext(&markdown, OPTIONS) {
            match event {
                Event::Html(tag) | Event::InlineHtml(tag) => {
                    assert!(matches!(&*tag, "<code>" | "</code>"), "{markdown}");
                }
                Event::Text(text) => prose += &text,
                _ => {}
            }
        }
        assert!(!prose.contains("@team") && !prose.contains("#12"), "{markdown}");
    }
}

#[test]
fn svg_stands_alone_and_its_shapes_tile_the_segment() {
    let text = run(&["show", "group-size-v5.co", "--format", "svg"]).ok().stdout;
    let document = roxmltree::Document::parse(&text).unwrap();
    assert!(document.root_element().has_tag_name(("http://www.w3.org/2000/svg", "svg")));
    assert_eq!(document.descendants().filter(|it| it.has_attribute("data-kernel")).count(), 1);
    let mut end = 0;
    for shape in document.descendants().filter(|node| node.has_attribute("data-kind")) {
        let number = |name| shape.attribute(name).unwrap().parse::<u64>().unwrap();
        assert_eq!(number("data-offset"), end);
        end += number("data-size");
    }
    assert_eq!(end, parts("group-size-v5.co").last().unwrap().1);
    assert!(!text.contains("var(") && !text.contains("light-dark") && text.contains("#1f5fd0"));
    for reference in text.split("url(#").skip(1) {
        let id = reference.split(')').next();
        assert!(document.descendants().any(|node| node.attribute("id") == id), "{id:?}");
    }
}

#[test]
fn names_stay_text_in_svg() {
    let tags = |name: &str| {
        let text = pipe(&["show", "-", "--format", "svg"], hostile_file(name)).ok().stdout;
        let document = roxmltree::Document::parse(&text).unwrap();
        let named = document.root_element().attribute("data-kernel").unwrap();
        assert_eq!(named, kernarg_render::plain::safe(name));
        let tags = document.descendants().map(|node| node.tag_name().name().to_owned());
        tags.collect::<std::collections::BTreeSet<_>>()
    };
    for name in HOSTILE.into_iter().chain(["a\u{1b}\0\u{ffff}\nb"]) {
        assert_eq!(tags(name), tags("plain"));
    }
}

#[test]
fn svg_needs_one_kernel() {
    let file = assembly("gfx942", 4, &["first", "second", "second"]);
    pipe(&["show", "-", "--format", "svg"], &file).refuses(&["first", "second", "-k"]);
    pipe(&["show", "-", "--format", "svg", "-k", "second"], &file).ok();
}

#[test]
fn names_stay_text_in_html() {
    let tags = |name: &str| {
        let page = pipe(&["show", "-", "--format", "html"], hostile_file(name)).ok().stdout;
        let tag = |rest: &str| rest.split([' ', '>']).next().unwrap_or_default().to_owned();
        assert!(page.contains("default-src 'none'") && !page.contains("<script"));
        page.split('<').map(tag).collect::<std::collections::BTreeSet<_>>()
    };
    for name in HOSTILE {
        assert_eq!(tags(name), tags("plain"), "{name}");
    }
}
