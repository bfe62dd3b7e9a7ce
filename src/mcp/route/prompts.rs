//! Each skill and agent as a prompt, and the completion of arguments.

use std::time::Instant;

use rmcp::model::{CompleteRequestParams, Reference};
use serde_json::{Map, Value, json};
use skillbake_catalog::names;
use skillbake_catalog::schema::Param;
use skillbake_text::{one_line, shorten};

use super::server::Server;
use super::{resources, slash};
use crate::audit::Event;
use crate::call::guard::Guard;
use crate::call::reply::{Refusal, Reply};
use crate::call::tool::Call;
use crate::call::view::{Caller, View};
use crate::clients::Prompting;
use crate::render::{self, Invoker};

const PAGE: usize = 1000;
/// The protocol's limit.
const MAX_COMPLETIONS: usize = 100;

pub fn list(
    server: &Server,
    caller: &Caller,
    cursor: Option<&str>,
    invoker: Invoker,
) -> Result<Value, Refusal> {
    let (view, arguments) = (caller.view, slash::declared(prompting(caller, invoker)));
    let total = view.entries().count();
    let start = resources::start(cursor, total)?;
    let prompt = |entry: usize| {
        json!({
            "name": view.name(entry),
            "title": server.catalog.str(view.entry(entry).title),
            "description": shorten(&one_line(server.catalog.str(view.entry(entry).description)), 1024),
            "arguments": arguments,
        })
    };
    let is_listed = |entry: &usize| invoker.reaches(view, *entry) && !view.is_native(*entry);
    let page = view.entries().skip(start).take(PAGE).filter(is_listed);
    Ok(resources::paged(
        "prompts",
        page.map(prompt).collect(),
        Some(start + PAGE).filter(|next| *next < total),
    ))
}

pub fn get(
    server: &Server,
    caller: &Caller,
    name: &str,
    mut arguments: Map<String, Value>,
    invoker: Invoker,
) -> Result<Reply, Refusal> {
    let (started, view) = (Instant::now(), caller.view);
    let entry = view.find(name).filter(|entry| invoker.reaches(view, *entry));
    let prompting = prompting(caller, invoker);
    slash::gather(prompting, &mut arguments);
    if let Some(entry) = entry {
        slash::split_phase(view, entry, &mut arguments);
    }
    let admitted = Guard::of(server.catalog).admit(
        &entry.map_or(Vec::new(), |entry| params(server, entry)),
        &[],
        &mut arguments,
    );
    let call = Call { caller, arguments: &arguments };
    let reply = match entry {
        Some(entry) => admitted.and_then(|redacted| {
            let reply = render::execution_prompt(&call, entry, invoker)?.noting(redacted);
            if prompting != Prompting::Template {
                return Ok(reply);
            }
            let text = slash::defuse(&(reply.baked_text(server.catalog) + &reply.text));
            Ok(Reply { baked: Default::default(), text, ..reply })
        }),
        None => Err(Refusal::by_rule(
            "unknown-prompt",
            view.unknown("prompt", &server.quotable(name), std::iter::empty()),
        )),
    };
    let refused = reply.as_ref().err().map(|refusal| Reply { entry, ..refusal.clone().into() });
    let outcome = reply.as_ref().ok().or(refused.as_ref()).expect("it is one or the other");
    server
        .recorder
        .record(&Event { caller, tool: "prompts/get", arguments: &arguments, started }, outcome)?;
    reply
}

pub fn complete(
    server: &Server,
    view: View,
    request: &CompleteRequestParams,
) -> Result<Value, Refusal> {
    let catalog = server.catalog;
    let candidates: Vec<&str> = match (&request.r#ref, request.argument.name.as_str()) {
        (Reference::Prompt(prompt), argument) => {
            let entry = view.find(&prompt.name).ok_or_else(|| {
                Refusal::new(view.unknown(
                    "prompt",
                    &server.quotable(&prompt.name),
                    std::iter::empty(),
                ))
            })?;
            if argument == "phase" {
                let phases = catalog.blob.list(view.entry(entry).phases);
                phases.iter().map(|phase| catalog.str(phase.name)).collect()
            } else {
                Vec::new()
            }
        }
        (Reference::Resource(template), "name") if template.uri == resources::TEMPLATE => {
            view.skills().map(|skill| view.name(skill)).collect()
        }
        (Reference::Resource(template), "path") if template.uri == resources::TEMPLATE => {
            let name = request
                .context
                .as_ref()
                .and_then(|context| context.arguments.as_ref()?.get("name"));
            let skill = name
                .and_then(|name| view.find(name))
                .filter(|entry| catalog.agent(*entry).is_none());
            skill
                .into_iter()
                .flat_map(|skill| view.files(skill))
                .map(|file| catalog.str(file.path))
                .collect()
        }
        _ => Vec::new(),
    };
    let folded = |text: &str| names::canonical(text).to_lowercase();
    let typed = folded(&request.argument.value);
    // What starts with the typed text comes before what only holds it.
    let mut found: Vec<_> = candidates
        .into_iter()
        .filter_map(|candidate| Some((folded(candidate).find(&typed)? > 0, candidate)))
        .collect();
    found.sort_by_key(|(is_inside, _)| *is_inside);
    let values =
        Value::from_iter(found.iter().take(MAX_COMPLETIONS).map(|(_, candidate)| *candidate));
    Ok(
        json!({"completion": {"values": values, "total": found.len(), "hasMore": found.len() > MAX_COMPLETIONS}}),
    )
}

/// A model asks through a tool, and no client stands between.
fn prompting(caller: &Caller, invoker: Invoker) -> Prompting {
    if invoker == Invoker::User { caller.habits().prompting } else { Prompting::AsDeclared }
}

/// A user who picks a prompt may give the task in the next message.
fn params(server: &Server, entry: usize) -> Vec<Param> {
    server.params(entry).iter().map(|param| Param { required: false, ..*param }).collect()
}
