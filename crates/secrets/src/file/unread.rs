//! The reasons for which a part of a file goes unscanned.

/// Why a file was not read in full.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[expect(missing_docs, reason = "the messages say it")]
pub enum Unread {
    #[error("encrypted")]
    Encrypted,
    #[error("past the limits for an archive")]
    OverLimit,
    #[error("a damaged archive")]
    Damaged,
    #[error("in a format that is not opened")]
    Opaque,
}
