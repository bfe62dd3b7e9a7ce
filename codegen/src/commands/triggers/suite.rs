//! `test`: asks the skills' trigger questions, and reports on them.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use skillbake_catalog::{Catalog, names};
use skillbake_text::{counted, one_line, shorten, visible};

use super::engine::{self, Engine};
use super::judge::{Hook, judge};
use super::questions::{self, Question};
use crate::check::CheckedLibrary;
use crate::parse::Library;
use crate::parse::entry::Entry;

/// How many of the questions that the hook is silent on are shown for a whole library.
const MAX_SILENT: usize = 5;

/// Whose questions are asked. The whole library answers them.
pub enum Chosen {
    All,
    /// The skills in the folder with this real path.
    Folder(PathBuf),
    Named(Vec<String>),
}

/// What came of the questions.
pub struct Results {
    /// Each failure, and a summary.
    pub text: String,
    /// Whether none failed.
    pub passed: bool,
}

/// Why the questions could not be asked.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Questions(#[from] questions::Error),
    #[error(transparent)]
    Engine(#[from] engine::Error),
    #[error("there is no skill `{name}`; {hint}")]
    UnknownSkill { name: String, hint: String },
    #[error("the library serves no skill from `{}`; see whether it is excluded or turned off", .0.display())]
    NotServed(PathBuf),
    #[error("only a user may invoke `{0}`, so no search finds it and there is nothing to test")]
    UserOnly(String),
    #[error("no trigger question is filled in; replace the placeholders in `{0}`")]
    Unfilled(String),
    #[error(
        "no skill has trigger questions; beside a SKILL.md, write `evals/triggers.json` with a list such as \
        [{{\"query\": \"Brew me some tea\", \"should_trigger\": true}}]"
    )]
    NoQuestions,
}

#[derive(Default)]
struct Tally {
    asked: usize,
    /// How many skills had a question to ask.
    tested: usize,
    failures: Vec<String>,
    hook: Vec<Hook>,
    /// The questions that passed with no word from the hook.
    silent: Vec<String>,
    /// The file of each question that is still a placeholder.
    unfilled: Vec<String>,
}

/// A skill is found if it is among the first `top` hits.
pub fn ask(checked: &CheckedLibrary, chosen: &Chosen, top: usize) -> Result<Results, Error> {
    let library = &checked.library;
    let engine = Engine::of(checked)?;
    let catalog = &engine.catalog;
    let mut tally = Tally::default();
    for at in choose(library, catalog, chosen)? {
        let skill = &library.entries[at];
        let (unfilled, questions): (Vec<_>, Vec<_>) =
            questions::read(&skill.origin)?.into_iter().partition(Question::is_unfilled);
        tally.unfilled.extend(unfilled.iter().map(|question| safe(catalog, &question.file)));
        tally.tested += usize::from(!questions.is_empty());
        tally.asked += questions.len();
        for question in questions {
            let verdict = judge(library, at, &question, &engine.ask(&question.text, None)?, top);
            let quoted = |length| {
                let text = safe(catalog, &one_line(&question.text));
                format!("{}: \"{}\"", skill.name, shorten(&text, length))
            };
            tally.hook.extend(verdict.hook);
            if let Some(fault) = verdict.fault {
                let file = safe(catalog, &question.file);
                let mut text = format!("FAIL {}\n --> {file}\n", quoted(200));
                for line in fault {
                    let _ = writeln!(text, "  {}", safe(catalog, &line));
                }
                tally.failures.push(text + "\n");
            } else if verdict.hook == Some(Hook::Silent) {
                tally.silent.push(quoted(80));
            }
        }
    }
    if tally.asked == 0 {
        return Err(tally.unfilled.pop().map_or(Error::NoQuestions, Error::Unfilled));
    }
    let max_silent = if matches!(chosen, Chosen::All) { MAX_SILENT } else { usize::MAX };
    let searchable = library.skills().iter().filter(|skill| !skill.user_only).count();
    Ok(Results { text: tally.report(max_silent, searchable), passed: tally.failures.is_empty() })
}

/// Whether a skill, or a copy that it stands for, is in the folder with this real path.
pub fn lies_in(skill: &Entry, folder: &Path) -> bool {
    skill.with_copies().any(|it| it.origin.disk.starts_with(folder))
}

/// The chosen skills, less those that only their user may invoke, which no search finds.
fn choose(library: &Library, catalog: &Catalog, chosen: &Chosen) -> Result<Vec<usize>, Error> {
    let skills = library.skills();
    let mut found = Vec::from_iter(0..skills.len());
    match chosen {
        Chosen::All => {}
        Chosen::Folder(folder) => {
            found.retain(|at| lies_in(&skills[*at], folder));
            if found.is_empty() {
                return Err(Error::NotServed(folder.clone()));
            }
        }
        Chosen::Named(wanted) => {
            let find = |name: &String| {
                catalog.resolve(name).filter(|at| *at < skills.len()).ok_or_else(|| {
                    let near = names::suggestion(name, library.skill_names());
                    let hint = near.unwrap_or("give a skill's name or its folder".into());
                    Error::UnknownSkill { name: safe(catalog, name), hint }
                })
            };
            found = wanted.iter().map(find).collect::<Result<_, _>>()?;
            found.sort_unstable();
            found.dedup();
        }
    }
    if let [only] = found[..]
        && skills[only].user_only
    {
        return Err(Error::UserOnly(skills[only].name.clone()));
    }
    found.retain(|at| !skills[*at].user_only);
    Ok(found)
}

impl Tally {
    fn report(&self, max_silent: usize, skills: usize) -> String {
        let mut text = self.failures.concat();
        for question in self.silent.iter().take(max_silent) {
            let _ = writeln!(text, "silent {question}");
        }
        if self.silent.len() > max_silent {
            let more = self.silent.len() - max_silent;
            let _ = writeln!(text, "silent on {more} more; `--skill NAME` shows all of a skill's");
        }
        if let Some(file) = self.unfilled.first() {
            let questions = counted(self.unfilled.len(), "question");
            let _ = writeln!(text, "not asked: {questions} still to fill in, as in {file}");
        }
        let [right, silent, wrong, spared, intruded] =
            [Hook::Right, Hook::Silent, Hook::Wrong, Hook::Spared, Hook::Intruded]
                .map(|kind| self.hook.iter().filter(|did| **did == kind).count());
        let wanted = right + silent + wrong;
        let percent = (100 * right).checked_div(wanted);
        let percent = percent.map_or(String::new(), |percent| format!(" ({percent}%)"));
        let _ = writeln!(
            text,
            "hook: right on {right} of {wanted}{percent}, silent on {silent}, wrong on {wrong}; \
            spoke on {intruded} of {} that should not trigger",
            spared + intruded
        );
        let (failed, tested) = (self.failures.len(), self.tested);
        let verdict = if failed == 0 { "ok" } else { "failed" };
        let (asked, all) = (counted(self.asked, "question"), counted(skills, "skill"));
        let _ = writeln!(text, "{verdict}: {failed} of {asked} failed, from {tested} of {all}");
        text
    }
}

/// The gate has not seen a file that is excluded, so it may hold a secret.
fn safe(catalog: &Catalog, text: &str) -> String {
    visible(&skillbake_secrets::redact(text, &catalog.scanner().scan(text.as_bytes())))
}
