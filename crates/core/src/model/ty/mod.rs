//! What the bytes of a value mean, whatever it is called.
//!
//! Typedefs, qualifiers and enums are seen through. Debug info, type names, `.value_type`,
//! Triton's IR and signatures all give a [`Type`].

mod leaves;
mod named;

use alloc::{string::String, sync::Arc, vec::Vec};
use core::fmt;
use core::hash::{BuildHasher, Hash, Hasher};

use foldhash::quality::FixedState;

use crate::model::limits;

/// A scalar, pointer, array or record, or bytes of which only the size is known.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Type {
    /// Types share their parts, so hashing one in full could take far longer than reading it did.
    digest: u64,
    size: u32,
    parts: u64,
    depth: u64,
    shape: Shape,
}

/// The kinds of [`Type`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Shape {
    /// An integer or a float.
    Scalar(Scalar),
    /// An address, and what is there. `None` is `void`.
    Pointer(Option<Arc<Type>>),
    /// An array or a vector: the element, and how many there are.
    Array(Arc<Type>, u32),
    /// A struct or class, with its fields in the order of their declarations.
    Struct(Vec<Field>),
    /// A union.
    Union(Vec<Field>),
    /// Nothing is known of its inside. Its size is 0 if that is unknown too.
    Opaque,
}

/// How a scalar's bits are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Scalar {
    /// 0 or 1.
    Bool,
    /// Two's complement.
    Signed,
    /// An integer from 0.
    Unsigned,
    /// An integer that may be either, as in Triton's IR.
    Integer,
    /// IEEE 754.
    Float,
    /// bfloat16.
    BrainFloat,
    /// OCP's 8-bit float with 4 bits of exponent.
    E4m3,
    /// The same with gfx942's bias.
    E4m3Fnuz,
    /// OCP's 8-bit float with 5 bits of exponent.
    E5m2,
    /// The same with gfx942's bias.
    E5m2Fnuz,
}

/// A member or a base class of a record.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Field {
    /// `None` for a base class, or a struct or union whose members count as its parent's.
    pub name: Option<String>,
    /// As the source spells it. Empty for a base class.
    pub type_name: String,
    /// From the start of the record. For a bit-field, of the byte with its lowest bit.
    pub offset: u32,
    /// `Some` for a bit-field.
    pub bits: Option<Bits>,
    /// What it holds.
    pub of_type: Arc<Type>,
}

/// Where a bit-field lies, from the start of its first byte.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Bits {
    /// From 0, the lowest, to 7.
    pub first: u8,
    /// Its width.
    pub count: u16,
}

impl Scalar {
    /// Whether it is a whole number, of any sign.
    pub fn is_integer(self) -> bool {
        matches!(self, Self::Bool | Self::Signed | Self::Unsigned | Self::Integer)
    }

    /// Equal for scalars whose bits mean the same, but for their sign.
    pub fn representation(self) -> Self {
        if self.is_integer() { Self::Integer } else { self }
    }
}

impl Field {
    /// The bytes that it touches.
    pub fn size(&self) -> u32 {
        self.bits.map_or(self.of_type.size, |bits| {
            (u32::from(bits.first) + u32::from(bits.count)).div_ceil(8)
        })
    }
}

impl Hash for Type {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.digest);
    }
}

impl Type {
    /// `None` if its parts do not lie inside it, or it is past a limit.
    pub fn new(size: u32, shape: Shape) -> Option<Arc<Self>> {
        let (inner_parts, inner_depth, fits) = match &shape {
            Shape::Scalar(scalar) => (0, 0, scalar.comes_in(size)),
            Shape::Pointer(None) | Shape::Opaque => (0, 0, true),
            Shape::Pointer(Some(pointee)) => (pointee.parts, pointee.depth, true),
            Shape::Array(element, count) => (
                element.parts,
                element.depth,
                u64::from(element.size) * u64::from(*count) <= size.into(),
            ),
            Shape::Struct(fields) | Shape::Union(fields) => {
                let text = |field: &Field| {
                    field.name.as_ref().map_or(0, String::len) + field.type_name.len()
                };
                let is_inside = |field: &Field| {
                    field.offset.checked_add(field.size()).is_some_and(|end| end <= size)
                        && field.bits.is_none_or(|bits| bits.first < 8)
                };
                let parts = fields
                    .iter()
                    .map(|field| 1 + text(field) as u64 / 32 + field.of_type.parts)
                    .sum();
                (
                    parts,
                    fields.iter().map(|field| field.of_type.depth).max().unwrap_or(0),
                    fields.iter().all(is_inside),
                )
            }
        };
        let parts = inner_parts + 1;
        let is_allowed =
            parts <= limits::TYPE_PARTS.max && inner_depth <= limits::DEBUG_NESTING.max;
        let digest = FixedState::default().hash_one((size, &shape));
        (fits && is_allowed)
            .then(|| Arc::new(Self { digest, size, parts, depth: inner_depth + 1, shape }))
    }

