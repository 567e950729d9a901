//! A member's type, as every language can spell it.

use std::sync::Arc;

use kernarg_core::ty::{self, Shape};

use super::records::Records;

/// Each number is a size in bytes.
#[derive(Clone)]
pub enum Element {
    Unsigned(u32),
    Signed(u32),
    Float(u32),
    Pointer,
    Record { name: String, is_union: bool, align: u32 },
}

#[derive(Clone)]
pub struct Type {
    pub element: Element,
    /// Of an array, the outermost first.
    pub lengths: Vec<u32>,
}

impl Type {
    pub fn bytes(size: u32) -> Self {
        Self { element: Element::Unsigned(1), lengths: vec![size] }
    }

    fn single(element: Element) -> Self {
        Self { element, lengths: Vec::new() }
    }

    /// For bytes of unknown meaning: an integer if one has that size.
    pub fn untyped(size: u32) -> Self {
        if matches!(size, 1 | 2 | 4 | 8) {
            Self::single(Element::Unsigned(size))
        } else {
            Self::bytes(size)
        }
    }

    /// An address in LDS has 32 bits.
    pub fn pointer(size: u32) -> Self {
        if size == 8 { Self::single(Element::Pointer) } else { Self::untyped(size) }
    }

    /// Any record in it is added to `records`, under a name made from `path`.
    pub fn of(of_type: &Arc<ty::Type>, type_name: &str, path: &str, records: &mut Records) -> Self {
        let size = of_type.size();
        // Classes such as `float4` and `__half` are of more use as what they stand for.
        let named =
            of_type.fields().map(|_| ty::Type::named(type_name, size)).filter(|it| !it.is_opaque());
        match named.as_ref().unwrap_or(of_type).shape() {
            Shape::Scalar(ty::Scalar::Float) if size >= 4 => Self::single(Element::Float(size)),
            Shape::Scalar(ty::Scalar::Signed | ty::Scalar::Integer) if size <= 8 => {
                Self::single(Element::Signed(size))
            }
            // No language here has 16-bit floats, so they are given as their bits.
            Shape::Scalar(_) | Shape::Opaque => Self::untyped(size),
            Shape::Pointer(_) => Self::pointer(size),
            Shape::Array(element, _)
                if element.size() > 0 && size.is_multiple_of(element.size()) =>
            {
                let mut array = Self::of(
                    element,
                    type_name.split('[').next().unwrap_or_default(),
                    path,
                    records,
                );
                // A vector of three has room for four.
                array.lengths.insert(0, size / element.size());
                array
            }
            Shape::Array(..) => Self::bytes(size),
            Shape::Struct(_) | Shape::Union(_) => {
                records.add(of_type, type_name, path).map_or(Self::bytes(size), Self::single)
            }
        }
    }

    pub fn align(&self) -> u32 {
        match self.element {
            Element::Unsigned(size) | Element::Signed(size) | Element::Float(size) => size,
            Element::Pointer => 8,
            Element::Record { align, .. } => align,
        }
    }
}
