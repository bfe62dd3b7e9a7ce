//! `ignored-file`

use super::{Advice, Findings, Rule, Subject, Weight};
use crate::discover::Flaw;
use crate::library::content::Place;

pub static RULE: Rule = Rule {
    id: "ignored-file",
    summary: "A skill names a file that is left out, because git ignores it or it is a backup",
    weight: Weight::Warning,
    page: r#"
What git ignores is never embedded, and nor is an editor's backup. If the skill needs such a file,
it will not work without it.

```text
.gitignore     *.csv
tea/SKILL.md   Look the price up in `data/prices.csv`.
```

To embed it, take it back in `.gitignore` with a line such as `!prices.csv`, or rename the backup.
If it is private, add it to `exclude`, which ends this warning.
"#,
};

pub(super) fn check(subject: &Subject<'_>, findings: &mut Findings) {
    for (origin, flaw) in &subject.library.flaws {
        let (cause, remedy) = match flaw {
            Flaw::IgnoredButNamed => ("git ignores it", "take it back in .gitignore with `!`"),
            Flaw::BackupButNamed => ("it is named like an editor's backup", "rename it"),
            _ => continue,
        };
        findings
            .add(
                Place::Path(origin.clone()),
                format!("SKILL.md names this file, which is left out because {cause}"),
                format!("if the skill needs it, {remedy}"),
            )
            .advise("if it is private", Advice::Exclude);
    }
}
