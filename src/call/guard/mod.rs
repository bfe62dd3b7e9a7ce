//! Validates a call's arguments, and keeps secrets out of them.

mod arguments;
mod secrets;

pub use arguments::UNREAD;
pub use secrets::{locate, redact_value};
use serde_json::{Map, Value};
use skillbake_catalog::Catalog;
use skillbake_catalog::schema::Param;
use skillbake_secrets::Scanner;

use super::reply::Refusal;

pub struct Guard {
    scanner: Scanner<'static>,
    redacts: bool,
}

impl Guard {
    pub fn of(catalog: &'static Catalog) -> Self {
        Self { scanner: catalog.scanner(), redacts: catalog.root().redact.get() }
    }

    /// Whatever the verdict, the arguments hold no secret afterwards but in the `judged` ones, so
    /// that they can be quoted and recorded. If the call goes on without one, this says where.
    pub fn admit(
        &self,
        params: &[Param],
        judged: &[&str],
        given: &mut Map<String, Value>,
    ) -> Result<Option<String>, Refusal> {
        // First, so that an object sent as a string is scanned with its keys.
        arguments::coerce(params, given);
        let found = secrets::redact_fields(self.scanner, given, judged);
        if !self.redacts
            && let Some(found) = &found
        {
            let fix =
                "Remove it, or give a reference such as ${API_KEY} in its place, and call again";
            return Err(Refusal::by_rule(
                "secret",
                format!("Refused: the arguments hold a secret, in {found}. {fix}."),
            ));
        }
        arguments::validate(params, given).map(|()| found)
    }
}
