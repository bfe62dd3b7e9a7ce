//! A call and its reply: who asks, what they may see, and the guard on their arguments.

pub mod role;

pub mod reply;
pub mod surrogates;
pub mod values;
pub mod view;

pub mod guard;
pub mod tool;
