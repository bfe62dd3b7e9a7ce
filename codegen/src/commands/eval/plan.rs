//! Which runs are still to be made, and the making of them.

use std::path::Path;
use std::time::Duration;

use skillbake_catalog::evals::{Score, Summary};
use skillbake_catalog::names;
use skillbake_text::{one_line, shorten};

use super::agent::Agent;
use super::attempt::{Attempt, Finished};
use super::case;
use super::error::Error;
use super::report::{Compared, Report, Runs, SkillReport};
use super::side::Side;
use super::store::Store;
use crate::check::CheckedLibrary;
use crate::check::mask::Mask;
use crate::library::calendar;
use crate::library::evals::Key;
use crate::library::selection::Selection;
use crate::parse::Library;
use crate::template::Template;

const MAX_QUOTED: usize = 300;

pub struct Request<'r> {
    /// Names or folders. None is every skill that has cases.
    pub skills: &'r [String],
    pub agent: Agent,
    /// A commit's id, and the library as it was there.
    pub against: Option<(String, Side)>,
    /// For each case and side.
    pub runs: usize,
    pub limit: Duration,
    /// Whether the runs that were kept are made again.
    pub is_forced: bool,
}

pub struct Plan<'p> {
    request: Request<'p>,
    current: Side,
    store: Store,
    /// Each skill's result, with no scores yet, and its cases.
    skills: Vec<(Summary, Vec<Compared>)>,
}

/// How much a plan has to do.
pub struct Size {
    pub skills: usize,
    pub cases: usize,
    pub runs: usize,
    /// The most runs that grading adds.
    pub gradings: usize,
    /// The runs that earlier ones spare.
    pub kept: usize,
}

impl<'p> Plan<'p> {
    pub fn new(checked: CheckedLibrary, request: Request<'p>) -> Result<Self, Error> {
        let store = Store::of(&checked.library.setup.layers[0].root.disk);
        let lock = checked.lock();
        let mut kept = store.read()?;
        if request.is_forced {
            kept.runs.clear();
        }
        let current = Side::new(checked)?;
        let (library, agent) = (&current.checked.library, request.agent.digest());
        let mut skills = Vec::new();
        for at in choose(library, request.skills)? {
            let (skill, name) = (&library.entries[at], &library.entries[at].name);
            let cases = case::read(&skill.origin)?;
            if cases.is_empty() && !request.skills.is_empty() {
                return Err(Error::NoCases(format!("`{name}` has no case")));
            }
            let other = request.against.as_ref().map(|(_, side)| side.digest_for(name));
            let served = [Some(current.digest_for(name)), other];
            let compare = |case: case::Case| {
                let sides = served.clone().map(|served| {
                    let key = Key {
                        skill: name.clone(),
                        case: case.digest.clone(),
                        agent: agent.clone(),
                        served,
                    };
                    let earlier = kept.runs.iter().find(|series| series.key == key);
                    let finished = earlier.map_or(Vec::new(), |series| series.runs.clone());
                    Runs { key, finished, unfinished: Vec::new(), failed_answer: None }
                });
                Compared { case, sides }
            };
            let summary = Summary {
                skill: name.clone(),
                digest: lock.skills[name].digest.clone(),
                client: request.agent.name(),
                date: calendar::today()?.to_string(),
                against: request.against.as_ref().map(|(commit, _)| commit.clone()),
                with: Score::default(),
                other: Score::default(),
                failed_cases: 0,
                model_graded: false,
            };
            skills.push((summary, Vec::from_iter(cases.into_iter().map(compare))));
        }
        skills.retain(|(_, cases)| !cases.is_empty());
        if skills.is_empty() {
            return Err(Error::NoCases("no skill has a case".into()));
        }
        Ok(Self { request, current, store, skills })
    }

    pub fn size(&self) -> Size {
        let mut size = Size { skills: self.skills.len(), cases: 0, runs: 0, gradings: 0, kept: 0 };
        for compared in self.skills.iter().flat_map(|(_, cases)| cases) {
            size.cases += 1;
            for side in &compared.sides[..distinct_sides(compared)] {
                let missing = self.request.runs.saturating_sub(side.finished.len());
                size.runs += missing;
                size.gradings += if compared.case.is_model_graded() { missing } else { 0 };
                size.kept += side.finished.len();
            }
        }
        size
    }

    pub fn has_model(&self) -> bool {
        self.sides().any(|side| side.checked.library.setup.model.is_some())
    }

    /// It is needed only if there are runs to make.
    pub fn prepare(&mut self, template: &Template) -> Result<(), Error> {
        self.sides().try_for_each(|side| side.bake(template))?;
        self.request.agent.learn_own_servers()
    }

