//! `broad-tool-grant`

use super::{Findings, Rule, Subject, Weight};
use crate::check::risks::waivable;
use crate::syntax::grants;

pub static RULE: Rule = Rule {
    id: "broad-tool-grant",
    summary: "A skill lets any command run without a prompt",
    weight: Weight::Warning,
    page: r#"
`allowed-tools` restricts nothing. In Claude Code it waives the user's prompts, as it does after
`sync`. The rule finds a grant of the whole shell or of an interpreter with any arguments.

```yaml
allowed-tools: Read, Bash
```

Name the commands, as in `Bash(git status:*)`. A waiver with the finding's `fingerprint` accepts
that grant alone.
"#,
};

pub(super) fn check(subject: &Subject<'_>, findings: &mut Findings) {
    for entry in &subject.library.entries {
        let granted = grants::tools(&entry.document.frontmatter);
        for grant in granted.iter().filter(|grant| grants::is_unrestricted(grant)) {
            let message = format!("`{grant}` lets any command run without a prompt");
            let help = "name the commands, as in `Bash(git status:*)`";
            waivable(findings.add(entry.at_key("allowed-tools"), message, help), grant);
        }
    }
}
