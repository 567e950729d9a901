//! SVG files: the page's drawings with a heading, a legend and their own style sheet.

use kernarg_core::decode::Decoded;
use kernarg_core::diff;
use kernarg_core::link::Side;
use kernarg_core::names::Demangled;

use crate::draw::diagram::Diagram;
use crate::draw::svg::{self, Marks, Node, View};
use crate::escape::plain::{self, fit_middle};

const MARGIN: f32 = 20.0;
/// What a byte diagram takes with cells of full size.
const COLUMN: f32 = 730.0;
/// Wide enough for any monospaced font at the size of a heading, and of other text.
const HEADING_CHAR: f32 = 9.2;
const TEXT_CHAR: f32 = 6.7;

pub fn standalone(side: &Side, decoded: Option<&Decoded>) -> String {
    let diagram = Diagram::new(&side.kernel.layout);
    let mut sheet = Sheet::new(MARGIN, MARGIN, COLUMN);
    sheet.introduce("", side);
    if !diagram.parts.is_empty() {
        sheet.place(svg::overview(&diagram, COLUMN, None));
    }
    let loads = crate::words::loads::of_layout(&side.kernel).cloned();
    let values = decoded.map(Decoded::values);
    let view = View { report: side.report().cloned(), loads, values, ..view(None) };
    let mut bytes = svg::bytes(&side.kernel.name, &diagram, &view);
    // The file's root is the byte diagram that scripts look for.
    bytes.attributes.retain(|(name, _)| *name != "data-kernel");
    sheet.place(bytes);
    sheet.legend(&[&diagram]);
    sheet.remark(&diagram);
    if let Some(sentence) = crate::words::loads::sentence(&side.kernel) {
        sheet.paragraph(&format!("{sentence} Loaded bytes are underlined."));
    }
    if let Some(report) = side.report() {
        sheet.paragraph(&crate::words::remarks::device_report(report, &side.kernel.layout));
    }
    if let Some(decoded) = decoded {
        crate::words::values::remarks(decoded).iter().for_each(|remark| sheet.paragraph(remark));
        for finding in &decoded.findings {
            sheet.paragraph(&format!("{}: {}", finding.code.name(), finding.message));
        }
    }
    let title = format!("Kernarg segment of {}", readable(side));
    format!("{}\n", sheet.into_file(&title).set("data-kernel", &side.kernel.name))
}

/// What host code sends.
pub fn of_host(sent: &kernarg_core::Kernel) -> String {
    let diagram = Diagram::new(&sent.layout);
    let title = format!("Host code, as x86-64 lays out {}", sent.name);
    let mut sheet = Sheet::new(MARGIN, MARGIN, COLUMN);
    sheet.heading(&title);
    sheet.place(svg::bytes("host", &diagram, &view(None)));
    format!("{}\n", sheet.into_file(&title))
}

/// The verdict, the ribbons, and both byte diagrams side by side.
pub fn standalone_comparison(old: &Side, new: &Side) -> String {
    let layouts = [&old.kernel.layout, &new.kernel.layout];
    let comparison = diff::compare_kernels(&old.kernel, &new.kernel);
    let verdict = crate::reports::diff::verdict(layouts[0], layouts[1], &comparison);
    let diagrams = layouts.map(Diagram::new);
    let marks = Marks::of(layouts[0], layouts[1], &comparison);

    let mut sheet = Sheet::new(MARGIN, MARGIN, 2.0 * COLUMN + MARGIN);
    sheet.heading(&verdict.headline);
    sheet.paragraph(&verdict.sentence);
    sheet.y += 8.0;
    sheet.place(svg::ribbons(diagrams.each_ref(), &comparison, sheet.width, [None; 2]));
    let top = sheet.y + 8.0;
    for (index, (side, marks)) in [old, new].into_iter().zip(marks).enumerate() {
        let mut column = Sheet::new(MARGIN + index as f32 * (COLUMN + MARGIN), top, COLUMN);
        column.introduce(["A: ", "B: "][index], side);
        column.place(svg::bytes(&side.kernel.name, &diagrams[index], &view(Some(marks))));
        column.remark(&diagrams[index]);
        sheet.y = sheet.y.max(column.y);
        sheet.nodes.extend(column.nodes);
    }
    sheet.legend(&diagrams.each_ref());
    sheet
        .paragraph("Numbers pair the fields that moved. + added, − removed, ~ changed, grey same.");
    format!("{}\n", sheet.into_file(&format!("{}: {}", readable(new), verdict.headline)))
}

