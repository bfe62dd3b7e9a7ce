//! `dev`: a stdio server for authors, which bakes the library again whenever it changes.

mod error;
mod watch;

mod relay;

use std::ffi::OsString;
use std::io::{self, BufRead, Read};
use std::path::Path;
use std::sync::mpsc::{SyncSender, sync_channel};

use error::Error;
use relay::Relay;
use skillbake_files::disk::Mode;
use skillbake_files::{disk, scratch};
use skillbake_text::{counted, decode, push_fenced};
use watch::Watch;

use crate::check::{Outcome, RULES};
use crate::config::{self, Config};
use crate::emit::Image;
use crate::gate;
use crate::library::diagnostic::Severity;
use crate::library::selection::{Profile, Selection};
use crate::report::text;
use crate::template::{Template, bake};

/// A longer line goes on in pieces, and the server refuses it.
const MAX_LINE: u64 = 8 << 20;
/// How many diagnostics are shown of a library that fails.
const MAX_SHOWN: usize = 5;

/// What is served until the library has passed once. No library may be empty.
const PLACEHOLDER: &str = "---\nname: library-fails\ndisable-model-invocation: true\n\
    description: Says why this server has no skills yet.\n---\n\n\
    The library has not passed the gate. Run `skillbake check` to see why.\n";

enum Event {
    Line(Vec<u8>),
    InputEnded,
    Checked(Checked),
}

enum Checked {
    Passed(Baked),
    /// With the reason.
    Failed(String),
}

struct Baked {
    executable: Vec<u8>,
    digest: String,
    skills: usize,
}

/// Serves until the input ends. `options` are the server's, and `tell` gets what the author should read.
pub fn serve(
    selection: Selection,
    template: Template,
    options: Vec<OsString>,
    tell: fn(&str),
) -> Result<(), Error> {
    let folder = scratch::Folder::temporary()?;
    let mut relay =
        Relay::new(folder.path().join(format!("server{}", std::env::consts::EXE_SUFFIX)), options);
    let mut watch = Watch::new(&selection.dirs);
    let first = match gate::check(&selection) {
        // A folder that is not there is a slip in the client's config, which no edit will mend.
        Err(error) if !matches!(error, crate::error::Error::Config(_)) => return Err(error.into()),
        outcome => conclude(outcome, &template, &mut watch),
    };
    if matches!(first, Checked::Failed(_)) {
        relay.replace(&placeholder(&folder.path().join("library"), &template)?.executable)?;
    }
    let (events, queue) = sync_channel(1);
    let _ = events.send(Event::Checked(first));
    let from_watch = events.clone();
    std::thread::spawn(move || read_input(&events));
    std::thread::spawn(move || {
        loop {
            watch.wait_for_change();
            let checked = conclude(gate::check(&selection), &template, &mut watch);
            let _ = from_watch.send(Event::Checked(checked));
        }
    });
    let (mut served, mut fault) = (String::new(), None);
    for event in queue {
        match event {
            Event::Line(line) => relay.take(&line)?,
            Event::InputEnded => break,
            Event::Checked(Checked::Passed(baked)) => {
                if fault.take().is_some() || served != baked.digest {
                    tell(&format!("serving {}, {}", counted(baked.skills, "skill"), baked.digest));
                }
                relay.set_fault(None);
                if served != baked.digest {
                    relay.replace(&baked.executable)?;
                    served = baked.digest;
                }
            }
            Event::Checked(Checked::Failed(why)) if fault.as_ref() != Some(&why) => {
                let meanwhile =
                    if served.is_empty() { "no skill" } else { "the last one that passed" };
                let mut message = format!(
                    "skillbake dev: the library fails the gate, so {meanwhile} is served.\n\n"
                );
                tell(&format!("{message}{why}"));
                push_fenced(&mut message, "text", &why);
                relay.set_fault(Some(message));
                fault = Some(why);
            }
            Event::Checked(Checked::Failed(_)) => {}
        }
    }
    relay.stop()
}

/// Whether the library's config names a search model, even if it cannot be used yet.
pub fn has_model(selection: &Selection) -> bool {
    let file = selection
        .dirs
        .first()
        .and_then(|dir| disk::read_within(&dir.join(config::FILE), config::MAX_FILE).ok());
    let text = file.as_deref().and_then(decode::text);
    let config = text.and_then(|(text, _)| Config::parse(&text, RULES).ok());
    config.is_some_and(|config| config.search.model.is_some())
}

fn read_input(events: &SyncSender<Event>) {
    let mut input = io::stdin().lock();
    loop {
        let mut line = Vec::new();
        if !matches!(input.by_ref().take(MAX_LINE).read_until(b'\n', &mut line), Ok(1..)) {
            let _ = events.send(Event::InputEnded);
            return;
        }
        let _ = events.send(Event::Line(line));
    }
}

fn conclude(
    outcome: Result<Outcome, crate::error::Error>,
    template: &Template,
    watch: &mut Watch,
) -> Checked {
    let outcome = match outcome {
        Ok(outcome) => outcome,
        Err(crate::error::Error::Config(diagnostic)) => {
            return Checked::Failed(text::diagnostic(&diagnostic, false));
        }
        Err(other) => return Checked::Failed(other.to_string()),
    };
    watch.add(outcome.inputs());
    let report = &outcome.report;
    if !report.summary.passed {
        let has_errors = report.count(Severity::Error) > 0;
        let failing = report
            .diagnostics
            .iter()
            .filter(|found| found.severity == Severity::Error || !has_errors);
        let shown: String =
            failing.take(MAX_SHOWN).map(|found| text::diagnostic(found, false) + "\n").collect();
        return Checked::Failed(shown + &text::summary(report));
    }
    match baked(outcome, template) {
        Ok(baked) => Checked::Passed(baked),
        Err(error) => Checked::Failed(error.to_string()),
    }
}

fn baked(outcome: Outcome, template: &Template) -> Result<Baked, Error> {
    if outcome.has_model() && !template.build_info.kind.model {
        return Err(Error::NewModel);
    }
    let library = outcome.passed().ok_or(Error::FailsGate)?;
    let mut image = Image::of(&library)?;
    let (blob, manifest) = image.seal(&template.toolchain());
    let executable = bake::bake(
        template.executable(),
        blob,
        bake::Room::new(template.executable(), blob.len()),
    )?;
    Ok(Baked {
        executable,
        digest: manifest.lock.digest.clone(),
        skills: manifest.lock.skills.len(),
    })
}

fn placeholder(folder: &Path, template: &Template) -> Result<Baked, Error> {
    disk::replace(&folder.join("library-fails/SKILL.md"), PLACEHOLDER.as_bytes(), Mode::Plain)?;
    let selection = Selection {
        dirs: vec![folder.into()],
        profile: Some(Profile::Standard),
        ..Selection::default()
    };
    baked(gate::check(&selection)?, template)
}
