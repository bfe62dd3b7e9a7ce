//! `stale-waiver`

use super::{Findings, Rule, Subject, Weight};

pub static RULE: Rule = Rule {
    id: "stale-waiver",
    summary: "A waiver has expired, or covers no finding",
    weight: Weight::Warning,
    page: r#"
An expired waiver no longer applies, so its finding is reported again. One that covers nothing
would hide the next fault at that path. A waiver holds through the day that `expires` names, in
UTC; `SOURCE_DATE_EPOCH` sets today.

```toml
[[waiver]]
rule = "token-budget"
path = "tea/SKILL.md"
reason = "To be split in the spring"
expires = 2027-06-30
```
"#,
};

/// `check::waivers` reports this, once every other rule has run.
pub(super) fn check(_: &Subject<'_>, _: &mut Findings) {}
