use std::rc::Rc;

use kernarg_core::host::{self, Held};
use kernarg_core::signature::{Error, Lang};
use yew::AttrValue;

use super::Subject;

/// What was pasted to hold against the kernel in view.
#[derive(Clone, Default)]
pub struct HostCode {
    pub text: AttrValue,
    pub lang: Lang,
    parsed: Option<Rc<Result<host::HostCode, Error>>>,
}

impl PartialEq for HostCode {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text && self.lang == other.lang
    }
}

impl HostCode {
    pub fn new(text: AttrValue, lang: Lang) -> Self {
        let parsed = (!text.trim().is_empty()).then(|| host::HostCode::parse(&text, lang).into());
        Self { text, lang, parsed }
    }

    pub fn hold(&self, subject: &Subject) -> Option<Result<Held, Error>> {
        let parsed = self.parsed.as_deref()?.as_ref().map_err(Error::clone);
        Some(parsed.and_then(|code| code.hold(&subject.kernel())))
    }
}
