//! A call, and the trait of whatever answers one: the built-in tools and a program's own.

use serde_json::{Map, Value};
use skillbake_catalog::schema::Spec;

use super::reply::{Refusal, Reply};
use super::view::{Caller, quotable};

/// A tool. Its arguments are validated and scanned before [`call`](Tool::call), and the call is
/// recorded after it.
pub trait Tool: Send + Sync {
    /// Its name, description and arguments.
    fn spec(&self) -> Spec<'_>;

    /// Carries a call out.
    fn call(&self, call: &Call<'_>) -> Result<Reply, Refusal>;

    /// Whether it uses files, sockets, threads or programs. If no tool does, the kernel is asked
    /// to deny them all.
    fn does_io(&self) -> bool {
        false
    }

    /// Whether it is kept from callers over HTTP.
    fn is_local(&self) -> bool {
        false
    }

    /// The arguments that it is given to judge. A secret in one is not refused, and none of them
    /// is recorded, so the reply must not repeat it.
    fn judges(&self) -> &[&str] {
        &[]
    }
}

/// One call, whose arguments match the tool's [`Spec`].
pub struct Call<'c> {
    pub(crate) caller: &'c Caller,
    pub(crate) arguments: &'c Map<String, Value>,
}

impl<'c> Call<'c> {
    /// An argument, if it was given.
    pub fn get(&self, name: &str) -> Option<&'c Value> {
        // There are few, and a hash would cost more than looking at each.
        self.arguments.iter().find_map(|(key, value)| (key == name).then_some(value))
    }

    /// A string argument.
    pub fn text(&self, name: &str) -> Option<&'c str> {
        self.get(name)?.as_str()
    }

    /// A whole-number argument.
    pub fn integer(&self, name: &str) -> Option<usize> {
        self.get(name)?.as_f64().map(|number| number as usize)
    }

    /// The strings of a list argument.
    pub fn list(&self, name: &str) -> Option<Vec<&'c str>> {
        Some(self.get(name)?.as_array()?.iter().filter_map(Value::as_str).collect())
    }

    /// The entry that the argument `name` names.
    pub(crate) fn named_entry(&self) -> Result<usize, Refusal> {
        self.entry_called(self.text("name").unwrap_or_default())
    }

    /// The entry of this name, if the caller's model may load it.
    pub(crate) fn entry_called(&self, name: &str) -> Result<usize, Refusal> {
        let (view, name) = (self.caller.view, name.trim());
        let found = view.find_for_model(name).or_else(|| {
            view.find_for_model(&name.trim_start_matches('/').to_lowercase().replace(' ', "-"))
        });
        found.ok_or_else(|| {
            Refusal::by_rule(
                "unknown-skill",
                format!(
                    "Invalid `name`: {}",
                    view.unknown("skill", &quotable(view.catalog, name), std::iter::empty())
                ),
            )
        })
    }
}
