//! What each field and gap is called.

use kernarg_core::abi::{Hidden, Role};
use kernarg_core::{Arg, GapKind, Layout, Part, PartKind};

use crate::escape::plain::safe;

/// What a part is called. All text is already [safe].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Label {
    /// In full.
    pub name: String,
    /// For a cell that `name` does not fit.
    pub short_name: String,
    /// Empty if unknown.
    pub type_name: String,
    /// The value kind or gap kind.
    pub kind: String,
    /// `None` for a gap.
    pub role: Option<Role>,
}

impl Label {
    /// The role or the gap kind: what the part is drawn as.
    pub fn family(&self) -> &str {
        self.role.map_or(&self.kind, |role| role.name())
    }
}

/// A label for each part.
pub fn labels(layout: &Layout, parts: &[Part]) -> Vec<Label> {
    let args = arg_labels(layout);
    let label = |part: &Part| match part.kind {
        PartKind::Arg(index) => args[index].clone(),
        PartKind::Gap(kind) => gap_label(kind),
    };
    parts.iter().map(label).collect()
}

/// A label for each of [`Layout::args`]. An unnamed explicit one goes by its place, from 0.
pub fn arg_labels(layout: &Layout) -> Vec<Label> {
    let mut places = 0..;
    let label = |arg: &Arg| {
        let kind = safe(arg.kind.name()).into_owned();
        let field = arg.kind.hidden().map(Hidden::field);
        let name = if arg.kind.is_implicit() {
            kind.trim_start_matches("hidden_").into()
        } else {
            let place = places.next().unwrap_or_default();
            arg.name
                .as_deref()
                .map_or_else(|| format!("arg{place}"), |name| safe(name).into_owned())
        };
        let abi_type = field.filter(|field| field.size == arg.size).map(|field| field.type_name);
        let spelled = || arg.of_type().filter(|it| !it.ends_opaque()).map(|it| it.to_string());
        let type_name =
            arg.type_name.as_deref().or(abi_type).map(|name| safe(name).into()).or_else(spelled);
        Label {
            short_name: field.map_or_else(|| name.clone(), |field| field.short_name.into()),
            type_name: type_name.unwrap_or_default(),
            role: Some(arg.kind.role()),
            name,
            kind,
        }
    };
    layout.args.iter().map(label).collect()
}

fn gap_label(kind: GapKind) -> Label {
    let (name, short_name) = match kind {
        GapKind::Omitted(slot) => {
            let field = slot.field.field();
            let shared = slot
                .shared_with
                .map(|other| format!("{} or {}", field.short_name, other.field().short_name));
            (shared.unwrap_or_else(|| field.name().into()), field.short_name)
        }
        GapKind::Padding => (kind.name().into(), "pad"),
        GapKind::Reserved | GapKind::Undescribed => (kind.name().into(), kind.name()),
    };
    Label {
        name,
        short_name: short_name.into(),
        type_name: String::new(),
        kind: kind.name().into(),
        role: None,
    }
}

/// `block_count_`, if these are that name's x, y and z.
pub(crate) fn stem_of_axes(labels: [&Label; 3]) -> Option<&str> {
    let stem = labels[0].name.strip_suffix('x')?;
    let axes = labels.map(|label| label.name.strip_prefix(stem));
    (axes == ["x", "y", "z"].map(Some)).then_some(stem)
}
