//! Named bearer tokens. The file holds only their hashes: a line is `NAME sha256:HEX [AGENT]`.

use std::path::Path;
use std::sync::Arc;

use skillbake_tables::digest::Digest;
use subtle::ConstantTimeEq;

use crate::disk::{self, Mode};
use crate::route::View;

pub struct Token {
    pub name: Arc<str>,
    /// What its holder may see.
    pub view: View,
    digest: String,
}

/// Reads the file, for a server that serves `served`.
pub fn load(path: &Path, served: View) -> Result<Vec<Token>, String> {
    let tokens = parse(path, &text(path)?, served)?;
    let none = || {
        format!(
            "`{}` has no tokens, or does not exist; add one with the `token` command",
            path.display()
        )
    };
    if tokens.is_empty() { Err(none()) } else { Ok(tokens) }
}

/// Makes a token, adds its hash to the file, and returns it.
pub fn issue(path: &Path, name: &str, view: View) -> Result<String, String> {
    let mut random = [0; 32];
    getrandom::fill(&mut random)
        .map_err(|error| format!("the system gives no random bytes: {error}"))?;
    let token = format!("skillbake_{}", Digest(random).hex());
    let old = text(path)?;
    let agent = view.agent.map_or(String::new(), |agent| format!(" {}", view.name(agent)));
    let gap = if old.is_empty() || old.ends_with('\n') { "" } else { "\n" };
    let new = format!("{old}{gap}{name} {}{agent}\n", Digest::of(token.as_bytes()));
    if !is_name(name) {
        return Err("a token's name has up to 64 letters, digits and `-_.@`".into());
    }
    parse(path, &new, View::whole(view.catalog))?;
    let real = std::fs::canonicalize(path).unwrap_or(path.into());
    disk::replace(&real, new.as_bytes(), Mode::Like(&real)).map(|()| token)
}

/// Every token is compared, each in constant time.
pub fn find<'t>(known: &'t [Token], given: &str) -> Option<&'t Token> {
    let digest = Digest::of(given.as_bytes()).hex();
    known.iter().fold(None, |found, token| {
        if token.digest.as_bytes().ct_eq(digest.as_bytes()).into() { Some(token) } else { found }
    })
}

fn text(path: &Path) -> Result<String, String> {
    let bytes = disk::read(path)?.unwrap_or_default();
    String::from_utf8(disk::decode(&bytes).into())
        .map_err(|_| format!("`{}` is not UTF-8; save it so", path.display()))
}

fn parse(path: &Path, text: &str, served: View) -> Result<Vec<Token>, String> {
    let mut tokens: Vec<Token> = Vec::new();
    for (line, number) in text.replace("\r\n", "\n").split(['\n', '\r']).zip(1..) {
        // The line is never quoted: it may hold a token that was pasted in by mistake.
        let bad = |cause: &str| format!("`{}`, line {number}: {cause}", path.display());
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
        let digest = digest.ok_or_else(|| bad("expected `NAME sha256:HEX`, then an agent if any; the `token` command writes such a line"))?.to_lowercase();
        let view = agent
            .map_or(Ok(served), |agent| View::of_agent(served.catalog, agent))
            .map_err(|cause| bad(&cause))?;
        if served.agent.is_some() && view.agent != served.agent {
            return Err(bad("the token is for another agent than --agent names"));
        }
        if tokens.iter().any(|token| *token.name == *name || token.digest == digest) {
            return Err(bad(
                "this name or token is there twice; remove one, or choose another name",
            ));
        }
        tokens.push(Token { name: name.into(), view, digest });
    }
    Ok(tokens)
}

fn is_name(name: &str) -> bool {
    (1..=64).contains(&name.chars().count())
        && name.chars().all(|c| c.is_alphanumeric() || "-_.@".contains(c))
}
