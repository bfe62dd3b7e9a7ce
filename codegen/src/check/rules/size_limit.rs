//! `size-limit`

use skillbake_text::size;

use super::{Advice, Findings, Rule, Subject, Weight};
use crate::discover::Flaw;
use crate::library::content::Place;
use crate::parse::Library;
use crate::syntax::Failure;

pub static RULE: Rule = Rule {
    id: "size-limit",
    summary: "A file, a frontmatter or the library is past a limit",
    weight: Weight::Error,
    page: r#"
| What | Limit |
|---|---|
| `SKILL.md` | 1 MiB |
| Its frontmatter | 64 KiB, 64 levels, 256 KiB with its aliases expanded, 256 phases |
| A `.gitignore` | 256 KiB |
| A plugin's or a marketplace's manifest, the policy's `rules_text` | 1 MiB |
| The config | 2 MiB |
| The registry | 16 MiB |
| A source's record | 32 MiB |
| Any other file | 64 MiB |
| A library | 50,000 skills, 256 MiB |
| The skills that each agent reaches, added up over all agents | 250,000 |

A file or a skill that is past a limit is never embedded, whatever this rule's level. Split it, or
`exclude` it.
"#,
};

/// Each agent gets a listing of its own, of all the skills that it reaches.
const MAX_REACHED: usize = 250_000;

pub(super) fn check(subject: &Subject<'_>, findings: &mut Findings) {
    check_agents(subject.library, findings);
    for (origin, flaw) in &subject.library.flaws {
        let (message, help) = match flaw {
            Flaw::TooLarge { size: found, limit } => (
                format!("this file has {}, past the limit of {}", size(*found as usize), size(*limit as usize)),
                "split it into several files",
            ),
            Flaw::LibraryTooLarge => (
                "the library is past the limit of 50,000 skills and 256 MiB, so the rest was not read".into(),
                "name a narrower folder, `exclude` what is not needed, or build two servers",
            ),
            _ => continue,
        };
        let finding = findings.add(Place::Path(origin.clone()), message, help);
        if matches!(flaw, Flaw::TooLarge { .. }) {
            finding.advise("to leave it out", Advice::Exclude);
        }
    }
    for (folder, failure) in &subject.library.broken {
        if let Failure::Limit(span, cause) = failure {
            let help = "keep the frontmatter to facts about the skill, and move data into a file beside it";
            findings.add(
                folder.main.content.at(span.clone()),
                format!("the frontmatter is past a limit: {cause}"),
                help,
            );
        }
    }
}

fn check_agents(library: &Library, findings: &mut Findings) {
    let mut reached = 0;
    for at in library.skills().len()..library.entries.len() {
        reached += library.closure(at).len();
        if reached > MAX_REACHED {
            let message =
                "with this one, the skills that the agents reach add up to more than 250,000";
            let help = "bind the agents to fewer skills, shorten the chains of dependencies, or build two servers";
            findings.add(library.entries[at].at_top(), message, help);
            return;
        }
    }
}
