//! `publish`: writes a plugin marketplace, and says how people install from it.

use std::fmt::Write;

use anyhow::Result;
use skillbake_exit::ExitStatus;
use skillbake_text::{counted, path_word, shell_word, size, visible};

use super::args::Publish;
use super::{check, files, terminal};
use crate::commands::publish::{self, MANAGED_SETTINGS, PLUGINS, Published, Request, Serving};
use crate::gate;
use crate::library::selection::Selection;
use crate::template::{Finder, ServerCode, Wanted};

/// How many plugins are named before the rest are only counted.
const MAX_SHOWN: usize = 12;

pub fn publish(options: &Publish, code: &ServerCode) -> Result<ExitStatus> {
    let outcome = gate::check(&Selection { locked: true, ..options.gate.selection() })?;
    check::note_errors(&outcome.report);
    let (model, has_policy) = (outcome.has_model(), outcome.has_policy());
    let Some(library) = outcome.passed() else { return Ok(ExitStatus::Failure) };
    let serving = match &options.url {
        Some(host) => Serving::Host(host.clone(), options.client_id.clone()),
        None => {
            let wanted = Wanted {
                targets: &options.target,
                model,
                folder: options.templates.as_deref(),
                is_reproducible: true,
                ..Wanted::default()
            };
            let templates = Finder::new(wanted, code, terminal::note)?.all_templates()?;
            Serving::Programs(publish::one_for_each_platform(templates)?)
        }
    };
    let remembered = publish::last_repository(&options.output)?;
    let request = Request {
        folder: &options.output,
        serving: &serving,
        repository: options.repository.as_ref().or(remembered.as_ref()),
        force: options.force,
    };
    let published = publish::publish(&library, &request)?;
    terminal::print(&(summary(&published, &request) + &next_steps(&published, &request)))?;
    warn(&published, &request, has_policy);
    // The process ends next, which frees a large library far sooner.
    std::mem::forget(library);
    Ok(ExitStatus::Success)
}

fn summary(published: &Published, request: &Request<'_>) -> String {
    let (folder, name) = (request.folder.display(), visible(&published.marketplace));
    let mut out = format!("wrote the marketplace `{name}` in {folder}\n");
    let mut plugins = Vec::from_iter(&published.plugins);
    plugins.sort_by_key(|(_, is_new)| !is_new);
    let width = plugins.iter().map(|(plugin, _)| plugin.name.len()).max().unwrap_or_default();
    for (plugin, is_new) in plugins.iter().take(MAX_SHOWN) {
        let state = if *is_new { "new" } else { "unchanged" };
        let _ = writeln!(
            out,
            "  {:width$}  {} {state:9}  {} native, {} served",
            plugin.name, plugin.version, plugin.native, plugin.served
        );
    }
    if plugins.len() > MAX_SHOWN {
        let _ = writeln!(out, "  and {} more", plugins.len() - MAX_SHOWN);
    }
    if !published.dropped.is_empty() {
        let _ = writeln!(out, "removed: {}", visible(&published.dropped.join(", ")));
    }
    if let Serving::Programs(templates) = request.serving {
        let targets = templates.values().map(|template| template.build_info.kind.target.as_str());
        let _ = writeln!(out, "programs for: {}", Vec::from_iter(targets).join(", "));
    }
    out
}

fn next_steps(published: &Published, request: &Request<'_>) -> String {
    // A client takes `a/b` for a repository on GitHub.
    let folder = std::path::absolute(request.folder).unwrap_or(request.folder.into());
    let from = request.repository.map_or(files::word(&folder), |it| path_word(it.as_str()));
    let plugin = match published.plugins.as_slice() {
        [(only, _)] => &only.name,
        _ => "TEAM",
    };
    let id = format!("{plugin}@{}", visible(&shell_word(&published.marketplace)));
    let mut out = "\nnext: each person runs their client's two commands:\n".to_owned();
    for (client, install) in [("claude", "install"), ("codex", "add"), ("copilot", "install")] {
        let _ = writeln!(out, "  {client} plugin marketplace add {from}");
        let _ = writeln!(out, "  {client} plugin {install} {id}");
    }
    let settings = request.folder.join(PLUGINS).join(plugin).join(MANAGED_SETTINGS);
    let _ = writeln!(out, "Or an administrator rolls out {}", settings.display());
    if request.repository.is_none() {
        out += "With --repository, that file also tells the clients where the marketplace is.\n";
    }
    out
}

fn warn(published: &Published, request: &Request<'_>, has_policy: bool) {
    if let Some((path, bytes)) = published.too_large.iter().max_by_key(|(_, bytes)| bytes) {
        terminal::note(&format!(
            "warning: GitHub refuses a file of over 100 MiB, and the tree has {}; the largest is {}, with {}. Exclude large files, make the teams smaller, or use --url",
            counted(published.too_large.len(), "such file"),
            visible(path),
            size(*bytes)
        ));
    }
    if let Serving::Host(_, client) = request.serving {
        terminal::note(match client {
            Some(_) => {
                "note: Claude Code signs in as that client. Codex and Copilot CLI take no client's id from a plugin; unless the issuer lets them register themselves, use `install --url --client-id` for them"
            }
            None => {
                "note: Claude Code sends the host the token in SKILLBAKE_TOKEN. Codex and Copilot CLI take no token from a plugin; if the host needs one, use `install --url` for them"
            }
        });
        if has_policy {
            terminal::note(
                "warning: a plugin with no program has no hook that enforces the policy",
            );
        }
    }
    if cfg!(windows) && matches!(request.serving, Serving::Programs(_)) {
        terminal::note(&format!(
            "note: Windows has no execute bits, and macOS and Linux need them. Commit the tree with `git add --chmod=+x {}`",
            files::word(&request.folder.join(PLUGINS))
        ));
    }
}
