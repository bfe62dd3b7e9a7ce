//! `name-collision`

use super::{Advice, Findings, Rule, Subject, Weight};
use crate::parse::naming::ClashKind;

pub static RULE: Rule = Rule {
    id: "name-collision",
    summary: "A name was taken, so the skill is served under another",
    weight: Weight::Warning,
    page: r#"
A name that comes from a folder can be the same as another skill's, and any name can be a built-in
tool's (`-` and `_` count as equal). The skill is served with a suffix, which can change as the
library grows. Give it a name of its own:

```yaml
name: kitchen-setup
```
"#,
};

pub(super) fn check(subject: &Subject<'_>, findings: &mut Findings) {
    for clash in subject.library.clashes.iter().filter(|clash| clash.kind == ClashKind::Collision) {
        let winner = clash
            .winner
            .as_ref()
            .map_or("a built-in tool".into(), |folder| format!("`{}`", folder.shown));
        let renamed = clash.renamed.as_deref().unwrap_or_default();
        let message = format!(
            "the name `{}` belongs to {winner}, so this is served as `{renamed}`",
            clash.name
        );
        let advice = Advice::Rename(clash.loser.clone(), renamed.into());
        findings
            .add(clash.place.clone(), message, "choose its `name` in the frontmatter")
            .advise("to keep the one that it got", advice);
    }
}
