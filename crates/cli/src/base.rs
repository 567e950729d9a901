//! The page that links open.

use kernarg_core::link::{self, Link};

#[derive(Clone, clap::Args)]
pub struct Base {
    /// The address of the Kernarg page that links open
    #[arg(long, value_name = "URL", env = "KERNARG_URL", value_parser = address)]
    #[arg(default_value = TRUNK_SERVE)]
    base: String,
}

const TRUNK_SERVE: &str = "http://127.0.0.1:8080/";

impl Base {
    pub fn url(&self, link: &Link) -> Result<String, link::Error> {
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
