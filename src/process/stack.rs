//! The size of a thread's stack.

/// What Linux and macOS give a main thread. Parsing a command takes the most of it.
pub const STACK_SIZE: usize = 8 << 20;
