//! The library, through AMD's own runtime. Each test runs again in a child process for each device.
#![cfg(target_os = "linux")]

mod cooperative;
mod examples;
mod faults;
mod hostcall;
mod leaks;
mod lifetime;
mod loading;
mod openmp;
mod phases;
mod printf;
mod printf_memory;
mod results;
mod starting;
mod support;
mod teardown;
