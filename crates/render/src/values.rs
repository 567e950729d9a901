//! Captured values: their words in a table, and their JSON.

use std::io::{self, Write};

use kernarg_core::check::Finding;
use kernarg_core::decode::{Decoded, Field};
use kernarg_core::link::Side;
use kernarg_core::{Arg, Layout, Part, What};
use serde::Serialize;
use serde_json::Value;

use crate::json::write_value;
use crate::members;
use crate::plain::safe;

/// Stands for a value whose bytes were not all captured.
pub const UNKNOWN: &str = "?";

/// The values that a side carries, with no launch to compare them to.
pub fn of_side(side: &Side) -> Option<Decoded> {
    Some(kernarg_core::decode::decode(&side.kernel, side.capture.as_ref()?, None))
}

/// Safe text for a part's row in a table, then for each of [`members::of_part`]. A gap has none,
/// and nor has a struct whose members follow.
pub fn of_part(decoded: &Decoded, layout: &Layout, part: &Part) -> Vec<Option<String>> {
    let What::Arg(index) = part.what else { return vec![None] };
    let Some(field) = decoded.fields.get(index) else { return vec![None] };
    let spell = |value: &Option<String>| safe(value.as_deref().unwrap_or(UNKNOWN)).into_owned();
    let mut values = field.members.iter().map(spell);
    let inner = members::of_part(layout, part).into_iter();
    let own = field.members.is_empty().then(|| spell(&field.shown()));
    [own].into_iter().chain(inner.map(|inner| inner.name.and_then(|_| values.next()))).collect()
}

/// What a reader needs to know about the values.
pub fn remarks(decoded: &Decoded) -> Vec<String> {
    let values = || decoded.fields.iter().map(|field| field.value.as_deref());
    let address =
        decoded.address.map(|at| format!("The dump starts at {at:#x}, taken as offset 0."));
    let untyped = (values().flatten().any(|value| value.contains(" or ")))
        .then(|| "A value of unknown type is given in each reading.".into());
    let unknown = (values().any(|value| value.is_none()))
        .then(|| format!("{UNKNOWN} marks a field that was not captured."));
    let derived = (decoded.fields.iter().any(|field| field.is_derived))
        .then(|| "* marks a value derived from the packet: the log does not show it.".into());
    [address, untyped, derived, unknown].into_iter().flatten().collect()
}

#[derive(Serialize)]
struct Document<'a> {
    schema: u32,
    kernel: &'a str,
    target: Option<&'a str>,
    kernarg_size: Option<u32>,
    fields: Vec<FieldJson<'a>>,
    findings: Vec<FindingJson<'a>>,
}

#[derive(Serialize)]
struct FieldJson<'a> {
    offset: u32,
    size: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    value_kind: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    type_name: Option<&'a str>,
    hex: Option<&'a str>,
    value: Value,
    text: Option<&'a str>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    derived: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    members: Vec<Self>,
}

#[derive(Serialize)]
struct FindingJson<'a> {
    code: &'static str,
    severity: &'static str,
    target: Option<&'a str>,
    kernel: &'a str,
    offset: Option<u32>,
    message: &'a str,
    size: Option<usize>,
    title: &'a str,
}

/// `docs/decode.md` describes the keys.
pub fn write_json(out: &mut impl Write, side: &Side, decoded: &Decoded) -> io::Result<()> {
    let (kernel, target) = (&side.kernel, side.target.as_deref());
    let fields = kernel.layout.args.iter().zip(&decoded.fields);
    let document = Document {
        schema: 1,
        kernel: &kernel.name,
        target,
        kernarg_size: kernel.layout.declared_size,
        fields: fields.map(|(arg, field)| FieldJson::new(arg, field)).collect(),
        findings: decoded.findings.iter().map(|it| FindingJson::new(side, it)).collect(),
    };
    write_value(out, &document)?;
    writeln!(out)
}

impl<'a> FieldJson<'a> {
    fn new(arg: &'a Arg, field: &'a Field) -> Self {
        let members = arg.members.iter().zip(&field.members).map(|(member, value)| Self {
            offset: arg.offset.saturating_add(member.offset),
            size: member.size,
            value_kind: None,
            name: Some(&member.name),
            type_name: Some(&member.type_name),
            hex: field.hex.get(2 * member.offset as usize..2 * member.end() as usize),
            value: typed(value.as_deref()),
            text: value.as_deref(),
            derived: false,
            members: Vec::new(),
        });
        Self {
            offset: arg.offset,
            size: arg.size,
            value_kind: Some(arg.kind.name()),
            name: arg.name.as_deref(),
            type_name: arg.type_name.as_deref(),
            hex: Some(&*field.hex).filter(|hex| !hex.is_empty() || arg.size == 0),
            value: typed(field.value.as_deref()),
            text: field.value.as_deref(),
            derived: field.is_derived,
            members: members.collect(),
        }
    }
}

/// The first reading, as a number or a boolean if JSON holds it exactly. Else the text.
fn typed(text: Option<&str>) -> Value {
    let Some(text) = text else { return Value::Null };
    let first = text.split(" or ").next().unwrap_or(text);
    let float = first.parse().ok().filter(|_| first.contains(['.', 'e']));
    (first.parse::<u64>().ok().map(Value::from))
        .or_else(|| first.parse::<i64>().ok().map(Value::from))
        .or_else(|| first.parse::<bool>().ok().map(Value::from))
        .or_else(|| float.and_then(serde_json::Number::from_f64).map(Value::from))
        .unwrap_or_else(|| text.into())
}

impl<'a> FindingJson<'a> {
    fn new(side: &'a Side, finding: &'a Finding) -> Self {
        Self {
            code: finding.code.name(),
            severity: finding.severity().name(),
            target: side.target.as_deref(),
            kernel: &side.kernel.name,
            offset: finding.bytes.as_ref().map(|bytes| bytes.start),
            message: &finding.message,
            size: finding.bytes.as_ref().map(ExactSizeIterator::len),
            title: &finding.title,
        }
    }
}
