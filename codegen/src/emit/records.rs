//! Lays a library out as the records of `skillbake_catalog`.

use std::cell::Cell;

use bytemuck::Zeroable;
use rayon::prelude::*;
use serde_json::json;
use skillbake_catalog::blob::{Int, List, Span};
use skillbake_catalog::index::{Index, Posting, Summary, Term};
use skillbake_catalog::lock::Lock;
use skillbake_catalog::manifest::Manifest;
use skillbake_catalog::paging::Limit;
use skillbake_catalog::teams::TeamSet;
use skillbake_catalog::withdrawn::{Restored, Withdrawal};
use skillbake_catalog::{
    Alias, BundleFile, File, NameTable, Phase, Root, Scope, Team, names, paging, placeholders,
};
use skillbake_files::digest::Digest;

use super::governance;
use super::writer::{Draft, Writer};
use crate::analysis::capability;
use crate::check::CheckedLibrary;
use crate::config::OnSecret;
use crate::lock::Approval;
use crate::parse::Library;
use crate::parse::entry::{Entry, Kind};
use crate::render;
use crate::render::listing::Listing;
use crate::render::served::Served;
use crate::render::{bundle, prompt, tool_list};

/// The manifest names no toolchain yet.
pub fn lay_out(checked: &CheckedLibrary) -> (Draft, Manifest) {
    let library = &checked.library;
    // The index takes as long as all the rest, so it is built meanwhile.
    let the_rest = || {
        let manifest = manifest(checked);
        (all_but_the_index(checked, &manifest), manifest)
    };
    let (((mut writer, mut root), manifest), built) =
        rayon::join(the_rest, || render::index::build(library.skills()));
    root.index = index(&mut writer, library, &built);
    (writer.finish(&root), manifest)
}

fn manifest(checked: &CheckedLibrary) -> Manifest {
    let library = &checked.library;
    let config = &library.setup.config;
    let mut manifest = Manifest {
        name: config.server_name().into(),
        version: config.server.version.as_deref().unwrap_or("0.0.0").into(),
        unapproved: false,
        earlier_digest: None,
        toolchain: Default::default(),
        evals: library.evals(),
        lock: checked.lock(),
    };
    let Some(file) = &library.setup.lock_file else { return manifest };
    match Lock::read(file.bytes()) {
        Ok(approved) if Approval::of(library, &manifest.lock, &approved).mismatches.is_empty() => {
            if approved.is_earlier_format() {
                manifest.earlier_digest = Some(approved.digest);
            }
        }
        _ => manifest.unapproved = true,
    }
    manifest
}

