//! Kernel metadata. YAML (v2 notes, assembly) becomes MessagePack, so one reader serves all.

mod kernels;
pub(crate) mod msgpack;
mod recent;
pub(crate) mod room;
pub(crate) mod tree;
pub(crate) mod yaml;

use alloc::{string::String, vec::Vec};

use hashbrown::HashMap;

use crate::model::Problem;
pub(crate) use kernels::{Header, read_header, read_kernels};
use msgpack::Cursor;
pub(crate) use recent::RecentLists;

/// Adds the document's counts to `counts`, by symbol.
pub(crate) fn read_sgpr_counts(
    mut document: Cursor,
    counts: &mut HashMap<String, u32>,
) -> Result<(), Problem> {
    document.map(|key, kernels| {
        if key != b"amdhsa.kernels" {
            return kernels.skip();
        }
        kernels.array(|kernel| {
            let (mut symbol, mut count) = (None, None);
            kernel.map(|key, value| {
                match key {
                    b".symbol" => symbol = value.clone().text().ok(),
                    b".sgpr_count" => count = value.clone().number().ok(),
                    _ => {}
                }
                value.skip()
            })?;
            counts.extend(symbol.map(String::from).zip(count));
            Ok(())
        })
    })
}

/// Adds the workgroups of a cluster to `clusters`, by name, for each kernel that declares them.
pub(crate) fn read_cluster_dims(
    mut document: Cursor,
    clusters: &mut Vec<(String, [u32; 3])>,
) -> Result<(), Problem> {
    document.map(|key, kernels| {
        if key != b"amdhsa.kernels" {
            return kernels.skip();
        }
        kernels.array(|kernel| {
            let mut name = None;
            let mut dims = Vec::new();
            kernel.map(|key, value| {
                match key {
                    b".name" => name = value.clone().text().ok(),
                    b".cluster_dims" => {
                        _ = value.clone().array(|item| item.number().map(|dim| dims.push(dim)))
                    }
                    _ => {}
                }
                value.skip()
            })?;
            clusters.extend(name.map(String::from).zip(dims.try_into().ok()));
            Ok(())
        })
    })
}
