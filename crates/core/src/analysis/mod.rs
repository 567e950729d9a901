//! Verdicts on kernels: findings, changes, host code and captured launches.

pub mod arguments;
pub mod check;
pub mod decode;
pub mod diff;
pub mod dispatch;
pub mod hip_log;
pub mod host;
pub mod plan;
mod rank;
