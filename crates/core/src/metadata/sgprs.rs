//! Each kernel's `.sgpr_count`. Only a check of preload needs it, so listing passes it over.

use alloc::string::String;

use hashbrown::HashMap;

use super::msgpack::Cursor;
use crate::Problem;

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
