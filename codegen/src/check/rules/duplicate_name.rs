//! `duplicate-name`

use std::collections::{BTreeMap, BTreeSet, HashSet};

use skillbake_text::quoted;

use super::{Advice, Findings, Rule, Subject, Weight};
use crate::check::advice::FreeNames;
use crate::library::content::{Origin, ancestors};
use crate::library::{glob, name};
use crate::parse::Library;
use crate::parse::naming::{Clash, ClashKind};

pub static RULE: Rule = Rule {
    id: "duplicate-name",
    summary: "Two different skills of one layer declare one name",
    weight: Weight::Error,
    page: r#"
A name is a tool, so only one skill can answer to it. Rename one in its frontmatter or, if it is
not yours to edit, in the config:

```toml
[skill."vendor/init"]
name = "vendor-init"
```

Copies whose files all match count as one skill, and are no fault. Nor are two plugins that each
have a skill of one name: both are served, as `plugin:name`. Where a repository keeps a
variant for each agent, as in `.claude/skills` and `.cursor/skills`, the diagnostic gives the
`exclude` that keeps one.
"#,
};

pub(super) fn check(subject: &Subject<'_>, findings: &mut Findings) {
    let library = subject.library;
    let clashes: Vec<_> =
        library.clashes.iter().filter(|clash| clash.kind == ClashKind::Duplicate).collect();
    let variants = spare_variants(&clashes);
    let mut advice = Some(exclude_advice(library, &variants));
    let mut free_names = FreeNames::of(library);
    for clash in clashes {
        let winner = clash.winner.as_ref().map_or("", |winner| &winner.shown);
        let message = format!("the name `{}` is also declared by `{winner}`", clash.name);
        if !variants.contains_key(clash.name.as_str()) {
            let name = free_names.near(&clash.name, name::MAX_LENGTH);
            findings
                .add(clash.place.clone(), message, "rename one of them in its frontmatter")
                .advise("if it is not yours to edit", Advice::Rename(clash.loser.clone(), name));
            continue;
        }
        let help = match &advice {
            Some(short) if short.len() < MAX_REPEATED => short.clone(),
            _ => advice
                .take()
                .unwrap_or("the `exclude` that is given for another name covers this one".into()),
        };
        findings.add(clash.place.clone(), message, help);
    }
}

/// Longer advice is given once.
const MAX_REPEATED: usize = 400;

/// For each name whose claims are one skill's variants for several agents, all but one of them.
fn spare_variants<'c>(clashes: &[&'c Clash]) -> BTreeMap<&'c str, Vec<&'c Origin>> {
    let mut claims = BTreeMap::<_, Vec<_>>::new();
    for clash in clashes {
        let of_name = claims.entry(clash.name.as_str()).or_insert(Vec::from_iter(&clash.winner));
        of_name.push(&clash.loser);
    }
    claims.retain(|_, folders| {
        // One that is in no agent's folder comes first, and is the one to keep.
        folders.sort_by_key(|folder| agent_folder(&folder.relative));
        let is_apart =
            folders.is_sorted_by(|a, b| agent_folder(&a.relative) < agent_folder(&b.relative));
        folders.remove(0);
        is_apart
    });
    claims
}

/// The hidden folder that a skill lies in, such as `.claude`.
fn agent_folder(path: &str) -> Option<&str> {
    path.split('/').find(|segment| segment.starts_with('.'))
}

fn exclude_advice(library: &Library, variants: &BTreeMap<&str, Vec<&Origin>>) -> String {
    if variants.is_empty() {
        return String::new();
    }
    let spare: HashSet<_> = variants.values().flatten().map(|folder| &folder.relative).collect();
    let (dropped, kept): (Vec<_>, Vec<_>) =
        library.entries.iter().partition(|skill| spare.contains(&skill.origin.relative));
    let needed: HashSet<_> =
        kept.iter().flat_map(|skill| ancestors(&skill.origin.relative)).collect();
    let mut folders = BTreeSet::new();
    for skill in dropped.into_iter().flat_map(|skill| skill.with_copies()) {
        let own = skill.origin.relative.as_str();
        // The folder of all that agent's skills goes as a whole, unless one is found only there.
        let parent = ancestors(own).nth(1).filter(|parent| !needed.contains(parent));
        folders.insert(parent.unwrap_or(own));
    }
    let old = library.setup.config.exclude.iter().map(|pattern| pattern.get_ref().clone());
    let patterns: Vec<_> =
        old.chain(folders.into_iter().map(glob::literal)).map(|pattern| quoted(&pattern)).collect();
    format!(
        "these are variants for several agents; to keep one, put this at the top of skillbake.toml: exclude = [{}]",
        patterns.join(", ")
    )
}
