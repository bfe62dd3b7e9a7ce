//! Named bearer tokens. The file holds only their hashes: a line is
//! `NAME sha256:HEX [AGENT] [teams=A,B] [expires=TIME]`.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::civil::Date;
use jiff::tz::TimeZone;
use jiff::{Span, Timestamp};
use skillbake_catalog::names;
use skillbake_files::digest::Digest;
use skillbake_files::disk::Mode;
use skillbake_files::{disk, private};
use skillbake_text::decode;

use super::holder::{Holder, Proof};
use crate::call::role::Role;
use crate::call::view::{UnknownRole, View};

/// The most bytes that the file may have, which is room for 40,000 tokens.
pub const MAX_FILE: u64 = 4 << 20;
const EXPIRES: &str = "expires=";
/// A host that knows no teams finds no agent of such a name, and so admits nobody by it.
const TEAMS: &str = "teams=";

/// A file's tokens. One is looked up by its digest, so the time taken tells nothing of any token.
#[derive(Default)]
pub struct Tokens {
    all: Vec<Arc<Holder>>,
    by_name: HashMap<Arc<str>, usize>,
    by_digest: HashMap<Digest, usize>,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Disk(#[from] disk::Error),
    #[error("`{}` has no tokens, or does not exist; add one with the `token` command", .0.display())]
    Empty(PathBuf),
    #[error("`{}` is not UTF-8; save it so", .0.display())]
    NotText(PathBuf),
    /// The line is never quoted: it may hold a token that was pasted in by mistake.
    #[error("`{}`, line {number}: {fault}", path.display())]
    Line { path: PathBuf, number: usize, fault: LineFault },
    #[error("a token's name has up to 64 letters, digits and `-_.@`")]
    Name,
    #[error("`{}` has no token of that name; {help}", path.display())]
    Unknown { path: PathBuf, help: String },
    #[error(
        "--expires takes a length such as `30d` or `12h`, a day such as 2030-06-30, or a time such as 2030-06-30T12:00Z"
    )]
    Expiry,
    #[error("--expires names a time that has passed")]
    Past,
    #[error("the system gives no random bytes: {0}")]
    Random(getrandom::Error),
}

#[derive(Debug, thiserror::Error)]
pub enum LineFault {
    #[error(
        "expected `NAME sha256:HEX`, then an agent, `teams=A,B` and `expires=TIME` if any; the `token` command writes such a line"
    )]
    Form,
    #[error("`expires=` takes a day such as 2030-06-30, or a time such as 2030-06-30T12:00:00Z")]
    Expiry,
    #[error(transparent)]
    Role(UnknownRole),
    #[error("the token is for another agent than --agent names")]
    OtherAgent,
    #[error("the token is for a team that --team does not name")]
    OtherTeam,
    #[error("this name or token is there twice; revoke one, or choose another name")]
    Repeated,
}

impl Tokens {
    /// In the file's order.
    pub fn all(&self) -> &[Arc<Holder>] {
        &self.all
    }

    pub fn named(&self, name: &str) -> Option<&Arc<Holder>> {
        Some(&self.all[*self.by_name.get(name)?])
    }

    pub fn with_digest(&self, digest: Digest) -> Option<&Arc<Holder>> {
        Some(&self.all[*self.by_digest.get(&digest)?])
    }

    fn add(&mut self, digest: Digest, holder: Holder) -> Result<(), LineFault> {
        let had_name = self.by_name.insert(holder.name.clone(), self.all.len()).is_some();
        if had_name || self.by_digest.insert(digest, self.all.len()).is_some() {
            return Err(LineFault::Repeated);
        }
        self.all.push(Arc::new(holder));
        Ok(())
    }
}

/// Reads the file, for a server that serves `served`.
pub fn load(path: &Path, served: View) -> Result<Tokens, Error> {
    // It may be a pipe from a store of secrets.
    let stored = if path.exists() { disk::read_within(path, MAX_FILE)? } else { Vec::new() };
    let tokens = read(path, &stored, served)?;
    if tokens.all.is_empty() { Err(Error::Empty(path.into())) } else { Ok(tokens) }
}

/// The tokens in a file's content, which may be none.
pub fn read(path: &Path, stored: &[u8], served: View) -> Result<Tokens, Error> {
    parse(path, &text(path, stored)?, served, &mut Err)
}

/// Like [`read`], but a token for what is not served only goes to `left_out`, so that it keeps no
/// other from being revoked.
pub fn read_again(
    path: &Path,
    stored: &[u8],
    served: View,
    mut left_out: impl FnMut(Error),
) -> Result<Tokens, Error> {
    parse(path, &text(path, stored)?, served, &mut |error| {
        left_out(error);
        Ok(())
    })
}

/// Makes a token, adds its hash to the file, and returns it.
pub fn issue(
    path: &Path,
    name: &str,
    view: View,
    expires: Option<Timestamp>,
) -> Result<String, Error> {
    let mut random = [0; 32];
    getrandom::fill(&mut random).map_err(Error::Random)?;
    let token = format!("skillbake_{}", Digest(random).hex());
    if !is_name(name) {
        return Err(Error::Name);
    }
    let Role { agent, teams } = view.role();
    let mut role = agent.map_or(String::new(), |agent| format!(" {agent}"));
    if !teams.is_empty() {
        role += &format!(" {TEAMS}{}", teams.join(","));
    }
    let expires = expires.map_or(String::new(), |time| format!(" {EXPIRES}{time:.0}"));
    edit(path, |old| {
        let gap = if old.is_empty() || old.ends_with('\n') { "" } else { "\n" };
        let new = format!("{old}{gap}{name} {}{role}{expires}\n", Digest::of(token.as_bytes()));
        parse(path, &new, View::whole(view.catalog), &mut Err)?;
        Ok(new)
    })?;
    Ok(token)
}

