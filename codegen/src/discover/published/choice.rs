//! Manifests decide for the folders that they lie in, and the layout for the rest.

use std::collections::{HashMap, HashSet};

use skillbake_catalog::names;
use skillbake_files::paths;

use super::candidates::Candidates;
use super::place::Place;
use crate::discover::{Flaw, Found, Unpublished};
use crate::library::content::{ancestors, below, join};
use crate::library::name::slug;
use crate::library::plugin::Plugin;
use crate::library::upstream::Listed;

/// Which of a layer's skills count.
#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    /// All: an added source and a bundle hold only what was chosen already.
    Stored,
    /// In a folder that has a config, all but a plugin's copies, translations and samples.
    Library,
    /// Those that it publishes.
    Repository,
}

pub struct Choice<'c> {
    pub scope: Scope,
    /// The names and folders that `add` was asked for. They count even if they are not published.
    pub skills: &'c [String],
    pub plugins: &'c [String],
    /// What another repository's marketplace says of the one plugin that is wanted.
    pub listed: Option<&'c Listed>,
}

/// A plugin, and where its manifests say that its skills are.
pub struct Declared {
    pub plugin: Plugin,
    /// Each is a skill, or holds skills.
    pub folders: Vec<String>,
    /// Whether those directly in its `skills/` count beside them.
    pub has_usual_too: bool,
    /// The root of the marketplace that lists it.
    pub marketplace: Option<String>,
    /// What is to be said of its manifests, if it is served.
    pub findings: Found,
}

/// Why each skill is passed over, by its index.
type Verdicts = Vec<Option<Unpublished>>;

