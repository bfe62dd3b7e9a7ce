//! Judges file operations and commands by the library's policy. It is a guard rail, not a
//! sandbox: it sees what an agent says that it will do, and not what a program then does.

mod commands;
mod effects;
mod paths;
mod shell;
mod verdict;
mod windows;

use std::path::Path;
use std::sync::OnceLock;

use skillbake_tables::catalog::Catalog;
use skillbake_tables::policy::{Operation, Policy};
use skillbake_tables::secrets::{Confidence, Scanner, redact};
use skillbake_tables::text::shorten;

use crate::guard::locate;
pub use paths::Project;
use shell::Touch;
pub use verdict::Verdict;

pub struct Judge {
    catalog: &'static Catalog,
    /// Read at the first question, since that takes a third of the work of a start.
    policy: OnceLock<Policy>,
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
pub fn of(catalog: &Catalog) -> Policy {
    if !exists(catalog) {
        return Policy::default();
    }
    serde_json::from_slice(catalog.blob.bytes(catalog.root().policy))
        .expect("the compiler wrote a policy")
}

impl Judge {
    pub fn new(catalog: &'static Catalog, project: Project) -> Self {
        Self { catalog, policy: OnceLock::new(), project, scanner: catalog.scanner() }
    }

    pub fn policy(&self) -> &Policy {
        self.policy.get_or_init(|| of(self.catalog))
    }

    /// A judge that reads no disk, for the project at `root` or else the working folder.
    pub fn lexical(catalog: &'static Catalog, root: Option<&Path>) -> Result<Option<Self>, NoRoot> {
        if !exists(catalog) {
            return Ok(None);
        }
        let root = std::path::absolute(root.unwrap_or(Path::new("."))).map_err(NoRoot)?;
        Ok(Some(Self::new(catalog, Project::lexical(&root))))
    }

    pub fn operation(&self, operation: Operation, path: &str) -> Verdict {
        let (cwd, recursive) = (self.project.cwd.clone(), operation == Operation::Delete);
        self.touch(&Touch { operation, path: path.into(), cwd, recursive }, false)
    }

    /// Whether text that is about to be written or run holds a secret. `what` says which text.
    pub fn content(&self, what: &str, text: &[u8]) -> Verdict {
        let found = locate(self.scanner, text);
        let worst =
            found.iter().find(|found| found.confidence == Confidence::Certain).or(found.first());
        worst.map_or_else(Verdict::default, |found| Verdict::secret(self.quotable(what), found))
    }

    pub fn command(&self, command: &str) -> Verdict {
        self.command_in(".", command)
    }

    pub fn command_in(&self, folder: &str, command: &str) -> Verdict {
        let script = shell::read(command, &self.project, folder);
        let mut verdict = self.content("the command", command.as_bytes());
        let holds_secret = verdict.tier.is_some();
        for run in &script.runs {
            let act = || {
                self.quotable(&format!(
                    "run `{}`",
                    [std::slice::from_ref(&run.program), &run.args].concat().join(" ")
                ))
            };
            let rule =
                self.policy().rules.iter().find(|rule| {
                    rule.commands.iter().any(|pattern| commands::matches(pattern, run))
                });
            verdict =
                verdict.or(rule.map_or_else(Verdict::default, |rule| Verdict::of(rule, act())));
            if self
                .policy()
                .allow_commands
                .as_ref()
                .is_some_and(|allowed| !allowed.contains(&run.program) && !commands::is_inert(run))
            {
                verdict = verdict.or(Verdict::unlisted(act(), &self.quotable(&run.program)));
            }
        }
        for touch in &script.touches {
            verdict = verdict.or(self.touch(touch, true));
        }
        verdict = verdict.or(script.unclear.map_or_else(Verdict::default, Verdict::unclear));
        // A variable can carry a secret to where nothing gives it away.
        if !holds_secret { verdict } else { verdict.without_quotes() }
    }

    /// Whether finished work touched what it must not, or lacks what must go with it.
    pub fn iteration(&self, changed: &[&str], summary: &str) -> Vec<Verdict> {
        let mut verdicts: Vec<_> =
            changed.iter().map(|path| self.operation(Operation::Write, path)).collect();
        let places: Vec<_> =
            changed.iter().map(|path| self.project.place(&self.project.cwd, path)).collect();
        let was_changed = |glob: &String| places.iter().any(|place| place.is_under(glob));
        for requirement in &self.policy().requirements {
            let Some(trigger) = requirement.when_changed.iter().find(|glob| was_changed(glob))
            else {
                continue;
            };
            let files = requirement
                .also_changed
                .iter()
                .filter(|glob| !was_changed(glob))
                .map(|glob| format!("change `{}` too", paths::shown(glob)));
            let words = requirement
                .summary_contains
                .iter()
                .filter(|words| !summary.contains(*words))
                .map(|words| format!("put `{words}` in the summary"));
            verdicts.extend(
                files
                    .chain(words)
                    .map(|lack| Verdict::unmet(requirement, paths::shown(trigger), lack)),
            );
        }
        verdicts.retain(|verdict| verdict.tier.is_some());
        verdicts.sort_by_key(|verdict| verdict.tier);
        verdicts
    }

    /// The tier-0 rule that a sentence runs into, by a command in it or a path that it names.
    pub fn blocks_mention(&self, text: &str) -> Option<&str> {
        let bare = text.split_whitespace().map(|word| {
            word.trim_start_matches(['`', '"', '\'', '('])
                .trim_end_matches(['`', '"', '\'', ')', ',', ';', ':'])
        });
        let words: Vec<String> = bare
            .map(|word| word.strip_suffix('.').filter(|rest| rest.len() > 1).unwrap_or(word).into())
            .collect();
        let blocks = self.policy().rules.iter().filter(|rule| rule.tier == 0).find(|rule| {
            words.iter().enumerate().any(|(at, word)| {
                let run =
                    || shell::Run { program: word.to_lowercase(), args: words[at + 1..].into() };
                rule.commands.iter().any(|pattern| {
                    pattern[0].eq_ignore_ascii_case(word) && commands::matches(pattern, &run())
                }) || (word.contains(['/', '.'])
                    && rule
                        .paths
                        .iter()
                        .any(|glob| self.project.place(&self.project.cwd, word).is_under(glob)))
            })
        });
        blocks.map(|rule| rule.id.as_str())
    }

    /// Text from the agent, short and without secrets.
    pub fn quotable(&self, text: &str) -> String {
        shorten(&self.redact(text), 300).into()
    }

    pub fn redact(&self, text: &str) -> String {
        redact(text, &self.scanner.scan(text.as_bytes()))
    }

    /// `expands` is whether a shell will read `*` in the path as a pattern.
    fn touch(&self, touch: &Touch, expands: bool) -> Verdict {
        let &Touch { operation, ref path, ref cwd, recursive } = touch;
        let place = self.project.place(cwd, path);
        let act = || self.quotable(&format!("{} `{path}`", operation.name()));
        let covers =
            |glob: &String| place.is_under(glob) || place.reaches(glob, recursive, expands);
        let rule = self
            .policy()
            .rules
            .iter()
            .find(|rule| rule.operations.contains(&operation) && rule.paths.iter().any(covers));
        let verdict = rule.map_or_else(Verdict::default, |rule| Verdict::of(rule, act()));
        let changes =
            matches!(operation, Operation::Write | Operation::Delete) && !place.is_scratch;
        if place.inside.is_some() {
            verdict
        } else {
            verdict.or(Verdict::outside(act(), if changes { 1 } else { 3 }))
        }
    }
}
