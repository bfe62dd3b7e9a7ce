//! Which of a team's skills the clients load by themselves, and each skill as a folder of its own.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use skillbake_catalog::clients::{CODEX_SETTINGS, CODEX_USER_ONLY, Listing};
use skillbake_catalog::skill_folder::{self, Remedy};
use skillbake_files::paths;

use super::record::File;
use crate::discover::Member;
use crate::library::content::{Origin, ancestors, below, file_name, join};
use crate::parse::Library;
use crate::parse::entry::Entry;
use crate::render::portable;
use crate::render::served::Served;
use crate::syntax::frontmatter;
use crate::syntax::grants::commands_on_load;
use crate::syntax::references::{Reference, references};

const LISTINGS: [Listing; 3] = [Listing::CLAUDE_CODE, Listing::CODEX, Listing::COPILOT];
/// The share of a client's room that a plugin takes. The rest is for the user's other skills.
const SHARE_IN_PERCENT: usize = 75;

/// From each of a team's skills to some others of them.
type Links = BTreeMap<usize, Vec<usize>>;

/// The skills for the user alone, which take no room in a listing. Codex and Copilot CLI offer no
/// prompt of a server, so only a native copy reaches their users.
pub fn for_the_user(library: &Library, members: &[usize]) -> BTreeSet<usize> {
    with_user_only(library, &links(library, members))
}

/// Those for the user, then as many others as every client can describe: the pinned ones first, and
/// the library's own before those of lower layers.
pub fn choose(library: &Library, members: &[usize], plugin: &str) -> BTreeSet<usize> {
    let links = links(library, members);
    let mut native = with_user_only(library, &links);
    let size = |listing: Listing, skills: &BTreeSet<usize>| -> usize {
        let listed = skills.iter().map(|at| &library.entries[*at]).filter(|it| !it.user_only);
        listed.map(|it| listing.size(&format!("{plugin}:{}", it.name), &it.description)).sum()
    };
    let mut both_ways = links.clone();
    for (from, targets) in &links {
        for target in targets {
            both_ways.entry(*target).or_default().push(*from);
        }
    }

    let pinned = library.setup.config.server.pinned.iter();
    let pinned: BTreeSet<_> = pinned.filter_map(|it| library.index.named(it.get_ref())).collect();
    let mut candidates = Vec::from_iter(links.keys().copied());
    candidates.sort_by_key(|at| (!pinned.contains(at), library.entries[*at].origin.layer));
    let mut seen = native.clone();
    for candidate in candidates {
        // Skills that name each other's files must lie side by side.
        let group = reach(&both_ways, [candidate], &mut seen);
        let fits = |listing: &Listing| {
            let needed = size(*listing, &native) + size(*listing, &group);
            needed <= listing.room * SHARE_IN_PERCENT / 100
        };
        let stands_alone = |at: &usize| !needs_server(&library.entries[*at]);
        if group.iter().all(stands_alone) && LISTINGS.iter().all(fits) {
            native.extend(group);
        }
    }
    native
}

/// A skill's files, by their paths in its folder. They are the same for every team and whether or
/// not it is native, so that `add` takes it once. For that, a skill inside it is left out.
pub fn files<'l>(library: &'l Library, skill: &'l Entry) -> Vec<File<'l>> {
    let served = Served::of(skill);
    let redirected = |file: &Member| portable::text(library, skill, file, &served);
    let main = redirected(&skill.main).unwrap_or_else(|| served.text.to_string());
    let main = with_inner_beside(library, skill, main);
    let remedy = remedy_for(&main);
    let mut files = vec![File::plain("SKILL.md", (main + &needs(library, skill)).into_bytes())];
    for file in skill.files.iter().filter(|file| inner_skill(library, skill, &file.path).is_none())
    {
        let bytes = match redirected(file) {
            Some(text) => Cow::Owned(text.into_bytes()),
            None => Cow::Borrowed(file.content.bytes()),
        };
        files.push(File { path: file.path.clone(), bytes, executable: file.content.executable });
    }
    let texts = files.iter_mut().map(|file| (file.path.as_str(), &mut file.bytes));
    skill_folder::adapt(remedy, texts.collect());
    if skill.user_only && skill.member(CODEX_SETTINGS).is_none() {
        files.push(File::plain(CODEX_SETTINGS, CODEX_USER_ONLY));
    }
    // The folder leaves the repository whose licence it is under.
    if let Some(licence) = &skill.around.licence_file {
        let name = file_name(&licence.origin.relative);
        if skill.member(name).is_none() {
            files.push(File::plain(name, licence.text().map_or(licence.bytes(), str::as_bytes)));
        }
    }
    files
}

