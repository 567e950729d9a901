//! Whether the implicit block holds what the launch would put there.

use alloc::{format, string::String, vec::Vec};

use super::{Capture, value};
use crate::analysis::check::{Code, Finding, span};
use crate::launch::{Geometry, Launch, Services, implicit_values};
use crate::model::abi::Hidden::{self, *};
use crate::model::abi::{Abi, Role};
use crate::model::{Arg, Block, Layout};

const COUNTS: [Hidden; 3] = [BlockCountX, BlockCountY, BlockCountZ];
const GROUPS: [Hidden; 3] = [GroupSizeX, GroupSizeY, GroupSizeZ];
const REMAINDERS: [Hidden; 3] = [RemainderX, RemainderY, RemainderZ];
const OFFSETS: [Hidden; 3] = [GlobalOffsetX, GlobalOffsetY, GlobalOffsetZ];

pub fn findings(layout: &Layout, capture: &Capture, geometry: Option<&Geometry>) -> Vec<Finding> {
    // With no launch to compare, the bytes may be no launch's at all.
    let code = if geometry.is_some() { Code::LaunchMismatch } else { Code::ImplicitImplausible };
    let whole = layout.block().and_then(|block| {
        let (title, message) = Dumped { layout, capture, block }.diagnosis()?;
        let bytes = block.base..block.base + block.size;
        let message = format!("The implicit block, {}, {message}", span(&bytes));
        Some(Finding::new(code, Some(bytes), title, message))
    });
    match (whole, geometry) {
        (None, Some(geometry)) => mismatches(layout, capture, geometry),
        (whole, _) => whole.into_iter().collect(),
    }
}

fn number(capture: &Capture, offset: u32, size: u32) -> Option<u64> {
    capture.get(offset..offset.checked_add(size)?).map(|bytes| value::unsigned(bytes) as u64)
}

fn mismatches(layout: &Layout, capture: &Capture, geometry: &Geometry) -> Vec<Finding> {
    let (launch, services) = (Launch::new(*geometry, Vec::new()), Services::default());
    let compare = |(arg, expected): (&Arg, u64)| {
        let field = arg.kind.hidden().filter(|&field| field != DynamicLdsSize)?;
        let found = number(capture, arg.offset, arg.size)?;
        let is_decided = matches!(arg.kind.role(), Role::Geometry | Role::Offsets);
        if !is_decided || found == expected || (field == GridDims && suits(found, geometry)) {
            return None;
        }
        let (name, bytes) = (arg.kind.name(), arg.offset..arg.end());
        let message = format!(
            "{name}, at {}, holds {found}, and this grid and group give {expected}. {}",
            span(&bytes),
            advice(field, found, geometry)
        );
        let title = format!("{name} is {found}, not {expected}");
        Some(Finding::new(Code::LaunchMismatch, Some(bytes), title, message))
    };
    implicit_values(layout, &launch, &services).filter_map(compare).collect()
}

/// HIP always says 3, and a grid that was typed as `64,1,1` may have been launched as `64`.
fn suits(dimensions: u64, geometry: &Geometry) -> bool {
    let used = (1..3).rfind(|&axis| geometry.grid()[axis] > 1 || geometry.group()[axis] > 1);
    dimensions == 3 || dimensions == used.unwrap_or(0) as u64 + 1
}

fn advice(field: Hidden, found: u64, geometry: &Geometry) -> &'static str {
    let axis = COUNTS.iter().position(|&count| count == field);
    match axis.map(|axis| (u64::from(geometry.grid()[axis]), u64::from(geometry.group()[axis]))) {
        Some((grid, group)) if found == grid.div_ceil(group) => {
            "It counts the partial last workgroup, which device code adds again. Round down."
        }
        Some((grid, _)) if found == grid => {
            "That is the grid in work-items, and the field counts workgroups. Divide it by the \
             group, unless the grid given here was meant as workgroups."
        }
        _ if OFFSETS.contains(&field) => {
            "It is added to global ids. Write 0, unless the launch has an OpenCL global offset."
        }
        _ => "The kernel will compute its sizes and ids from it. Fill it from the launch's packet.",
    }
}

struct Dumped<'a> {
    layout: &'a Layout,
    capture: &'a Capture,
    block: Block,
}

impl Dumped<'_> {
    /// What went wrong with the block as a whole: a title, and the rest of a sentence about it.
    fn diagnosis(&self) -> Option<(&'static str, String)> {
        if self.block.abi? == Abi::V4 {
            return Some(("The implicit block was filled for v5", self.as_v5()?));
        }
        let listed = GROUPS.iter().filter_map(|&field| self.layout.find(field));
        let mut sizes = listed.filter_map(|arg| number(self.capture, arg.offset, arg.size));
        let first = sizes.next()?;
        // An OpenCL global offset along z lies where v5 has the third size.
        let is_v4 = self.is_like_v4();
        if !is_v4 && (is_group_size(first) || sizes.any(is_group_size)) {
            return None;
        }
        let (base, size) = (self.block.base, self.block.size);
        let is_zero = self.capture.leading(base..base + size).iter().all(|&byte| byte == 0);
        let (title, cause) = match (is_zero, is_v4) {
            (true, _) => (
                "The implicit block was not filled",
                "is all zeros: it was not filled at all, or was filled for v4 with no offsets and \
                 no buffers",
            ),
            (_, true) => (
                "The implicit block was filled for v4",
                "looks filled for v4, which starts with global offsets where v5 has block counts \
                 and group sizes",
            ),
            _ => ("The implicit block was not filled", "holds no possible group size"),
        };
        let effect = "The kernel will compute wrong sizes and ids. Fill the block as v5 lays it \
            out, or build with -mcode-object-version=4.";
        Some((title, format!("{cause}. {effect}")))
    }

    fn slot(&self, field: Hidden, abi: Abi) -> Option<u64> {
        let field = field.field();
        number(self.capture, self.block.base.checked_add(field.offset(abi)?)?, field.size)
    }

    /// Three global offsets that fit 32 bits. As v5, those are sizes of 0 along x and y.
    fn is_like_v4(&self) -> bool {
        OFFSETS.iter().all(|&field| self.slot(field, Abi::V4).is_some_and(|it| it >> 32 == 0))
    }

    /// What the block says, if it holds a v5 launch.
    fn as_v5(&self) -> Option<String> {
        let read = |[x, y, z]: [Hidden; 3]| {
            Some([self.slot(x, Abi::V5)?, self.slot(y, Abi::V5)?, self.slot(z, Abi::V5)?])
        };
        let (counts, group, rest) = (read(COUNTS)?, read(GROUPS)?, read(REMAINDERS)?);
        let is_axis = |axis: usize| rest[axis] < group[axis] && counts[axis] + rest[axis] > 0;
        let ([x, y, z], [width, height, depth]) = (counts, group);
        ((0..3).all(is_axis) && is_group_size(width * height * depth)).then(|| {
            format!(
                "was filled for v5: it holds block counts {x},{y},{z} and group sizes \
                 {width},{height},{depth}. This kernel will take those for global offsets, and \
                 miss its buffers. Fill the block as v4 lays it out, or build with \
                 -mcode-object-version=5."
            )
        })
    }
}

fn is_group_size(size: u64) -> bool {
    (1..=Geometry::MAX_GROUP_SIZE.into()).contains(&size)
}
