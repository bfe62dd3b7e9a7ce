//! `shadowed-skill`

use super::{Advice, Findings, Rule, Subject, Weight};
use crate::parse::naming::ClashKind;

pub static RULE: Rule = Rule {
    id: "shadowed-skill",
    summary: "A higher layer has a skill of the same name",
    weight: Weight::Warning,
    page: r#"
The first layer that has a name wins, and the other skill is not embedded. To serve both, rename
one. If the override is meant, say so:

```toml
[skill."vendor/init"]
enabled = false
```
"#,
};

pub(super) fn check(subject: &Subject<'_>, findings: &mut Findings) {
    for clash in subject.library.clashes.iter().filter(|clash| clash.kind == ClashKind::Shadowed) {
        let message = format!(
            "this `{}` is shadowed by `{}`, and is left out",
            clash.name,
            clash.winner.as_ref().map_or("", |winner| &winner.shown)
        );
        findings
            .add(clash.place.clone(), message, "give it another `name`")
            .advise("if this is meant", Advice::TurnOff(clash.loser.clone()));
    }
}
