//! `possible-secret`

use skillbake_secrets::Confidence;

use super::{Findings, Rule, Subject, Weight};

pub static RULE: Rule = Rule {
    id: "possible-secret",
    summary: "Only its variable's name makes a value suspect",
    weight: Weight::Warning,
    page: r#"
The value has no known format, but it looks like a key or a password and is given to a name such
as `token`. A random value under a plainer name, such as `api_key`, breaks `no-secrets-in-code`.
If it is real, revoke it. If it is a sample, make that plain to readers and models:

```yaml
api_key: ${SERVICE_API_KEY}
password: <your password>
```
"#,
};

pub(super) fn check(subject: &Subject<'_>, findings: &mut Findings) {
    for secret in
        subject.mask.secrets.iter().filter(|secret| secret.confidence == Confidence::Possible)
    {
        let help = "if it is real, revoke it; if it is a sample, write a placeholder such as `${API_KEY}` or `<password>`";
        let finding = findings.add(
            secret.place.clone(),
            format!("this may be a credential: {}", secret.label),
            help,
        );
        finding.fingerprint = Some(secret.fingerprint.clone());
    }
}
