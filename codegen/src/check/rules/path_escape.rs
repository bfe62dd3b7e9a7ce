//! `path-escape`

use super::{Advice, Findings, Rule, Subject, Weight};
use crate::discover::Flaw;
use crate::library::content::Place;

pub static RULE: Rule = Rule {
    id: "path-escape",
    summary: "A symbolic link inside a skill leaves the library",
    weight: Weight::Error,
    page: r#"
Following it would embed whatever the building machine has at that path, such as a key in a home
folder. The link is never followed, whatever this rule's level.

```text
tea/notes.md -> /home/me/notes.md
```

Copy the file into the skill. A link to a whole skill folder is followed wherever it points.
"#,
};

pub(super) fn check(subject: &Subject<'_>, findings: &mut Findings) {
    for (origin, flaw) in &subject.library.flaws {
        if matches!(flaw, Flaw::EscapingLink) {
            let help = "put a copy of the file in its place";
            findings
                .add(Place::Path(origin.clone()), "this link leads out of the library", help)
                .advise("to leave it out", Advice::Exclude);
        }
    }
}
