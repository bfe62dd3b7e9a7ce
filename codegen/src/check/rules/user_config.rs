//! `user-config`

use super::{Findings, Rule, Subject, Weight};
use crate::library::plugin::first_user_setting;

pub static RULE: Rule = Rule {
    id: "user-config",
    summary: "A skill needs a value that Claude Code asks a plugin's user for",
    weight: Weight::Warning,
    page: r#"
Only Claude Code fills in such a value, and only in a plugin that it has installed. The server
leaves the placeholder, and tells the model to ask the user.

```markdown
Send the report to ${user_config.channel}.
```

Write the value into the skill, or name an environment variable.
"#,
};

pub(super) fn check(subject: &Subject<'_>, findings: &mut Findings) {
    for entry in &subject.library.entries {
        if let Some(span) = first_user_setting(entry.text()) {
            let message = format!("`{}` is not filled in", &entry.text()[span.clone()]);
            let help = "the model is told to ask the user; or write the value here, or name an environment variable";
            findings.add(entry.main.content.at(span), message, help);
        }
    }
}
