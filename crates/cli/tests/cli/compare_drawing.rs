//! The drawing of a comparison: marks on both byte diagrams, and the ribbons between the bars.

use kernarg_core::abi::ValueKind;
use kernarg_core::link::Side;
use kernarg_core::{Arg, Kernel, Layout, diff};
use kernarg_render::diagram::Diagram;
use kernarg_render::{export, svg};
use roxmltree::{Document, Node};

/// Named arguments with no padding between them.
fn layout(args: impl IntoIterator<Item = (String, u32)>) -> Layout {
    let mut layout = Layout::default();
    for (name, size) in args {
        let mut arg = Arg::new(layout.fields_end(), size, ValueKind::ByValue);
        arg.name = Some(name);
        layout.args.push(arg);
    }
    layout
}

fn with_class<'a>(root: Node<'a, 'a>, class: &'a str) -> impl Iterator<Item = Node<'a, 'a>> {
    let has = move |classes: &str| classes.split(' ').any(|it| it == class);
    root.descendants().filter(move |node| node.attribute("class").is_some_and(has))
}

fn words(node: Node) -> String {
    let texts = node.children().filter(|child| child.has_tag_name("text"));
    texts.filter_map(|text| text.text()).collect::<Vec<_>>().join(" ")
}

#[test]
fn each_field_is_marked_on_both_sides() {
    let side = |args: &[(&str, u32)]| {
        let layout = layout(args.iter().map(|&(name, size)| (name.into(), size)));
        Side::new(Kernel::new("k".into(), layout), None)
    };
    let old = side(&[("a", 8), ("gone", 8), ("b", 8), ("c", 8), ("d", 8)]);
    let new = side(&[("a", 8), ("b", 8), ("c", 8), ("new", 8), ("d", 16)]);
    let text = export::standalone_comparison(&old, &new);
    let document = Document::parse(&text).unwrap();
    let diagrams: Vec<_> = with_class(document.root(), "bytes").collect();
    let marked = |side: usize, class| {
        with_class(diagrams[side], class).map(words).collect::<Vec<_>>().join("; ")
    };
    assert_eq!([marked(0, "same"), marked(1, "same")], ["a", "a"]);
    assert_eq!(marked(0, "moved"), "1 b to 0x008; 2 c to 0x010");
    assert_eq!(marked(1, "moved"), "1 b from 0x010; 2 c from 0x018");
    assert_eq!([marked(0, "removed"), marked(1, "added")], ["− gone removed", "+ new"]);
    assert_eq!(marked(1, "changed"), "~ d 8 → 16 B");
    assert_eq!(with_class(document.root(), "ribbon").count(), 2);
}

#[test]
fn many_moves_fit_a_phone() {
    let args = || (0..158).map(|index| (format!("a{index}"), 4));
    let (old, new) = (layout(args()), layout([("first".into(), 4)].into_iter().chain(args())));
    let diagrams = [&old, &new].map(Diagram::new);
    let comparison = diff::compare(&old, &new);
    let text = svg::ribbons(diagrams.each_ref(), &comparison, 356.0, [Some(157), None]).to_string();
    let document = Document::parse(&text).unwrap();
    // One band for all that moved together, and one for the selected field.
    assert_eq!(with_class(document.root(), "ribbon").count(), 2);
    let chosen = with_class(document.root(), "chosen").next().unwrap();
    assert_eq!(chosen.attribute("data-part"), Some("158"));
    assert!(text.contains("0x274 → 0x278") && !text.contains("data-offset"), "{text}");
    for shape in document.descendants().filter(|node| node.has_tag_name("rect")) {
        let number = |name| shape.attribute(name).unwrap().parse::<f32>().unwrap();
        assert!(number("width") > 0.0 && number("x") + number("width") <= 356.0, "{shape:?}");
    }
}
