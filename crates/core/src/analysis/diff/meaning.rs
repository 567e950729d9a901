//! Whether the bytes of two types mean the same, whatever they are called.

use alloc::{collections::BTreeMap, sync::Arc, vec::Vec};

use super::members::{self, MemberPair};
use crate::model::ty::{Scalar, Shape};
use crate::model::{Type, limits};

/// Two unlike types are not compared if they have more scalars than this before they repeat.
const MOST_CELLS: usize = 4096;

/// How one value's type relates to another's.
#[derive(Default)]
pub struct Meaning {
    /// The bytes themselves, or those that they point to, are read in another way.
    pub differs: bool,
    /// What changed inside records that both reach.
    pub members: Vec<MemberPair>,
    /// The old type reaches a record where the new one reaches something opaque.
    pub hides_members: bool,
}

impl Meaning {
    /// `path` leads from the argument to the value, as `.next` does.
    pub fn of(old: &Arc<Type>, new: &Arc<Type>, path: &str) -> Self {
        Self::behind(old, new, path, ".")
    }

    fn differing(differs: bool) -> Self {
        Self { differs, ..Self::default() }
    }

    /// `access` is what stands between `path` and a member's name.
    fn behind(old: &Arc<Type>, new: &Arc<Type>, path: &str, access: &str) -> Self {
        let has_other_size = old.size() != new.size() && old.size() != 0 && new.size() != 0;
        match (old.shape(), new.shape()) {
            _ if old == new => Self::default(),
            (Shape::Opaque, _) | (_, Shape::Opaque) => {
                Self { hides_members: old.fields().is_some(), ..Self::differing(has_other_size) }
            }
            (Shape::Pointer(Some(old)), Shape::Pointer(Some(new))) => {
                Self::behind(old, new, path, "->")
            }
            // `void*` promises nothing.
            (Shape::Pointer(_), Shape::Pointer(_)) => Self::default(),
            (Shape::Array(old, old_count), Shape::Array(new, new_count))
                if old_count == new_count && old.size() == new.size() =>
            {
                Self::behind(old, new, &[path, "[]"].concat(), ".")
            }
            (Shape::Struct(_) | Shape::Union(_), Shape::Struct(_) | Shape::Union(_)) => {
                let [old, new] = [old, new].map(|it| it.leaves(limits::MEMBERS.max as usize));
                let inside = old
                    .zip(new)
                    .map(|(old, new)| members::compare(&old, &new, &[path, access].concat()))
                    .unwrap_or_default();
                // The size is the stride from one element to the next.
                Self {
                    differs: has_other_size && !inside.members.iter().any(MemberPair::is_breaking),
                    ..inside
                }
            }
            _ => {
                Self::differing(has_other_size || is_transposed(old, new) || cells_differ(old, new))
            }
        }
    }

    pub fn absorb(&mut self, inner: Self) {
        self.members.extend(inner.members);
        self.hides_members |= inner.hides_members;
    }
}

/// `float[2][3]` and `float[3][2]` hold the same scalars, but `[1][0]` has moved.
fn is_transposed(old: &Type, new: &Type) -> bool {
    let counts = |matrix: &Type| match matrix.shape() {
        Shape::Array(row, rows) if let Shape::Array(_, columns) = row.shape() => {
            Some([*rows, *columns])
        }
        _ => None,
    };
    let transposed =
        |([rows, columns], new): ([u32; 2], _)| rows.min(columns) > 1 && new == [columns, rows];
    counts(old).zip(counts(new)).is_some_and(transposed)
}

/// The bytes after which it repeats itself.
fn period(of_type: &Type) -> u32 {
    match of_type.shape() {
        Shape::Array(element, _) => period(element),
        _ => of_type.size(),
    }
}

/// A scalar's representation, or `None` for an address.
type Cell = Option<Scalar>;

/// For types of unlike shapes, such as `float2` and a struct of two floats. Bytes that are a union
/// on one side agree if any of its members does.
fn cells_differ(old: &Type, new: &Type) -> bool {
    let end = period(old).max(1).saturating_mul(period(new).max(1));
    let cells = |of_type| {
        let (mut cells, mut steps) = (BTreeMap::new(), MOST_CELLS);
        gather(of_type, (0, end), &mut cells, &mut steps).map(|()| cells)
    };
    let (Some(old), Some(new)) = (cells(old), cells(new)) else { return false };
    let agree = |old: &Vec<_>, new: &Vec<_>| old.iter().any(|cell| new.contains(cell));
    !old.keys().eq(new.keys()) || old.values().zip(new.values()).any(|(old, new)| !agree(old, new))
}

/// Each offset with the sizes and cells that start there, in the elements before `end`. `None` if a
/// part is opaque.
fn gather(
    of_type: &Type,
    (offset, end): (u32, u32),
    cells: &mut BTreeMap<u32, Vec<(u32, Cell)>>,
    steps: &mut usize,
) -> Option<()> {
    *steps = steps.checked_sub(1)?;
    let cell = match of_type.shape() {
        Shape::Opaque => return None,
        Shape::Scalar(scalar) => Some(scalar.representation()),
        Shape::Pointer(_) => None,
        Shape::Array(element, count) => {
            return (0..*count)
                .map(|index| offset + index * element.size())
                .take_while(|&start| start < end)
                .try_for_each(|start| gather(element, (start, end), cells, steps));
        }
        Shape::Struct(fields) | Shape::Union(fields) => {
            return fields.iter().try_for_each(|field| {
                gather(&field.of_type, (offset + field.offset, end), cells, steps)
            });
        }
    };
    cells.entry(offset).or_default().push((of_type.size(), cell));
    Some(())
}
