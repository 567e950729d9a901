//! Runs the real binary, as a user would.

mod bad_input;
mod check;
mod check_report;
mod compare_drawing;
mod compilers;
mod corpus;
mod diff;
mod diff_report;
mod exports;
mod formats;
mod hostile_names;
mod launcher;
mod link_corpus;
mod links;
mod loads;
mod pack;
mod plan;
mod plan_compilers;
mod saved;
mod selection;
mod streams;
mod structs;
mod support;
mod text;
