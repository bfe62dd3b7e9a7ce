//! The words that stand where a reader is to put a package or a host of their own.
//!
//! Case decides nothing, since pip and the DNS ignore it. Nor does a part of a name, since anyone
//! can publish `your-kettle` or register `your-domain.com`.

const OWNERS: [&str; 6] = ["your", "my", "some", "new", "example", "sample"];
const NOUNS: [&str; 5] = ["package", "pkg", "module", "library", "dependency"];
/// Top-level domains that do not exist.
const NO_DOMAINS: [&str; 3] = ["example", "invalid", "tld"];

/// Whether a word says "a package" and nothing else. One with a version or a scope says more.
pub fn is_package(word: &str) -> bool {
    let word = word.to_ascii_lowercase();
    // The end of `<package name>`.
    if word == "name>" {
        return true;
    }
    let name = word.strip_suffix("@latest").unwrap_or(&word);
    let name = name.trim_end_matches(|c: char| c.is_ascii_digit());
    match Vec::from_iter(name.split(['-', '_']))[..] {
        // The other nouns are programs that people do install.
        [noun] => noun == "package",
        [noun, "name"] => NOUNS.contains(&noun),
        [owner, noun] | [owner, noun, "name"] => OWNERS.contains(&owner) && NOUNS.contains(&noun),
        _ => false,
    }
}

/// Whether nobody can own a host, whose name is in lower case. No registered domain has `_`.
pub fn is_host(name: &str) -> bool {
    let mut labels = name.rsplit('.');
    let (top, registered) = (labels.next().unwrap_or_default(), labels.next().unwrap_or_default());
    NO_DOMAINS.contains(&top) || top.contains('_') || registered.contains('_')
}
