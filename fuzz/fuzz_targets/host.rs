#![no_main]

kernarg_fuzz::fuzz!(harness::targets::HOST);