impl Choice<'_> {
    /// Takes what is not published out of the plugins, and out of what the walk found.
    pub fn apply(&self, plugins: &mut Vec<Declared>, found: &mut Found) {
        let others = self.take_unpublished(plugins, found);
        let candidates = Candidates::new(&found.skills, &found.aliases);
        let mut verdicts = match self.scope {
            Scope::Stored => vec![None; found.skills.len()],
            _ => self.judge(&candidates, plugins, &others, found),
        };
        if let Some(root) = candidates.at("") {
            let has_manifest = |it: &Declared| {
                it.plugin.root.is_empty()
                    || it.marketplace.as_deref() == Some("")
                    || self.plugins.iter().any(|asked| names::same(asked, &it.plugin.name))
            };
            let is_declared = |it: &Declared| {
                let mut members = it.folders.iter().flat_map(|folder| candidates.under(folder));
                members.any(|(at, _)| at != root && verdicts[at].is_none())
            };
            let has_others = self.scope != Scope::Stored
                && plugins.iter().any(|it| has_manifest(it) && is_declared(it));
            if has_others {
                verdicts[root] = Some(Unpublished::Undeclared);
            } else {
                verdicts.fill(Some(Unpublished::InRootSkill));
                verdicts[root] = None;
            }
        }
        if verdicts.iter().all(Option::is_none) {
            return;
        }
        for asked in self.skills {
            if self.grant(asked, &candidates, &mut verdicts, found) {
                found.passed_over.granted.push(asked.clone());
            }
        }
        // A skill's files go with it, and so do the skills among them.
        for (at, skill) in found.skills.iter().enumerate() {
            let outer = ancestors(&skill.origin.relative).skip(1).filter(|it| !it.is_empty());
            if outer.filter_map(|folder| candidates.at(folder)).any(|it| verdicts[it].is_none()) {
                verdicts[at] = None;
            }
        }
        pass_over(verdicts, found);
    }

    /// Takes out the plugins that their marketplace does not list, or that are only samples or
    /// copies, and returns their roots.
    fn take_unpublished(&self, plugins: &mut Vec<Declared>, found: &mut Found) -> HashSet<String> {
        if self.scope != Scope::Repository {
            return HashSet::new();
        }
        // A plugin that is listed has the place of its marketplace.
        let place = |it: &Declared| {
            Place::of(&join(it.marketplace.as_ref().unwrap_or(&it.plugin.root), "plugin.json"))
        };
        let is_aside = |it: &Declared| place(it) > Place::Plain;
        let is_plain = |path: &str| Place::of(path) <= Place::Plain;
        let has_better = plugins.iter().any(|it| !is_aside(it))
            || found.skills.iter().any(|skill| is_plain(&skill.origin.relative));
        let marketplaces: HashSet<_> =
            plugins.iter().filter_map(|it| it.marketplace.clone()).collect();
        let is_unpublished = |it: &mut Declared| {
            let Plugin { name, root, .. } = &it.plugin;
            let is_unlisted = it.marketplace.is_none()
                && ancestors(root).skip(1).any(|above| marketplaces.contains(above));
            let is_passed_over = is_unlisted || (has_better && is_aside(it));
            if !is_passed_over {
                return false;
            }
            let by_name = self.plugins.iter().filter(|asked| names::same(asked, name));
            let by_path =
                self.skills.iter().filter(|asked| below(&paths::normalise(asked), root).is_some());
            let requests = Vec::from_iter(by_name.chain(by_path).cloned());
            let was_asked_for = !requests.is_empty();
            found.passed_over.granted.extend(requests);
            !was_asked_for
        };
        let others = Vec::from_iter(plugins.extract_if(.., is_unpublished).map(|it| it.plugin));
        let roots = others.iter().map(|plugin| plugin.root.clone()).collect();
        // One that has a published plugin's name is a copy of that.
        let published: HashSet<_> = plugins.iter().map(|it| &it.plugin.name).collect();
        found
            .passed_over
            .plugins
            .extend(others.into_iter().filter(|it| !published.contains(&it.name)));
        roots
    }

    /// `others` are the roots of the plugins that are not published.
    fn judge(
        &self,
        candidates: &Candidates<'_>,
        plugins: &[Declared],
        others: &HashSet<String>,
        found: &Found,
    ) -> Verdicts {
        let mut verdicts = vec![Some(Unpublished::Undeclared); found.skills.len()];
        let mut publish = |judged: Vec<(usize, Option<Unpublished>)>, is_named: bool| {
            let mut has_any = false;
            for (at, reason) in judged {
                let is_internal =
                    self.scope == Scope::Repository && !is_named && candidates.is_internal(at);
                has_any |= reason.is_none();
                if verdicts[at].is_some() {
                    verdicts[at] = match reason {
                        None if is_internal => Some(Unpublished::Internal),
                        reason => reason,
                    };
                }
            }
            has_any
        };

        // Several plugins may share a root.
        let mut has_skills = HashMap::<&str, bool>::new();
        for Declared { plugin, folders, has_usual_too, .. } in plugins {
            let has_any = has_skills.entry(&plugin.root).or_default();
            for folder in folders {
                let is_named = candidates.at(folder).is_some();
                *has_any |= publish(candidates.sift(&candidates.under(folder), false), is_named);
            }
            if *has_usual_too {
                let usual = candidates.under(&join(&plugin.root, "skills"));
                let direct = usual.iter().filter(|(_, path)| !path.contains('/'));
                *has_any |= publish(direct.map(|(at, _)| (*at, None)).collect(), false);
            }
        }
        let roots: HashSet<_> =
            has_skills.keys().copied().chain(others.iter().map(String::as_str)).collect();
        let root_of = |at: usize| {
            ancestors(&found.skills[at].origin.relative).find(|folder| roots.contains(folder))
        };
        // A manifest that leads to no skill says nothing of where they are.
        for (root, has_any) in has_skills.iter_mut().filter(|(_, has_any)| !**has_any) {
            let mut members = candidates.under(root);
            members
                .retain(|(at, path)| root_of(*at) == Some(root) && Place::of(path) < Place::Sample);
            *has_any = publish(candidates.sift(&members, false), false);
        }

        let publishing = plugins.iter().filter(|it| has_skills[&*it.plugin.root]);
        let marketplaces: HashSet<_> =
            publishing.filter_map(|it| it.marketplace.as_deref()).collect();
        let mut rest = candidates.under("");
        rest.retain(|(at, _)| {
            let mut above = ancestors(&found.skills[*at].origin.relative);
            root_of(*at).is_none() && !above.any(|folder| marketplaces.contains(folder))
        });
        let judged = match self.scope {
            Scope::Repository => candidates.sift(&rest, has_skills.values().any(|it| *it)),
            _ => rest.iter().map(|(at, _)| (*at, None)).collect(),
        };
        publish(judged, false);
        if self.scope == Scope::Library {
            keep_own(candidates, &mut verdicts);
        }
        verdicts
    }

    /// Lets what was asked for count, where nothing published answers to it. Returns whether it did.
    fn grant(
        &self,
        asked: &str,
        candidates: &Candidates<'_>,
        verdicts: &mut Verdicts,
        found: &Found,
    ) -> bool {
        let folder = paths::normalise(asked);
        let in_folder = candidates.under(&folder);
        let (within, name) = folder.rsplit_once('/').unwrap_or(("", asked));
        let name = slug(name.rsplit(':').next().unwrap_or(name));
        let mut named = candidates.under(within);
        named.retain(|(at, _)| found.skills[*at].likely_names().any(|it| it == name));
        let is_answered = match candidates.at(&folder) {
            Some(at) => verdicts[at].is_none(),
            None => in_folder.iter().chain(&named).any(|(at, _)| verdicts[*at].is_none()),
        };
        if is_answered || folder.is_empty() {
            return false;
        }
        let meant = if in_folder.is_empty() { named } else { in_folder };
        let judged = candidates.sift(&meant, false).into_iter();
        let granted = Vec::from_iter(judged.filter(|(_, reason)| reason.is_none()).map(|it| it.0));
        // What was asked for by its path takes the place of a published skill with its name.
        let names: HashSet<_> = granted.iter().map(|at| candidates.name(*at)).collect();
        for (at, skill) in found.skills.iter().enumerate() {
            if verdicts[at].is_none()
                && !self.skills.contains(&skill.origin.relative)
                && names.contains(&candidates.name(at))
            {
                verdicts[at] = Some(Unpublished::Replaced);
            }
        }
        for at in &granted {
            verdicts[*at] = None;
        }
        !granted.is_empty()
    }
}

