//! `sync`.

use std::collections::HashMap;

use anyhow::{Result, bail};
use skillbake_exit::ExitStatus;
use skillbake_text::{counted, visible};

use super::args::{Settings, SyncSkills};
use super::copies;
use super::output::{note, print, tell};
use super::sync_notes::{list, list_kept, note_unlisted, note_user_only};
use crate::audit::Recorder;
use crate::audit::tool::{EDITED_COPY, SYNC, SYNC_REMOVED};
use crate::call::reply::{Refusal, Reply};
use crate::call::view::View;
use crate::clients::{self, Client, PromptClient};
use crate::install::{Action, Delivery, PromptHook, Registration};
use crate::render::archive::Original;
use crate::sync::{
    Bans, Drift, Eviction, Fate, History, Mode, Plan, Target, belongs, evict, remember, remembered,
    vanished, wanted_files,
};

/// One run of the command.
struct Run<'r> {
    /// As the command line has narrowed it.
    view: View,
    settings: &'r Settings,
    options: &'r SyncSkills,
    recorder: &'r Recorder,
}

/// A skills folder, with what holds for every role in it.
struct Folder<'f> {
    target: &'f Target,
    /// The clients whose skills folder it is.
    readers: Vec<Client>,
    bans: Bans,
    /// What the log is to say of each edited copy. A report reads the last record of a folder, so
    /// these follow those of every role.
    edits: Vec<(View, Reply)>,
}

/// What became of the copies of withdrawn skills.
#[derive(Default)]
struct Evicted {
    /// How many files went.
    files: usize,
    is_any_left: bool,
}

impl Folder<'_> {
    /// Nothing, if the role's skills are to be removed.
    fn wanted(&self, view: View, options: &SyncSkills) -> Option<Vec<Original<'static>>> {
        if options.remove { None } else { Some(wanted_files(view, &self.readers, &self.bans)) }
    }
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
    let options = run.options;
    let Evicted { mut files, is_any_left } = evict_withdrawn(run, target)?;
    let History { views: remembered, named, bans } = History::of(run.view.catalog, target)?;
    let (mut views, mut others) = if options.all || !run.view.is_whole() {
        (vec![run.view], named)
    } else {
        (remembered?, Vec::new())
    };
    others.retain(|view| view.role() != run.view.role());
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
    let readers = clients::readers(target.client, &target.folder);
    let mut folder = Folder { target, readers, bans, edits: Vec::new() };
    let mut is_met = !is_any_left;
    for view in views {
        is_met &= if options.check {
            check_role(run, view, &folder, is_any_left)?
        } else {
            sync_role(run, view, &mut folder, std::mem::take(&mut files))?
        };
    }
    if options.check {
        return Ok(is_met);
    }
    if !options.remove {
        for view in others {
            update_other_role(run, view, &mut folder)?;
        }
    }
    for (view, edit) in folder.edits {
        copies::record(run.recorder, view, SYNC, [edit], Some(&target.folder))?;
    }
    if let Err(error) = remember(target) {
        note(&format!("warning: `sync` with no client may not find this folder, since {error}"));
    }
    Ok(is_met)
}

fn evict_withdrawn(run: &Run<'_>, target: &Target) -> Result<Evicted> {
    let mut evicted = Evicted::default();
    for Eviction { path, reason, fate, files } in
        evict(run.view.catalog, &target.folder, &target.name, run.options.check)?
    {
        evicted.is_any_left |= matches!(fate, Fate::StillThere);
        if matches!(fate, Fate::Removed | Fate::Moved(_)) {
            evicted.files += files;
        }
        let fate = match fate {
            Fate::StillThere => "is still here".into(),
            Fate::Removed => "is removed".into(),
            Fate::Moved(place) => format!("your edited copy is now in {}", place.display()),
            Fate::LeftTo(sibling) => format!("is kept, since `{sibling}` has synced it too"),
        };
        print(&(visible(&format!("{path} was withdrawn ({reason}), and {fate}")) + "\n"))?;
    }
    Ok(evicted)
}

fn check_role(run: &Run<'_>, view: View, folder: &Folder<'_>, has_withdrawn: bool) -> Result<bool> {
    let Target { folder: path, name, .. } = folder.target;
    let wanted = folder.wanted(view, run.options);
    let plan = Plan::new(view, path, name, wanted.as_deref(), Mode::Check)?;
    let hook = prompt_hook(run, view, name)?;
    list(&plan, plan.drift.iter())?;
    let state = if plan.drift.is_empty() && !has_withdrawn { "matches" } else { "differs from" };
    print(&format!("{} {state} the library\n", path.display()))?;
    if wants_hook(run.options) && hook.is_some_and(|hook| !hook.exists()) {
        note(
            "note: the prompt hook is not registered; `sync` adds it, unless you pass --no-suggest",
        );
    }
    Ok(plan.drift.is_empty())
}

