//! Each file as a resource, `skill://NAME/PATH`, and the Skills extension over them.

use std::collections::BTreeSet;
use std::time::Instant;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Map, Value, json};
use skillbake_catalog::File;
use skillbake_files::digest::Digest;
use skillbake_text::shorten;

use super::server::Server;
use crate::audit::Event;
use crate::call::reply::{Refusal, Reply};
use crate::call::view::{Caller, View};
use crate::render::{Invoker, content, media_type};

pub const TEMPLATE: &str = "skill://{name}/{+path}";
/// A page ends with the skill that takes it past this many files.
const PAGE: usize = 1000;

const NOT_IN_PATH: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'_').remove(b'.').remove(b'~');

/// A skill, and one of its files.
type Located = (usize, &'static File);

pub fn list(view: View, cursor: Option<&str>, invoker: Invoker) -> Result<Value, Refusal> {
    let (skills, next) = page(view, cursor)?;
    let files =
        skills.into_iter().flat_map(|skill| view.files(skill).map(move |file| (skill, file)));
    let visible = files.filter(|(skill, file)| {
        invoker.reaches(view, *skill) && invoker.reaches(view, file.owner.get())
    });
    Ok(paged("resources", visible.map(|(skill, file)| describe(view, skill, file)).collect(), next))
}

pub fn templates() -> Value {
    json!({"resourceTemplates": [{
        "uriTemplate": TEMPLATE,
        "name": "skill-file",
        "title": "A skill's file",
        "description": "SKILL.md, or any file that a skill bundles",
    }]})
}

pub fn read(server: &Server, caller: &Caller, uri: &str) -> Result<Value, Refusal> {
    let view = caller.view;
    let (_, file) = record_read(server, caller, uri, view.locate(uri))?;
    let mut contents = json!({"uri": uri, "mimeType": media_type(view.catalog, file)});
    contents[if file.is_text.get() { "text" } else { "blob" }] = content(caller, file).into();
    Ok(Value::from_iter([("contents", vec![contents])]))
}

/// Records that a file was asked for, and returns it if it was found.
fn record_read(
    server: &Server,
    caller: &Caller,
    uri: &str,
    found: Option<Located>,
) -> Result<Located, Refusal> {
    let (started, quoted) = (Instant::now(), server.quotable(uri));
    let missing = || Refusal {
        data: Some(json!({"uri": quoted})),
        ..Refusal::by_rule(
            "unknown-resource",
            server
                .catalog
                .withdrawal_notice(uri)
                .unwrap_or(format!("there is no resource `{quoted}`; resources/list gives them")),
        )
    };
    let outcome = found
        .map_or_else(|| missing().into(), |(skill, file)| Reply::text("").about(skill, Some(file)));
    let arguments = Map::from_iter([("uri".into(), quoted.as_str().into())]);
    server.recorder.record(
        &Event { caller, tool: "resources/read", arguments: &arguments, started },
        &outcome,
    )?;
    found.ok_or_else(missing)
}

pub fn list_skills(view: View, cursor: Option<&str>) -> Result<Value, Refusal> {
    let (skills, next) = page(view, cursor)?;
    Ok(paged("skills", skills.into_iter().map(|skill| manifest(view, skill)).collect(), next))
}

pub fn get_skill(server: &Server, view: View, given: &str) -> Result<Value, Refusal> {
    let skill = view
        .split_uri(given)
        .map(|(skill, _)| skill)
        .filter(|skill| uri(view, *skill, "SKILL.md") == given);
    let skill = skill.ok_or_else(|| {
        let message = format!(
            "`{}` is not the SKILL.md of a skill here; skills/list gives them",
            server.quotable(given)
        );
        Refusal::new(server.catalog.withdrawal_notice(given).unwrap_or(message))
    })?;
    Ok(Value::from_iter([("skill", manifest(view, skill))]))
}

pub fn directory(server: &Server, view: View, given: &str) -> Result<Value, Refusal> {
    let missing = || {
        let message = format!(
            "`{}` is not a folder of a skill; a skill's own is skill://NAME, with no slash at the end",
            server.quotable(given)
        );
        Refusal::new(server.catalog.withdrawal_notice(given).unwrap_or(message))
    };
    if given.ends_with('/') {
        return Err(missing());
    }
    let (skill, folder) = view.split_uri(given).ok_or_else(missing)?;
    let prefix = if folder.is_empty() { folder } else { folder + "/" };
    let (mut children, mut folders) = (Vec::new(), BTreeSet::new());
    for file in view.files(skill) {
        match view.catalog.str(file.path).strip_prefix(&prefix).map(|rest| rest.split_once('/')) {
            Some(Some((name, _))) if folders.insert(name) => {
                children.push(json!({"uri": uri(view, skill, &format!("{prefix}{name}")), "name": name, "mimeType": "inode/directory"}));
            }
            Some(None) => {
                let (mut child, path) = (describe(view, skill, file), view.catalog.str(file.path));
                if path != "SKILL.md" {
                    child["name"] = path[prefix.len()..].into();
                }
                children.push(child);
            }
            _ => {}
        }
    }
    if children.is_empty() { Err(missing()) } else { Ok(paged("resources", children, None)) }
}

/// The position that a cursor stands for, in a list of `len`.
pub fn start(cursor: Option<&str>, len: usize) -> Result<usize, Refusal> {
    let Some(cursor) = cursor.filter(|cursor| !cursor.is_empty()) else { return Ok(0) };
    let start = cursor.parse().ok().filter(|start| *start < len);
    start.ok_or_else(|| {
        Refusal::new("this server did not give that `cursor`; list again without one")
    })
}

pub fn paged(key: &str, items: Vec<Value>, next: Option<usize>) -> Value {
    let next = next.map(|next| ("nextCursor", next.to_string().into()));
    [(key, Value::Array(items))].into_iter().chain(next).collect()
}

/// The skills of one page, and where the next starts.
fn page(view: View, cursor: Option<&str>) -> Result<(Vec<usize>, Option<usize>), Refusal> {
    let total = view.skills().count();
    let start = start(cursor, total)?;
    let mut files = 0;
    let mut skills = Vec::new();
    for skill in view.skills().skip(start) {
        if files >= PAGE {
            break;
        }
        files += view.files(skill).count();
        skills.push(skill);
    }
    let next = start + skills.len();
    Ok((skills, (next < total).then_some(next)))
}

fn uri(view: View, skill: usize, path: &str) -> String {
    format!("skill://{}/{}", view.name(skill), utf8_percent_encode(path, NOT_IN_PATH))
}

fn describe(view: View, skill: usize, file: &File) -> Value {
    let (catalog, path) = (view.catalog, view.catalog.str(file.path));
    let name = if path == "SKILL.md" {
        view.name(skill).into()
    } else {
        format!("{}/{path}", view.name(skill))
    };
    let mut resource = json!({"uri": uri(view, skill, path), "name": name, "mimeType": media_type(catalog, file), "size": file.served.len.get()});
    if path == "SKILL.md" {
        resource["title"] = catalog.str(view.entry(skill).title).into();
        resource["description"] = shorten(catalog.str(view.entry(skill).description), 1024).into();
    }
    resource
}

fn manifest(view: View, skill: usize) -> Value {
    let listed = |file: &File| json!({"uri": uri(view, skill, view.catalog.str(file.path)), "digest": Digest(file.digest).to_string(), "size": file.served.len.get()});
    let frontmatter: Value = serde_json::from_str(view.catalog.str(view.entry(skill).frontmatter))
        .expect("the compiler wrote JSON");
    json!({"uri": uri(view, skill, "SKILL.md"), "frontmatter": frontmatter, "resources": Value::from_iter(view.files(skill).map(listed))})
}