fn all_but_the_index(checked: &CheckedLibrary, manifest: &Manifest) -> (Writer, Root) {
    let CheckedLibrary { library, analysis, remarks } = checked;
    let config = &library.setup.config;
    let Manifest { version, lock, .. } = manifest;
    let mut writer = Writer::new();
    let out = &mut writer;
    let tools: Vec<_> = library.entries.par_iter().map(tool_list::tool).collect();

    // What every start reads comes first and together, so that it touches few pages.
    let (name, version_span, digest) =
        (out.bytes(config.server_name()), out.bytes(version), out.bytes(&lock.digest));
    let tools_mode = out.bytes(config.server.tools.name());
    let audit = out.bytes(config.audit_folder().map_or("", |dir| dir.get_ref()));
    let policy = out.bytes(config.policy_json());
    let whole = scope(out, library, &Vec::from_iter(0..library.entries.len()), None);
    // Written together, the tools of a listing are read from few pages.
    let tools = Vec::from_iter(tools.iter().map(|tool| out.bytes(tool)));
    let secrets = out.bytes(&library.secret_table);
    let names = name_table(out, library);
    for skill in &library.entries {
        out.bytes(&skill.name);
    }

    let dependants = render::graph::dependants(library);
    let digests = lock.entries().map(|(_, entry)| &entry.digest);
    let mut entries: Vec<_> = digests
        .enumerate()
        .map(|(at, digest)| entry(out, library, at, digest, tools[at], &dependants[at]))
        .collect();
    for (entry, neighbours) in entries.iter_mut().zip(&analysis.neighbours) {
        let skills: Vec<_> = neighbours.iter().map(|neighbour| neighbour.skill).collect();
        entry.neighbours = out.indexes(&skills);
    }
    // Only the web page reads these, so they lie apart from what a call reads.
    for ((entry, skill), (_, locked)) in
        entries.iter_mut().zip(&library.entries).zip(lock.entries())
    {
        let mut decided = governance::describe(library, remarks, skill, locked);
        let results = manifest.evals.iter().filter(|result| result.skill == skill.name);
        decided["evals"] = results
            .map(|it| json!({"text": it.describe(lock), "isStale": it.is_stale(lock)}))
            .collect();
        entry.governance = out.bytes(decided.to_string());
    }
    // Written together, since a search reads them all.
    for (entry, vector) in entries.iter_mut().zip(&analysis.vectors) {
        entry.vector = out.list(vector);
    }
    let model = library.setup.model.as_ref();
    let agents = library.entries.iter().enumerate().filter_map(|(at, skill)| {
        let Kind::Agent(agent) = &skill.kind else { return None };
        let goals = agent.goals.as_ref().map_or(String::new(), |goals| json!(goals).to_string());
        let included =
            |limit| render::agent::prompt(library, skill, &Served::of(skill), limit).included;
        Some(skillbake_catalog::Agent {
            included: [Limit::Usual, Limit::Small].map(|limit| out.indexes(&included(limit))),
            scope: scope(out, library, &library.closure(at), Some(skill)),
            goals: out.bytes(goals),
        })
    });
    let agents: Vec<_> = agents.collect();
    let root = Root {
        name,
        version: version_span,
        digest,
        tools: tools_mode,
        redact: (config.server.on_secret == OnSecret::Redact).into(),
        audit,
        omits_arguments: config
            .audit
            .as_ref()
            .is_some_and(|audit| audit.arguments == Some(false))
            .into(),
        policy,
        governance: out.bytes(
            library.setup.governance.as_ref().and_then(|file| file.text()).unwrap_or_default(),
        ),
        secrets,
        entries: out.list(&entries),
        agents: out.list(&agents),
        scope: whole,
        index: Index::zeroed(),
        bundle: bundle_files(out, library),
        names,
        aliases: aliases(out, library),
        model: out.bytes(model.map_or(&[][..], |model| model.weights.bytes())),
        tokeniser: out.bytes(model.map_or(&[][..], |model| model.tokeniser.bytes())),
        unapproved: manifest.unapproved.into(),
        teams: teams(out, library),
        teams_of: out.list(&teams_of_entries(library)),
        own_instructions: out
            .bytes(config.server.instructions.as_ref().map_or("", |it| it.get_ref())),
        withdrawn: withdrawals(out, library),
        restored: restored(out, library),
        part: out.bytes(library.part_digest.as_deref().unwrap_or_default()),
    };
    (writer, root)
}

fn withdrawals(out: &mut Writer, library: &Library) -> List<Withdrawal> {
    let mut all = Vec::new();
    for (name, withdrawal) in &library.setup.config.withdrawn {
        let aliases: Vec<_> = withdrawal.aliases.iter().map(|alias| out.bytes(alias)).collect();
        all.push(Withdrawal {
            name: out.bytes(name.get_ref()),
            reason: out.bytes(withdrawal.reason.get_ref()),
            aliases: out.list(&aliases),
        });
    }
    out.list(&all)
}

fn restored(out: &mut Writer, library: &Library) -> List<Restored> {
    let mut all = Vec::new();
    for (name, times) in &library.setup.config.restored {
        all.push(Restored { name: out.bytes(name), times: Int::new(*times as usize) });
    }
    out.list(&all)
}

fn name_table(out: &mut Writer, library: &Library) -> NameTable {
    let keys: Vec<_> = library.entries.iter().map(|skill| names::key(&skill.name)).collect();
    let table = phf_generator::generate_hash(&keys);
    let displacements = table.disps.iter().map(|&(first, second)| {
        [first, second].map(|displacement| Int::new(displacement as usize))
    });
    NameTable {
        seed: table.key.to_le_bytes(),
        displacements: out.list(&Vec::from_iter(displacements)),
        entries: out.indexes(&table.map),
    }
}

