//! `lfs-pointer`

use super::{Findings, Rule, Subject, Weight};
use crate::library::lfs::Pointer;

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

pub(super) fn check(subject: &Subject<'_>, findings: &mut Findings) {
    let library = subject.library;
    for file in library.files() {
        let Some(text) = file.text().filter(|text| Pointer::read(text.as_bytes()).is_some()) else {
            continue;
        };
        let help = if library.setup.layers[file.origin.layer].upstream.is_some() {
            "copy the real file here from a clone of the source that has Git LFS, or add it to `exclude`"
        } else {
            "install Git LFS and run `git lfs pull`; on GitHub Actions, check out with `lfs: true`"
        };
        let first_line = 0..text.find('\n').unwrap_or_default();
        findings.add(file.at(first_line), "this is a Git LFS pointer, and not the file", help);
    }
}
