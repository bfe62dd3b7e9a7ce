//! Gives the verdict on an act: by the rules, and by the secrets in it.

use std::path::Path;
use std::sync::OnceLock;

use skillbake_catalog::Catalog;
use skillbake_catalog::policy::Operation;
use skillbake_judge::{Project, Rulebook, Ruling, Shell};
use skillbake_secrets::{Confidence, Scanner, redact};
use skillbake_text::shorten;

use super::verdict::Verdict;
use super::{project, rulebook};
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

impl Judge {
    pub fn new(catalog: &'static Catalog, project: Project) -> Self {
        Self { catalog, rulebook: OnceLock::new(), project, scanner: catalog.scanner() }
    }

    pub fn rulebook(&self) -> &Rulebook {
        self.rulebook.get_or_init(|| rulebook::of(self.catalog))
    }

    /// A judge that reads no disk, for the project at `root` or else the working folder.
    pub fn lexical(catalog: &'static Catalog, root: Option<&Path>) -> Result<Option<Self>, NoRoot> {
        if !rulebook::exists(catalog) {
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
            let unmet = |lack| Verdict::unmet(requirement, shown(trigger), lack);
            for glob in &requirement.also_changed {
                if !was_changed(glob) {
                    verdicts.push(unmet(format!("change `{}` too", shown(glob))));
                }
            }
            if let Some(words) = &requirement.summary_contains
                && !summary.contains(words)
            {
                verdicts.push(unmet(format!("put `{words}` in the summary")));
            }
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
