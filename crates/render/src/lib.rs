//! Draws layouts. The terminal, the page and exported SVG share one geometry and one set of words.
//!
//! ```
//! use kernarg_core::link::Side;
//! use kernarg_core::plan::{self, Options};
//! use kernarg_core::signature::Lang;
//! use kernarg_render::export::{self, Format};
//!
//! let options = Options::new(Lang::Hip, 5, None);
//! let plan = plan::plan("void scale(bool flag, float *out)", options).unwrap();
//! let side = Side::new(plan.kernel, None);
//!
//! let picture = export::of_kernel(Format::Svg, &side, None);
//! assert!(picture.contains(r#"data-offset="1" data-size="7" data-kind="padding""#));
//! let header = export::of_kernel(Format::C, &side, None);
//! assert!(header.contains("offsetof(struct scale_kernarg, out) == 8"));
//! ```

#![deny(missing_docs)]

// Each imports only those above it.
mod escape;

mod words;

mod draw;

mod reports;

pub mod export;

pub use draw::{diagram, svg, table, text};
pub use escape::{markdown, plain};
pub use reports::{confirmation, decoded, diff, findings, host, json, launches, listing, metadata};
pub use words::{describe, found_in, hip_log, loads, members, remarks, trace, values};
