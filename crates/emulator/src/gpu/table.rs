//! What instruction tables are made of.

use half::f16;

use super::float_ops::half;
use super::operands::Signature;

/// What an instruction does.
pub struct Row<T> {
    /// LLVM's names for it, with `|` between them. Many changed from one generation to the next.
    pub names: &'static str,
    pub action: T,
}

pub const fn row<T>(names: &'static str, action: T) -> Row<T> {
    Row { names, action }
}

impl<T> Row<T> {
    pub fn names(&self) -> impl Iterator<Item = &'static str> + use<T> {
        self.names.split('|').map(str::trim)
    }

    pub fn is_named(&self, name: &str) -> bool {
        self.names().any(|own| own == name)
    }
}

/// The `count` bits of `word` from bit `low` up.
pub const fn bits(word: u32, low: u32, count: u32) -> u32 {
    word >> low & ((1 << count) - 1)
}

pub const fn bit(word: u32, index: u32) -> bool {
    word >> index & 1 != 0
}

/// The type of an operand, which decides its registers, constants and modifiers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// SCC, or a lane's bit of a mask.
    Flag,
    Unsigned(u32),
    Signed(u32),
    Float(u32),
}

impl Kind {
    pub fn width(self) -> u32 {
        match self {
            Self::Flag => 1,
            Self::Unsigned(width) | Self::Signed(width) | Self::Float(width) => width,
        }
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::Float(_))
    }

    pub fn fraction_width(self) -> u32 {
        match self.width() {
            16 => 10,
            32 => 23,
            _ => 52,
        }
    }

    /// The value of a float of this kind.
    pub fn widen(self, raw: u64) -> f64 {
        match self.width() {
            16 => f16::from_raw(raw).into(),
            32 => f32::from_raw(raw).into(),
            _ => f64::from_raw(raw),
        }
    }

    /// The nearest float of this kind.
    pub fn narrow(self, value: f64) -> u64 {
        match self.width() {
            16 => half(value).raw(),
            32 => (value as f32).raw(),
            _ => value.raw(),
        }
    }
}

/// A Rust type that stands for an operand.
pub trait Value {
    const KIND: Kind;
    fn from_raw(raw: u64) -> Self;
    fn raw(self) -> u64;
}

macro_rules! values {
    ($($type:ty: $kind:expr, $from:expr, $to:expr;)*) => {$(
        impl Value for $type {
            const KIND: Kind = $kind;
            fn from_raw(raw: u64) -> Self {
                $from(raw)
            }
            fn raw(self) -> u64 {
                $to(self).into()
            }
        }
    )*};
}

values! {
    bool: Kind::Flag, |raw| raw != 0, u64::from;
    u16: Kind::Unsigned(16), |raw| raw as u16, u64::from;
    u32: Kind::Unsigned(32), |raw| raw as u32, u64::from;
    u64: Kind::Unsigned(64), u64::from, u64::from;
    i16: Kind::Signed(16), |raw| raw as i16, i16::cast_unsigned;
    i32: Kind::Signed(32), |raw| raw as i32, i32::cast_unsigned;
    i64: Kind::Signed(64), u64::cast_signed, i64::cast_unsigned;
    f16: Kind::Float(16), |raw| f16::from_bits(raw as u16), f16::to_bits;
    f32: Kind::Float(32), |raw| f32::from_bits(raw as u32), f32::to_bits;
    f64: Kind::Float(64), f64::from_bits, f64::to_bits;
}

/// What a function returns: a value, or a value and a flag (SCC or a carry).
pub trait Output {
    const RESULT: Kind;
    const HAS_FLAG: bool;
    fn split(self) -> (u64, bool);
}

impl<T: Value> Output for T {
    const RESULT: Kind = T::KIND;
    const HAS_FLAG: bool = false;
    fn split(self) -> (u64, bool) {
        (self.raw(), false)
    }
}

impl<T: Value> Output for (T, bool) {
    const RESULT: Kind = T::KIND;
    const HAS_FLAG: bool = true;
    fn split(self) -> (u64, bool) {
        (self.0.raw(), self.1)
    }
}

/// The arithmetic of an instruction, for one lane.
pub struct Function {
    pub sources: &'static [Kind],
    pub result: Kind,
    pub has_flag: bool,
    pub apply: fn(u64, u64, u64) -> (u64, bool),
}

impl Function {
    pub fn signature(&self) -> Signature<'static> {
        Signature { sources: self.sources, result: self.result, has_flag: self.has_flag }
    }
}

/// A table of lines like `name | other_name(a: u32, b: u32) -> u32 = a & b;`.
macro_rules! functions {
    ($($($name:ident)|+ ($($source:tt: $type:ty),*) -> $output:ty
        = $body:expr;)*) => {{
        use $crate::gpu::table::{Function, Output, Row, Value};
        &[$(Row {
            names: stringify!($($name)|+),
            action: Function {
                sources: &[$(<$type>::KIND),*],
                result: <$output>::RESULT,
                has_flag: <$output>::HAS_FLAG,
                apply: |a, b, c| {
                    let mut raw = [a, b, c].into_iter();
                    $(let $source = <$type>::from_raw(raw.next().unwrap_or(0));)*
                    <$output>::split($body)
                },
            },
        }),*]
    }};
}

pub(super) use functions;
