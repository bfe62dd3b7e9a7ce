//! `token-budget`

use skillbake_text::{counted, tokens};

use super::{Findings, Rule, Subject, Weight};

pub static RULE: Rule = Rule {
    id: "token-budget",
    summary: "A skill's body is over about 5,000 tokens",
    weight: Weight::Warning,
    page: r#"
The whole body enters the model's context each time that the skill is used. Keep the procedure in
`SKILL.md`, and move tables and long examples into files that are read when needed:

```markdown
For the temperature of each tea, read [the table](references/temperatures.md).
```

The count is an estimate: a token for every four ASCII characters, and one for any other
character. Phases are served one at a time, and do not count.
"#,
};

const BUDGET: usize = 5000;

pub(super) fn check(subject: &Subject<'_>, findings: &mut Findings) {
    for skill in &subject.library.entries {
        let cost: usize =
            skill.overview().into_iter().map(|part| tokens(&skill.text()[part])).sum();
        if cost > BUDGET {
            let message = format!(
                "the body of `{}` costs about {}, over the budget of 5,000",
                skill.name,
                counted(cost.next_multiple_of(100), "token")
            );
            let help = "move reference material into files beside SKILL.md and link to them, so that it is read only when needed";
            findings.add(skill.at_top(), message, help);
        }
    }
}
