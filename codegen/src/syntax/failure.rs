//! Why a main file cannot be parsed.

use std::ops::Range;

#[derive(Debug)]
pub enum Failure {
    NotText,
    Syntax(Range<usize>, String),
    Limit(Range<usize>, &'static str),
}
