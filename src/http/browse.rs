//! What the web page reads. These routes under `/api/` are the page's own, and may change with it.

use std::sync::OnceLock;

use axum::extract::{Path, RawQuery};
use axum::http::StatusCode;
use axum::response::Response;
use serde_json::{Value, json};
use skillbake_tables::catalog::Catalog;
use skillbake_tables::digest::Digest;
use skillbake_tables::manifest::{Lock, Manifest};
use skillbake_tables::text::{one_line, shorten};

use super::{Host, JSON, Problem, State, Who, markdown, typed};
use crate::route::resources;
use crate::tools::rank;
use crate::view::View;

const MAX_LISTED: usize = 200;
/// The characters of a file that the page shows.
const MAX_SHOWN: usize = 1 << 20;

pub async fn library(host: State, caller: Who) -> Response {
    let (view, catalog) = (caller.view, host.server.catalog);
    let categories: std::collections::BTreeSet<_> = view
        .skills()
        .map(|skill| catalog.str(view.entry(skill).category))
        .filter(|name| !name.is_empty())
        .collect();
    let mut about = host.server.identity();
    about["digest"] = catalog.str(catalog.root().digest).into();
    about["skills"] = view.skills().count().into();
    about["agent"] = json!(view.agent.map(|agent| view.name(agent)));
    about["categories"] = json!(categories);
    typed(JSON, about.to_string())
}

pub async fn search(caller: Who, RawQuery(query): RawQuery) -> Response {
    let (view, catalog) = (caller.view, caller.view.catalog);
    let parameter = |name: &str| {
        let mut pairs = form_urlencoded::parse(query.as_deref().unwrap_or_default().as_bytes());
        pairs.find(|(key, _)| key == name).map(|(_, value)| value.into_owned()).unwrap_or_default()
    };
    let (words, category) = (parameter("q"), parameter("category"));
    let is_wanted = |entry: usize| {
        view.has(entry)
            && (category.is_empty() || catalog.str(view.entry(entry).category) == category)
    };
    let found = if words.trim().is_empty() {
        view.entries().filter(|entry| is_wanted(*entry)).collect()
    } else {
        rank(view, &words).best(30, is_wanted)
    };
    let listed = found.iter().take(MAX_LISTED).map(|entry| {
        let description = one_line(catalog.str(view.entry(*entry).description));
        json!({"name": view.name(*entry), "description": shorten(&description, 160), "isAgent": catalog.agent(*entry).is_some()})
    });
    typed(JSON, json!({"total": found.len(), "skills": Value::from_iter(listed)}).to_string())
}

pub async fn skill(
    host: State,
    caller: Who,
    Path(name): Path<String>,
) -> Result<Response, Problem> {
    let (view, catalog) = (caller.view, host.server.catalog);
    let at = find(&host, view, &name)?;
    let (entry, name, lock) = (view.entry(at), view.name(at), lock(catalog));
    let names = |linked| {
        Value::from_iter(
            catalog.indexes(linked).filter(|other| view.has(*other)).map(|other| view.name(other)),
        )
    };
    let files = view.files(at).map(|file| json!({"path": catalog.str(file.path), "size": file.served.len.get(), "digest": Digest(file.digest).to_string()}));
    let covers = |waiver: &&Value| {
        let written = waiver["path"].as_str().unwrap_or_default().trim_start_matches("./");
        let globs = [written, written.split_once('/').map_or(written, |(_, rest)| rest)];
        let paths = view
            .files(at)
            .map(|file| format!("{}/{}", catalog.str(entry.path), catalog.str(file.source_path)));
        paths
            .flat_map(|path| {
                globs.map(|glob| {
                    fast_glob::glob_match(glob, &path) || path.starts_with(&format!("{glob}/"))
                })
            })
            .any(|covers| covers)
    };
    let rules_off = lock
        .config
        .get("rules")
        .and_then(Value::as_object)
        .into_iter()
        .flatten()
        .filter(|(_, level)| *level == "off");
    let lower = entry.layer.get().checked_sub(1).map(|_| "that of a lower layer".into());
    let about = json!({
        "name": name,
        "title": catalog.str(entry.title),
        "description": catalog.str(entry.description),
        "isAgent": catalog.agent(at).is_some(),
        "userOnly": entry.user_only.get(),
        "category": catalog.str(entry.category),
        "tags": Value::from_iter(catalog.blob.list(entry.tags).iter().map(|tag| catalog.str(*tag))),
        "digest": catalog.str(entry.digest),
        "dependencies": names(entry.dependencies),
        "dependants": names(entry.dependants),
        "files": Value::from_iter(files),
        "license": lock.skills.get(name).or(lock.agents.get(name)).map(|listed| &listed.license),
        "profile": lower.or(lock.config.get("profile").cloned()),
        "rulesOff": Value::from_iter(rules_off.map(|(rule, _)| rule.as_str())),
        "waivers": Value::from_iter(lock.waivers.iter().filter(covers).map(|waiver| json!({"rule": waiver["rule"], "reason": waiver["reason"]}))),
    });
    Ok(typed(JSON, about.to_string()))
}

/// A file, as the steps that build its part of the page.
pub async fn file(
    host: State,
    caller: Who,
    Path((name, path)): Path<(String, String)>,
) -> Result<Response, Problem> {
    let (view, catalog) = (caller.view, host.server.catalog);
    let at = find(&host, view, &name)?;
    let file = view.files(at).find(|file| catalog.str(file.path) == path).map(|file| (at, file));
    let (_, file) =
        resources::record_read(&host.server, &caller, &format!("skill://{name}/{path}"), file)?;
    let text = if file.is_text.get() {
        catalog.str(file.served)
    } else {
        "This file is not text. It is in the skill's archive."
    };
    let text = shorten(text, MAX_SHOWN);
    let steps = if path.to_lowercase().ends_with(".md") {
        markdown::steps(&text)
    } else {
        vec![json!({"open": "pre"}), text.into(), Value::Null]
    };
    Ok(typed(JSON, Value::Array(steps).to_string()))
}

pub fn find(host: &Host, view: View, name: &str) -> Result<usize, Problem> {
    view.find(name).ok_or_else(|| {
        Problem(
            StatusCode::NOT_FOUND,
            view.unknown("skill", &host.server.quotable(name), std::iter::empty()),
        )
    })
}

/// A process has one library.
fn lock(catalog: &Catalog) -> &'static Lock {
    static MANIFEST: OnceLock<Manifest> = OnceLock::new();
    &MANIFEST
        .get_or_init(|| {
            serde_json::from_str(catalog.str(catalog.blob.header().manifest))
                .expect("the compiler wrote JSON")
        })
        .lock
}