fn aliases(out: &mut Writer, library: &Library) -> List<Alias> {
    let alias = |(name, at)| Alias { name: out.bytes(name), entry: Int::new(at) };
    let aliases: Vec<_> = library.index.aliases().into_iter().map(alias).collect();
    out.list(&aliases)
}

fn scope(out: &mut Writer, library: &Library, members: &[usize], role: Option<&Entry>) -> Scope {
    listed_scope(out, members, Listing::of(library, members, role))
}

fn teams(out: &mut Writer, library: &Library) -> List<Team> {
    let mut teams = Vec::new();
    for team in &library.teams {
        let listing = Listing::of(library, &team.members, None);
        let written =
            library.setup.config.team.get(team.name.as_str()).into_iter().flat_map(|it| &it.groups);
        let groups: Vec<_> = written.map(|group| out.bytes(group.get_ref())).collect();
        teams.push(Team {
            groups: out.list(&groups),
            name: out.bytes(&team.name),
            topics: out.bytes(listing.topics.join("\n")),
            scope: listed_scope(out, &team.members, listing),
        });
    }
    out.list(&teams)
}

fn teams_of_entries(library: &Library) -> Vec<TeamSet> {
    if library.teams.is_empty() {
        return Vec::new();
    }
    let mut sets = vec![TeamSet::default(); library.entries.len()];
    for (index, team) in library.teams.iter().enumerate() {
        for at in &team.members {
            sets[*at] = sets[*at].with(index);
        }
    }
    sets
}

fn listed_scope(out: &mut Writer, members: &[usize], listing: Listing) -> Scope {
    Scope {
        instructions: listing.wording.instructions.map(|text| out.bytes(text)),
        search_tool: out.bytes(listing.wording.search_tool),
        single_tool: out.bytes(listing.wording.single_tool),
        few_tools: out.indexes(&listing.few_tools),
        all_tools: out.indexes(&listing.all_tools),
        members: out.indexes(members),
    }
}

fn entry(
    out: &mut Writer,
    library: &Library,
    at: usize,
    digest: &str,
    tool: Span,
    dependants: &[usize],
) -> skillbake_catalog::Skill {
    let skill = &library.entries[at];
    let served = Served::of(skill);
    let has_placeholders = Cell::new(false);
    let marked = |text| {
        let text = render::dynamic::marked(skill, text);
        has_placeholders.set(has_placeholders.get() || placeholders::has_marks(&text));
        text
    };
    let [prompt, small_prompt] = for_each_limit(out, |limit| match skill.kind {
        Kind::Agent(_) => render::agent::prompt(library, skill, &served, limit).text,
        Kind::Skill { .. } => marked(prompt::overview(library, skill, &served, limit)),
    });
    let phases = skill.phases().iter().enumerate().map(|(index, phase)| {
        let [prompt, small_prompt] = for_each_limit(out, |limit| {
            marked(prompt::phase(library, skill, &served, index, limit))
        });
        Phase {
            name: out.bytes(&phase.reference.name),
            skill: phase.reference.target.map_or(Int::NONE, Int::new),
            prompt,
            small_prompt,
        }
    });
    let phases: Vec<_> = phases.collect();
    let tags: Vec<_> = skill.tags.iter().map(|tag| out.bytes(tag)).collect();
    let category = (!skill.category().is_empty()).then_some(skill.category());
    let tool_use = json!({"name": skill.name, "category": category, "version": skill.version, "digest": digest});
    skillbake_catalog::Skill {
        name: out.bytes(&skill.name),
        title: out.bytes(&skill.title),
        description: out.bytes(&skill.description),
        category: out.bytes(skill.category()),
        tags: out.list(&tags),
        digest: out.bytes(digest),
        layer: Int::new(skill.origin.layer),
        path: out.bytes(&skill.origin.relative),
        user_only: skill.user_only.into(),
        model_only: skill.model_only.into(),
        is_native: skill.is_native.into(),
        has_placeholders: has_placeholders.get().into(),
        plugin: out.bytes(skill.plugin().map_or("", |plugin| &plugin.name)),
        plugin_root: out.bytes(skill.plugin().map_or("", |plugin| &plugin.root)),
        is_one_file: skill.around.is_one_file.into(),
        linked: out.indexes(&render::portable::linked(library, skill)),
        has_scripts: skill.files.iter().any(capability::is_script).into(),
        tool,
        tool_use: out.bytes(tool_use.to_string()),
        prompt,
        small_prompt,
        frontmatter: out.bytes(json!(served.frontmatter).to_string()),
        dependencies: out.indexes(&render::graph::dependencies(skill)),
        dependants: out.indexes(dependants),
        phases: out.list(&phases),
        files: files(out, library, at, &served),
        version: out.bytes(skill.version.as_deref().unwrap_or_default()),
        governance: Span::default(),
        neighbours: out.list(&[]),
        vector: out.list(&[]),
    }
}