/// Whoever puts a skill of a new name in a plain place of their own library wants it served.
fn keep_own(candidates: &Candidates<'_>, verdicts: &mut Verdicts) {
    let (published, others): (Vec<_>, Vec<_>) =
        candidates.under("").into_iter().partition(|(at, _)| verdicts[*at].is_none());
    if others.is_empty() {
        return;
    }
    let names: HashSet<_> = published.iter().map(|(at, _)| candidates.name(*at)).collect();
    for (at, path) in others {
        if Place::of(path) <= Place::Plain && !names.contains(&candidates.name(at)) {
            verdicts[at] = None;
        }
    }
}

fn pass_over(verdicts: Verdicts, found: &mut Found) {
    let mut is_served = HashMap::new();
    for (skill, verdict) in std::mem::take(&mut found.skills).into_iter().zip(verdicts) {
        is_served.insert(skill.origin.relative.clone(), verdict.is_none());
        match verdict {
            None => found.skills.push(skill),
            Some(Unpublished::InRootSkill) => {
                found.flaw(&skill.main.content.origin, Flaw::BeneathRootSkill);
                found.passed_over.skills.push((skill.origin, Unpublished::InRootSkill));
            }
            Some(reason) => {
                found.leave_out(&skill.origin, reason.in_words());
                found.passed_over.skills.push((skill.origin, reason));
            }
        }
    }
    found.flaws.retain(|(origin, flaw)| {
        let mut folders = ancestors(&origin.relative).filter(|folder| !folder.is_empty());
        *flaw == Flaw::BeneathRootSkill
            || folders.find_map(|folder| is_served.get(folder)) != Some(&false)
    });
}
