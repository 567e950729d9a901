//! Why a link does not open, in words that name the cause and the next step.

use crate::Cause;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("this is not a Kernarg link: it has no #k1. part. Copy the whole link again")]
    NotALink,
    #[error("this link is cut short: characters are missing. Copy the whole link again")]
    Cut,
    #[error(
        "this link was edited or damaged: its checksum does not match. \
         Copy it again from where it was first posted"
    )]
    Edited,
    #[error(
        "this link is from a newer version of Kernarg (format k{0}). Update Kernarg to open it"
    )]
    Newer(u32),
    #[error("this text holds several different links. Give one at a time")]
    Several,
    /// The checksum holds, so it was written this way.
    #[error("this link is malformed: {0}. Ask for a new one")]
    Malformed(&'static str),
    #[error("this link is too large: {0}. Share the file, or its JSON, instead")]
    TooLarge(#[from] Cause),
}
