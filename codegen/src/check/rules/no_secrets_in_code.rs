//! `no-secrets-in-code`

use std::collections::HashSet;
use std::sync::Arc;

use skillbake_tables::secrets::Confidence;

use super::{Findings, Rule, Subject, Weight};
use crate::discover::Flaw;
use crate::key_store;
use crate::parse::Library;
use crate::parse::entry::Entry;
use crate::source::Place;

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
secret as a whole.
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
    check_stores(subject.library, findings);
}

fn check_stores(library: &Library, findings: &mut Findings) {
    let mut reported = HashSet::new();
    for file in library.entries.iter().flat_map(Entry::members) {
        if let Some(kind) = key_store::kind(&file.path, &file.source)
            && reported.insert(Arc::as_ptr(&file.source))
        {
            let fingerprint = file.source.digest().hex()[..16].to_owned();
            let help = format!(
                "revoke what it holds, and move it out of the skill; if it is harmless, add a [[waiver]] with fingerprint = \"{fingerprint}\""
            );
            let place = Place::Path(file.source.origin.clone());
            let finding = findings.add(place, format!("found a credential: {kind}"), help);
            finding.fingerprint = Some(fingerprint);
        }
    }
    for (origin, flaw) in &library.flaws {
        if let Flaw::KeyStore(kind) = flaw {
            let message = format!("found a credential, and left it out: {kind}");
            let help =
                "revoke what it holds, and stop naming it; a plugin's key store is never shared";
            findings.add(Place::Path(origin.clone()), message, help);
        }
    }
}
