//! The library, through AMD's own runtime. Each test runs again in a child process for each device.
#![cfg(target_os = "linux")]

mod examples;
mod faults;
mod hostcall;
mod leaks;
mod lifetime;
mod loading;
mod openmp;
mod printf;
mod results;
mod starting;
mod support;
