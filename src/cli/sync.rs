//! `sync`.

use std::collections::HashMap;

use anyhow::{Result, bail};
use skillbake_exit::ExitStatus;
use skillbake_text::{counted, visible};

use super::args::{Settings, SyncSkills};
use super::copies;
use super::output::{note, print, tell};
use crate::audit::Recorder;
use crate::audit::tool::{EDITED_COPY, SYNC, SYNC_REMOVED};
use crate::call::reply::{Refusal, Reply};
use crate::call::view::View;
use crate::clients::{self, PromptClient, spelling};
use crate::install::{Action, Delivery, PromptHook, Registration};
use crate::sync::{
    Bans, Drift, Eviction, Fate, History, Mode, Plan, Target, belongs, evict, remember, remembered,
    vanished, wanted_files,
};

/// How many paths are named before the rest are only counted.
const MAX_SHOWN: usize = 40;

/// One run of the command.
struct Run<'r> {
    /// As the command line has narrowed it.
    view: View,
    settings: &'r Settings,
    options: &'r SyncSkills,
    recorder: &'r Recorder,
}

pub fn sync(
    view: View,
    settings: &Settings,
    options: &SyncSkills,
    recorder: &Recorder,
) -> Result<ExitStatus> {
    if options.all && !view.is_whole() {
        bail!("--all is the whole library; leave it out, or leave out --team and --agent");
    }
    let run = Run { view, settings, options, recorder };
    let Some(client) = options.client else { return refresh_all(&run) };
    let name = options.name.as_deref().unwrap_or(view.catalog.str(view.catalog.root().name));
    let folder = clients::skills_folder(client, client.scope(options.scope))?;
    Ok(ExitStatus::of_check(sync_target(&run, &Target { client, folder, name: name.into() })?))
}

/// One folder's failure does not keep a withdrawal from the others.
fn refresh_all(run: &Run<'_>) -> Result<ExitStatus> {
    if !run.view.is_whole() {
        bail!(
            "with no client, each folder keeps its teams and agent; name a client to change them"
        );
    }
    let targets = remembered(run.view.catalog, run.options.name.as_deref())?;
    let (mut is_met, mut has_failed) = (true, false);
    for target in &targets {
        match sync_target(run, target) {
            Ok(matches) => is_met &= matches,
            Err(error) => {
                note(&visible(&format!("error: {}: {error}", target.folder.display())));
                has_failed = true;
            }
        }
    }
    let gone = if run.options.check { Vec::new() } else { vanished()? };
    for folder in gone {
        copies::record(run.recorder, run.view, SYNC_REMOVED, [Reply::default()], Some(&folder))?;
    }
    if targets.is_empty() {
        bail!("this library has not been synced yet; name a client, as in `sync claude-code`");
    }
    Ok(if has_failed { ExitStatus::Error } else { ExitStatus::of_check(is_met) })
}

/// Returns whether the folder now has what it should.
fn sync_target(run: &Run<'_>, target: &Target) -> Result<bool> {
    let (catalog, options) = (run.view.catalog, run.options);
    let mut is_met = true;
    for Eviction { path, reason, fate } in
        evict(catalog, &target.folder, &target.name, options.check)?
    {
        is_met &= !matches!(fate, Fate::StillThere);
        let fate = match fate {
            Fate::StillThere => "is still here".into(),
            Fate::Removed => "is removed".into(),
            Fate::Moved(place) => format!("your edited copy is now in {}", place.display()),
            Fate::LeftTo(sibling) => format!("is kept, since `{sibling}` has synced it too"),
        };
        print(&(visible(&format!("{path} was withdrawn ({reason}), and {fate}")) + "\n"))?;
    }
    let History { views, bans } = History::of(catalog, target)?;
    let mut views = if options.all || !run.view.is_whole() { vec![run.view] } else { views? };
    // Each role that was named is also removed by its name.
    if options.remove && views.iter().any(|view| view.is_whole()) {
        views.retain(|view| view.is_whole());
    }
    for (skill, ban) in &bans {
        let is_offered = |view: &View| view.find(skill).is_some();
        if !options.remove && views.iter().any(is_offered) {
            note(&visible(&format!(
                "note: {skill} is left out, since a later server has withdrawn it ({}); update this one",
                ban.reason
            )));
        }
    }
    let keeps_withdrawn = !is_met;
    for view in views {
        is_met &= sync_role(run, view, target, &bans, keeps_withdrawn)?;
    }
    if !options.check
        && let Err(error) = remember(target)
    {
        note(&format!("warning: `sync` with no client may not find this folder, since {error}"));
    }
    Ok(is_met)
}

