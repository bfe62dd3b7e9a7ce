//! Walks each layer in rounds: first its own folders, then those behind each link to a folder.

mod branch;
pub mod licences;

use std::collections::{HashMap, HashSet, VecDeque};

use branch::{Branch, Round};

use crate::config;
use crate::discover::exclude::Excludes;
use crate::discover::gitignore::{Honour, Ignores};
use crate::discover::listing::Filter;
use crate::discover::loose::Loose;
use crate::discover::published::{Choice, Scope};
use crate::discover::reader::{Budget, Reader};
use crate::discover::{Alias, Flaw, Found, Layer, Setup, plugins};
use crate::library::content::Origin;
use crate::library::plugin::FORMS;
use crate::library::selection::Selection;
use crate::library::upstream::{self, Upstream};

/// What the walks of all layers share.
struct Walk<'w> {
    setup: &'w Setup,
    exclude: &'w Excludes,
    selection: &'w Selection,
    budget: &'w Budget,
}

/// `asked` is what is wanted of a source that was just fetched.
pub fn read_layers(
    setup: &Setup,
    exclude: &Excludes,
    selection: &Selection,
    asked: Option<&Upstream>,
) -> Found {
    let budget = Budget::default();
    let walk = Walk { setup, exclude, selection, budget: &budget };
    let mut found = Found::default();
    for layer in &setup.layers {
        let mut honour = if setup.is_checkout { Honour::All } else { Honour::Nothing };
        let mut in_layer = read_layer(&layer.root, &walk, honour, true);
        // A folder that was named as a layer is wanted, even if git ignores all that it holds.
        if setup.is_checkout && in_layer.skills.is_empty() && !has_tracked_config(layer, setup) {
            honour = Honour::AllButOuterBlankets;
            in_layer = read_layer(&layer.root, &walk, honour, true);
        }
        let choice = choice_in(layer, setup, asked);
        if in_layer.flaws.iter().any(|(_, flaw)| *flaw == Flaw::BeneathRootSkill) {
            in_layer = beneath_root_skill(&layer.root, &walk, honour, &choice, in_layer);
        }
        let mut loose =
            Loose::new(std::mem::take(&mut in_layer.loose), &budget, setup.modes(layer.root.layer));
        plugins::read(&layer.root, &choice, &mut loose, &mut in_layer);
        licences::inherit(&layer.root, setup, &mut loose, &mut in_layer);
        // What was read before the limit depends on the threads' timing, so the layer is dropped.
        if budget.is_spent() {
            found.flaw(&layer.root, Flaw::LibraryTooLarge);
            break;
        }
        // The first folder may hold only a config, whose layers have the skills. A source may hold
        // only the user's edits of skills that it has lost.
        let may_be_empty = layer.upstream.is_some()
            || (layer.root.layer == 0 && setup.layers.iter().any(|it| it.vendored));
        if in_layer.skills.is_empty()
            && in_layer.agents.is_empty()
            && in_layer.flaws.is_empty()
            && !may_be_empty
        {
            in_layer.flaw(&layer.root, Flaw::NoSkills);
        }
        found.append(in_layer);
    }
    found
}

/// Then git does not ignore the library as a whole, and what it ignores there is meant to stay out.
fn has_tracked_config(layer: &Layer, setup: &Setup) -> bool {
    if layer.root.layer != 0 || setup.config_file.is_none() {
        return false;
    }
    let rules = Ignores::new(&layer.root, Honour::All).scope(&layer.root.disk);
    !rules.ignores(&layer.root.disk.join(config::FILE), false)
}

fn choice_in<'c>(layer: &'c Layer, setup: &Setup, asked: Option<&'c Upstream>) -> Choice<'c> {
    let has_config = if layer.vendored {
        layer.root.disk.join(config::FILE).is_file()
    } else {
        setup.config_file.is_some()
    };
    // A folder with `add`'s record in it is a stored source, not a fresh download.
    let is_fetched = asked.is_some() && !layer.root.disk.join(upstream::FILE).is_file();
    let scope = if is_fetched {
        Scope::Repository
    } else if asked.is_some() || layer.upstream.is_some() || !setup.is_checkout {
        Scope::Stored
    } else if has_config {
        Scope::Library
    } else {
        Scope::Repository
    };
    let listed = if is_fetched { asked.and_then(|asked| asked.listed.as_ref()) } else { None };
    let asked = asked.or(layer.upstream.as_ref());
    Choice {
        scope,
        listed,
        skills: asked.map_or(&[], |asked| &asked.skills),
        plugins: asked.map_or(&[], |asked| &asked.plugins),
    }
}

/// The skill at the root has all other files for its own. If a manifest or the user wants one of the
/// skills among them, this finds those too, with the licences and shared files around them.
fn beneath_root_skill(
    root: &Origin,
    walk: &Walk<'_>,
    honour: Honour,
    choice: &Choice<'_>,
    mut whole: Found,
) -> Found {
    let mut manifests =
        FORMS.iter().flat_map(|form| form.marketplace.into_iter().chain([form.manifest]));
    let has_manifest = choice.scope != Scope::Stored
        && (!choice.plugins.is_empty() || manifests.any(|file| root.disk.join(file).is_file()));
    if !has_manifest && choice.skills.is_empty() {
        return whole;
    }
    // A new budget, because the first walk has already counted these files.
    let mut found = read_layer(root, &Walk { budget: &Budget::default(), ..*walk }, honour, false);
    found.skills.splice(..0, whole.skills);
    whole.flaws.retain(|flawed| flawed.1 != Flaw::BeneathRootSkill);
    found.flaws.extend(whole.flaws);
    report_once(&mut found);
    found
}

fn read_layer(root: &Origin, walk: &Walk<'_>, honour: Honour, has_root_skill: bool) -> Found {
    let Walk { setup, exclude, selection, budget } = *walk;
    let reader = Reader::new(budget, setup.modes(root.layer));
    let ignores = Ignores::new(root, honour);
    // `add` copies what a link leads to, so in a source a file that reads like a link is none.
    let is_source = setup.layers[root.layer].upstream.is_some();
    let pointers = if is_source { None } else { setup.checkouts() };
    let filter = Filter { exclude, ignores: &ignores, pointers };
    let mut found = Found::default();
    let mut searched = HashMap::new();
    // A link waits for its round, so that a folder is counted under its real path if it has one.
    let mut starts = VecDeque::from([root.clone()]);
    while let Some(start) = starts.pop_front() {
        if let Some(real) = searched.get(start.disk.as_os_str()) {
            found.leave_out(&start, &format!("a link to `{real}`, which is counted there"));
            found.aliases.push(Alias {
                layer: root.layer,
                link: start.relative,
                real: String::clone(real),
            });
            continue;
        }
        if root.disk != start.disk && root.disk.starts_with(&start.disk) {
            found.leave_out(&start, "a link to a folder that holds the library");
            continue;
        }
        let round = Round {
            root,
            start: &start,
            setup,
            filter: &filter,
            selection,
            has_root_skill,
            budget,
            reader: &reader,
            searched: &searched,
        };
        let walked = Branch::walk(&round);
        found.inputs.push(start.disk);
        found.append(walked.found);
        searched.extend(walked.searched);
        starts.extend(walked.links);
    }
    found.append(ignores.finish());
    report_once(&mut found);
    found
}

/// Several links may lead to one file.
fn report_once(found: &mut Found) {
    let mut reported = HashSet::new();
    found.flaws.retain(|(origin, flaw)| reported.insert((origin.relative.clone(), flaw.clone())));
}