    /// [`new`](Self::new), or else opaque.
    pub fn or_opaque(size: u32, shape: Shape) -> Arc<Self> {
        Self::new(size, shape).unwrap_or_else(|| Self::opaque(size))
    }

    /// The type name of a member that stands for bit-fields which share bytes.
    pub(crate) const BIT_FIELDS: &str = "bit-field";

    /// Bit-fields of a struct that share the `size` bytes from `start`, as a struct of their own.
    pub(crate) fn of_bit_fields<'a>(
        start: u32,
        size: u32,
        fields: impl IntoIterator<Item = &'a Field>,
    ) -> Arc<Self> {
        let moved = |field: &Field| Field { offset: field.offset - start, ..field.clone() };
        Self::or_opaque(size, Shape::Struct(fields.into_iter().map(moved).collect()))
    }

    /// Bytes of which nothing more is known.
    pub fn opaque(size: u32) -> Arc<Self> {
        Self::new(size, Shape::Opaque).expect("it has no parts")
    }

    /// Opaque if `scalar` does not come in that size.
    pub fn scalar(size: u32, scalar: Scalar) -> Arc<Self> {
        Self::or_opaque(size, Shape::Scalar(scalar))
    }

    /// A pointer of `size` bytes. A very large pointee keeps only its size.
    pub fn pointer(size: u32, pointee: Option<Arc<Self>>) -> Arc<Self> {
        let is_small = |it: &Self| {
            it.parts <= limits::POINTEE_PARTS.max && it.depth <= limits::DEBUG_NESTING.max / 4
        };
        let pointee = pointee.map(|it| if is_small(&it) { it } else { Self::opaque(it.size) });
        Self::or_opaque(size, Shape::Pointer(pointee))
    }

    /// In bytes.
    pub fn size(&self) -> u32 {
        self.size
    }

    /// What it is.
    pub fn shape(&self) -> &Shape {
        &self.shape
    }

    /// Those of a struct or union.
    pub fn fields(&self) -> Option<&[Field]> {
        match &self.shape {
            Shape::Struct(fields) | Shape::Union(fields) => Some(fields),
            _ => None,
        }
    }

    /// Whether nothing is known of its inside.
    pub fn is_opaque(&self) -> bool {
        self.shape == Shape::Opaque
    }

    /// Whether it is a struct or union, or a pointer that leads to one.
    pub fn leads_to_record(&self) -> bool {
        match &self.shape {
            Shape::Pointer(Some(pointee)) => pointee.leads_to_record(),
            _ => self.fields().is_some(),
        }
    }

    /// Whether it is opaque, or a pointer that leads only to something opaque.
    pub fn ends_opaque(&self) -> bool {
        match &self.shape {
            Shape::Pointer(Some(pointee)) => pointee.ends_opaque(),
            _ => self.is_opaque(),
        }
    }
}

impl Scalar {
    fn comes_in(self, size: u32) -> bool {
        match self {
            Self::Float => matches!(size, 2 | 4 | 8),
            Self::BrainFloat => size == 2,
            Self::E4m3 | Self::E4m3Fnuz | Self::E5m2 | Self::E5m2Fnuz => size == 1,
            _ => matches!(size, 1 | 2 | 4 | 8 | 16),
        }
    }
}

/// Short, and the same from every source: `f32*`, `u8[4]`, `struct`.
impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let bits = 8 * u64::from(self.size);
        match &self.shape {
            Shape::Scalar(Scalar::Bool) => f.write_str("bool"),
            Shape::Scalar(Scalar::Signed | Scalar::Integer) => write!(f, "i{bits}"),
            Shape::Scalar(Scalar::Unsigned) => write!(f, "u{bits}"),
            Shape::Scalar(Scalar::Float) => write!(f, "f{bits}"),
            Shape::Scalar(Scalar::BrainFloat) => f.write_str("bf16"),
            Shape::Scalar(small) => write!(f, "f8{small:?}"),
            Shape::Pointer(None) => f.write_str("void*"),
            Shape::Pointer(Some(pointee)) => write!(f, "{pointee}*"),
            Shape::Array(element, count) => write!(f, "{element}[{count}]"),
            Shape::Struct(_) => f.write_str("struct"),
            Shape::Union(_) => f.write_str("union"),
            Shape::Opaque => f.write_str("opaque"),
        }
    }
}