fn sync_role(
    run: &Run<'_>,
    view: View,
    target: &Target,
    bans: &Bans,
    keeps_withdrawn: bool,
) -> Result<bool> {
    let Run { options, recorder, .. } = *run;
    let (client, folder, name) = (target.client, &target.folder, &target.name);
    let readers = clients::readers(client, folder);
    let wanted = if options.remove { None } else { Some(wanted_files(view, &readers, bans)) };
    let mode = match options {
        SyncSkills { check: true, .. } => Mode::Check,
        SyncSkills { force: true, .. } => Mode::Force,
        _ => Mode::KeepEdits,
    };
    let plan = Plan::new(view, folder, name, wanted.as_deref(), mode)?;
    let shown = folder.display();
    let hook = prompt_hook(run, view, name)?;
    let suggests = !options.no_suggest && !options.remove;
    if options.check {
        list(&plan, plan.drift.iter())?;
        let state =
            if plan.drift.is_empty() && !keeps_withdrawn { "matches" } else { "differs from" };
        print(&format!("{shown} {state} the library\n"))?;
        if suggests && hook.is_some_and(|hook| !hook.exists()) {
            note(
                "note: the prompt hook is not registered; `sync` adds it, unless you pass --no-suggest",
            );
        }
        return Ok(plan.drift.is_empty());
    }
    if options.remove {
        // Another team's or agent's skills may stay.
        if plan.skills_of_others() == 0 {
            copies::record(recorder, view, SYNC_REMOVED, [Reply::default()], Some(folder))?;
        }
    } else {
        let copied = view.skills().filter(|skill| belongs(view, *skill, &readers, bans));
        let replies = outcomes(view, copied, &plan);
        copies::record(recorder, view, SYNC, replies, Some(folder))?;
    }
    let (written, removed) = plan.apply(view.catalog)?;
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
    let careless = readers.iter().find(|reader| !reader.knows_user_only_skills());
    if user_only > 0
        && !options.remove
        && let Some(reader) = careless
    {
        note(&format!(
            "note: left out {} for the user alone, since {} offers all in this folder to its model; `install` serves them as prompts",
            counted(user_only, "skill"),
            spelling(reader)
        ));
    }
    let is_met = plan.unmet().next().is_none();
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
    Ok(is_met)
}

/// What the log says of each skill. A report reads a folder's last record, so there always is one,
/// and the edited copies come last.
fn outcomes(view: View, skills: impl Iterator<Item = usize>, plan: &Plan<'_>) -> Vec<Reply> {
    let rule = |drift| if drift == Drift::Edited { EDITED_COPY } else { "other-copy" };
    let left: HashMap<_, _> = plan.unmet().map(|(skill, drift)| (skill, rule(drift))).collect();
    let outcome = |skill| match left.get(view.name(skill)) {
        Some(rule) => Reply::from(Refusal::by_rule(*rule, "")).about(skill, None),
        None => Reply::default().about(skill, None),
    };
    let mut replies = Vec::from_iter(skills.map(outcome));
    replies.sort_by_key(|reply| reply.rule.as_deref() == Some(EDITED_COPY));
    if replies.is_empty() {
        replies.push(Reply::default());
    }
    replies
}

/// With no client, each hook stays as it is.
fn prompt_hook(run: &Run<'_>, view: View, name: &str) -> Result<Option<Registration>> {
    let Run { settings, options, recorder, .. } = *run;
    let Some(client) = options.client.and_then(PromptClient::of) else { return Ok(None) };
    let scope = client.client().scope(options.scope);
    let hook = PromptHook {
        delivery: Delivery::Sync,
        name: Some(name.into()),
        tools: None,
        ..settings.prompt_hook(view, client)
    };
    let mut registration = Registration::new(hook, scope)?;
    registration.records_loads = recorder.is_on_disk();
    Ok(Some(registration))
}

fn note_unlisted(view: View, client: PromptClient, has_hook: bool) {
    let Some(listing) = client.listing() else { return };
    let size = |skill: usize| {
        let description = view.catalog.str(view.entry(skill).description);
        listing.size(view.name(skill), description)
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