fn view(marks: Option<Marks>) -> View {
    View { width: COLUMN, marks, ..View::default() }
}

fn readable(side: &Side) -> String {
    fit_middle(&Demangled::new(&side.kernel.name).name, 200)
}

/// A column that is filled from the top.
struct Sheet {
    x: f32,
    y: f32,
    width: f32,
    nodes: Vec<Node>,
}

impl Sheet {
    fn new(x: f32, y: f32, width: f32) -> Self {
        Self { x, y, width, nodes: Vec::new() }
    }

    fn heading(&mut self, text: &str) {
        let text = fit_middle(text, (self.width / HEADING_CHAR) as usize);
        self.nodes.push(Node::label("heading", self.x, self.y + 8.0, text));
        self.y += 24.0;
    }

    fn paragraph(&mut self, text: &str) {
        let columns = (self.width / TEXT_CHAR) as usize;
        let mut lines: Vec<String> = Vec::new();
        for word in text.split_whitespace().map(|word| fit_middle(word, columns)) {
            match lines.last_mut() {
                Some(line) if plain::width(line) + plain::width(&word) < columns => {
                    *line += &format!(" {word}");
                }
                _ => lines.push(word),
            }
        }
        for line in lines {
            self.nodes.push(Node::label("prose", self.x, self.y + 6.0, line));
            self.y += 16.0;
        }
    }

    fn introduce(&mut self, prefix: &str, side: &Side) {
        let layout = &side.kernel.layout;
        self.heading(&format!("{prefix}{}", readable(side)));
        self.paragraph(&super::origin(layout.version, side.target.as_deref()));
        self.paragraph(&crate::words::describe::summary(layout).replace('\n', ". "));
        self.y += 8.0;
    }

    fn remark(&mut self, diagram: &Diagram) {
        super::remarks(diagram).iter().for_each(|remark| self.paragraph(remark));
    }

    fn place(&mut self, drawing: Node) {
        let height = drawing.height();
        self.nodes.push(drawing.at("x", self.x).at("y", self.y));
        self.y += height + 8.0;
    }

    /// Explains only the fills that these diagrams have.
    fn legend(&mut self, diagrams: &[&Diagram]) {
        let (mut x, mut shown) = (self.x, Vec::new());
        for label in diagrams.iter().flat_map(|diagram| &diagram.labels) {
            let family = label.family();
            if shown.contains(&family) {
                continue;
            }
            shown.push(family);
            let width = 30.0 + TEXT_CHAR * family.len() as f32;
            if x + width > self.x + self.width {
                (x, self.y) = (self.x, self.y + 20.0);
            }
            self.nodes.push(svg::swatch(family, label.role, 20.0).at("x", x).at("y", self.y));
            self.nodes.push(Node::label("prose", x + 25.0, self.y + 7.0, family));
            x += width + 6.0;
        }
        self.y += if shown.is_empty() { 0.0 } else { 24.0 };
    }

    fn into_file(self, title: &str) -> Node {
        let (width, height) = (self.width + 2.0 * MARGIN, self.y + MARGIN / 2.0);
        let head = [
            Node::new("title", "").saying(plain::safe(title)),
            Node::new("style", "").saying(style_sheet()),
            svg::patterns(),
            Node::rect("plate", 0.0, 0.0, width, height),
        ];
        Node::svg("drawing", width, height)
            .set("xmlns", "http://www.w3.org/2000/svg")
            .with(head)
            .with(self.nodes)
    }
}

/// The page's style sheet in its light colours, since many viewers know no CSS variables.
fn style_sheet() -> String {
    let variables = include_str!("../draw/svg/colours.css").lines().filter_map(|line| {
        let (name, value) = line.trim().strip_prefix("--")?.strip_suffix(';')?.split_once(": ")?;
        let light = value.strip_prefix("light-dark(").and_then(|both| both.split(',').next());
        Some((format!("var(--{name})"), light.unwrap_or(value)))
    });
    let style = include_str!("../draw/svg/style.css").to_owned();
    variables.fold(style, |style, (variable, value)| style.replace(&variable, value))
}
