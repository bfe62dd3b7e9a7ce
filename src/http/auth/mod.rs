//! Who may ask: tokens, and addresses that they sign.

pub mod admit;
pub mod reload;
pub mod signed_url;
pub mod tokens;
