//! `skill_read`: a skill's files, by the paths that skills write.

use std::fmt::Write;

use skillbake_catalog::schema::Spec;
use skillbake_catalog::{File, names, paging};
use skillbake_files::paths;
use skillbake_files::paths::below;
use skillbake_text::{shorten, size};

use crate::call::reply::{Refusal, Reply};
use crate::call::tool::{Call, Tool};
use crate::call::view::{Caller, View};
use crate::render::{content, how_to_extract, image_type, media_type};

/// What model providers take of one image, before base64.
const MAX_IMAGE: usize = 3_750_000;

pub struct Read;

impl Tool for Read {
    fn spec(&self) -> Spec<'_> {
        skillbake_catalog::tools::READ
    }

    fn call(&self, call: &Call<'_>) -> Result<Reply, Refusal> {
        let (view, named) = (call.caller.view, call.named_entry()?);
        let (written, page) = (call.text("path").unwrap_or_default(), call.integer("page"));
        if written.len() > 4096 {
            return Err(Refusal::new("Invalid `path`: it is longer than any file's."));
        }
        let (skill, path) = follow(view, named, written);
        if let Some(file) = find(view, skill, &path) {
            return serve(call.caller, skill, file, page);
        }
        let listing = contents(view, skill, &path).ok_or_else(|| {
            let near = names::suggestion(
                &path,
                files(view, skill).map(|file| view.catalog.str(file.path)),
            );
            let help = near.unwrap_or("call skill_read without `path` to list its files.".into());
            Refusal::by_rule(
                "unknown-file",
                format!(
                    "Invalid `path`: `{}` has no file `{}`; {help}",
                    view.name(skill),
                    shorten(written, 200)
                ),
            )
        })?;
        Ok(paged(call.caller, &listing, view.name(skill), &path, page)?.about(skill, None))
    }
}

/// One page of a file, an image, or word of a binary file.
pub fn serve(
    caller: &Caller,
    skill: usize,
    file: &'static File,
    page: Option<usize>,
) -> Result<Reply, Refusal> {
    let (view, catalog) = (caller.view, caller.view.catalog);
    let (path, bytes) = (catalog.str(file.path), catalog.blob.bytes(file.served));
    let what = || format!("`{path}` is {}, {}", media_type(catalog, file), size(bytes.len()));
    let reply = match image_type(bytes) {
        _ if bytes.is_empty() => Reply::text(format!("`{path}` is empty.")),
        _ if file.is_text.get() => {
            paged(caller, catalog.str(file.served), view.name(skill), path, page)?
        }
        Some(media_type) if bytes.len() <= MAX_IMAGE => {
            Reply { image: Some((media_type, content(caller, file))), ..Reply::text(what() + ".") }
        }
        _ => Reply::text(format!(
            "{}, and cannot be shown as text. {}",
            what(),
            how_to_extract(caller, skill)
        )),
    };
    Ok(reply.about(skill, Some(file)))
}

/// The files of a skill that a model may read.
pub fn files(view: View, skill: usize) -> impl Iterator<Item = &'static File> + Clone {
    view.files(skill).filter(move |file| view.has_for_model(file.owner.get()))
}

fn paged(
    caller: &Caller,
    text: &str,
    skill: &str,
    path: &str,
    page: Option<usize>,
) -> Result<Reply, Refusal> {
    let limit = caller.habits().limit;
    // A file that fits by itself may not have fitted in its skill's prompt, so it has pages too.
    if page.is_none() && limit.holds(text, 0) {
        return Ok(Reply::text(text));
    }
    let (pages, page) = (limit.split(text), page.unwrap_or(1));
    let range = pages.get(page - 1).ok_or_else(|| {
        Refusal::new(format!("Invalid `page`: the last page is {}.", pages.len()))
    })?;
    let more = if page < pages.len() {
        paging::continuation(skill, path, page, pages.len())
    } else {
        String::new()
    };
    Ok(Reply::text(text[range.clone()].to_owned() + &more))
}

/// The skill that a path leads into, as `skill` would write it, and the path inside that one.
pub fn follow(view: View, skill: usize, written: &str) -> (usize, String) {
    in_plugin(view, skill, written.trim()).unwrap_or_else(|| resolve(view, skill, written))
}

