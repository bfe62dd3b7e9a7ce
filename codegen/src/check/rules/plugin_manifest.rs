//! `plugin-manifest`

use super::{Advice, Findings, Rule, Subject, Weight};
use crate::discover::Flaw;
use crate::library::content::Place;

pub static RULE: Rule = Rule {
    id: "plugin-manifest",
    summary: "A `plugin.json` or a `marketplace.json` cannot be used as it is",
    weight: Weight::Warning,
    page: r#"
What cannot be read is passed over. The plugin then has its folder's name and the usual paths, so a
command or an agent may be missing.

```json
{"name": "kitchen", "commands": ["../elsewhere"]}
```
"#,
};

pub(super) fn check(subject: &Subject<'_>, findings: &mut Findings) {
    for (origin, flaw) in &subject.library.flaws {
        if let Flaw::BadManifest(cause) = flaw {
            let message = format!("this manifest cannot be used: {cause}");
            findings
                .add(Place::Path(origin.clone()), message, "correct it")
                .advise("to leave it out", Advice::Exclude);
        }
    }
}