/// `evicted` is the number of files that went with withdrawn skills.
fn sync_role(run: &Run<'_>, view: View, folder: &mut Folder<'_>, evicted: usize) -> Result<bool> {
    let Target { folder: path, name, .. } = folder.target;
    let wanted = folder.wanted(view, run.options);
    let mode = if run.options.force { Mode::Force } else { Mode::KeepEdits };
    let plan = Plan::new(view, path, name, wanted.as_deref(), mode)?;
    let hook = prompt_hook(run, view, name)?;
    record(run, view, folder, &plan)?;
    let (written, removed) = plan.apply(view.catalog)?;
    list(&plan, plan.drift.iter().filter(|(_, drift)| plan.leaves(*drift)))?;
    let written = counted(written, "file");
    print(&format!("{}: {written} written, {} removed\n", path.display(), removed + evicted))?;
    list_kept(&plan)?;
    if !run.options.remove {
        note_user_only(view, &folder.readers);
    }
    let is_met = plan.unmet().next().is_none();
    // The plan holds a lock on the skills folder, which may be a link to that of the hook.
    drop(plan);
    if let Some(hook) = hook {
        update_hook(run.options, view, &hook)?;
    }
    Ok(is_met)
}

/// The manifest and the report know one build for each folder, so no role's copies may stay behind.
fn update_other_role(run: &Run<'_>, view: View, folder: &mut Folder<'_>) -> Result<()> {
    let Target { folder: path, name, .. } = folder.target;
    let role = if view.is_whole() { "the whole library".into() } else { view.role().to_string() };
    let wanted = folder.wanted(view, run.options);
    let plan = match Plan::new(view, path, name, wanted.as_deref(), Mode::KeepEdits) {
        Ok(plan) => plan,
        Err(error) => {
            note(&visible(&format!("warning: the skills for {role} stay as they are: {error}")));
            return Ok(());
        }
    };
    record(run, view, folder, &plan)?;
    let (written, removed) = plan.apply(view.catalog)?;
    if written + removed > 0 {
        print(&format!(
            "and for {role}: {} written, {removed} removed\n",
            counted(written, "file")
        ))?;
    }
    Ok(())
}

fn record(run: &Run<'_>, view: View, folder: &mut Folder<'_>, plan: &Plan<'_>) -> Result<()> {
    let path = Some(folder.target.folder.as_path());
    if !run.options.remove {
        let copied = view.skills().filter(|it| belongs(view, *it, &folder.readers, &folder.bans));
        let is_edit = |reply: &Reply| reply.rule.as_deref() == Some(EDITED_COPY);
        let (edits, mut rest): (Vec<_>, Vec<_>) =
            outcomes(view, copied, plan).into_iter().partition(is_edit);
        // A folder with no skill has a record too.
        if edits.is_empty() && rest.is_empty() {
            rest.push(Reply::default());
        }
        folder.edits.extend(edits.into_iter().map(|edit| (view, edit)));
        return copies::record(run.recorder, view, SYNC, rest, path);
    }
    // Another team's or agent's skills may stay.
    if plan.skills_of_others() == 0 {
        copies::record(run.recorder, view, SYNC_REMOVED, [Reply::default()], path)?;
    }
    Ok(())
}

fn wants_hook(options: &SyncSkills) -> bool {
    !options.no_suggest && !options.remove
}

fn update_hook(options: &SyncSkills, view: View, hook: &Registration) -> Result<()> {
    let was_there = hook.exists();
    hook.apply(if wants_hook(options) { Action::Add } else { Action::Remove }, &tell);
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
    Ok(())
}

/// What the log says of each skill.
fn outcomes(view: View, skills: impl Iterator<Item = usize>, plan: &Plan<'_>) -> Vec<Reply> {
    let rule = |drift| if drift == Drift::Edited { EDITED_COPY } else { "other-copy" };
    let left: HashMap<_, _> = plan.unmet().map(|(skill, drift)| (skill, rule(drift))).collect();
    let outcome = |skill| match left.get(view.name(skill)) {
        Some(rule) => Reply::from(Refusal::by_rule(*rule, "")).about(skill, None),
        None => Reply::default().about(skill, None),
    };
    skills.map(outcome).collect()
}

/// With no client, each hook stays as it is.
fn prompt_hook(run: &Run<'_>, view: View, name: &str) -> Result<Option<Registration>> {
    let Run { settings, options, .. } = *run;
    let Some(client) = options.client.and_then(PromptClient::of) else { return Ok(None) };
    let scope = client.client().scope(options.scope);
    let hook = PromptHook {
        delivery: Delivery::Sync,
        name: Some(name.into()),
        tools: None,
        ..settings.prompt_hook(view, client)
    };
    Ok(Some(Registration::new(hook, scope)?))
}
