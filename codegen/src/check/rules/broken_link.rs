//! `broken-link`

use std::collections::HashSet;

use percent_encoding::percent_decode_str;
use skillbake_tables::{names, paths};

use super::{Findings, Rule, Subject, Weight};
use crate::parse::Library;
use crate::parse::entry::Entry;
use crate::source::{below, file_name, join};

pub static RULE: Rule = Rule {
    id: "broken-link",
    summary: "A link in `SKILL.md` leads to no embedded file",
    weight: Weight::Warning,
    page: r#"
A model that follows the link finds nothing. A link in the wrong letter case works in skillbake and
on macOS, and fails on Linux. URLs, links in code, and placeholders such as `path/to/file` are not
checked.

```markdown
See [the table](references/temperatures.md).
```

Correct the path, or move the file into the skill's folder.
"#,
};

pub(super) fn check(subject: &Subject<'_>, findings: &mut Findings) {
    for skill in subject.library.skills().iter() {
        let mut seen = HashSet::new();
        for link in &skill.document.outline.links {
            if let Some(path) = file_path(&link.target).filter(|path| seen.insert(path.clone()))
                && let Some((fault, help)) = judge(subject.library, skill, &path)
            {
                findings.add(
                    skill.main.source.at(link.span.clone()),
                    format!("the link to `{path}` {fault}"),
                    help,
                );
            }
        }
    }
}

/// The relative path that a link names, unless it is a URL, an anchor or a placeholder.
fn file_path(target: &str) -> Option<String> {
    let path = percent_decode_str(target.split(['#', '?']).next()?).decode_utf8_lossy();
    let path = paths::strip_base(&path);
    let is_pattern = path.contains([':', '{', '<', '[', '$', '*', '…', '@'])
        || path.contains("...")
        || path.contains("path/to");
    let is_elsewhere = path.starts_with(['/', '~']) || path.starts_with("www.");
    (path.contains(['.', '/']) && !is_pattern && !is_elsewhere).then(|| paths::normalise(path))
}

/// What is wrong with a link, and what to do.
fn judge(library: &Library, skill: &Entry, path: &str) -> Option<(&'static str, String)> {
    let layer = skill.origin.layer;
    let in_layer = paths::normalise(&join(&skill.origin.relative, path));
    let (holder, inner) = match paths::escapes(path) {
        false => (skill, path),
        true if paths::escapes(&in_layer) => {
            return Some((
                "leads out of the library",
                "copy the file into the skill, or link to it by URL".into(),
            ));
        }
        true => library.holder(layer, &in_layer).unwrap_or((skill, path)),
    };
    if inner.is_empty() || holder.members().any(|file| below(&file.path, inner).is_some()) {
        return None;
    }
    if let Some(file) = holder
        .members()
        .find(|file| below(&file.path.to_lowercase(), &inner.to_lowercase()).is_some())
    {
        return Some(("has the wrong letter case", format!("the file is `{}`", file.path)));
    }
    if library.is_set_aside(layer, &in_layer) {
        let help = "only a skill's own files are embedded, less those left out; move it into the skill, or remove the link";
        return Some(("leads to something that is not embedded", help.into()));
    }
    let moved = holder
        .members()
        .find(|file| file_name(&file.path) == file_name(inner) && !paths::escapes(inner));
    let near = moved.map(|file| format!("did you mean `{}`?", file.path)).or_else(|| {
        let is_close = |file: &&str| names::is_slip(inner, file);
        names::suggestion(
            inner,
            holder.members().map(|file| file.path.as_str()).take(1000).filter(is_close),
        )
    });
    Some(("leads nowhere", near.unwrap_or("add the file, or correct or remove the link".into())))
}
