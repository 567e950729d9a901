//! The page in real Firefox and Chromium. Run with `./dev with cargo test --test browser`.
//!
//! `KERNARG_DIST` and `KERNARG_COMMAND` name a site and a command that are already built,
//! `KERNARG_CORPUS` a folder of shipped binaries for the ignored tests, and `KERNARG_SCREENSHOTS`
//! a folder to save pictures in.

/// Makes the tests `NAME::firefox` and `NAME::chromium` of each `fn NAME(Browser)`.
macro_rules! in_both_browsers {
    ($($(#[$mark:meta])* $name:ident),+ $(,)?) => {$(
        mod $name {
            #[test]
            $(#[$mark])*
            fn firefox() {
                super::$name($crate::harness::Browser::Firefox);
            }

            #[test]
            $(#[$mark])*
            fn chromium() {
                super::$name($crate::harness::Browser::Chromium);
            }
        }
    )+};
}

mod check;
mod compare;
mod corpus;
mod files;
mod harness;
mod helpers;
mod hosting;
mod launch;
mod layouts;
mod links;
mod list;
mod look;
mod naming;
mod narrow;
mod packages;
mod parity;
mod pasting;
mod place;
mod privacy;
mod reports;
mod selection;
mod sending;
mod serving;
mod trace;
mod values;
mod views;
mod workers;
