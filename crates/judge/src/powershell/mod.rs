//! Reads a command line as PowerShell would, as far as its commands and their words go. It does
//! not evaluate expressions.

mod cmdlets;
mod cursor;

mod walk;

pub use walk::read;
