//! `eval`: runs a skill's cases in the user's own agent, with the library and without it.

mod inputs;
mod process;
mod store;

mod case;

mod error;

mod agent;
mod grade;
mod side;

mod attempt;

mod report;

mod plan;
mod render;

pub use agent::{Agent, Client};
pub use plan::{Plan, Request};
pub use side::Side;
