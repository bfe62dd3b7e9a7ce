//! Who may ask: tokens, and addresses that they sign.

pub mod tokens;

pub mod reload;
pub mod signed_url;

pub mod admit;
