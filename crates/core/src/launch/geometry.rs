//! The grid of a dispatch, and its division into workgroups.

use core::array;

use super::Error;
use crate::model::Demands;

const AXES: [char; 3] = ['x', 'y', 'z'];

/// A grid that is not empty, in workgroups that a packet can describe. Unused axes are 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Geometry {
    grid: [u32; 3],
    group: [u16; 3],
    dimensions: u16,
}

impl Geometry {
    /// The most work-items in a workgroup of any AMD GPU.
    pub const MAX_GROUP_SIZE: u32 = 1024;

    /// `grid` counts work-items. The longer list gives the number of dimensions.
    pub fn new(grid: &[u32], group: &[u32]) -> Result<Self, Error> {
        let dimensions = grid.len().max(group.len()) as u16;
        let (grid, group) = (padded(grid)?, padded(group)?);
        let empty_axis = |sizes: [u32; 3]| Some(AXES[sizes.iter().position(|&size| size == 0)?]);
        if let Some(axis) = empty_axis(group) {
            return Err(Error::EmptyGroup { axis });
        }
        if let Some(axis) = empty_axis(grid) {
            return Err(Error::EmptyGrid { axis });
        }
        check_group_size(group, Self::MAX_GROUP_SIZE)?;
        Ok(Self { grid, group: group.map(|size| size as u16), dimensions })
    }

    /// `blocks` counts workgroups, as HIP's `gridDim` does.
    pub fn of_blocks(blocks: &[u32], group: &[u32]) -> Result<Self, Error> {
        let mut geometry = Self::new(blocks, group)?;
        for ((grid, group), axis) in geometry.grid.iter_mut().zip(geometry.group).zip(AXES) {
            let size = u64::from(*grid) * u64::from(group);
            *grid = size.try_into().map_err(|_| Error::GridTooLarge { axis, size })?;
        }
        Ok(geometry)
    }

    /// In work-items, with 1 for an unused axis.
    pub fn grid(&self) -> [u32; 3] {
        self.grid
    }

    /// The workgroup, with 1 for an unused axis.
    pub fn group(&self) -> [u16; 3] {
        self.group
    }

    /// From 1 to 3.
    pub fn dimensions(&self) -> u16 {
        self.dimensions
    }

    /// Full workgroups only: device code adds the partial one.
    pub fn block_count(&self) -> [u32; 3] {
        array::from_fn(|axis| self.grid[axis] / u32::from(self.group[axis]))
    }

    /// Work-items in the partial last workgroup, or 0.
    pub fn remainder(&self) -> [u16; 3] {
        array::from_fn(|axis| (self.grid[axis] % u32::from(self.group[axis])) as u16)
    }

    /// Whether some workgroup is partial.
    pub fn is_ragged(&self) -> bool {
        self.remainder() != [0; 3]
    }

    /// Refuses a workgroup that the kernel was not compiled for.
    pub fn check(&self, demands: &Demands) -> Result<(), Error> {
        let group = self.group.map(u32::from);
        match demands.reqd_workgroup_size {
            Some(required) if required != group => Err(Error::GroupNotAsRequired { required }),
            _ => check_group_size(group, demands.max_flat_workgroup_size.unwrap_or(u32::MAX)),
        }
    }
}

fn padded(sizes: &[u32]) -> Result<[u32; 3], Error> {
    if !(1..=3).contains(&sizes.len()) {
        return Err(Error::Dimensions(sizes.len()));
    }
    Ok(array::from_fn(|axis| sizes.get(axis).copied().unwrap_or(1)))
}

fn check_group_size(group: [u32; 3], max: u32) -> Result<(), Error> {
    let size = group.into_iter().map(u64::from).fold(1, u64::saturating_mul);
    if size <= max.into() { Ok(()) } else { Err(Error::GroupTooLarge { size, max }) }
}
