//! `unused-team-pattern`

use std::collections::{BTreeSet, HashMap};

use super::{Findings, Rule, Subject, Weight};
use crate::parse::teams::{Key, Unmatched};

pub static RULE: Rule = Rule {
    id: "unused-team-pattern",
    summary: "A team chooses by a name, a tag, a category or a source that matches nothing",
    weight: Weight::Warning,
    page: r#"
If it is misspelt, the team lacks skills that it should have. The name of a skill that is turned off
is not reported.

```toml
[team.data]
skills = ["slq-*"]  # write "sql-*"
```
"#,
};

pub(super) fn check(subject: &Subject<'_>, findings: &mut Findings) {
    let library = subject.library;
    let Some(file) = &library.setup.config_file else { return };
    // A bundle lacks the skills that are turned off.
    if subject.selection.confined {
        return;
    }
    let mut labels = HashMap::new();
    for Unmatched { team, key, written } in &library.unmatched_choices {
        let known = labels.entry(*key).or_insert_with(|| {
            let of_entries = library.entries.iter();
            BTreeSet::from_iter(of_entries.flat_map(|it| key.labels(it, &library.setup.layers)))
        });
        let (what, help) = match key {
            Key::Name => {
                ("the pattern", "give a skill's name, or a glob such as `sql-*` or `PLUGIN:*`")
            }
            Key::Tag => ("the tag", "give a skill this tag, or remove it"),
            Key::Category => ("the category", "correct it, or remove it"),
            Key::Source => (
                "the source",
                "give the name of a folder in `.sources` or of a layer's, or `.` for the library's own",
            ),
        };
        let near = findings.suggest(written.get_ref(), known.iter().copied());
        findings.add(
            file.at(written.span()),
            format!("{what} `{written}` of team `{team}` matches no skill"),
            near.unwrap_or(help.into()),
        );
    }
}
