//! `no-secrets-in-code`

use skillbake_secrets::Confidence;

use super::{Advice, Findings, Rule, Subject, Weight};
use crate::discover::Flaw;
use crate::library::content::Place;
use crate::parse::Library;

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

A key or credential store, such as a `.p12`, a private key in DER, `.netrc` or `.pgpass`, is a
secret as a whole. A random value under a name such as `password` or `api_key` is a credential too,
and archives and Office files are searched inside.
"#,
};

pub(super) fn check(subject: &Subject<'_>, findings: &mut Findings) {
    for secret in
        subject.mask.secrets.iter().filter(|secret| secret.confidence == Confidence::Certain)
    {
        let remedy = if secret.is_key_store {
            "revoke what it holds, and move it out of the skill"
        } else {
            "revoke it, and name an environment variable in its place"
        };
        let finding = findings.add(
            secret.place.clone(),
            format!("found a credential: {}", secret.label),
            remedy,
        );
        finding.advise("if it is harmless", Advice::Waive).fingerprint =
            Some(secret.fingerprint.clone());
    }
    check_shared_stores(subject.library, findings);
}

fn check_shared_stores(library: &Library, findings: &mut Findings) {
    for (origin, flaw) in &library.flaws {
        if let Flaw::KeyStore(kind) = flaw {
            let message = format!("found a credential, and left it out: {kind}");
            let help =
                "revoke what it holds, and stop naming it; a plugin's key store is never shared";
            findings.add(Place::Path(origin.clone()), message, help);
        }
    }
}
