//! `damaged-text`

use super::{Findings, Rule, Subject, Weight};
use crate::config::Invalid;

pub static RULE: Rule = Rule {
    id: "damaged-text",
    summary: "A bundled text is in another encoding, or holds a NUL",
    weight: Weight::Warning,
    page: r#"
The file is checked and served as text all the same. A model gets it without its NULs, and with
U+FFFD for each byte that is not UTF-8:

```text
It�s hot.
```

Save it as UTF-8. For a `SKILL.md` or an agent, this is [`unreadable-skill`](#unreadable-skill).
"#,
};

pub(super) fn check(subject: &Subject<'_>, findings: &mut Findings) {
    let library = subject.library;
    for file in library.embedded().into_iter().chain(&library.setup.governance) {
        if file.is_damaged() {
            let fault = Invalid::not_unicode(file);
            findings.add(file.at(fault.span), fault.message, fault.help);
        }
    }
}
