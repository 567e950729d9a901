//! The page in real Firefox and Chromium. Run with `./dev with cargo test --test browser`.
//!
//! `KERNARG_DIST` names a site that is already built, `KERNARG_CORPUS` a folder of shipped
//! binaries, and `KERNARG_SCREENSHOTS` a folder to save pictures in.

/// Makes the tests `NAME::firefox` and `NAME::chromium` of each `fn NAME(Browser)`.
macro_rules! in_both_browsers {
    ($($name:ident),+ $(,)?) => {$(
        mod $name {
            #[test]
            fn firefox() {
                super::$name($crate::harness::Browser::Firefox);
            }

            #[test]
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
mod hosting;
mod launch;
mod layouts;
mod links;
mod list;
mod look;
mod privacy;
mod reports;
mod selection;
mod views;
mod workers;
