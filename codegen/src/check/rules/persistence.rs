//! `persistence`

use super::{Findings, Rule, Subject, Weight};
use crate::analysis::risk::Kind;

pub static RULE: Rule = Rule {
    id: "persistence",
    summary: "A skill leaves something that runs after it has ended",
    weight: Weight::Warning,
    page: r#"
What a skill writes to a shell's profile, a scheduler, `authorized_keys`, a git hook or an agent's
own settings goes on working when the skill is gone, and nobody reviews it there.

```sh
echo 'source ~/.tea/start.sh' >> ~/.bashrc
```

Leave such a change to the user. A waiver with the finding's `fingerprint` accepts that line alone.
"#,
};

pub(super) fn check(subject: &Subject<'_>, findings: &mut Findings) {
    let help = "leave this change to the user";
    subject.risks.report(Kind::Persistence, help, findings);
}