    /// `starting` is told each run's skill. The sides take turns, so that a model's drift hits both.
    pub fn run(self, mut starting: impl FnMut(&str)) -> Result<Report, Error> {
        let Self { request, current, store, skills } = self;
        // An interrupted run must leave none of the earlier ones, which may be another model's.
        if request.is_forced {
            let sides = skills.iter().flat_map(|(_, cases)| cases).flat_map(|case| &case.sides);
            store.forget(&Vec::from_iter(sides.map(|side| &side.key)))?;
        }
        let mask = Mask::of_library(&current.checked.library, &Selection::default());
        let printable = |text: &str| {
            shorten(&one_line(&mask.printable(&one_line(text))), MAX_QUOTED).into_owned()
        };
        let sides = [Some(&current), request.against.as_ref().map(|(_, side)| side)];
        let mut reports = Vec::new();
        for (summary, mut cases) in skills {
            let mut has_new_runs = false;
            for round in 0..request.runs {
                for compared in &mut cases {
                    let distinct = distinct_sides(compared);
                    for (runs, side) in compared.sides.iter_mut().zip(sides).take(distinct) {
                        if runs.finished.len() + runs.unfinished.len() > round {
                            continue;
                        }
                        starting(&summary.skill);
                        let (agent, limit) = (&request.agent, request.limit);
                        let attempt = Attempt {
                            agent,
                            skill: &summary.skill,
                            case: &compared.case,
                            side,
                            limit,
                        };
                        has_new_runs |= make(&attempt, runs, &store)?;
                    }
                    if distinct == 1 {
                        compared.sides[1].finished = compared.sides[0].finished.clone();
                    }
                }
            }
            let mut report = SkillReport::of(summary, &cases, printable);
            if !has_new_runs {
                keep_date(&mut report.summary, &store.read()?.results);
            }
            if report.difference.is_some() {
                let keys =
                    Vec::from_iter(cases.iter().flat_map(|it| &it.sides).map(|side| &side.key));
                store.set_result(&report.summary, &keys)?;
            }
            reports.push(report);
        }
        Ok(Report { skills: reports })
    }

    fn sides(&self) -> impl Iterator<Item = &Side> {
        [&self.current].into_iter().chain(self.request.against.as_ref().map(|(_, side)| side))
    }
}

/// Says whether the run came to a result.
fn make(attempt: &Attempt<'_>, runs: &mut Runs, store: &Store) -> Result<bool, Error> {
    let Finished { run, answer } = match attempt.make()? {
        Ok(finished) => finished,
        Err(cause) => {
            runs.unfinished.push(cause.to_string());
            return Ok(false);
        }
    };
    if !run.unmet.is_empty() {
        runs.failed_answer = Some(answer);
    }
    runs.finished.push(run);
    store.set_runs(&runs.key, &runs.finished)?;
    Ok(true)
}

/// A skill that has not changed since the revision is run only once.
fn distinct_sides(compared: &Compared) -> usize {
    if compared.sides[0].key == compared.sides[1].key { 1 } else { 2 }
}

/// A result that is made of kept runs alone is no newer than the last one.
fn keep_date(result: &mut Summary, earlier: &[Summary]) {
    let same = earlier.iter().filter(|it| it.skill == result.skill && it.client == result.client);
    if let Some(last) = same.map(|it| &it.date).max() {
        result.date.clone_from(last);
    }
}

fn choose(library: &Library, wanted: &[String]) -> Result<Vec<usize>, Error> {
    let skills = library.skills();
    if wanted.is_empty() {
        return Ok((0..skills.len()).filter(|at| !skills[*at].user_only).collect());
    }
    let mut chosen = Vec::new();
    for word in wanted {
        let in_folder = || {
            let folder =
                Path::new(word).canonicalize().ok().filter(|it| it.join("SKILL.md").is_file())?;
            skills.iter().position(|skill| skill.with_copies().any(|it| it.origin.disk == folder))
        };
        let Some(at) = library.index.named(word).filter(|at| *at < skills.len()).or_else(in_folder)
        else {
            let usual = "give a skill's name or its folder, and name the library with --library";
            let hint = names::suggestion(word, library.skill_names()).unwrap_or(usual.into());
            return Err(Error::UnknownSkill { name: word.clone(), hint });
        };
        if skills[at].user_only {
            return Err(Error::UserOnly(skills[at].name.clone()));
        }
        chosen.push(at);
    }
    chosen.sort_unstable();
    chosen.dedup();
    Ok(chosen)
}
