//! Keeps one caller from taking all the connections, the memory or the time.

pub mod cost;
pub mod deferred;
pub mod fair_share;
pub mod patience;
pub mod turnstile;
pub mod workers;

pub mod body;
pub mod outgoing;
pub mod slots;

pub mod connection;
