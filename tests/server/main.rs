//! Servers that `skillbake build` made, driven as clients and users drive them.
//!
//! Run it with `cargo test` at the root, which builds `skillbake` and the examples too.
//! `UPDATE_EXPECT=1` rewrites the snapshots.
#![cfg_attr(not(unix), allow(unused, reason = "some tests need a shell, links, modes or signals"))]

mod client;
mod fixture;
mod host;
mod issuer;
mod toy_model;

mod agents;
mod approval;
mod audit;
mod building;
mod dev;
mod differential;
mod eval;
mod files;
mod guard;
mod habits;
mod hooks;
mod http;
mod install;
mod layers;
mod load;
mod losses;
mod manual;
mod plugins;
mod policy;
mod privacy;
mod promises;
mod protocol;
mod publish;
mod resources;
mod search;
mod sharing;
mod sign_in;
mod skills;
mod sources;
mod starter_policy;
mod suggest;
mod surface;
mod sync;
mod teams;
mod templates;
mod tokens;
mod usage;
mod withdraw;
