//! The page that links open.

use std::io::{self, IsTerminal};
use std::sync::Once;

use kernarg_core::link::{self, Link};

use crate::output;

#[derive(Clone, clap::Args)]
pub struct Base {
    /// The address of the Kernarg page that links open
    #[arg(long, value_name = "URL", env = "KERNARG_URL", value_parser = address)]
    #[arg(default_value = TRUNK_SERVE)]
    base: String,
}

const TRUNK_SERVE: &str = "http://127.0.0.1:8080/";
const LOCAL_ONLY: &str = "links name the page that ./dev serve runs on this machine. \
    For links that others can open, set KERNARG_URL to a copy that they can reach";

impl Base {
    pub fn url(&self, link: &Link) -> Result<String, link::Error> {
        static NOTE: Once = Once::new();
        if self.base == TRUNK_SERVE && io::stderr().is_terminal() {
            NOTE.call_once(|| output::note(LOCAL_ONLY, &[]));
        }
        link.url(&self.base)
    }
}

/// CI sets a variable that it has no value for to nothing.
fn address(text: &str) -> Result<String, &'static str> {
    match text.trim() {
        "" => Ok(TRUNK_SERVE.into()),
        text if text.contains(|c: char| c.is_control() || "<>\"".contains(c)) => {
            Err("an address has no quotes, angle brackets or control characters")
        }
        text => Ok(text.replace(' ', "%20")),
    }
}
