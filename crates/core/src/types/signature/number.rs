//! The value of a constant expression, with as much of its C type as decides what wraps around.

use core::cmp::Ordering;

use super::types::Laid;
use crate::model::ty::{Scalar, Shape};

/// Of two operands, C converts both to the later one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    Int,
    Unsigned,
    Long,
    UnsignedLong,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Number {
    value: i128,
    rank: Rank,
}

impl Number {
    /// An unsigned one wraps around.
    pub fn new(value: i128, rank: Rank) -> Self {
        let value = match rank {
            Rank::Unsigned => (value as u32).into(),
            Rank::UnsignedLong => (value as u64).into(),
            Rank::Int | Rank::Long => value,
        };
        Self { value, rank }
    }

    pub fn signed(value: i64) -> Self {
        Self::new(value.into(), if i32::try_from(value).is_ok() { Rank::Int } else { Rank::Long })
    }

    /// With the type that its spelling gives it. In an `#if`, every number has 64 bits.
    pub fn of_c_literal(value: i64, spelling: &str, is_in_condition: bool) -> Self {
        let is_unsigned = spelling.contains(['u', 'U']);
        let is_long = is_in_condition || spelling.contains(['l', 'L', 'z', 'Z']);
        let is_decimal = !spelling.starts_with('0');
        let rank = match value {
            _ if is_long || value > u32::MAX.into() => {
                if is_unsigned {
                    Rank::UnsignedLong
                } else {
                    Rank::Long
                }
            }
            _ if is_unsigned => Rank::Unsigned,
            ..=0x7fff_ffff => Rank::Int,
            _ if is_decimal => Rank::Long,
            _ => Rank::Unsigned,
        };
        Self::new(value.into(), rank)
    }

    /// As a constant of this type has it. One of unknown type, such as `auto`, keeps its own.
    pub fn stored_as(self, of_type: &Laid) -> Self {
        let Ok(meaning) = of_type.as_ref().map(|it| &it.meaning) else { return self };
        let (size @ 1..=8, Shape::Scalar(scalar)) = (meaning.size(), meaning.shape()) else {
            return self;
        };
        let spare = 128 - 8 * size;
        let (value, ranks) = match scalar {
            Scalar::Bool => return self.is_set().into(),
            Scalar::Signed => (self.value << spare >> spare, [Rank::Int, Rank::Long]),
            Scalar::Unsigned => {
                (self.value & !(-1 << (8 * size)), [Rank::Unsigned, Rank::UnsignedLong])
            }
            _ => return self,
        };
        Self::new(value, if size < 4 { Rank::Int } else { ranks[usize::from(size > 4)] })
    }

    pub fn value(self) -> i128 {
        self.value
    }

    pub fn is_set(self) -> bool {
        self.value != 0
    }

    /// `None` if `change` fails, or a signed result has more than 64 bits.
    pub fn map(self, change: impl FnOnce(i128) -> Option<i128>) -> Option<Self> {
        let result = Self::new(change(self.value)?, self.rank);
        (self.rank == Rank::UnsignedLong || i64::try_from(result.value).is_ok()).then_some(result)
    }

    /// In C, a shift may move a bit into an `int`'s sign.
    pub fn wrapped(self) -> Self {
        match (self.rank, u32::try_from(self.value)) {
            (Rank::Int, Ok(bits)) => Self { value: bits.cast_signed().into(), ..self },
            _ => self,
        }
    }

    pub fn combine(
        self,
        other: Self,
        operation: impl FnOnce(i128, i128) -> Option<i128>,
    ) -> Option<Self> {
        let [own, other] = self.converted(other);
        own.map(|own| operation(own, other.value))
    }

    pub fn compare(self, other: Self) -> Ordering {
        let [own, other] = self.converted(other);
        own.value.cmp(&other.value)
    }

    fn converted(self, other: Self) -> [Self; 2] {
        [self, other].map(|it| Self::new(it.value, self.rank.max(other.rank)))
    }
}

impl From<bool> for Number {
    fn from(is_set: bool) -> Self {
        Self::signed(is_set.into())
    }
}
