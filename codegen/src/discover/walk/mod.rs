//! Walks each layer in rounds: first its own folders, then those behind each link to a folder.

mod branch;
pub mod licences;

use std::collections::{HashMap, HashSet, VecDeque};

use branch::{Branch, Round};

use crate::discover::exclude::Excludes;
use crate::discover::gitignore::{Honour, Ignores};
use crate::discover::listing::Filter;
use crate::discover::loose::Loose;
use crate::discover::reader::{Budget, Reader};
use crate::discover::{Alias, Flaw, Found, Setup, plugins};
use crate::library::content::Origin;
use crate::library::selection::Selection;

pub fn read_layers(setup: &Setup, exclude: &Excludes, selection: &Selection) -> Found {
    let budget = Budget::default();
    let mut found = Found::default();
    for layer in &setup.layers {
        let read = |honour| read_layer(&layer.root, setup, exclude, honour, selection, &budget);
        let mut in_layer = read(if setup.is_checkout { Honour::All } else { Honour::Nothing });
        // A folder that was named as a layer is wanted, even if git ignores all that it holds.
        if setup.is_checkout && in_layer.skills.is_empty() {
            in_layer = read(Honour::AllButBlankets);
        }
        let mut loose =
            Loose::new(std::mem::take(&mut in_layer.loose), &budget, setup.modes(layer.root.layer));
        plugins::read(&layer.root, &mut loose, &mut in_layer);
        licences::inherit(&layer.root, setup, &mut loose, &mut in_layer);
        // How far each thread had come is a matter of chance, so none of it is kept.
        if budget.is_spent() {
            found.flaw(&layer.root, Flaw::LibraryTooLarge);
            break;
        }
        // The first folder may hold only a config, whose layers have the skills.
        let may_be_empty = layer.root.layer == 0 && setup.layers.iter().any(|it| it.vendored);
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

fn read_layer(
    root: &Origin,
    setup: &Setup,
    exclude: &Excludes,
    honour: Honour,
    selection: &Selection,
    budget: &Budget,
) -> Found {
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
    // A file that several links lead to is reported once.
    let mut reported = HashSet::new();
    found.flaws.retain(|(origin, flaw)| reported.insert((origin.relative.clone(), flaw.clone())));
    found
}
