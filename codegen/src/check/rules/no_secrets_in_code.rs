//! `no-secrets-in-code`

use super::{Findings, Rule, Subject, Weight};
use skillbake_tables::secrets::Confidence;

pub static RULE: Rule = Rule {
    id: "no-secrets-in-code",
    summary: "A credential stands in an embedded file or in the config",
    weight: Weight::Error,
    page: r#"
Whoever has the executable has every byte of the library, and every model that loads the skill
sees it. Revoke the credential, since it is in your history too, and refer to it by name:

```sh
curl -H "Authorization: Bearer $GITHUB_TOKEN" https://api.github.com/user
```

A value that must stay, such as an expired sample, takes a `[[waiver]]` with the `fingerprint` that
the diagnostic gives, so that the waiver covers that value, in that file, and no other.
"#,
};

pub(super) fn check(subject: &Subject<'_>, findings: &mut Findings) {
    for secret in
        subject.mask.secrets.iter().filter(|secret| secret.confidence == Confidence::Certain)
    {
        let help = format!(
            "revoke it, and name an environment variable in its place; if it is harmless, add a [[waiver]] with fingerprint = \"{}\"",
            secret.fingerprint
        );
        let finding = findings.add(
            secret.place.clone(),
            format!("found a credential: {}", secret.label),
            help,
        );
        finding.fingerprint = Some(secret.fingerprint.clone());
    }
}
