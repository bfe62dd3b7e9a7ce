//! `no-team`

use std::collections::HashSet;

use super::{Advice, Findings, Rule, Subject, Weight};

pub static RULE: Rule = Rule {
    id: "no-team",
    summary: "The library has teams, and a skill reaches none of them",
    weight: Weight::Warning,
    page: r#"
Only someone who is given the whole library gets it. Choose it in a team's table, or in that of
`everyone`. The same holds for an agent.

```toml
[team.everyone]
skills = ["house-style"]
```
"#,
};

pub(super) fn check(subject: &Subject<'_>, findings: &mut Findings) {
    let library = subject.library;
    if library.teams.is_empty() {
        return;
    }
    let reached: HashSet<_> = library.teams.iter().flat_map(|team| &team.members).collect();
    let withdrawn = library.setup.config.withdrawn.values();
    let orphaned: HashSet<_> = withdrawn.flat_map(|withdrawal| &withdrawal.needs).collect();
    for (at, entry) in library.entries.iter().enumerate() {
        if !reached.contains(&at) && !orphaned.contains(&entry.name) {
            findings
                .add(
                    entry.at_top(),
                    format!("`{}` reaches no team", entry.name),
                    "add it to the `skills` of a team",
                )
                .advise("to give it to all", Advice::GiveToEveryone(entry.name.clone()));
        }
    }
}
