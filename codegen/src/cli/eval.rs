//! `eval`: says what it is going to cost, asks, and reports.

use std::io::{self, BufRead};
use std::time::Duration;

use anyhow::{Result, bail};
use skillbake_exit::ExitStatus;
use skillbake_text::counted;

use super::args::{DiffFormat, Eval};
use super::{check, terminal};
use crate::check::CheckedLibrary;
use crate::commands::diff::revision;
use crate::commands::eval::{Agent, Plan, Request, Side};
use crate::gate;
use crate::library::selection::Selection;
use crate::template::{Finder, ServerCode, Wanted};

pub fn eval(options: Eval, code: &ServerCode) -> Result<ExitStatus> {
    let agent = match (options.client, &options.command) {
        (Some(client), _) => Agent::of_client(client, options.agent_options)?,
        (None, line) => {
            Agent::of_command(line.as_deref().unwrap_or_default(), options.agent_options)?
        }
    };
    let library = &options.of.library;
    let selection =
        Selection { dirs: vec![library.clone()], profile: options.profile, ..Selection::default() };
    let Some(current) = passed(&selection)? else { return Ok(ExitStatus::Failure) };
    let mut against = None;
    if let Some(given) = &options.against {
        let exported = revision::export(given, library)?;
        if !exported.library.is_dir() {
            bail!(
                "`{given}` has no `{}`; leave --against out to compare with no skills",
                library.display()
            );
        }
        let Some(earlier) =
            passed(&Selection { dirs: vec![exported.library.clone()], ..selection })?
        else {
            terminal::note(&format!(
                "those errors are in the library at `{given}`; name a revision that passes"
            ));
            return Ok(ExitStatus::Failure);
        };
        against = Some((exported.commit.clone(), Side::new(earlier)?));
    }
    let (name, limit) = (agent.name(), Duration::from_secs(options.timeout.into()));
    let request = Request {
        skills: &options.skills,
        agent,
        against,
        runs: options.runs.into(),
        limit,
        is_forced: options.force,
    };
    let mut plan = Plan::new(current, request)?;
    let size = plan.size();
    let of_what = format!("{} of {}", counted(size.cases, "case"), counted(size.skills, "skill"));
    if size.runs == 0 {
        terminal::note(&format!(
            "nothing has changed for {of_what}, so no run is made; --force makes them again"
        ));
    } else {
        let mut cost = format!("{of_what}: {} of {name}", counted(size.runs, "run"));
        if size.gradings > 0 {
            cost += &format!(", and up to {} more to grade them", size.gradings);
        }
        cost += &format!(", at your cost and of up to {} s each", limit.as_secs());
        if size.kept > 0 {
            cost += &format!("; {} kept from earlier", counted(size.kept, "run"));
        }
        terminal::note(&cost);
        if !options.yes {
            confirm()?;
        }
        let wanted = Wanted {
            model: plan.has_model(),
            folder: options.templates.as_deref(),
            ..Wanted::default()
        };
        plan.prepare(&Finder::new(wanted, code, terminal::note)?.templates()?[0])?;
    }
    let mut started = 0;
    let report = plan.run(|skill| {
        started += 1;
        terminal::step(&format!("run {started} of {}: {skill}", size.runs));
    })?;
    terminal::print(&match options.format {
        DiffFormat::Text => report.to_text(),
        DiffFormat::Markdown => report.to_markdown(),
        DiffFormat::Json => report.to_json(),
    })?;
    Ok(report.status())
}

fn passed(selection: &Selection) -> Result<Option<CheckedLibrary>> {
    let outcome = gate::check(selection)?;
    if !outcome.report.summary.passed {
        check::note_errors(&outcome.report);
    }
    Ok(outcome.passed())
}

fn confirm() -> Result<()> {
    terminal::note("Go on? [y/N]");
    let answer = io::stdin().lock().lines().next().transpose()?.unwrap_or_default();
    if !["y", "yes"].contains(&answer.trim().to_lowercase().as_str()) {
        bail!("nothing was run; answer `y`, or pass --yes");
    }
    Ok(())
}
