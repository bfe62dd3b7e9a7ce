//! The host's time limit.

use std::time::Duration;

/// How long a client may take over a request's head, over its body, or over reading a reply.
/// It is also how long an idle connection is kept.
pub const PATIENCE: Duration = Duration::from_secs(10);
