//! The keys that a finding has in every document.

use kernarg_core::check::Finding;
use serde::Serialize;

#[derive(Serialize)]
pub struct FindingJson<'a> {
    code: &'static str,
    severity: &'static str,
    target: Option<&'a str>,
    kernel: Option<&'a str>,
    offset: Option<u32>,
    message: &'a str,
    size: Option<usize>,
    title: &'a str,
}

impl<'a> FindingJson<'a> {
    pub fn new(finding: &'a Finding, target: Option<&'a str>, kernel: Option<&'a str>) -> Self {
        Self {
            code: finding.code.name(),
            severity: finding.severity().name(),
            target,
            kernel,
            offset: finding.bytes.as_ref().map(|bytes| bytes.start),
            message: &finding.message,
            size: finding.bytes.as_ref().map(ExactSizeIterator::len),
            title: &finding.title,
        }
    }
}