/// All three clients read one copy. Claude Code needs its variable in the commands that it runs
/// itself, and in those that the frontmatter grants.
fn remedy_for(main: &str) -> Remedy {
    let head = &main[..frontmatter::end(main)];
    if skill_folder::is_in(head) || commands_on_load(main).into_iter().any(skill_folder::is_in) {
        Remedy::Explain
    } else {
        Remedy::Rewrite
    }
}

/// Whether a team gets a skill's file, which may belong to another skill inside that one.
pub fn is_for(library: &Library, members: &[usize], skill: &Entry, file: &Member) -> bool {
    inner_skill(library, skill, &file.path)
        .is_none_or(|(inner, _)| members.binary_search(&inner).is_ok())
}

/// The innermost skill inside this one that holds a path of it, and the path in that one.
fn inner_skill<'p>(library: &Library, skill: &Entry, path: &'p str) -> Option<(usize, &'p str)> {
    let Origin { layer, relative, .. } = &skill.origin;
    ancestors(path).filter(|folder| !folder.is_empty()).find_map(|folder| {
        Some((library.index.in_folder(*layer, &join(relative, folder))?, below(path, folder)?))
    })
}

/// A main file's text, in which each path into an inner skill leads to that skill's own folder.
fn with_inner_beside(library: &Library, skill: &Entry, mut text: String) -> String {
    let mut found = references(&text);
    found.sort_by_key(|reference| Reverse(reference.span.start));
    let mut edited_from = text.len();
    for Reference { path, span, .. } in found {
        if span.end <= edited_from
            && let Some((inner, inside)) = inner_skill(library, skill, &paths::normalise(&path))
        {
            edited_from = span.start;
            let beside = format!("../{}/{inside}", library.entries[inner].name);
            text.replace_range(span, &beside.replace(' ', "%20"));
        }
    }
    text
}

/// Only the server brings in dependencies and gives out phases.
fn needs_server(skill: &Entry) -> bool {
    !skill.dependencies.is_empty() || !skill.phases().is_empty()
}

/// What the server would have said of the dependencies of a skill that has to be native.
fn needs(library: &Library, skill: &Entry) -> String {
    let targets = skill.references().filter_map(|reference| reference.target);
    let names: Vec<_> = targets.map(|at| library.entries[at].name.as_str()).collect();
    if !skill.user_only || names.is_empty() {
        return String::new();
    }
    format!(
        "\n\nThis skill needs `{}`. Load each from your own skills, or else with the tool `skill_load`.\n",
        names.join("`, `")
    )
}

fn with_user_only(library: &Library, links: &Links) -> BTreeSet<usize> {
    let user_only = links.keys().copied().filter(|at| library.entries[*at].user_only);
    reach(links, user_only, &mut BTreeSet::new())
}

/// For each of a team's skills, those whose files it names.
fn links(library: &Library, members: &[usize]) -> Links {
    let of_skill = |skill: &Entry| {
        let beside = references(skill.text()).into_iter().filter_map(|it| {
            let path = paths::normalise(&join(&skill.origin.relative, &it.path));
            let (holder, _) = library.holder(skill.origin.layer, &path)?;
            library.index.named(&holder.name)
        });
        let all = portable::linked(library, skill).into_iter().chain(beside);
        all.filter(|at| members.binary_search(at).is_ok()).collect()
    };
    let skills = members.iter().filter(|at| library.entries[**at].is_skill());
    skills.map(|at| (*at, of_skill(&library.entries[*at]))).collect()
}

/// The skills that the links lead to from `starts`, of those that have not been seen.
fn reach(
    links: &Links,
    starts: impl IntoIterator<Item = usize>,
    seen: &mut BTreeSet<usize>,
) -> BTreeSet<usize> {
    let (mut found, mut pending) = (BTreeSet::new(), Vec::from_iter(starts));
    while let Some(at) = pending.pop() {
        if seen.insert(at) {
            found.insert(at);
            pending.extend(links.get(&at).into_iter().flatten());
        }
    }
    found
}