/// Takes a token's line out, even if another line is faulty. Returns what is left.
pub fn revoke(path: &Path, name: &str) -> Result<String, Error> {
    if !path.exists() {
        return Err(Error::Empty(path.into()));
    }
    edit(path, |old| {
        let lines = old.split_inclusive('\n');
        let new: String = lines.filter(|line| words(line).first() != Some(&name)).collect();
        if new.len() < old.len() {
            return Ok(new);
        }
        // A line of one word may be a token that was pasted in.
        let known = old.lines().map(words).filter(|words| words.len() > 1).map(|words| words[0]);
        let help = names::suggestion(name, known).unwrap_or("`token --list` shows them".into());
        Err(Error::Unknown { path: path.into(), help })
    })
}

/// The time that `--expires` means.
pub fn expiry(written: &str) -> Result<Timestamp, Error> {
    let now = Timestamp::now();
    let from_now =
        |span: Span| Some(now.to_zoned_datetime(TimeZone::UTC).checked_add(span).ok()?.timestamp());
    let time = moment(written).or_else(|| from_now(written.parse().ok()?)).ok_or(Error::Expiry)?;
    if time <= now { Err(Error::Past) } else { Ok(time) }
}

fn edit(path: &Path, change: impl Fn(&str) -> Result<String, Error>) -> Result<String, Error> {
    disk::refuse_special(path)
        .and_then(|()| private::create_folder(disk::folder_of(path)))
        .map_err(|error| disk::Error::new("write", path, error))?;
    let _guard = disk::lock(path)?;
    let stored = disk::read_if_there_within(path, MAX_FILE)?.unwrap_or_default();
    let new = change(&text(path, &stored)?)?;
    disk::rewrite(path, &decode::stored_like(&stored, &new), Mode::Private)?;
    Ok(new)
}

fn text(path: &Path, stored: &[u8]) -> Result<String, Error> {
    let (text, _) = decode::text(stored).ok_or_else(|| Error::NotText(path.into()))?;
    Ok(decode::unify_newlines(&text))
}

fn words(line: &str) -> Vec<&str> {
    line.split('#').next().unwrap_or_default().split_whitespace().collect()
}

/// `unserved` decides on a token for a team or an agent that is not served.
fn parse(
    path: &Path,
    text: &str,
    served: View,
    unserved: &mut dyn FnMut(Error) -> Result<(), Error>,
) -> Result<Tokens, Error> {
    let mut tokens = Tokens::default();
    for (words, number) in text.lines().map(words).zip(1..).filter(|(words, _)| !words.is_empty()) {
        let bad = |fault| Error::Line { path: path.into(), number, fault };
        match parse_line(words, served) {
            Ok((digest, holder)) => tokens.add(digest, holder).map_err(bad)?,
            Err(fault @ (LineFault::Role(_) | LineFault::OtherAgent | LineFault::OtherTeam)) => {
                unserved(bad(fault))?
            }
            Err(fault) => return Err(bad(fault)),
        }
    }
    Ok(tokens)
}

fn parse_line(mut words: Vec<&str>, served: View) -> Result<(Digest, Holder), LineFault> {
    let expires = match words.pop_if(|last| last.starts_with(EXPIRES)) {
        Some(word) => Some(moment(&word[EXPIRES.len()..]).ok_or(LineFault::Expiry)?),
        None => None,
    };
    let teams = words.pop_if(|last| last.starts_with(TEAMS)).map(|word| &word[TEAMS.len()..]);
    let (name, digest, agent) = match words[..] {
        [name, digest] => (name, digest, None),
        [name, digest, agent] => (name, digest, Some(agent)),
        _ => return Err(LineFault::Form),
    };
    let digest =
        digest.strip_prefix("sha256:").and_then(Digest::from_hex).ok_or(LineFault::Form)?;
    if !is_name(name) {
        return Err(LineFault::Form);
    }
    let (view, proof) = (narrowed(served, agent, teams)?, Proof::Token(digest));
    Ok((digest, Holder { name: name.into(), subject: None, view, expires, proof }))
}

/// A token can only narrow what the host serves.
fn narrowed(served: View, agent: Option<&str>, teams: Option<&str>) -> Result<View, LineFault> {
    let limit = served.role();
    let mut role = limit.clone();
    if let Some(agent) = agent {
        role.agent = Some(agent.into());
    }
    if let Some(teams) = teams {
        role.teams = teams.split(',').map(String::from).collect();
    }
    let view = View::of(served.catalog, &role).map_err(LineFault::Role)?;
    if served.agent.is_some() && view.agent != served.agent {
        return Err(LineFault::OtherAgent);
    }
    if !limit.covers(&view.role()) {
        return Err(LineFault::OtherTeam);
    }
    Ok(view)
}

/// A time with its offset, or the end of a day in UTC.
fn moment(written: &str) -> Option<Timestamp> {
    if written.contains([':', 'T', 't']) {
        return written.parse().ok();
    }
    let next_day = written.parse::<Date>().ok()?.tomorrow().ok()?;
    Some(next_day.to_zoned_datetime(TimeZone::UTC).ok()?.timestamp())
}

fn is_name(name: &str) -> bool {
    (1..=64).contains(&name.chars().count())
        && name.chars().all(|c| c.is_alphanumeric() || "-_.@".contains(c))
}
