//! What a server knows of the skills that were withdrawn from its library.

use bytemuck::{Pod, Zeroable};

use crate::blob::{Blob, Int, List, Span};
use crate::names;

/// A skill that is withdrawn.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Withdrawal {
    /// The name that its tool had.
    pub name: Span,
    /// Why: one line of visible text.
    pub reason: Span,
    /// Its other names, such as `plugin:name`.
    pub aliases: List<Span>,
}

/// A skill whose withdrawal was taken back.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Restored {
    /// Its name.
    pub name: Span,
    /// How often. Of two servers, the one with the higher count is the later.
    pub times: Int,
}

impl Withdrawal {
    /// Whether a name is its own or an alias, whatever its letter case.
    pub fn is_called(&self, blob: Blob<'_>, name: &str) -> bool {
        let name = name.to_lowercase();
        let mut known = blob.list(self.aliases).iter().chain([&self.name]);
        known.any(|known| names::same(&blob.str(*known).to_lowercase(), &name))
    }

    /// What a call of it is told.
    pub fn notice(&self, blob: Blob<'_>) -> String {
        let (name, reason) = (blob.str(self.name), blob.str(self.reason));
        format!("the skill `{name}` was withdrawn: {reason}")
    }
}
