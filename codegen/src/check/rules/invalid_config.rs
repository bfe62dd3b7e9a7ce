//! `invalid-config`

use super::{Findings, Rule, Subject, Weight};

pub static RULE: Rule = Rule {
    id: "invalid-config",
    summary: "`skillbake.toml` cannot be used",
    weight: Weight::Fixed,
    page: r#"
The config decides what is checked, so nothing is checked until it is valid, and the exit status
is 2. An unknown key is an error, since a misspelt one would quietly leave a rule as it was. A
policy with a bad glob, an unknown tier or rules that contradict each other is reported here too.

```toml
profil = "standard"   # profile was meant
```
"#,
};

/// The config is read before any rule runs, and `check::invalid_config` reports this.
pub(super) fn check(_: &Subject<'_>, _: &mut Findings) {}
