//! `suggest`. A client drops the user's prompt if its hook ends with 2, so this ends only with 0.

use std::time::Duration;

use clap::ValueEnum;
use serde_json::Map;
use skillbake_catalog::Catalog;
use skillbake_catalog::clients::EVAL_VARIABLE;

use super::output::{note, print};
use crate::call::reply::Reply;
use crate::call::view::{Caller, View};
use crate::clients::{PromptClient, spelling};
use crate::install::{PromptHook, SUGGEST};
use crate::policy::hook::watch_loads;
use crate::process::log;
use crate::{assemble, audit, process, suggest};

/// The user waits for the hook.
const DEADLINE: Duration = Duration::from_secs(2);

/// The program's arguments, if they ask for `suggest`, however badly. From then on, a crash or the
/// deadline ends the process with 0.
pub fn begin() -> Option<Vec<String>> {
    let words = std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned());
    let words: Vec<_> = words.collect();
    let at = words.iter().position(|word| word == SUGGEST)?;
    if at > 0 {
        // The word may also be an option's value, or another command's argument.
        let is_option = |at: usize| words[at].starts_with('-');
        let follows_options = (0..at).all(|at| is_option(at) || (at > 0 && is_option(at - 1)));
        let names_client = PromptClient::from_str(words.get(at + 1)?, false).is_ok();
        if !(follows_options && names_client) {
            return None;
        }
    }
    process::end_well(DEADLINE);
    Some(words)
}

pub fn run(catalog: &'static Catalog, hook: &PromptHook) {
    // A warning of the search model could quote the prompt.
    log::configure(log::Level::Error, log::Format::Text);
    let view = match View::of(catalog, &hook.role) {
        Ok(view) => view,
        Err(unknown) => return note(&format!("error: {unknown}")),
    };
    let Some(event) = suggest::Event::read(process::streams().0) else { return };
    let recorder = || assemble::recorder(catalog, hook.audit.as_deref());
    if std::env::var_os(EVAL_VARIABLE).is_some() {
        return;
    }
    if event.prompt().is_none() {
        let client = hook.client.hook_client();
        if let Some(denial) = watch_loads(view, client, event.bytes, &recorder()) {
            let _ = print(&denial);
        }
        return;
    }
    let Some(suggestion) = suggest::suggest(view, hook, &event) else { return };
    // It is printed first, so that a stalled log does not keep it from the model.
    if print(&suggestion.output).is_err() {
        return;
    }
    let recorder = recorder();
    if recorder.is_on_disk() {
        let caller = Caller { client: spelling(&suggestion.client).into(), ..Caller::local(view) };
        let named = suggestion.skills.into_iter().map(|skill| Reply::text("").about(skill, None));
        // The recorder logs its own failure.
        let _ = recorder.record_each(&caller, audit::tool::SUGGESTED, named, &Map::new());
    }
}
