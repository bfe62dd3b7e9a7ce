//! A call and its reply: who asks, what they may see, and the guard on their arguments.

pub mod guard;
pub mod reply;
pub mod surrogates;
pub mod tool;
pub mod view;
