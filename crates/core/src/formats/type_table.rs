//! A kernel's types as a flat table, which links and JSON both store.
//!
//! A row refers only to earlier rows, so a type that many arguments share is stored once, and no
//! reader has to recurse.

use alloc::{borrow::Cow, string::String, sync::Arc, vec::Vec};

use hashbrown::HashMap;
use serde::{Deserialize, Serialize};

use crate::model::ty::{Bits, Field, Scalar, Shape};
use crate::model::{Arg, Layout, Type};

/// Links store a kind as its place here, so new ones go last.
pub const KINDS: [(&str, Option<Scalar>); 15] = [
    ("opaque", None),
    ("pointer", None),
    ("array", None),
    ("struct", None),
    ("union", None),
    ("bool", Some(Scalar::Bool)),
    ("signed", Some(Scalar::Signed)),
    ("unsigned", Some(Scalar::Unsigned)),
    ("integer", Some(Scalar::Integer)),
    ("float", Some(Scalar::Float)),
    ("bfloat", Some(Scalar::BrainFloat)),
    ("e4m3", Some(Scalar::E4m3)),
    ("e4m3fnuz", Some(Scalar::E4m3Fnuz)),
    ("e5m2", Some(Scalar::E5m2)),
    ("e5m2fnuz", Some(Scalar::E5m2Fnuz)),
];

/// An item of `types`.
#[derive(Serialize, Deserialize)]
pub struct TypeRow<'a> {
    pub(super) kind: Cow<'a, str>,
    pub(super) size: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) of: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) count: Option<u32>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) fields: Vec<FieldRow<'a>>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct FieldRow<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<Cow<'a, str>>,
    #[serde(default, skip_serializing_if = "str::is_empty")]
    pub type_name: Cow<'a, str>,
    pub offset: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bit_offset: Option<u8>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bit_size: Option<u16>,
    #[serde(rename = "type")]
    pub of_type: usize,
}

/// The types of a layout that their names do not tell.
#[derive(Default)]
pub struct TypeTable<'a> {
    /// Each after those that it holds.
    pub rows: Vec<TypeRow<'a>>,
    places: HashMap<&'a Type, usize>,
}

impl<'a> TypeTable<'a> {
    /// The row of an argument's type, which is added if it is new. `None` if it needs none.
    pub fn add(&mut self, arg: &'a Arg) -> Option<usize> {
        Some(self.place(arg.stated_type.as_ref()?))
    }

    fn place(&mut self, of_type: &'a Type) -> usize {
        if let Some(&place) = self.places.get(of_type) {
            return place;
        }
        let (kind, inner, count) = match of_type.shape() {
            Shape::Scalar(scalar) => (
                KINDS.iter().find(|(_, it)| *it == Some(*scalar)).map_or("opaque", |row| row.0),
                None,
                None,
            ),
            Shape::Pointer(pointee) => ("pointer", pointee.as_ref(), None),
            Shape::Array(element, count) => ("array", Some(element), Some(*count)),
            Shape::Struct(_) => ("struct", None, None),
            Shape::Union(_) => ("union", None, None),
            Shape::Opaque => ("opaque", None, None),
        };
        let of = inner.map(|inner| self.place(inner));
        let field = |field: &'a Field| FieldRow {
            name: field.name.as_deref().map(Cow::from),
            type_name: field.type_name.as_str().into(),
            offset: field.offset,
            bit_offset: field.bits.map(|bits| bits.first),
            bit_size: field.bits.map(|bits| bits.count),
            of_type: self.place(&field.of_type),
        };
        let fields = of_type.fields().into_iter().flatten().map(field).collect();
        self.rows.push(TypeRow { kind: kind.into(), size: of_type.size(), of, count, fields });
        self.places.insert(of_type, self.rows.len() - 1);
        self.rows.len() - 1
    }
}

/// The last of a list of types as JSON. `None` if that is no such list, or a type is past a limit.
pub fn last_type(json: &str) -> Option<Arc<Type>> {
    types_of(serde_json::from_str(json).ok()?)?.pop()
}

fn types_of(rows: Vec<TypeRow>) -> Option<Vec<Arc<Type>>> {
    let mut types = Vec::with_capacity(rows.len());
    for row in rows {
        types.push(row.restore(&types)?);
    }
    Some(types)
}

/// Gives each argument the type in its row, after its members. `None` if anything does not fit.
pub(super) fn restore(
    layout: &mut Layout,
    rows: Vec<TypeRow>,
    places: impl IntoIterator<Item = Option<usize>>,
) -> Option<()> {
    let types = types_of(rows)?;
    for (arg, place) in layout.args.iter_mut().zip(places) {
        let Some(place) = place else { continue };
        let of_type = types.get(place).filter(|it| it.size() == arg.size)?;
        // The members are stored too, which keeps a small table from growing into many.
        let leaves =
            of_type.leaves(arg.members.len()).filter(|it| it.len() == arg.members.len())?;
        for (member, leaf) in arg.members.iter_mut().zip(leaves) {
            ((member.offset, member.size) == (leaf.offset, leaf.size)).then_some(())?;
            member.bits = leaf.bits;
            member.stated_type = leaf.stated_type;
        }
        arg.stated_type = Some(of_type.clone());
    }
    Some(())
}

impl TypeRow<'_> {
    /// A kind from a later version is opaque.
    fn restore(self, earlier: &[Arc<Type>]) -> Option<Arc<Type>> {
        let field = |row: FieldRow| {
            Some(Field {
                name: row.name.map(String::from),
                type_name: row.type_name.into(),
                offset: row.offset,
                bits: row.bit_size.map(|count| Bits { first: row.bit_offset.unwrap_or(0), count }),
                of_type: earlier.get(row.of_type)?.clone(),
            })
        };
        let fields = self.fields.into_iter().map(field).collect::<Option<_>>()?;
        let inner = match self.of {
            Some(place) => Some(earlier.get(place)?.clone()),
            None => None,
        };
        let shape = match &*self.kind {
            "pointer" => Shape::Pointer(inner),
            "array" => Shape::Array(inner?, self.count?),
            "struct" => Shape::Struct(fields),
            "union" => Shape::Union(fields),
            other => KINDS
                .iter()
                .find(|(name, _)| *name == other)
                .and_then(|row| row.1)
                .map_or(Shape::Opaque, Shape::Scalar),
        };
        Type::new(self.size, shape)
    }
}
