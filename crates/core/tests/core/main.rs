//! The core on our own fixtures. Expected values come from LLVM's output or its AMDGPU usage guide.

mod assembly;
mod bad_input;
mod containers;
mod damage;
mod diff;
mod dispatch;
mod expanding;
mod gaps;
mod hip_log;
mod hostcall;
mod implicit;
mod launch;
mod link_sizes;
mod links;
mod names;
mod openmp;
mod preload;
mod projection;
mod reading;
mod samples;
mod support;
mod targets;
mod text;
mod versions;
