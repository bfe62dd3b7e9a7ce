//! For each kind of keyword, the code that decides whether a secret stands at it.

pub mod firebase;
pub mod verdict;
pub mod wrapped;

pub mod jwt;
pub mod named;
pub mod pem;
pub mod token;

pub mod command;
pub mod fallback;
pub mod field;
pub mod jwk;
pub mod login;
pub mod pgpass;
pub mod tabular;

pub mod stated;
