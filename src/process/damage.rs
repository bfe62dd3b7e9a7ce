//! The message of an executable that has lost its library.

/// What a server says when its library is not where `build` put it.
pub const DAMAGED: &str = "this executable is damaged: its skills are missing, as happens when a \
    file is cut short or a tool rewrites it; get a new copy, or run `skillbake build` again";
