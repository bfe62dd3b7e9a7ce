//! Whom a credential stands for.

use std::sync::Arc;

use jiff::Timestamp;
use skillbake_files::digest::Digest;

use crate::call::view::View;

pub struct Holder {
    pub name: Arc<str>,
    /// The issuer's id of a person who has signed in. Unlike their name, it never changes.
    pub subject: Option<String>,
    /// What they may see.
    pub view: View,
    pub expires: Option<Timestamp>,
    pub proof: Proof,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Proof {
    /// A static token, by its digest.
    Token(Digest),
    /// A signature by the issuer's key with this digest.
    IssuersKey(Digest),
    /// An address that this host has signed.
    Grant,
}

impl Holder {
    pub fn has_expired(&self) -> bool {
        self.expires.is_some_and(|expires| expires <= Timestamp::now())
    }
}
