//! Named bearer tokens. The file holds only their hashes: a line is `NAME sha256:HEX [AGENT]`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use skillbake_tables::decode;
use skillbake_tables::digest::Digest;
use subtle::ConstantTimeEq;

use crate::view::{UnknownAgent, View};
use skillbake_tables::disk::{self, Mode};

pub struct Token {
    pub name: Arc<str>,
    /// What its holder may see.
    pub view: View,
    digest: String,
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
    #[error("the system gives no random bytes: {0}")]
    Random(getrandom::Error),
}

#[derive(Debug, thiserror::Error)]
pub enum LineFault {
    #[error(
        "expected `NAME sha256:HEX`, then an agent if any; the `token` command writes such a line"
    )]
    Form,
    #[error(transparent)]
    Agent(UnknownAgent),
    #[error("the token is for another agent than --agent names")]
    OtherAgent,
    #[error("this name or token is there twice; remove one, or choose another name")]
    Repeated,
}

/// Reads the file, for a server that serves `served`.
pub fn load(path: &Path, served: View) -> Result<Vec<Token>, Error> {
    // It may be a pipe from a store of secrets.
    let stored = if path.exists() { disk::read(path)? } else { Vec::new() };
    let tokens = parse(path, &text(path, &stored)?, served)?;
    if tokens.is_empty() { Err(Error::Empty(path.into())) } else { Ok(tokens) }
}

/// Makes a token, adds its hash to the file, and returns it.
pub fn issue(path: &Path, name: &str, view: View) -> Result<String, Error> {
    let mut random = [0; 32];
    getrandom::fill(&mut random).map_err(Error::Random)?;
    let token = format!("skillbake_{}", Digest(random).hex());
    if !is_name(name) {
        return Err(Error::Name);
    }
    disk::refuse_special(path).map_err(|error| disk::Error::new("write", path, error))?;
    let _guard = disk::lock(path)?;
    let stored = disk::read_if_there(path)?.unwrap_or_default();
    let old = text(path, &stored)?;
    let agent = view.agent.map_or(String::new(), |agent| format!(" {}", view.name(agent)));
    let gap = if old.is_empty() || old.ends_with('\n') { "" } else { "\n" };
    let new = format!("{old}{gap}{name} {}{agent}\n", Digest::of(token.as_bytes()));
    parse(path, &new, View::whole(view.catalog))?;
    disk::rewrite(path, &decode::stored_like(&stored, &new), Mode::Plain)?;
    Ok(token)
}

/// Every token is compared, each in constant time.
pub fn find<'t>(known: &'t [Token], given: &str) -> Option<&'t Token> {
    let digest = Digest::of(given.as_bytes()).hex();
    known.iter().fold(None, |found, token| {
        if token.digest.as_bytes().ct_eq(digest.as_bytes()).into() { Some(token) } else { found }
    })
}

fn text(path: &Path, stored: &[u8]) -> Result<String, Error> {
    let (text, _) = decode::text(stored).ok_or_else(|| Error::NotText(path.into()))?;
    Ok(decode::unify_newlines(&text))
}

fn parse(path: &Path, text: &str, served: View) -> Result<Vec<Token>, Error> {
    let mut tokens: Vec<Token> = Vec::new();
    for (line, number) in text.lines().zip(1..) {
        let bad = |fault| Error::Line { path: path.into(), number, fault };
        let words: Vec<_> = line.split('#').next().unwrap_or_default().split_whitespace().collect();
        let (name, digest, agent) = match words[..] {
            [] => continue,
            [name, digest] => (name, digest, None),
            [name, digest, agent] => (name, digest, Some(agent)),
            _ => ("", "", None),
        };
        let digest = digest.strip_prefix("sha256:").filter(|hex| {
            hex.len() == 64 && hex.bytes().all(|b| b.is_ascii_hexdigit()) && is_name(name)
        });
        let digest = digest.ok_or_else(|| bad(LineFault::Form))?.to_lowercase();
        let view = agent
            .map_or(Ok(served), |agent| View::of_agent(served.catalog, agent))
            .map_err(|cause| bad(LineFault::Agent(cause)))?;
        if served.agent.is_some() && view.agent != served.agent {
            return Err(bad(LineFault::OtherAgent));
        }
        if tokens.iter().any(|token| *token.name == *name || token.digest == digest) {
            return Err(bad(LineFault::Repeated));
        }
        tokens.push(Token { name: name.into(), view, digest });
    }
    Ok(tokens)
}

fn is_name(name: &str) -> bool {
    (1..=64).contains(&name.chars().count())
        && name.chars().all(|c| c.is_alphanumeric() || "-_.@".contains(c))
}
