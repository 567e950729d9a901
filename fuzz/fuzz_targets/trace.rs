#![no_main]

kernarg_fuzz::fuzz!(harness::targets::TRACE);
