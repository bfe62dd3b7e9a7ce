//! What a hook has found, before it answers and records it.

use serde_json::{Map, Value};

use crate::clients::HookClient;
use crate::policy::verdict::Verdict;

pub struct Judged {
    /// Who asked, which need not be the client that the hook was installed for.
    pub client: HookClient,
    /// What was judged, for the record.
    pub subject: Map<String, Value>,
    pub verdict: Verdict,
    /// The other verdicts on a commit.
    pub lesser: Vec<Verdict>,
}
