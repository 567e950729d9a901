//! A type, as far as layout needs to know it.

use alloc::{string::String, sync::Arc};

use super::lexer::{Dialect, Token};
use super::{Error, Lang, Side};
use crate::model::abi::ValueKind;
use crate::model::limits;
use crate::model::{self, ty};

/// A type, or why its size is unknown. The error counts only if the size is needed.
pub type Laid = Result<Type, Error>;

#[derive(Clone, Copy, Debug)]
pub struct Target {
    pub dialect: Dialect,
    pub lang: Lang,
    pub side: Side,
}

impl Target {
    pub fn is_cpp(self) -> bool {
        (self.dialect, self.lang) == (Dialect::C, Lang::Hip)
    }

    /// Whether a struct of one scalar is passed as that scalar.
    pub fn unwraps_structs(self) -> bool {
        self.dialect == Dialect::C
    }

    pub fn is_opencl_device(self) -> bool {
        (self.dialect, self.lang, self.side) == (Dialect::C, Lang::OpenCl, Side::Device)
    }
}

/// AMDGPU's address spaces, by number.
pub const GENERIC: u32 = 0;
pub const GLOBAL: u32 = 1;
pub const LOCAL: u32 = 3;
pub const CONSTANT: u32 = 4;
pub const PRIVATE: u32 = 5;

#[derive(Clone, Debug)]
pub struct Type {
    pub size: u32,
    /// As a member of a struct.
    pub align: u32,
    /// As a kernel's argument, which a typedef's attributes do not change.
    pub arg_align: u32,
    /// Of the LLVM type that it becomes.
    pub ir_align: u32,
    pub shape: Shape,
    pub kind: ValueKind,
    /// Where a pointer points.
    pub points_to: Option<&'static str>,
    /// Where a value of this type lives, if a qualifier says.
    pub space: Option<u32>,
    /// Whether clang passes it as one scalar, as it does a struct of just one.
    pub is_scalar: bool,
    /// Whether it has constructors or the like, so that a `packed` struct leaves it aligned.
    pub is_class: bool,
    /// As a base class, the bytes before the first that a derived class may use.
    pub data_size: u32,
    /// Whether an empty class lies at its start, where no other of that class may.
    pub starts_empty: bool,
    pub fields: Option<Arc<[Field]>>,
    pub depth: u64,
    /// What its bytes mean.
    pub meaning: Arc<model::Type>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Array,
    /// A struct with the `packed` attribute.
    Packed,
    Other,
}

#[derive(Clone, Debug)]
pub struct Field {
    pub name: Option<String>,
    pub type_name: String,
    pub offset: u32,
    /// The type, with the alignment that placed it.
    pub of_type: Type,
}

impl Type {
    pub fn scalar(size: u32) -> Self {
        Self { is_scalar: true, ..Self::block(size, size) }
    }

    pub fn block(size: u32, align: u32) -> Self {
        Self {
            size,
            align,
            arg_align: align,
            ir_align: align,
            shape: Shape::Other,
            kind: ValueKind::ByValue,
            points_to: None,
            space: None,
            is_scalar: false,
            is_class: false,
            data_size: size,
            starts_empty: false,
            fields: None,
            depth: 0,
            meaning: model::Type::opaque(size),
        }
    }

    /// The same, with its bytes read as `shape`.
    pub fn meaning(self, shape: ty::Shape) -> Self {
        Self { meaning: model::Type::or_opaque(self.size, shape), ..self }
    }

    pub fn read_as(self, scalar: ty::Scalar) -> Self {
        self.meaning(ty::Shape::Scalar(scalar))
    }

    /// The same, read as the built-in type `name`.
    pub fn called(self, name: &str) -> Self {
        Self { meaning: model::Type::named(name, self.size), ..self }
    }

    /// A pointer, with what it points to. `None` is `void`.
    pub fn to(self, pointee: Option<Arc<model::Type>>) -> Self {
        Self { meaning: model::Type::pointer(self.size, pointee), ..self }
    }

    /// AMDGPU's data layout aligns no integer past 8. Clang does, but only inside a struct.
    pub fn integer(size: u32, target: Target) -> Self {
        let ir_align = if target.side == Side::Device { size.min(8) } else { size };
        let align = if target.dialect == Dialect::C { size } else { ir_align };
        Self { align, arg_align: ir_align, ir_align, ..Self::scalar(size) }
    }

    pub fn pointer(space: u32) -> Self {
        let (size, points_to) = match space {
            GENERIC => (8, Some("generic")),
            GLOBAL => (8, Some("global")),
            2 => (4, Some("region")),
            LOCAL => (4, Some("local")),
            CONSTANT => (8, Some("constant")),
            PRIVATE => (4, Some("private")),
            6 => (4, None),
            7 | 9 => (32, None),
            8 => (16, None),
            _ => (8, None),
        };
        let is_lds = space == LOCAL;
        let kind = if is_lds { ValueKind::DynamicSharedPointer } else { ValueKind::GlobalBuffer };
        Self { kind, points_to, ..Self::scalar(size) }.to(None)
    }

    pub fn array(self, length: i64, at: &Token) -> Laid {
        let negative = |_| Error::new("an array's length cannot be negative", at.span());
        let size = u64::try_from(length).map_err(negative)?.saturating_mul(self.size.into());
        at.within(limits::SEGMENT_SIZE, size)?;
        let element = if length == 1 { self.clone() } else { Self::block(0, self.align) };
        let (size, ir_align, is_class) = (size as u32, self.ir_align, self.is_class);
        Ok(Self { size, ir_align, is_class, shape: Shape::Array, fields: None, ..element }
            .meaning(ty::Shape::Array(self.meaning, length.try_into().unwrap_or(0))))
    }

    /// A native vector: its size is rounded up to a power of two, and is its alignment.
    pub fn vector(bytes: i64, lane: Option<&Self>, at: &Token) -> Laid {
        let bytes = u64::try_from(bytes).ok().filter(|&bytes| bytes > 0);
        let bytes = bytes.ok_or_else(|| Error::new("a vector needs a lane", at.span()))?;
        at.within(limits::SEGMENT_SIZE, bytes)?;
        let vector = Self::scalar((bytes as u32).next_power_of_two());
        Ok(match lane.filter(|lane| lane.size > 0) {
            Some(lane) => {
                vector.meaning(ty::Shape::Array(lane.meaning.clone(), bytes as u32 / lane.size))
            }
            None => vector,
        })
    }
}

/// What a pointer to `laid` points to, which need not have a known size.
pub fn pointee(laid: &Laid) -> Option<Arc<model::Type>> {
    Some(laid.as_ref().map_or_else(|_| model::Type::opaque(0), |it| it.meaning.clone()))
}
