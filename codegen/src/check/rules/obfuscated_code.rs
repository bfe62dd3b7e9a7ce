//! `obfuscated-code`

use super::{Findings, Rule, Subject, Weight};
use crate::analysis::risk::Kind;

pub static RULE: Rule = Rule {
    id: "obfuscated-code",
    summary: "A skill runs code that a reviewer cannot read",
    weight: Weight::Error,
    page: r#"
Text that is decoded straight into a shell or an evaluator has no honest need to be encoded. Nor has
a program any need of a document's name, such as `guide.pdf`.

```sh
echo ZWNobyB0ZWE= | base64 -d | sh
```

Write the code out. A waiver with the finding's `fingerprint` accepts that line alone.
"#,
};

pub(super) fn check(subject: &Subject<'_>, findings: &mut Findings) {
    let help = "write the code out, so that it can be reviewed";
    subject.risks.report(Kind::ObfuscatedCode, help, findings);
}