/// A prompt under the usual limit and under the small one. Most are short, and serve for both.
fn for_each_limit(out: &mut Writer, render: impl Fn(Limit) -> String) -> [Span; 2] {
    let text = render(Limit::Usual);
    let usual = out.escaped(&text);
    // A short text may be the end of one page, and the two limits number their pages differently.
    if Limit::Small.holds(&text, prompt::RESERVE) && !text.contains(paging::GO_ON) {
        return [usual, usual];
    }
    [usual, out.escaped(&render(Limit::Small))]
}

fn files(out: &mut Writer, library: &Library, at: usize, entry: &Served<'_>) -> List<File> {
    let skill = &library.entries[at];
    let files = skill.members().enumerate().map(|(index, member)| {
        let content = &member.content;
        let (path, text) = if index == 0 {
            ("SKILL.md", Some(&*entry.text))
        } else {
            (&*member.path, content.served_text())
        };
        let served = text.map_or(content.bytes(), str::as_bytes);
        let in_layer = skill.origin.join(&member.path).relative;
        let mut holders = crate::library::content::ancestors(&in_layer)
            .take_while(|folder| folder.len() > skill.origin.relative.len());
        let inner = holders.find_map(|folder| library.index.in_folder(skill.origin.layer, folder));
        let (path, original_path) = (out.bytes(path), out.bytes(&member.path));
        let original = out.bytes(content.bytes());
        let is_original = std::ptr::eq(served, content.bytes()) || served == content.bytes();
        File {
            path,
            original_path,
            original,
            served: if is_original { original } else { out.bytes(served) },
            portable: out
                .bytes(render::portable::text(library, skill, member, entry).unwrap_or_default()),
            digest: if is_original { content.digest() } else { Digest::of(served) }.0,
            is_text: text.is_some().into(),
            executable: content.executable.into(),
            owner: Int::new(inner.unwrap_or(at)),
        }
    });
    let files: Vec<_> = files.collect();
    out.list(&files)
}

/// Each kind of record lies together, so that a query touches few pages.
fn index(out: &mut Writer, library: &Library, built: &render::index::Built) -> Index {
    let stems = out.joined(built.terms.iter().map(|term| term.stem.as_str()));
    let mut terms = Vec::new();
    for (term, text) in built.terms.iter().zip(stems) {
        let spread = Posting::spread(&term.postings).to_le_bytes();
        terms.push(Term { text, postings: out.unshared_list(&term.postings), spread });
    }
    let mut summaries = Vec::new();
    for summary in &built.summaries {
        let pairs = Vec::from_iter(summary.pairs.iter().map(|key| key.to_le_bytes()));
        summaries.push(Summary {
            name_rarity: summary.name_rarity.to_le_bytes(),
            rarity: summary.rarity.to_le_bytes(),
            pairs: out.list(&pairs),
        });
    }
    let skills = library.skills();
    let is_added = |at: &usize| library.setup.layers[skills[*at].origin.layer].vendored;
    let added = Vec::from_iter((0..skills.len()).filter(is_added));
    Index { terms: out.list(&terms), summaries: out.list(&summaries), added: out.indexes(&added) }
}

fn bundle_files(out: &mut Writer, library: &Library) -> List<BundleFile> {
    let files = bundle::files(library).into_iter().map(|(path, (bytes, executable))| BundleFile {
        path: out.bytes(path),
        bytes: out.bytes(bytes),
        executable: executable.into(),
    });
    let files: Vec<_> = files.collect();
    out.list(&files)
}
