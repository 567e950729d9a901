//! The marks that tell kinds apart without colour.

use kernarg_core::abi::Role;

use super::Node;

pub(super) const GLYPH_SIZE: f32 = 8.0;

/// The glyph of `role`, with its left edge at `x` and its middle at `y`.
pub(super) fn glyph(role: Role, x: f32, y: f32) -> Option<Node> {
    let (class, path) = match role {
        Role::Pointer => ("glyph", "M0 4h8M4.5 .5 8 4 4.5 7.5"),
        Role::Value => ("glyph", "M.5 2.5h7M.5 5.5h7"),
        Role::Geometry => ("glyph thin", "M0 0h8v8H0zM4 0v8M0 4h8"),
        Role::Offsets => ("glyph", "M.5 .5v7M.5 4H8M5.5 1.5 8 4 5.5 6.5"),
        Role::Services => ("glyph solid", "M4 0 8 4 4 8 0 4z"),
        Role::Unused => return None,
    };
    Some(
        Node::path(class, path.into())
            .set("transform", format!("translate({x} {})", y - GLYPH_SIZE / 2.0)),
    )
}

/// The fills of gaps. A document needs them once, however many drawings it has.
pub fn patterns() -> Node {
    let pattern = |id: &str| {
        Node::new("pattern", "")
            .set("id", id)
            .set("width", 5)
            .set("height", 5)
            .set("patternUnits", "userSpaceOnUse")
    };
    let stripe = || Node::path("stripe", "M2.5 0v5".into());
    Node::new("defs", "").with([
        pattern("kernarg-hatch").set("patternTransform", "rotate(45)").with([stripe()]),
        pattern("kernarg-dots")
            .with([Node::new("circle", "dot").set("cx", 2.5).set("cy", 2.5).set("r", 0.65)]),
        pattern("kernarg-cross")
            .set("patternTransform", "rotate(45) scale(1.5)")
            .with([Node::path("stripe faint", "M2.5 0v5M0 2.5h5".into())]),
    ])
}

/// A small sample of a [family](crate::words::describe::Label::family), for legends and tables.
pub fn swatch(family: &str, role: Option<Role>, width: f32) -> Node {
    let shape = Node::rect("shape", 0.5, 0.5, width - 1.0, 13.0).set("rx", 3);
    let mark = role.and_then(|role| glyph(role, (width - GLYPH_SIZE) / 2.0, 7.0));
    Node::svg("drawing swatch", width, 14.0)
        .set("aria-hidden", true)
        .with([Node::new("g", family).with([shape]).with(mark)])
}
