//! `serve --http` and `token`.

use std::net::{Ipv4Addr, SocketAddr};
use std::path::Path;

use anyhow::{Result, anyhow, bail};
use axum::http::Uri;
use skillbake_exit::ExitStatus;
use skillbake_files::digest::Digest;
use skillbake_files::disk;

use super::args::{self, Serve, Token};
use super::output::{finish, note};
use crate::call::view::{Caller, View};
use crate::http;
use crate::http::auth::sign_in::{self, SignIn};
use crate::http::auth::tokens;
use crate::mcp::route::Server;

const USUAL_CONNECTIONS: usize = 1000;
const USUAL_GROUPS_CLAIM: &str = "groups";
const MIN_SIGNING_KEY: usize = 32;
const MAX_SIGNING_KEY: u64 = 64 << 10;

const SOON: &str = "a running host takes that in within five seconds";

pub fn serve(server: Server, caller: Caller, address: &str, options: &Serve) -> Result<ExitStatus> {
    // No name is looked up: a static executable has no resolver to rely on.
    let port = address
        .trim_start_matches("localhost")
        .trim_start_matches(':')
        .parse()
        .map(|port: u16| SocketAddr::from((Ipv4Addr::LOCALHOST, port)));
    let address = port.or(address.parse()).map_err(|_| {
        anyhow!("`{address}` is not an address; give a port, or IP:PORT as in 127.0.0.1:8080")
    })?;
    if !address.ip().is_loopback() && options.tokens.is_none() && options.sign_in.issuer.is_none() {
        bail!(
            "{address} can be reached from other machines, so it needs --issuer URL or --tokens FILE; the `token` command makes such a file"
        );
    }
    server.recorder.check_writable().map_err(|refusal| anyhow!(refusal.message))?;
    let known =
        options.tokens.as_deref().map(|file| tokens::load(file, caller.view)).transpose()?;
    let mut hosts = options.allow_host.clone();
    hosts.extend(options.public_url.as_deref().map(host_of).transpose()?);
    let audience = options.sign_in.audience.as_deref().filter(|it| it.starts_with("https://"));
    hosts.extend(audience.and_then(|address| host_of(address).ok()));
    let credentials = http::Credentials {
        tokens: known.unwrap_or_default(),
        signing_key: options.sign_in.signing_key.as_deref().map(signing_key).transpose()?,
        sign_in: sign_in(&options.sign_in, caller.view)?,
    };
    let options = http::Options {
        address,
        tokens_file: options.tokens.clone(),
        public_url: options.public_url.as_ref().map(|url| url.trim_end_matches('/').into()),
        hosts,
        max_connections: options.max_connections.map_or(USUAL_CONNECTIONS, |most| most as usize),
    };
    http::serve(server, caller, options, credentials, |address| {
        note(&format!("listening on http://{address}; MCP is at /mcp, and a web page at /"))
    })?;
    Ok(ExitStatus::Success)
}

fn sign_in(options: &args::SignIn, served: View) -> Result<Option<SignIn>> {
    let (Some(issuer), Some(audience)) = (&options.issuer, &options.audience) else {
        return Ok(None);
    };
    let settings = sign_in::Settings {
        issuer: issuer.clone(),
        audience: audience.clone(),
        keys_file: options.jwks.clone(),
        groups_claim: options.groups_claim.clone().unwrap_or(USUAL_GROUPS_CLAIM.into()),
        scopes: options.require_scope.clone(),
        client_id: options.client_id.clone(),
    };
    settings.validate()?;
    Ok(Some(SignIn::new(settings, served)?))
}

fn signing_key(file: &Path) -> Result<Digest> {
    let content = disk::read_within(file, MAX_SIGNING_KEY)?;
    let key = content.trim_ascii();
    if key.len() < MIN_SIGNING_KEY {
        bail!(
            "`{}` has fewer than {MIN_SIGNING_KEY} bytes; `openssl rand -hex 32` makes a key",
            file.display()
        );
    }
    Ok(Digest::of(key))
}

pub fn token(view: View, options: &Token) -> Result<ExitStatus> {
    let (file, whole) = (&options.tokens, View::whole(view.catalog));
    let Some(name) = &options.name else { return list(file, whole) };
    if options.revoke {
        let left = tokens::revoke(file, name)?;
        if let Err(fault) = tokens::read_again(file, left.as_bytes(), whole, drop) {
            bail!(
                "the line of `{name}` is gone, but a running host keeps the token until this is mended: {fault}"
            );
        }
        return finish(&format!("revoked `{name}`; {SOON}\n"));
    }
    let expires = options.expires.as_deref().map(tokens::expiry).transpose()?;
    let token = tokens::issue(file, name, view, expires)?;
    note(&format!("added the hash to {}; {SOON}. The token is shown only now:", file.display()));
    finish(&format!("{token}\n"))
}

fn list(file: &Path, whole: View) -> Result<ExitStatus> {
    let known = tokens::read(file, &disk::read_within(file, tokens::MAX_FILE)?, whole)?;
    let width = known.all().iter().map(|token| token.name.chars().count()).max().unwrap_or(0);
    let mut out = String::new();
    for token in known.all() {
        let scope = token.view.role();
        let life = match token.expires {
            Some(time) if token.has_expired() => format!("expired at {time}"),
            Some(time) => format!("expires at {time}"),
            None => "never expires".into(),
        };
        out += &format!("{:width$}  {scope}, {life}\n", token.name);
    }
    finish(if out.is_empty() { "no tokens\n" } else { &out })
}

fn host_of(public_url: &str) -> Result<String> {
    let parsed = public_url.parse::<Uri>().ok();
    let is_web =
        parsed.as_ref().is_some_and(|url| matches!(url.scheme_str(), Some("http" | "https")));
    match parsed.as_ref().and_then(Uri::host) {
        Some(host) if is_web && !public_url.contains(['@', '?', '#', '$', '{', '"', '\\']) => {
            Ok(host.into())
        }
        _ => bail!(
            "--public-url takes an address such as https://skills.example.com, with no credential or query in it"
        ),
    }
}
