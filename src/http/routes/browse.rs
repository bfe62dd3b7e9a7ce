//! What the web page reads. These routes under `/api/` are the page's own, and may change with it.

use std::borrow::Cow;
use std::cell::Cell;
use std::collections::{BTreeSet, HashMap};

use axum::extract::{Path, RawQuery};
use axum::http::StatusCode;
use axum::response::Response;
use clap::ValueEnum;
use percent_encoding::percent_decode_str;
use serde_json::{Value, json};
use skillbake_catalog::names;
use skillbake_files::digest::Digest;
use skillbake_text::{decode, one_line, prefix, shorten};

use super::markdown;
use crate::call::view::{Caller, View};
use crate::clients::{Client, spelling};
use crate::http::host::{Host, State, Who};
use crate::http::problem::Problem;
use crate::install::{self, Access, Remote, USUAL_VARIABLE};
use crate::mcp::tools::{rank, read};

/// The skills in one answer. The page asks for the next ones.
const MAX_LISTED: usize = 50;
const MAX_DESCRIPTION: usize = 160;
/// The characters of a file that the page shows.
const MAX_SHOWN: usize = 1 << 20;
/// Following a link may read every skill's path, so a file's later links stay plain text.
const MAX_LINKS: usize = 500;

type Answer = Result<Response, Problem>;

pub async fn library(host: State, caller: Who) -> Answer {
    let describe = |host: &Host, caller: &Caller| {
        let (view, catalog) = (caller.view, host.server.catalog);
        let categories = view.skills().map(|skill| catalog.str(view.entry(skill).category));
        let mut about = host.server.identity();
        about["digest"] = catalog.str(catalog.root().digest).into();
        about["skills"] = view.skills().count().into();
        about["agent"] = json!(view.agent.map(|agent| view.name(agent)));
        about["teams"] = Value::from_iter(view.team_names());
        about["user"] = if caller.private { json!(*caller.user) } else { Value::Null };
        about["categories"] =
            json!(BTreeSet::from_iter(categories.filter(|name| !name.is_empty())));
        Ok(about)
    };
    host.costly_json(&caller, describe).await
}

/// A config for each client. Without `--public-url`, only the browser knows the host's address.
pub async fn connect(host: State, caller: Who, RawQuery(query): RawQuery) -> Answer {
    let describe = move |host: &Host, caller: &Caller| {
        let url = match &host.options.public_url {
            Some(url) => format!("{url}/mcp"),
            None => parameters(query).remove("url").unwrap_or_default(),
        };
        let name = host.server.catalog.str(host.server.catalog.root().name);
        let has_signed_in = caller.remote.as_ref().is_some_and(|it| it.subject().is_some());
        let variable = if caller.private && !has_signed_in { Some(USUAL_VARIABLE) } else { None };
        let client_id = host.sign_in.as_ref().and_then(|it| it.settings.client_id.clone());
        let access = match variable {
            Some(variable) => Access::Token(variable.into()),
            None => client_id.clone().map_or(Access::AsAsked, Access::Client),
        };
        let clients = Client::value_variants().iter().filter_map(|client| {
            let (title, file) = client.description()?;
            let config = Remote::new(&url, access.clone()).and_then(|it| install::config_for(*client, name, it));
            let then = client.trust_step(client.scope(None));
            let sign_in = if has_signed_in { Some(client.sign_in_step(name)) } else { None };
            Some(json!({"id": spelling(client), "title": title, "file": file, "config": config.ok(), "then": then, "signIn": sign_in}))
        });
        Ok(
            json!({"clients": Value::from_iter(clients), "url": url, "variable": variable, "hasSignedIn": has_signed_in, "clientId": client_id}),
        )
    };
    host.costly_json(&caller, describe).await
}

pub async fn search(host: State, caller: Who, RawQuery(query): RawQuery) -> Answer {
    host.costly_json(&caller, |_, caller| Ok(hits(caller.view, &parameters(query)))).await
}

pub async fn skill(host: State, caller: Who, Path(name): Path<String>) -> Answer {
    host.costly_json(&caller, move |host, caller| {
        Ok(facts(caller.view, find(host, caller.view, &name)?))
    })
    .await
}

/// A file, as its text or as the steps that build its part of the page. Reading it is not audited.
pub async fn file(
    host: State,
    caller: Who,
    Path((name, path)): Path<(String, String)>,
    RawQuery(query): RawQuery,
) -> Answer {
    let show = move |host: &Host, caller: &Caller| {
        let (view, catalog) = (caller.view, host.server.catalog);
        let skill = find(host, view, &name)?;
        let file =
            view.files(skill).find(|file| catalog.str(file.path) == path).ok_or_else(|| {
                let message = format!(
                    "{} has no file named {}.",
                    view.name(skill),
                    host.server.quotable(&path)
                );
                Problem(StatusCode::NOT_FOUND, message)
            })?;
        if !file.is_text.get() {
            return Ok(json!({}));
        }
        let parameters = parameters(query);
        // A finding's line is one of the file as its author wrote it.
        let is_original = parameters.contains_key("original")
            && catalog.blob.bytes(file.original) != catalog.blob.bytes(file.served);
        let whole = if is_original {
            decode::unify_newlines(&decode::decode(catalog.blob.bytes(file.original)).text).into()
        } else {
            Cow::Borrowed(catalog.str(file.served))
        };
        let text = prefix(&whole, MAX_SHOWN);
        let is_markdown = path.to_lowercase().ends_with(".md");
        let mut shown = json!({"isMarkdown": is_markdown, "isCut": text.len() < whole.len(), "isOriginal": is_original});
        if is_markdown && !parameters.contains_key("source") {
            let followed = Cell::new(0);
            let follow = |target: &str| {
                if followed.get() >= MAX_LINKS {
                    return None;
                }
                followed.set(followed.get() + 1);
                destination(view, skill, &path, target)
            };
            shown["steps"] = markdown::steps(text, &follow).into();
        } else {
            shown["source"] = text.into();
        }
        Ok(shown)
    };
    host.costly_json(&caller, show).await
}

