//! Credentials: static tokens, the tokens of a company's issuer, and the addresses that both sign.

pub mod holder;

pub mod sign_in;
pub mod tokens;

pub mod signed_url;
