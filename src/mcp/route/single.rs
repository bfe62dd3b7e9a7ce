//! `mcp`: the one tool of `--tools single`, through which a model reaches all else.

use serde_json::{Map, Value, json};
use skillbake_catalog::paging::Limit;
use skillbake_catalog::{ToolsMode, tools};

use super::server::Server;
use super::{prompts, resources};
use crate::call::reply::{Refusal, Reply};
use crate::call::tool::Call;
use crate::mcp::tools::read;
use crate::render::Invoker;

/// The arguments that the inner call guards and records.
pub const JUDGED: &[&str] = &["arguments"];

/// `call_tool` calls another tool by its name, for the same caller.
pub fn call(
    server: &Server,
    call: &Call<'_>,
    call_tool: impl FnOnce(&str, Map<String, Value>) -> Result<Reply, Refusal>,
) -> Result<Reply, Refusal> {
    let caller = call.caller;
    let (view, action) = (caller.view, call.text("action").unwrap_or_default());
    let needed = |key: &str| {
        call.text(key)
            .ok_or_else(|| Refusal::new(format!("Invalid arguments: `{action}` needs `{key}`.")))
    };
    let arguments =
        || call.get("arguments").and_then(Value::as_object).cloned().unwrap_or_default();
    let passed_on = |reply: Result<Reply, Refusal>| {
        Ok(Reply { is_recorded: true, ..reply.unwrap_or_else(Reply::from) })
    };
    let (cursor, limit) = (call.text("cursor"), caller.habits().limit);
    match action {
        "list_servers" => {
            let agent = |entry| {
                let description = server.catalog.str(view.entry(entry).description);
                json!({"name": view.name(entry), "description": description})
            };
            let mut this = server.identity();
            this["skills"] =
                view.skills().filter(|skill| view.has_for_model(*skill)).count().into();
            this["agents"] =
                view.agents().filter(|entry| view.has_for_model(*entry)).map(agent).collect();
            Ok(Reply::text(json!({"servers": [this]}).to_string()))
        }
        "list_tools" => {
            let tools = serde_json::from_str(&server.render_listing(caller, ToolsMode::Auto))
                .expect("a listing is JSON");
            page(limit, "tools", cursor, |_| {
                Ok(resources::paged("tools", Vec::clone(&tools), None))
            })
        }
        "list_resources" => {
            page(limit, "resources", cursor, |cursor| resources::list(view, cursor, Invoker::Model))
        }
        "list_prompts" => page(limit, "prompts", cursor, |cursor| {
            prompts::list(server, caller, cursor, Invoker::Model)
        }),
        "get_prompt" => {
            passed_on(prompts::get(server, caller, needed("name")?, arguments(), Invoker::Model))
        }
        "read_resource" => {
            let uri = needed("uri")?;
            let found = view.locate(uri).filter(|(skill, file)| {
                view.has_for_model(*skill) && view.has_for_model(file.owner.get())
            });
            let Some((skill, file)) = found else {
                let message = format!(
                    "Invalid `uri`: there is no resource `{}`; `list_resources` gives them.",
                    server.quotable(uri)
                );
                let message = server.catalog.withdrawal_notice(uri).unwrap_or(message);
                return Err(Refusal::by_rule("unknown-resource", message));
            };
            read::serve(caller, skill, file, None)
        }
        _ if needed("name")? == tools::SINGLE.name => Err(Refusal::new(
            "Invalid `name`: `mcp` cannot call itself; `list_tools` gives the tools.",
        )),
        _ => passed_on(call_tool(needed("name")?, arguments())),
    }
}

/// As much of a protocol list as one result holds. The cursor is the list's own, a dot, and how
/// many items of that page have been given.
fn page(
    limit: Limit,
    key: &str,
    cursor: Option<&str>,
    list: impl Fn(Option<&str>) -> Result<Value, Refusal>,
) -> Result<Reply, Refusal> {
    let (outer, given) =
        cursor.map_or(("", ""), |cursor| cursor.split_once('.').unwrap_or((cursor, "")));
    let listed = list(Some(outer))?;
    let items = listed[key].as_array().map_or(&[][..], Vec::as_slice);
    let start = resources::start(Some(given), items.len())?;
    let mut room = limit.bytes() - 2000;
    let fits = |item: &&Value| {
        room.checked_sub(item.to_string().len() + 1).map(|left| room = left).is_some()
    };
    let end = (start + items[start..].iter().take_while(fits).count().max(1)).min(items.len());
    let mut result = json!({key: items[start..end]});
    if end < items.len() {
        result["nextCursor"] = format!("{outer}.{end}").into();
    } else if let Some(next) = listed.get("nextCursor") {
        result["nextCursor"] = next.clone();
    }
    Ok(Reply::text(result.to_string()))
}
