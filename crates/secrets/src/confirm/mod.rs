//! For each kind of keyword, the code that decides whether a secret stands at it.

pub mod firebase;

pub mod command;
pub mod fallback;
pub mod field;
pub mod jwk;
pub mod jwt;
pub mod login;
pub mod named;
pub mod pem;
pub mod pgpass;
pub mod stated;
pub mod tabular;
pub mod token;
pub mod wrapped;
