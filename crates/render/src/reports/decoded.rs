//! Captured values as JSON.

use std::io::{self, Write};

use kernarg_core::Arg;
use kernarg_core::decode::{BETWEEN_READINGS, Decoded, Field};
use kernarg_core::link::Side;
use serde::Serialize;
use serde_json::Value;

use crate::reports::json::{FindingJson, SCHEMA, write_value};

#[derive(Serialize)]
struct Document<'a> {
    schema: u64,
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

/// `docs/formats.md` describes the keys.
pub fn write_json(out: &mut impl Write, side: &Side, decoded: &Decoded) -> io::Result<()> {
    let (kernel, target) = (&side.kernel, side.target.as_deref());
    let fields = kernel.layout.args.iter().zip(&decoded.fields);
    let finding = |finding| FindingJson::new(finding, target, Some(&kernel.name));
    let document = Document {
        schema: SCHEMA,
        kernel: &kernel.name,
        target,
        kernarg_size: kernel.layout.declared_size,
        fields: fields.map(|(arg, field)| FieldJson::new(arg, field)).collect(),
        findings: decoded.findings.iter().map(finding).collect(),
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
    let first = text.split(BETWEEN_READINGS).next().unwrap_or(text);
    let float = first.parse().ok().filter(|_| first.contains(['.', 'e']));
    (first.parse::<u64>().ok().map(Value::from))
        .or_else(|| first.parse::<i64>().ok().map(Value::from))
        .or_else(|| first.parse::<bool>().ok().map(Value::from))
        .or_else(|| float.and_then(serde_json::Number::from_f64).map(Value::from))
        .unwrap_or_else(|| text.into())
}
