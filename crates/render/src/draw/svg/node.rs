//! An SVG element. Text is held as text, so nothing from a file can become markup.

use std::fmt::{self, Display};

/// An element of an SVG picture. Its text is escaped when it is written.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Node {
    /// The element's name.
    pub tag: &'static str,
    /// Names and values.
    pub attributes: Vec<(&'static str, String)>,
    /// Comes before the children.
    pub text: String,
    /// The elements inside it.
    pub children: Vec<Node>,
}

impl Node {
    pub(crate) fn new(tag: &'static str, class: &str) -> Self {
        let node = Self { tag, attributes: Vec::new(), text: String::new(), children: Vec::new() };
        if class.is_empty() { node } else { node.set("class", class) }
    }

    pub(crate) fn svg(class: &str, width: f32, height: f32) -> Self {
        Self::new("svg", class)
            .at("width", width)
            .at("height", height)
            .set("viewBox", format!("0 0 {width} {height}"))
    }

    pub(crate) fn rect(class: &str, x: f32, y: f32, width: f32, height: f32) -> Self {
        Self::new("rect", class).at("x", x).at("y", y).at("width", width).at("height", height)
    }

    pub(crate) fn path(class: &str, path: String) -> Self {
        Self::new("path", class).set("d", path)
    }

    /// Text whose middle is at the height `y`.
    pub(crate) fn label(class: &str, x: f32, y: f32, text: impl Into<String>) -> Self {
        Self::new("text", class).at("x", x).at("y", y + 4.0).saying(text)
    }

    pub(crate) fn set(mut self, name: &'static str, value: impl Display) -> Self {
        self.attributes.push((name, value.to_string()));
        self
    }

    /// Sets a length, to a hundredth of a pixel.
    pub(crate) fn at(self, name: &'static str, value: f32) -> Self {
        self.set(name, (value * 100.0).round() / 100.0)
    }

    pub(crate) fn height(&self) -> f32 {
        let height = self.attributes.iter().find(|(name, _)| *name == "height");
        height.and_then(|(_, value)| value.parse().ok()).unwrap_or(0.0)
    }

    pub(crate) fn saying(mut self, text: impl Into<String>) -> Self {
        self.text = text.into();
        self
    }

    pub(crate) fn with(mut self, children: impl IntoIterator<Item = Node>) -> Self {
        self.children.extend(children);
        self
    }
}

impl Display for Node {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "<{}", self.tag)?;
        for (name, value) in &self.attributes {
            write!(
                f,
                " {name}=\"{}\"",
                html_escape::encode_double_quoted_attribute(&crate::escape::plain::safe(value))
            )?;
        }
        if self.text.is_empty() && self.children.is_empty() {
            return f.write_str("/>");
        }
        write!(f, ">{}", html_escape::encode_text(&self.text))?;
        self.children.iter().try_for_each(|child| child.fmt(f))?;
        write!(f, "</{}>", self.tag)
    }
}
