//! Runs the real binary, as a user would.

mod bad_input;
mod check;
mod check_report;
mod compare_drawing;
mod compilers;
mod corpus;
mod debug_info;
mod decode;
mod diff;
mod diff_report;
mod exports;
mod formats;
mod host;
mod host_exports;
mod hostile_names;
mod large_bundles;
mod launcher;
#[cfg(target_os = "linux")]
mod limits;
mod link_corpus;
mod links;
mod loads;
mod manual;
mod pack;
mod pasted;
mod places;
mod plan;
mod plan_compilers;
mod progress;
mod saved;
mod selection;
mod streams;
mod structs;
mod support;
mod text;
