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

pub mod confirmation;
pub mod describe;
pub mod described;
pub mod diagram;
pub mod diff;
pub mod export;
pub mod findings;
pub mod hip_log;
pub mod holders;
pub mod host;
pub mod json;
pub mod loads;
pub mod markdown;
pub mod members;
pub mod metadata;
pub mod openmp;
pub mod patch;
pub mod plain;
pub mod plan;
pub mod report;
pub mod svg;
pub mod table;
pub mod text;
pub mod values;
