//! `lfs-pointer`

use super::{Findings, Rule, Subject, Weight};

pub static RULE: Rule = Rule {
    id: "lfs-pointer",
    summary: "A file is a Git LFS pointer, and its content is missing",
    weight: Weight::Error,
    page: r#"
A clone made without Git LFS has three lines like these in place of each large file. A model would
get them as the file.

```text
version https://git-lfs.github.com/spec/v1
oid sha256:…
size 48213
```

Run `git lfs pull`. In an added skill, copy the real file over the pointer, or `exclude` it.
"#,
};

/// The values of `version` that git-lfs reads.
const VERSIONS: [&str; 3] = [
    "https://git-lfs.github.com/spec/v1",
    "https://hawser.github.com/spec/v1",
    "http://git-media.io/v/2",
];
/// Every pointer is shorter.
const SIZE_LIMIT: usize = 1024;

pub(super) fn check(subject: &Subject<'_>, findings: &mut Findings) {
    let library = subject.library;
    for file in library.files() {
        let Some(text) = file.text().filter(|text| is_pointer(text)) else { continue };
        let help = if library.setup.layers[file.origin.layer].upstream.is_some() {
            "copy the real file here from a clone of the source that has Git LFS, or add it to `exclude`"
        } else {
            "install Git LFS and run `git lfs pull`; on GitHub Actions, check out with `lfs: true`"
        };
        let first_line = 0..text.find('\n').unwrap_or_default();
        findings.add(file.at(first_line), "this is a Git LFS pointer, and not the file", help);
    }
}

/// A pointer is lines of a key and a value: `version`, and then at least `oid` and `size`.
fn is_pointer(text: &str) -> bool {
    if text.len() >= SIZE_LIMIT {
        return false;
    }
    let is_key =
        |key: &str| key.bytes().all(|b| matches!(b, b'a'..=b'z' | b'0'..=b'9' | b'.' | b'-'));
    let lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
    let pairs: Option<Vec<_>> =
        lines.map(|line| line.split_once(' ').filter(|(key, _)| is_key(key))).collect();
    let Some([("version", version), rest @ ..]) = pairs.as_deref() else { return false };
    let value = |wanted: &str| rest.iter().find(|(key, _)| *key == wanted).map(|(_, value)| *value);
    let hash = value("oid").and_then(|oid| oid.strip_prefix("sha256:")).unwrap_or_default();
    VERSIONS.contains(version)
        && hash.len() == 64
        && hash.bytes().all(|b| b.is_ascii_hexdigit())
        && value("size").is_some_and(|size| size.parse::<u64>().is_ok())
}
