//! `ignored-file`

use super::{Findings, Rule, Subject, Weight};
use crate::discover::Flaw;
use crate::source::Place;

pub static RULE: Rule = Rule {
    id: "ignored-file",
    summary: "A file that git ignores is embedded, because its skill names it",
    weight: Weight::Note,
    page: r#"
What git ignores is left out, unless `SKILL.md` gives its path. Such a file goes to everyone who has
the server, and is missing from a server that is built from a fresh clone.

```text
.gitignore     *.csv
tea/SKILL.md   Look the price up in `data/prices.csv`.
```

If it is private, add it to `exclude`. If it belongs to the skill, take it back in `.gitignore`.
"#,
};

pub(super) fn check(subject: &Subject<'_>, findings: &mut Findings) {
    for (origin, flaw) in &subject.library.flaws {
        if *flaw == Flaw::IgnoredButNamed {
            findings.add(
                Place::Path(origin.clone()),
                "git ignores this file, and it is embedded because SKILL.md names it",
                "if it is private, add it to `exclude`; if not, take it back in .gitignore with `!`",
            );
        }
    }
}
