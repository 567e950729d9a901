use kernarg_core::host::{self, Held};
use kernarg_core::signature::{Error, Lang};
use yew::AttrValue;

use super::Subject;

/// What was pasted to hold against the kernel in view.
#[derive(Clone, Default, PartialEq)]
pub struct HostCode {
    pub text: AttrValue,
    pub lang: Lang,
}

impl HostCode {
    pub fn hold(&self, subject: &Subject) -> Option<Result<Held, Error>> {
        (!self.text.trim().is_empty()).then(|| host::hold(&self.text, &subject.kernel(), self.lang))
    }
}
