//! A code object, apart from its kernels.

use alloc::string::String;

/// What is known of a code object before its metadata is read.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct ObjectInfo {
    /// The processor and its features, such as `gfx90a:xnack-`.
    pub target: Option<String>,
    /// The code object version.
    pub version: Option<u8>,
    /// The id of its entry in an offload bundle.
    pub bundle_id: Option<String>,
    /// The path to it through folders and archives.
    pub member: Option<String>,
    /// Where it starts, or where its compressed bundle does. In a compressed file or a zip member,
    /// that counts in the expanded bytes.
    pub offset: u64,
}

impl ObjectInfo {
    /// Its target, or a word for the lack of one.
    pub fn target_name(&self) -> &str {
        self.target.as_deref().unwrap_or(super::target::UNKNOWN)
    }

    /// Its number, target and member, for a message.
    pub fn describe(&self, index: usize) -> String {
        let member = self.member.as_ref().map(|member| alloc::format!(" in {member}"));
        alloc::format!("code object {index} ({}){}", self.target_name(), member.unwrap_or_default())
    }
}
