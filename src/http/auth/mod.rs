//! Credentials: tokens, and the addresses that they sign.

pub mod tokens;

pub mod signed_url;
