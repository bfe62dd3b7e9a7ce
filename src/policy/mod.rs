//! The library's policy, and its verdicts. The judging itself is in `skillbake_judge`;
//! this adds the secret scanner, and what is known of this machine.

mod project;
mod verdict;

pub mod hook;

use std::path::Path;
use std::sync::OnceLock;

pub use project::on_disk;
use skillbake_catalog::Catalog;
use skillbake_catalog::policy::Operation;
use skillbake_judge::{Project, Rulebook, Ruling, Shell};
use skillbake_secrets::{Confidence, Scanner, redact};
use skillbake_text::shorten;
pub use verdict::Verdict;

use crate::call::guard::locate;

/// The shell that runs a command when nothing says which does.
pub const USUAL_SHELL: Shell = if cfg!(windows) { Shell::Either } else { Shell::Bash };

pub struct Judge {
    catalog: &'static Catalog,
    /// Read at the first question, since that takes a third of the work of a start.
    rulebook: OnceLock<Rulebook>,
    pub project: Project,
    pub scanner: Scanner<'static>,
}

#[derive(Debug, thiserror::Error)]
#[error("cannot tell the project's root ({0}); pass --root")]
pub struct NoRoot(#[source] std::io::Error);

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

impl Judge {
    pub fn new(catalog: &'static Catalog, project: Project) -> Self {
        Self { catalog, rulebook: OnceLock::new(), project, scanner: catalog.scanner() }
    }

    pub fn rulebook(&self) -> &Rulebook {
        self.rulebook.get_or_init(|| of(self.catalog))
    }

    /// A judge that reads no disk, for the project at `root` or else the working folder.
    pub fn lexical(catalog: &'static Catalog, root: Option<&Path>) -> Result<Option<Self>, NoRoot> {
        if !exists(catalog) {
            return Ok(None);
        }
        let root = std::path::absolute(root.unwrap_or(Path::new("."))).map_err(NoRoot)?;
        Ok(Some(Self::new(catalog, project::lexical(&root))))
    }

    pub fn operation(&self, operation: Operation, path: &str) -> Verdict {
        self.verdict(self.rulebook().operation(&self.project, operation, path))
    }

    pub fn search(&self, folder: Option<&str>, globs: &str) -> Verdict {
        self.verdict(self.rulebook().search(&self.project, folder, globs))
    }

    /// Whether text that is about to be written or run holds a secret. `what` says which text.
    pub fn content(&self, what: &str, text: &[u8]) -> Verdict {
        let found = locate(self.scanner, text);
        let worst =
            found.iter().find(|found| found.confidence == Confidence::Certain).or(found.first());
        let Some(found) = worst else { return Verdict::default() };
        let place = format!("Line {}", found.line);
        Verdict::secret(self.quotable(what), &place, found.label, found.confidence)
    }

    /// `folder` is where the command starts.
    pub fn command(&self, shell: Shell, folder: &str, command: &str) -> Verdict {
        let secret = self.content("the command", command.as_bytes());
        let verdict = self.verdict(self.rulebook().command(&self.project, shell, folder, command));
        if secret.tier.is_none() {
            return verdict;
        }
        // A variable can carry a secret to where nothing gives it away.
        secret.or(verdict).without_quotes()
    }

    /// Whether finished work touched what it must not, or lacks what must go with it.
    pub fn iteration(&self, changed: &[&str], summary: &str) -> Vec<Verdict> {
        let mut verdicts: Vec<_> =
            changed.iter().map(|path| self.operation(Operation::Write, path)).collect();
        let places: Vec<_> =
            changed.iter().map(|path| self.project.place(&self.project.cwd, path)).collect();
        let was_changed = |glob: &String| places.iter().any(|place| place.is_under(glob));
        for requirement in &self.rulebook().policy.requirements {
            let Some(trigger) = requirement.when_changed.iter().find(|glob| was_changed(glob))
            else {
                continue;
            };
            let files = requirement
                .also_changed
                .iter()
                .filter(|glob| !was_changed(glob))
                .map(|glob| format!("change `{}` too", shown(glob)));
            let words = requirement
                .summary_contains
                .iter()
                .filter(|words| !summary.contains(*words))
                .map(|words| format!("put `{words}` in the summary"));
            verdicts.extend(
                files.chain(words).map(|lack| Verdict::unmet(requirement, shown(trigger), lack)),
            );
        }
        verdicts.retain(|verdict| verdict.tier.is_some());
        verdicts.sort_by_key(|verdict| verdict.tier);
        verdicts
    }

    /// The tier-0 rule that a sentence runs into, by a command in it or a path that it names.
    pub fn blocks_mention(&self, text: &str) -> Option<&str> {
        Some(&self.rulebook().blocks_mention(&self.project, text)?.id)
    }

    /// Text from the agent, short and without secrets.
    pub fn quotable(&self, text: &str) -> String {
        shorten(&self.redact(text), 300).into()
    }

    pub fn redact(&self, text: &str) -> String {
        redact(text, &self.scanner.scan(text.as_bytes()))
    }

    pub fn verdict(&self, ruling: Option<Ruling<'_>>) -> Verdict {
        match ruling {
            Some(ruling) => Verdict::of(ruling, |text| self.quotable(text)),
            None => Verdict::default(),
        }
    }
}

/// A compiled glob as a person would write it.
fn shown(glob: &str) -> &str {
    glob.strip_prefix("**/").unwrap_or(glob)
}
