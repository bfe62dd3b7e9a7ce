//! `test`: asks each skill's trigger questions of the catalog that a server would have.

mod explain;
mod questions;

use std::fmt::Write;

use explain::Answer;
use questions::{Expected, Question};
use skillbake_catalog::blob::Blob;
use skillbake_catalog::{Catalog, names};
use skillbake_search::embed;
use skillbake_search::embed::Embedder;
use skillbake_search::ranking::{Ranking, as_name};
use skillbake_text::{counted, one_line, shorten, visible};

use crate::check::CheckedLibrary;
use crate::emit::{Image, SameHash, Toolchain};
use crate::parse::Library;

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
    Names(#[from] SameHash),
    #[error("the search model failed: {0}")]
    Model(#[from] embed::Error),
    #[error(
        "no skill has trigger questions; beside a SKILL.md, write `evals/triggers.json` with a list such as \
        [{{\"query\": \"Brew me some tea\", \"should_trigger\": true}}]"
    )]
    NoQuestions,
}

/// A skill is found if it is among the first `top` hits.
pub fn ask(checked: &CheckedLibrary, top: usize) -> Result<Results, Error> {
    let library = &checked.library;
    let mut image = Image::of(checked)?;
    let (blob, ..) = image.seal(&Toolchain { rustc: String::new(), target: String::new() });
    let catalog = Catalog::of_blob(Blob(blob.to_vec().leak()));
    let embedder = match &library.setup.model {
        Some(model) => {
            Some(Embedder::of_bytes(model.weights.bytes().into(), model.tokeniser.bytes())?)
        }
        None => None,
    };
    let (mut text, mut asked, mut failed, mut tested) = (String::new(), 0, 0, 0);
    // No search finds a skill that only its user may invoke.
    let searchable = library.skills().iter().enumerate().filter(|(_, skill)| !skill.user_only);
    for (at, skill) in searchable.clone() {
        let questions = questions::read(&skill.origin)?;
        tested += usize::from(!questions.is_empty());
        asked += questions.len();
        for question in questions {
            let query = question.text.as_str();
            let meaning = embedder.as_ref().map(|model| model.embed(query)).transpose()?;
            let named = catalog.resolve(&as_name(query));
            let ranking = Ranking::of(&catalog, query, meaning.as_deref(), named);
            let hits = ranking.best(usize::MAX, |skill| !library.entries[skill].user_only);
            let answer = Answer { catalog: &catalog, query, meaning, ranking, hits };
            if let Some(fault) = judge(library, at, &question, &answer, top) {
                failed += 1;
                text += &report(&catalog, &skill.name, &question, &fault);
            }
        }
    }
    if asked == 0 {
        return Err(Error::NoQuestions);
    }
    let verdict = if failed == 0 { "ok" } else { "failed" };
    let (asked, all) = (counted(asked, "question"), counted(searchable.count(), "skill"));
    let _ = writeln!(text, "{verdict}: {failed} of {asked} failed, from {tested} of {all}");
    Ok(Results { text, passed: failed == 0 })
}

/// The lines that say what is wrong with an answer, if anything is.
fn judge(
    library: &Library,
    own: usize,
    question: &Question,
    answer: &Answer<'_>,
    top: usize,
) -> Option<Vec<String>> {
    let wanted = match &question.expected {
        Expected::NotOwn => return answer.wrongly_gives(own),
        Expected::Own => own,
        // A clash may have renamed the skill.
        Expected::Named(name) if names::same(name, &library.entries[own].own_name) => own,
        Expected::Named(name) => match answer.catalog.resolve(name) {
            Some(other) if other < library.skills().len() => other,
            _ => return judge_unknown(library, own, name, answer),
        },
    };
    if library.entries[wanted].user_only {
        let name = &library.entries[wanted].name;
        return Some(vec![format!("only a user may invoke `{name}`, so no search finds it")]);
    }
    answer.misses(wanted, top)
}

/// Unless the name is a slip, the question is meant for a skill that was not taken into this library.
fn judge_unknown(
    library: &Library,
    own: usize,
    name: &str,
    answer: &Answer<'_>,
) -> Option<Vec<String>> {
    match library.skill_names().find(|known| names::is_slip(name, known)) {
        Some(known) => Some(vec![format!("there is no skill `{name}`; did you mean `{known}`?")]),
        None => answer.wrongly_gives(own),
    }
}

fn report(catalog: &Catalog, skill: &str, question: &Question, fault: &[String]) -> String {
    // The gate has not seen a file that is excluded, so it may hold a secret.
    let safe = |text: &str| {
        visible(&skillbake_secrets::redact(text, &catalog.scanner().scan(text.as_bytes())))
    };
    let asked = safe(&one_line(&question.text));
    let mut out = format!("FAIL {skill}: \"{}\"\n", shorten(&asked, 200));
    let _ = writeln!(out, " --> {}", safe(&question.file));
    for line in fault {
        let _ = writeln!(out, "  {}", safe(line));
    }
    out + "\n"
}