fn parameters(query: Option<String>) -> HashMap<String, String> {
    form_urlencoded::parse(query.unwrap_or_default().as_bytes()).into_owned().collect()
}

fn hits(view: View, parameters: &HashMap<String, String>) -> Value {
    let catalog = view.catalog;
    let [words, category, from] =
        ["q", "category", "from"].map(|key| parameters.get(key).map_or("", String::as_str));
    let is_wanted = |entry: usize| {
        view.has(entry)
            && (category.is_empty() || catalog.str(view.entry(entry).category) == category)
    };
    let (found, is_close): (Vec<_>, _) = if words.trim().is_empty() {
        (view.entries().filter(|entry| is_wanted(*entry)).collect(), true)
    } else {
        let ranking = rank(view, words);
        let found = ranking.best(usize::MAX, is_wanted);
        let is_close = found.first().is_some_and(|best| ranking.is_close(*best));
        (found, is_close)
    };
    let listed = found.iter().skip(from.parse().unwrap_or(0)).take(MAX_LISTED).map(|entry| {
        let description = one_line(catalog.str(view.entry(*entry).description));
        json!({"name": view.name(*entry), "description": shorten(&description, MAX_DESCRIPTION), "isAgent": catalog.agent(*entry).is_some()})
    });
    json!({"total": found.len(), "isClose": is_close, "skills": Value::from_iter(listed)})
}

fn facts(view: View, at: usize) -> Value {
    let (catalog, entry) = (view.catalog, view.entry(at));
    let names = |linked| {
        let visible = catalog.indexes(linked).filter(|other| view.has(*other));
        Value::from_iter(visible.map(|other| view.name(other)))
    };
    let parsed =
        |span| serde_json::from_str::<Value>(catalog.str(span)).expect("the compiler wrote JSON");
    let files = view.files(at).map(|file| json!({"path": catalog.str(file.path), "size": file.served.len.get(), "digest": Digest(file.digest).to_string()}));
    let files = Vec::from_iter(files);
    // A skill inside this one may be out of view, and its files with it.
    let mut governance = parsed(entry.governance);
    if files.len() < catalog.blob.list(entry.files).len() {
        narrow(&mut governance, &files);
    }
    json!({
        "name": view.name(at),
        "title": catalog.str(entry.title),
        "description": catalog.str(entry.description),
        "version": catalog.str(entry.version),
        "plugin": catalog.str(entry.plugin),
        "userOnly": entry.user_only.get(),
        "category": catalog.str(entry.category),
        "tags": Value::from_iter(catalog.blob.list(entry.tags).iter().map(|tag| catalog.str(*tag))),
        "digest": catalog.str(entry.digest),
        "dependencies": names(entry.dependencies),
        "dependants": names(entry.dependants),
        "neighbours": names(entry.neighbours),
        "files": files,
        "tool": parsed(entry.tool),
        "phases": Value::from_iter(catalog.blob.list(entry.phases).iter().map(|it| catalog.str(it.name))),
        "governance": governance,
    })
}

/// Takes out what the compiler said of any file but these.
fn narrow(governance: &mut Value, files: &[Value]) {
    let Some(findings) = governance["findings"].as_array_mut() else { return };
    findings
        .retain(|it| it["path"].is_null() || files.iter().any(|file| file["path"] == it["path"]));
    let waived = findings.iter().filter(|it| it["level"] == "waived").count();
    let open = findings.len() - waived;
    governance["open"] = open.into();
    governance["waived"] = waived.into();
    // These do not say which file they are about.
    governance["waivers"] = json!([]);
    governance["capabilities"] =
        json!(["Not shown, since some of its files are outside your scope"]);
}

/// The skill and the file that a link in the file `from` leads to.
fn destination(view: View, skill: usize, from: &str, target: &str) -> Option<Value> {
    let path = percent_decode_str(target.split('#').next()?).decode_utf8().ok()?;
    if path.is_empty() {
        return Some(json!([view.name(skill), from]));
    }
    let beside = from.rsplit_once('/').map(|(folder, _)| format!("{folder}/{path}"));
    // Authors write a path from the file's folder, or else from the skill's.
    beside.as_deref().into_iter().chain([&*path]).find_map(|written| {
        let (skill, path) = read::follow(view, skill, written);
        let path = if path.is_empty() { "SKILL.md" } else { &path };
        // `read::find` gives only what a model may read, and the page is for people.
        let exact = view.files(skill).find(|file| view.catalog.str(file.path) == path);
        let file = exact.or_else(|| read::find(view, skill, path))?;
        Some(json!([view.name(skill), view.catalog.str(file.path)]))
    })
}

fn find(host: &Host, view: View, name: &str) -> Result<usize, Problem> {
    view.find(name).ok_or_else(|| {
        if let Some(notice) = view.catalog.withdrawal_notice(name) {
            return Problem(StatusCode::NOT_FOUND, notice);
        }
        let name = host.server.quotable(name);
        let help = match names::nearest(&name, view.entries().map(|entry| view.name(entry))).first()
        {
            Some(near) => format!("Did you mean {near}?"),
            None => "It may have been renamed, or lie outside what you may see.".into(),
        };
        Problem(StatusCode::NOT_FOUND, format!("There is no skill named {name}. {help}"))
    })
}