/// The same, without regard to plugins.
fn resolve(view: View, skill: usize, written: &str) -> (usize, String) {
    let catalog = view.catalog;
    if let Some((other, file)) =
        view.locate(written).filter(|(other, _)| view.has_for_model(*other))
    {
        return (other, catalog.str(file.path).into());
    }
    let path = paths::normalise(paths::strip_base(written.trim()));
    if !paths::escapes(&path) {
        return (skill, path);
    }
    let in_layer =
        paths::normalise(&format!("{}/{path}", catalog.str(view.entry(skill).path))).to_lowercase();
    let is_neighbour = |other: &usize| {
        view.entry(*other).layer == view.entry(skill).layer && view.has_for_model(*other)
    };
    let by_folder = view.skills().filter(is_neighbour).filter_map(|other| {
        let rest = in_layer.strip_prefix(&catalog.str(view.entry(other).path).to_lowercase())?;
        Some((other, if rest.is_empty() { rest } else { rest.strip_prefix('/')? }))
    });
    // A library may sort skills into categories, or reach them through links and copies.
    let by_name = || {
        let starts = path.match_indices('/').map(|(at, _)| at + 1);
        starts.map(|start| path[start..].split_once('/').unwrap_or((&path[start..], ""))).find_map(
            |(name, rest)| Some((view.find(&name.to_lowercase()).filter(is_neighbour)?, rest)),
        )
    };
    let found = by_folder.min_by_key(|(_, rest)| rest.len()).or_else(by_name);
    // The same segments as they were written, since two files may differ only in case.
    let as_written = |rest: &str| {
        let segments: Vec<_> = path.split('/').collect();
        segments
            .get(segments.len().saturating_sub(rest.split_terminator('/').count())..)
            .unwrap_or_default()
            .join("/")
    };
    found.map_or((skill, path.clone()), |(other, rest)| (other, as_written(rest)))
}

/// The same for a skill of a plugin, if the path leads to a file or folder of that plugin.
fn in_plugin(view: View, skill: usize, written: &str) -> Option<(usize, String)> {
    let (catalog, entry) = (view.catalog, view.entry(skill));
    if entry.plugin.is_empty() {
        return None;
    }
    let written =
        percent_encoding::percent_decode_str(written.split('#').next()?).decode_utf8_lossy();
    let written = written.trim_start_matches('@');
    let (root, own) = (catalog.str(entry.plugin_root), catalog.str(entry.path));
    let exists = |(skill, path): &(usize, String)| {
        let mut paths = files(view, *skill).map(|file| catalog.str(file.path));
        paths.any(|file| path.is_empty() || below(file, path).is_some())
    };
    let at = |folder: &str, path: &str| {
        let in_layer = paths::normalise(&format!("{folder}/{path}"));
        let neighbours = view
            .skills()
            .filter(|other| view.entry(*other).layer == entry.layer && view.has_for_model(*other));
        let holders = neighbours.filter_map(|other| {
            Some((other, below(&in_layer, catalog.str(view.entry(other).path))?.to_owned()))
        });
        let shared =
            below(&in_layer, root).map(|inside| (skill, format!("{}/{inside}", paths::SHARED)));
        shared.filter(exists).or(holders.min_by_key(|(_, rest)| rest.len()).filter(exists))
    };
    if let Some(path) = paths::below_plugin_root(written) {
        return at(root, path);
    }
    let path = paths::strip_base(written);
    let as_own = (skill, paths::normalise(path));
    if exists(&as_own) {
        return Some(as_own);
    }
    let folder = if entry.is_one_file.get() { format!("{own}/..") } else { own.into() };
    // A file in a subfolder climbs further than its skill would, and the caller does not say which.
    let climbed = path.trim_start_matches("../");
    at(&folder, path)
        .or_else(|| at(&folder, path.strip_prefix("../")?))
        .or_else(|| at(root, climbed))
}

pub fn find(view: View, skill: usize, path: &str) -> Option<&'static File> {
    let catalog = view.catalog;
    let bare = path.split('#').next().unwrap_or(path).trim_start_matches('@');
    let loose = percent_encoding::percent_decode_str(bare).decode_utf8_lossy().to_lowercase();
    // As in `.claude/skills/NAME/references/a.md`, where the skill was once installed.
    let installed = format!("/{loose}");
    let inner = installed.rsplit_once(&format!("/{}/", view.name(skill))).map(|(_, inner)| inner);
    let named = |file: &File, name: &str| {
        [file.path, file.original_path].iter().any(|path| catalog.str(*path).to_lowercase() == name)
    };
    let files = || files(view, skill);
    (files().find(|file| catalog.str(file.path) == path))
        .or_else(|| files().find(|file| named(file, &loose)))
        .or_else(|| files().find(|file| inner.is_some_and(|inner| named(file, inner))))
}

/// The files in a folder of a skill and, for the skill's own, what it is linked with.
fn contents(view: View, skill: usize, folder: &str) -> Option<String> {
    let catalog = view.catalog;
    let prefix = if folder.is_empty() { String::new() } else { folder.to_lowercase() + "/" };
    let inside = files(view, skill)
        .filter(|file| catalog.str(file.path).to_lowercase().starts_with(&prefix));
    let lines: String = inside
        .map(|file| format!("- {} ({})\n", catalog.str(file.path), size(file.served.len.get())))
        .collect();
    let mut out = format!("# {}\n\n## Files\n\n{lines}", view.name(skill));
    for (heading, linked) in [
        ("Dependencies", view.entry(skill).dependencies),
        ("Dependants", view.entry(skill).dependants),
        ("Similar Skills", view.entry(skill).neighbours),
    ] {
        if folder.is_empty() {
            let names: String = catalog
                .indexes(linked)
                .filter(|other| view.has_for_model(*other))
                .map(|other| format!("- {}\n", view.name(other)))
                .collect();
            let _ = write!(
                out,
                "\n## {heading}\n\n{}",
                if names.is_empty() { "None.\n" } else { &names }
            );
        }
    }
    (!lines.is_empty()).then_some(out)
}
