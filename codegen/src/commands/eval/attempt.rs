//! One run of one case: a fresh folder, the agent, the exact checks, and the grader.

use std::path::Path;
use std::time::Duration;

use skillbake_files::{disk, scratch, untrusted};

use super::agent::{self, Agent, SERVER, Task};
use super::case::{Case, Check};
use super::error::Error;
use super::grade;
use super::process::Unfinished;
use super::side::Side;
use crate::library::evals::Run;

pub struct Attempt<'a> {
    pub agent: &'a Agent,
    pub skill: &'a str,
    pub case: &'a Case,
    /// Nothing, for the run without skills.
    pub side: Option<&'a Side>,
    pub limit: Duration,
}

pub struct Finished {
    pub run: Run,
    pub answer: String,
}

impl Attempt<'_> {
    pub fn make(&self) -> Result<Result<Finished, Unfinished>, Error> {
        let Self { agent, case, side, limit, .. } = *self;
        let workspace = scratch::Folder::temporary().map_err(Error::Scratch)?;
        let folder = workspace.path();
        for input in &case.inputs {
            // A mode is no guide, since a checkout on Windows has none.
            let is_script = input.bytes.starts_with(b"#!");
            untrusted::create(&folder.join(&input.path), &input.bytes, is_script)
                .map_err(Error::Scratch)?;
        }
        let mut prompt = case.prompt.clone();
        // Codex runs only a hook that its user has trusted, so every client gets the hook's words so.
        if let Some((side, client)) = side.zip(agent.client)
            && let Some(words) = side.suggestion(&agent::spelling(client), SERVER, &prompt)?
        {
            prompt = format!("{prompt}\n\n{words}");
        }
        let server = side.map(Side::server);
        let ran = agent.run(&Task {
            prompt: &prompt,
            folder,
            server: server.as_deref(),
            may_edit: true,
            limit,
        })?;
        let loads = side.map(Side::take_loads).unwrap_or_default();
        let answer = match ran.output {
            Ok(answer) => answer,
            Err(unfinished) => return Ok(Err(unfinished)),
        };
        let is_loaded = loads.contains(self.skill);
        let is_met = |check: &Check| match check {
            Check::Matches(pattern) => pattern.is_match(answer.trim()),
            Check::Creates(path) => self.has_created(folder, path),
            Check::NotLoaded => !is_loaded,
            Check::InWords(_) => true,
        };
        let mut unmet =
            Vec::from_iter((0..case.checks.len()).filter(|at| !is_met(&case.checks[*at])));
        if unmet.is_empty() && case.is_model_graded() {
            match self.grade(&grade::prompt(case, &answer, folder))? {
                Ok(graded) => unmet = graded,
                Err(cause) => return Ok(Err(Unfinished::Ungraded(cause))),
            }
        }
        let loaded = is_loaded || case.acceptable.iter().any(|other| loads.contains(other));
        Ok(Ok(Finished {
            run: Run { unmet, loaded, milliseconds: ran.time.as_millis() as u64 },
            answer,
        }))
    }

    /// A file that the case brought counts only if it has changed.
    fn has_created(&self, folder: &Path, path: &str) -> bool {
        let file = folder.join(path);
        match self.case.inputs.iter().find(|input| input.path == path) {
            Some(input) => disk::read(&file).is_ok_and(|now| now != input.bytes),
            None => file.exists(),
        }
    }

    fn grade(&self, prompt: &str) -> Result<Result<Vec<usize>, String>, Error> {
        let empty = scratch::Folder::temporary().map_err(Error::Scratch)?;
        let task =
            Task { prompt, folder: empty.path(), server: None, may_edit: false, limit: self.limit };
        Ok(match self.agent.run(&task)?.output {
            Ok(reply) => grade::read(self.case, &reply).map_err(String::from),
            Err(unfinished) => Err(unfinished.to_string()),
        })
    }
}
