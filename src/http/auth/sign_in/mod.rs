//! The host as an OAuth resource server: it admits the access tokens of one issuer, and issues none.

mod keys;
mod refusal;
mod settings;

mod discovery;
mod person;

mod verifier;

use std::path::Path;
use std::sync::{Arc, PoisonError, RwLock};
use std::time::{Duration, Instant};

use discovery::Discovery;
pub use keys::MAX_KEYS_FILE;
use keys::{Key, NoKeys};
pub use refusal::Refusal;
pub use settings::Settings;
use skillbake_files::disk;
pub use verifier::Verifier;

use crate::call::view::View;
use crate::process::log::{self, Level};

/// How long a key that the issuer has retired is still trusted, at most, while the issuer is up.
const REFRESH: Duration = Duration::from_secs(5 * 60);
/// Anyone can send a token that no key verifies, so such tokens cause one fetch in this time.
const COOLDOWN: Duration = Duration::from_secs(5);

pub struct SignIn {
    pub settings: Arc<Settings>,
    /// Without it, the keys come from a file.
    discovery: Option<Discovery>,
    verifier: RwLock<Arc<Verifier>>,
    /// When a token last caused a fetch. Such tokens wait here for the one that is under way.
    last_asked: tokio::sync::Mutex<Option<Instant>>,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Disk(#[from] disk::Error),
    #[error("`{file}` {fault}; save there what the issuer serves at its `jwks_uri`")]
    File { file: String, fault: NoKeys },
    #[error(transparent)]
    Discovery(#[from] discovery::Error),
}

impl SignIn {
    /// An issuer that cannot be reached does not keep the host from starting. One that answers
    /// wrongly does.
    pub fn new(settings: Settings, served: View) -> Result<Self, Error> {
        let (discovery, keys) = match &settings.keys_file {
            Some(file) => (None, keys_in(file, &disk::read_within(file, MAX_KEYS_FILE)?)?),
            None => {
                let discovery = Discovery::new(&settings.issuer)?;
                let keys = match discovery.fetch() {
                    Err(error) if error.may_pass() => {
                        log::write(Level::Warn, || format!("nobody can sign in yet: {error}"));
                        Vec::new()
                    }
                    fetched => fetched?,
                };
                (Some(discovery), keys)
            }
        };
        let settings = Arc::new(settings);
        let verifier = RwLock::new(Arc::new(Verifier::new(settings.clone(), served, keys)));
        Ok(Self { settings, discovery, verifier, last_asked: Default::default() })
    }

    /// It has the keys of this moment.
    pub fn verifier(&self) -> Arc<Verifier> {
        self.verifier.read().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// The origins that a browser must reach to sign in.
    pub fn origins(&self) -> Vec<String> {
        let token_endpoint = self.discovery.as_ref().and_then(Discovery::token_endpoint);
        let addresses = token_endpoint.iter().chain([&self.settings.issuer]);
        addresses.filter_map(|address| settings::secure_origin(address)).collect()
    }

    /// Takes in new content of the keys' file.
    pub fn take_file(&self, file: &Path, content: &[u8]) -> Result<(), Error> {
        self.trust(keys_in(file, content)?);
        Ok(())
    }

    /// Follows the issuer's keys for as long as the host runs.
    pub async fn follow(self: Arc<Self>) {
        if self.discovery.is_none() {
            return;
        }
        loop {
            tokio::time::sleep(if self.verifier().has_keys() { REFRESH } else { COOLDOWN }).await;
            self.fetch().await;
        }
    }

    /// For a token that no key verifies: the issuer may have a new one.
    pub async fn look_for_new_keys(self: &Arc<Self>) {
        let mut last_asked = self.last_asked.lock().await;
        if last_asked.is_none_or(|time| time.elapsed() >= COOLDOWN) {
            // Set twice, since a client that leaves drops this future halfway.
            *last_asked = Some(Instant::now());
            self.fetch().await;
            *last_asked = Some(Instant::now());
        }
    }

    async fn fetch(self: &Arc<Self>) {
        let this = self.clone();
        let fetch = move || match this.discovery.as_ref().map(Discovery::fetch) {
            Some(Ok(keys)) => this.trust(keys),
            Some(Err(error)) => {
                log::write(Level::Warn, || format!("the issuer's keys stay as they were: {error}"));
            }
            None => {}
        };
        let _ = tokio::task::spawn_blocking(fetch).await;
    }

    fn trust(&self, keys: Vec<Key>) {
        let mut verifier = self.verifier.write().unwrap_or_else(PoisonError::into_inner);
        if let Some(changed) = verifier.with_other_keys(keys) {
            *verifier = Arc::new(changed);
            log::write(Level::Info, || "the issuer's keys have changed".into());
        }
    }
}

fn keys_in(file: &Path, content: &[u8]) -> Result<Vec<Key>, Error> {
    keys::read(content).map_err(|fault| Error::File { file: file.display().to_string(), fault })
}
