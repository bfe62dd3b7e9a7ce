//! Fetches an issuer's keys, from where its metadata says that they are.

use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use serde::Deserialize;
use skillbake_files::disk;
use skillbake_text::{shorten, visible};
use ureq::tls::{PemItem, RootCerts, TlsConfig};

use super::keys::{self, Key, MAX_KEYS_FILE, NoKeys};
use super::settings::secure_origin;
use crate::process;

const TIMEOUT: Duration = Duration::from_secs(4);
/// It names the certificates to trust in place of Mozilla's, as it does for OpenSSL.
const ROOTS_VARIABLE: &str = "SSL_CERT_FILE";
const MAX_ROOTS_FILE: u64 = 16 << 20;
const MAX_QUOTED: usize = 200;

pub struct Discovery {
    issuer: String,
    agent: ureq::Agent,
    token_endpoint: Mutex<Option<String>>,
}

#[derive(Deserialize)]
struct Metadata {
    issuer: String,
    jwks_uri: String,
    token_endpoint: Option<String>,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot fetch {address}: {cause}; a host that has no way out takes --jwks FILE")]
    Unreachable { address: String, cause: ureq::Error },
    #[error(
        "the certificate of {address} is not trusted ({cause}); name your company's authorities in {ROOTS_VARIABLE}"
    )]
    Untrusted { address: String, cause: String },
    #[error(
        "{0} publishes no OpenID or OAuth metadata with a `jwks_uri`; give --issuer exactly as the tokens have it in `iss`"
    )]
    NoMetadata(String),
    #[error("the issuer calls itself `{0}`; give --issuer exactly so")]
    OtherName(String),
    #[error("the issuer's `jwks_uri` is not an https:// address; pass its keys as --jwks FILE")]
    Insecure,
    #[error("{address} {fault}")]
    Keys { address: String, fault: NoKeys },
    #[error("{ROOTS_VARIABLE}: {0}")]
    RootsFile(#[from] disk::Error),
    #[error("the file that {ROOTS_VARIABLE} names holds no certificate in PEM")]
    NoRoots,
}

impl Error {
    /// Whether the same settings may work later.
    pub fn may_pass(&self) -> bool {
        matches!(self, Self::Unreachable { .. })
    }
}

impl Discovery {
    pub fn new(issuer: &str) -> Result<Self, Error> {
        process::resolve_without_plugins();
        let roots = match std::env::var_os(ROOTS_VARIABLE).filter(|file| !file.is_empty()) {
            Some(file) => roots_in(Path::new(&file))?,
            None => RootCerts::WebPki,
        };
        let tls = TlsConfig::builder()
            .unversioned_rustls_crypto_provider(Arc::new(rustls_graviola::default_provider()))
            .root_certs(roots);
        let mut config = ureq::Agent::config_builder()
            .tls_config(tls.build())
            .timeout_global(Some(TIMEOUT))
            .max_idle_connections(0)
            .https_only(true);
        // Such an issuer is on loopback, which neither a redirect nor a proxy may leave.
        if issuer.starts_with("http://") {
            config = config.https_only(false).max_redirects(0).proxy(None);
        }
        let agent = config.build().into();
        Ok(Self { issuer: issuer.into(), agent, token_endpoint: Mutex::default() })
    }

    pub fn fetch(&self) -> Result<Vec<Key>, Error> {
        let Metadata { issuer, jwks_uri, token_endpoint } = self.metadata()?;
        if issuer != self.issuer {
            return Err(Error::OtherName(quotable(&issuer)));
        }
        secure_origin(&jwks_uri).ok_or(Error::Insecure)?;
        *self.token_endpoint.lock().unwrap_or_else(PoisonError::into_inner) = token_endpoint;
        keys::read(&self.get(&jwks_uri)?)
            .map_err(|fault| Error::Keys { address: quotable(&jwks_uri), fault })
    }

    /// As the last fetch found it.
    pub fn token_endpoint(&self) -> Option<String> {
        self.token_endpoint.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// OpenID Connect puts its well-known name after the issuer's path, and RFC 8414 before it.
    fn metadata(&self) -> Result<Metadata, Error> {
        let issuer = self.issuer.trim_end_matches('/');
        let origin = secure_origin(issuer).unwrap_or_default();
        let path = issuer.strip_prefix(&origin).unwrap_or_default();
        for address in [
            format!("{issuer}/.well-known/openid-configuration"),
            format!("{origin}/.well-known/oauth-authorization-server{path}"),
        ] {
            match self.get(&address).map(|body| serde_json::from_slice(&body)) {
                Ok(Ok(metadata)) => return Ok(metadata),
                Ok(Err(_))
                | Err(Error::Unreachable { cause: ureq::Error::StatusCode(400..=404), .. }) => {}
                Err(error) => return Err(error),
            }
        }
        Err(Error::NoMetadata(self.issuer.clone()))
    }

    fn get(&self, address: &str) -> Result<Vec<u8>, Error> {
        let reply = self.agent.get(address).header("accept", "application/json").call();
        let body = reply.and_then(|mut reply| {
            reply.body_mut().with_config().limit(MAX_KEYS_FILE).read_to_vec()
        });
        body.map_err(|cause| {
            let (address, words) = (quotable(address), cause.to_string());
            // rustls's error arrives inside an `io::Error`.
            match words.split_once("invalid peer certificate: ") {
                Some((_, fault)) => Error::Untrusted { address, cause: quotable(fault) },
                None => Error::Unreachable { address, cause },
            }
        })
    }
}

fn roots_in(file: &Path) -> Result<RootCerts, Error> {
    let mut roots = Vec::new();
    for item in ureq::tls::parse_pem(&disk::read_within(file, MAX_ROOTS_FILE)?) {
        if let PemItem::Certificate(certificate) = item.map_err(|_| Error::NoRoots)? {
            roots.push(certificate);
        }
    }
    if roots.is_empty() { Err(Error::NoRoots) } else { Ok(RootCerts::new_with_certs(&roots)) }
}

fn quotable(text: &str) -> String {
    visible(&shorten(text, MAX_QUOTED))
}
