//! `agent-settings`

use super::{Findings, Rule, Subject, Weight};
use crate::parse::entry::Kind;

pub static RULE: Rule = Rule {
    id: "agent-settings",
    summary: "An agent's setting has a value that means nothing",
    weight: Weight::Fixed,
    page: r#"
These settings decide how an agent's goals are judged, so a misspelt one is not passed over.

```yaml
decisionFramework: hybrid     # rule_based, programmatic or hybrid
riskTolerance: moderate       # conservative, moderate or aggressive
maxConcurrentGoals: 10        # 1 to 50
learningEnabled: true
```
"#,
};

pub(super) fn check(subject: &Subject<'_>, findings: &mut Findings) {
    for skill in subject.library.agents() {
        let Kind::Agent(agent) = &skill.kind else { continue };
        for (key, expected) in &agent.invalid {
            findings.add(
                skill.at_key(key),
                format!("the `{key}` of `{}` is not valid", skill.name),
                format!("write {expected}"),
            );
        }
    }
}
