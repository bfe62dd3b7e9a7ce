//! What the host answers.

pub mod assets;
pub mod markdown;
pub mod mcp;
pub mod metrics;
pub mod rest;
pub mod sign_in;

pub mod browse;
pub mod socket;
