//! `sync`.

use anyhow::Result;
use skillbake_exit::ExitStatus;
use skillbake_text::{counted, visible};

use super::args::{Settings, SyncSkills};
use super::copies;
use super::output::{note, print, tell};
use crate::audit::Recorder;
use crate::call::view::View;
use crate::clients::{self, PromptClient, Scope, spelling};
use crate::install::{Action, Delivery, PromptHook, Registration};
use crate::sync::{Drift, Mode, Plan, wanted_files};

/// How many paths are named before the rest are only counted.
const MAX_SHOWN: usize = 40;

pub fn sync(
    view: View,
    settings: &Settings,
    options: &SyncSkills,
    recorder: &Recorder,
) -> Result<ExitStatus> {
    let client = options.client;
    let scope = client.scope(options.scope);
    let folder = clients::skills_folder(client, scope)?;
    let name = options.name.as_deref().unwrap_or(view.catalog.str(view.catalog.root().name));
    let wanted = if options.remove { Vec::new() } else { wanted_files(view, client) };
    let mode = match options {
        SyncSkills { check: true, .. } => Mode::Check,
        SyncSkills { force: true, .. } => Mode::Force,
        _ => Mode::KeepEdits,
    };
    let plan = Plan::new(view, &folder, name, &wanted, mode)?;
    let shown = folder.display();
    let hook = prompt_hook(view, settings, options, name, scope)?;
    let suggests = !options.no_suggest && !options.remove;
    if options.check {
        list(&plan, plan.drift.iter())?;
        let state = if plan.drift.is_empty() { "matches" } else { "differs from" };
        print(&format!("{shown} {state} the library\n"))?;
        if suggests && hook.is_some_and(|hook| !hook.exists()) {
            note(
                "note: the prompt hook is not registered; `sync` adds it, unless you pass --no-suggest",
            );
        }
        return Ok(ExitStatus::of_check(plan.drift.is_empty()));
    }
    if !options.remove {
        copies::record(recorder, view, "sync", view.skills(), &folder)?;
    }
    let (written, removed) = plan.apply(view.catalog.str(view.catalog.root().digest))?;
    list(&plan, plan.drift.iter().filter(|(_, drift)| plan.leaves(*drift)))?;
    print(&format!("{shown}: {} written, {removed} removed\n", counted(written, "file")))?;
    if plan.skills_of_others() > 0 {
        let kept = counted(plan.skills_of_others(), "skill");
        print(&format!(
            "kept {kept}, synced for another team or agent, or for the whole library\n"
        ))?;
    }
    for (skill, sibling) in &plan.of_siblings {
        if !plan.drift.iter().any(|(path, _)| path == skill) {
            print(&format!(
                "kept {}, which `{}` has synced too\n",
                visible(skill),
                visible(sibling)
            ))?;
        }
    }
    let user_only = view.skills().filter(|skill| !view.has_for_model(*skill)).count();
    if user_only > 0 && !options.remove && !client.knows_user_only_skills() {
        note(&format!(
            "warning: {} offers every skill in this folder to its model, and the library has {} for the user alone",
            spelling(&client),
            counted(user_only, "skill")
        ));
    }
    let is_unmet = |drift: Drift| plan.leaves(drift) && drift != Drift::Added;
    let is_met = !plan.drift.iter().any(|(_, drift)| is_unmet(*drift));
    // The plan holds a lock on the skills folder, which may be a link to that of the hook.
    drop(plan);
    if let Some(hook) = hook {
        let was_there = hook.exists();
        hook.apply(if suggests { Action::Add } else { Action::Remove }, &tell);
        let is_there = hook.exists();
        if is_there && !was_there {
            print(&format!("{}\n", hook.next_step()))?;
            if let Some(warning) = hook.warning() {
                note(&warning);
            }
        }
        if !options.remove {
            note_unlisted(view, hook.client(), is_there);
        }
    }
    Ok(ExitStatus::of_check(is_met))
}

fn prompt_hook(
    view: View,
    settings: &Settings,
    options: &SyncSkills,
    name: &str,
    scope: Scope,
) -> Result<Option<Registration>> {
    let Some(client) = PromptClient::of(options.client) else { return Ok(None) };
    let hook = PromptHook {
        delivery: Delivery::Sync,
        name: Some(name.into()),
        tools: None,
        ..settings.prompt_hook(view, client)
    };
    Ok(Some(Registration::new(hook, scope)?))
}

fn note_unlisted(view: View, client: PromptClient, has_hook: bool) {
    let Some(listing) = client.listing() else { return };
    let size = |skill: usize| {
        let description = view.catalog.str(view.entry(skill).description);
        view.name(skill).len() + description.chars().count() + listing.overhead
    };
    let sizes: Vec<_> = view.skills().filter(|it| view.has_for_model(*it)).map(size).collect();
    let needed: usize = sizes.iter().sum();
    if needed <= listing.room {
        return;
    }
    let remedy = if has_hook {
        "The prompt hook names any of them that fits"
    } else {
        "The prompt hook would name any that fits, and `install` lets the model search them all"
    };
    note(&format!(
        "note: {} will not list all {} in full: it has room to describe about {} to its model. {remedy}",
        spelling(&client),
        counted(sizes.len(), "skill"),
        sizes.len() * listing.room / needed
    ));
}

fn list<'d>(plan: &Plan, drift: impl Iterator<Item = &'d (String, Drift)>) -> Result<()> {
    let drift: Vec<_> = drift.collect();
    for (path, drift) in drift.iter().take(MAX_SHOWN) {
        let state = match drift {
            Drift::Missing => "is missing",
            Drift::Outdated => "is out of date",
            Drift::Left => "has left the library",
            Drift::Edited => "was edited here, and is kept unless you pass --force",
            Drift::Foreign => {
                "was not written by `sync`, and is kept; move it away to get the library's"
            }
            Drift::Contested => &format!(
                "differs from the one that `{}` has synced, which is kept unless you pass --force",
                visible(&plan.of_siblings[path])
            ),
            Drift::Added => "is not from the library, and is kept",
        };
        print(&format!("{} {state}\n", visible(path)))?;
    }
    if drift.len() > MAX_SHOWN {
        print(&format!("and {} more\n", drift.len() - MAX_SHOWN))?;
    }
    Ok(())
}
