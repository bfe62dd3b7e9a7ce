//! What a hook has found, before it answers and records it.

use serde_json::{Map, Value};

use crate::audit::{Load, Recorder};
use crate::call::reply::{Outcome, Refusal};
use crate::call::view::Caller;
use crate::clients::HookClient;
use crate::policy::verdict::Verdict;

/// The skills that a client's event loads.
#[derive(Default)]
pub struct Loads {
    pub event: Vec<u8>,
    pub skills: Vec<Load>,
}

impl Loads {
    pub fn record(
        &self,
        recorder: &Recorder,
        caller: &Caller,
        outcome: Outcome,
    ) -> Result<(), Refusal> {
        self.skills
            .iter()
            .try_for_each(|load| recorder.record_load(caller, load, &self.event, outcome))
    }
}

pub struct Judged {
    /// Who asked, which need not be the client that the hook was installed for.
    pub client: HookClient,
    /// What was judged, for the record.
    pub subject: Map<String, Value>,
    pub verdict: Verdict,
    /// The other verdicts on a commit.
    pub lesser: Vec<Verdict>,
    pub loads: Loads,
}
