//! What `sync` says of the files and skills that it leaves as they are, or leaves out.

use anyhow::Result;
use skillbake_text::{counted, visible};

use super::output::{note, print};
use crate::call::view::View;
use crate::clients::{Client, PromptClient, spelling};
use crate::sync::{Drift, Plan};

/// How many paths are named before the rest are only counted.
const MAX_SHOWN: usize = 40;

pub fn note_unlisted(view: View, client: PromptClient, has_hook: bool) {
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

pub fn list<'d>(plan: &Plan, drift: impl Iterator<Item = &'d (String, Drift)>) -> Result<()> {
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

pub fn list_kept(plan: &Plan<'_>) -> Result<()> {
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
    Ok(())
}

pub fn note_user_only(view: View, readers: &[Client]) {
    let user_only = view.skills().filter(|skill| !view.has_for_model(*skill)).count();
    if user_only > 0
        && let Some(reader) = readers.iter().find(|reader| !reader.knows_user_only_skills())
    {
        note(&format!(
            "note: left out {} for the user alone, since {} offers all in this folder to its model; `install` serves them as prompts",
            counted(user_only, "skill"),
            spelling(reader)
        ));
    }
}
