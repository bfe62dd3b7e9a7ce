//! `sync`.

use anyhow::Result;
use skillbake_exit::ExitStatus;
use skillbake_text::{counted, visible};

use super::args::SyncSkills;
use super::copies;
use super::output::{note, print};
use crate::audit::Recorder;
use crate::call::view::View;
use crate::clients::{self, spelling};
use crate::sync::{Drift, Mode, Plan, wanted_files};

/// How many paths are named before the rest are only counted.
const MAX_SHOWN: usize = 40;

pub fn sync(view: View, options: &SyncSkills, recorder: &Recorder) -> Result<ExitStatus> {
    let client = options.client;
    let folder = clients::skills_folder(client, client.scope(options.scope))?;
    let name = options.name.as_deref().unwrap_or(view.catalog.str(view.catalog.root().name));
    let wanted = if options.remove { Vec::new() } else { wanted_files(view, client) };
    let mode = match options {
        SyncSkills { check: true, .. } => Mode::Check,
        SyncSkills { force: true, .. } => Mode::Force,
        _ => Mode::KeepEdits,
    };
    let plan = Plan::new(view, &folder, name, &wanted, mode)?;
    let shown = folder.display();
    if options.check {
        list(&plan, plan.drift.iter())?;
        let state = if plan.drift.is_empty() { "matches" } else { "differs from" };
        print(&format!("{shown} {state} the library\n"))?;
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
        print(&format!("kept {kept}, synced for another agent or for the whole library\n"))?;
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
    Ok(ExitStatus::of_check(!plan.drift.iter().any(|(_, drift)| is_unmet(*drift))))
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
