//! The page that links open.

use std::io::{self, IsTerminal};
use std::sync::Once;

use kernarg_core::link::{self, Link};

use crate::output;

#[derive(Clone, clap::Args)]
pub struct Base {
    /// The address of the Kernarg page that links open
    #[arg(long, value_name = "URL", env = "KERNARG_URL", value_parser = address)]
    #[arg(default_value = LOCAL_PAGE)]
    base: String,
}

/// Of `kernarg serve`, and of `trunk serve` too.
pub const LOCAL_PORT: u16 = 8080;
const LOCAL_PAGE: &str = "http://127.0.0.1:8080/";
const LOCAL_ONLY: &str = "links name the page that `kernarg serve` runs on this machine. \
    For links that others can open, set KERNARG_URL to a copy that they can reach";

impl Base {
    /// Empty text stands for the default.
    pub fn new(text: &str) -> Result<Self, &'static str> {
        address(text).map(|base| Self { base })
    }

    fn is_local(&self) -> bool {
        self.base == LOCAL_PAGE
    }

    pub fn url(&self, link: &Link) -> Result<String, link::Error> {
        static NOTE: Once = Once::new();
        if self.is_local() && io::stderr().is_terminal() && !output::is_collecting() {
            NOTE.call_once(|| output::note(LOCAL_ONLY, &[]));
        }
        link.url(&self.base)
    }
}

/// CI sets a variable that it has no value for to nothing.
fn address(text: &str) -> Result<String, &'static str> {
    match text.trim() {
        "" => Ok(LOCAL_PAGE.into()),
        text if text.contains(|c: char| c.is_control() || "<>\"".contains(c)) => {
            Err("an address has no quotes, angle brackets or control characters")
        }
        text => Ok(text.replace(' ', "%20")),
    }
}
