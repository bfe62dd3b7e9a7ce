//! The kinds of keyword, which the formats name and the automaton stores.

/// How a keyword hit is confirmed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Token,
    Jwt,
    Pem,
    Url,
    UserOption,
    Header,
    Named,
    Flag,
    Sql,
    Fallback,
    Jwk,
    Pgpass,
}

impl Kind {
    /// Every kind, at the index that is stored for it.
    pub const ALL: [Self; 12] = [
        Self::Token,
        Self::Jwt,
        Self::Pem,
        Self::Url,
        Self::UserOption,
        Self::Header,
        Self::Named,
        Self::Flag,
        Self::Sql,
        Self::Fallback,
        Self::Jwk,
        Self::Pgpass,
    ];
}
