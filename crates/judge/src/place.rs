//! Which globs cover a path. Letter case never counts, since on macOS and Windows it makes no
//! other file.

use fast_glob::glob_match;

use super::windows::has_drive;

/// A path under every name that a glob may know it by.
pub struct Place {
    pub absolute: String,
    /// From the root, unless the path or a link in it leaves that.
    pub inside: Option<String>,
    /// Whether it is a device, a temporary file or an agent's own notes, which it may write.
    pub(super) is_scratch: bool,
    /// Those of the path as it is written and, if that differs, of where its links lead.
    pub(super) names: Vec<Names>,
    /// Whether it is a root, or a folder above one.
    pub(super) holds_root: bool,
}

/// In lower case.
pub struct Names {
    /// From each root.
    pub relative: Vec<String>,
    /// From the home folder, and absolute.
    pub outer: Vec<String>,
}

/// How much a path takes in beside itself.
#[derive(Clone, Copy)]
pub struct Reach {
    /// All that is below it.
    pub recursive: bool,
    /// All that a shell finds when it reads the path as a pattern.
    pub expands: bool,
}

impl Place {
    /// Whether a glob matches the path, or a folder above it.
    pub fn is_under(&self, glob: &str) -> bool {
        self.names.iter().any(|names| self.has_name_under(names, glob))
    }

    /// A link with an exempt name does not exempt the file that it leads to.
    pub(super) fn is_covered(&self, globs: &[String], exempt: &[String], reach: Reach) -> bool {
        self.names.iter().any(|names| {
            let covers = |glob: &String| {
                self.has_name_under(names, glob) || self.reaches(names, glob, reach)
            };
            globs.iter().any(covers) && !exempt.iter().any(|glob| self.has_name_under(names, glob))
        })
    }

    fn has_name_under(&self, names: &Names, glob: &str) -> bool {
        self.pairs(names, glob)
            .any(|(glob, name)| glob_match(glob, name) || glob_match([glob, "/**"].concat(), name))
    }

    /// Whether the path takes in what a glob names by its fixed start, as `rm -r .github` and
    /// `cat .en*` do.
    fn reaches(&self, names: &Names, glob: &str, reach: Reach) -> bool {
        let is_anchored = !glob.starts_with("**/") && !is_outer(glob);
        if reach.recursive && self.holds_root && is_anchored {
            return true;
        }
        self.pairs(names, glob).any(|(glob, name)| {
            let (glob, name) = match glob.strip_prefix("**/") {
                Some(last) => (last, name.rsplit('/').next().unwrap_or(name)),
                None => (glob, name),
            };
            // `src/*` need not hold a name that is protected wherever it is. `id_*` asks for one.
            let expands = reach.expands && (is_anchored || !name.starts_with(['*', '?', '[']));
            takes_in(name.trim_end_matches('/'), glob, Reach { expands, ..reach })
        })
    }

    /// A glob beside each name that it is held against. `/build` may mean the root's, as in
    /// `.gitignore`.
    fn pairs<'p>(
        &self,
        names: &'p Names,
        glob: &'p str,
    ) -> impl Iterator<Item = (&'p str, &'p str)> {
        let looks_outside = is_outer(glob) || (self.inside.is_none() && glob.starts_with("**/"));
        let outer = if looks_outside { &names.outer[..] } else { &[] };
        let relative = if glob.starts_with('~') { &[] } else { &names.relative[..] };
        let from_root = glob.strip_prefix('/').unwrap_or(glob);
        let relative = relative.iter().map(move |name| (from_root, name.as_str()));
        relative.chain(outer.iter().map(move |name| (glob, name.as_str())))
    }
}

fn takes_in(name: &str, glob: &str, reach: Reach) -> bool {
    let mut wanted = glob.split('/');
    for part in name.split('/') {
        let Some(fixed) = wanted.next() else { return true };
        if fixed.contains(['*', '?', '[', '{']) {
            return false;
        }
        // A shell's `*` passes over hidden files, and it has expanded the braces by now.
        let is_pattern = reach.expands
            && (part.starts_with('.') || !fixed.starts_with('.'))
            && !part.starts_with('!')
            && !part.contains('{');
        if part != fixed && !(is_pattern && glob_match(part, fixed)) {
            return false;
        }
    }
    reach.recursive || wanted.next().is_none()
}

fn is_outer(glob: &str) -> bool {
    glob.starts_with(['/', '~']) || has_drive(glob)
}
