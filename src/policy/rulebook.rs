//! Reads the policy that was compiled into the library.

use skillbake_catalog::Catalog;
use skillbake_judge::Rulebook;

/// Whether the library has a policy.
pub fn exists(catalog: &Catalog) -> bool {
    !catalog.root().policy.is_empty()
}

/// The library's policy. A library without one has a policy of no rules.
pub fn of(catalog: &Catalog) -> Rulebook {
    if !exists(catalog) {
        return Rulebook::default();
    }
    serde_json::from_slice(catalog.blob.bytes(catalog.root().policy))
        .expect("the compiler wrote a policy")
}
