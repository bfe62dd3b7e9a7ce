//! Signed addresses of a skill's archive, for a model that has no token.
//!
//! For a static token, the key is the token's hash with the skill's digest. Every copy that has the
//! same tokens and the same skill has both, and a signed address dies with its token. The host
//! stores nothing of a person who has signed in, so their address says who they are, under a key of
//! the host's.

use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use hmac::{Hmac, KeyInit, Mac};
use jiff::Timestamp;
use sha2::Sha256;
use skillbake_catalog::Catalog;
use skillbake_files::digest::Digest;

use super::holder::{Holder, Proof};
use super::tokens::Tokens;
use crate::call::role::Role;
use crate::call::view::View;

const LIFETIME_SECONDS: i64 = 5 * 60;
/// The expiry, the signature and the holder share one parameter, so that the address has no `&` at
/// which a shell would split it.
const PARAMETER: &str = "grant";
/// What starts the description of a person. No token's name has it.
const PERSON: char = '~';

pub struct Signer {
    pub catalog: &'static Catalog,
    pub own_key: Digest,
}

impl Signer {
    /// The query that lets its bearer download this skill in the holder's name.
    pub fn query(&self, holder: &Holder, skill: usize) -> String {
        let mut until = Timestamp::now().as_second() + LIFETIME_SECONDS;
        let who = match holder.proof {
            Proof::Token(_) => holder.name.to_string(),
            Proof::IssuersKey(_) | Proof::Grant => {
                until = holder.expires.map_or(until, |time| until.min(time.as_second()));
                format!("{PERSON}{}", URL_SAFE_NO_PAD.encode(describe(holder)))
            }
        };
        let signature = self.mac(holder, skill, until).finalize().into_bytes();
        let grant = format!("{until}.{}.{who}", URL_SAFE_NO_PAD.encode(signature));
        form_urlencoded::Serializer::new(String::new()).append_pair(PARAMETER, &grant).finish()
    }

    /// In whose name a grant for this skill was signed, unless its time is over.
    pub fn holder(&self, known: &Tokens, skill: &str, grant: &str) -> Option<Arc<Holder>> {
        let mut parts = grant.splitn(3, '.');
        let (until, signature, who) = (parts.next()?.parse().ok()?, parts.next()?, parts.next()?);
        let holder = match who.strip_prefix(PERSON) {
            Some(person) => Arc::new(self.person(&URL_SAFE_NO_PAD.decode(person).ok()?)?),
            None => known.named(who)?.clone(),
        };
        let signature = URL_SAFE_NO_PAD.decode(signature).ok()?;
        self.mac(&holder, holder.view.find(skill)?, until).verify_slice(&signature).ok()?;
        if until < Timestamp::now().as_second() { None } else { Some(holder) }
    }

    fn person(&self, description: &[u8]) -> Option<Holder> {
        let (name, subject, role): (String, _, String) =
            serde_json::from_slice(description).ok()?;
        let view = View::of(self.catalog, &Role::of_key(&role)).ok()?;
        Some(Holder { name: name.into(), subject, view, expires: None, proof: Proof::Grant })
    }

    fn mac(&self, holder: &Holder, skill: usize, until: i64) -> Hmac<Sha256> {
        let secret = match holder.proof {
            Proof::Token(digest) => digest.hex(),
            Proof::IssuersKey(_) | Proof::Grant => self.own_key.hex() + &describe(holder),
        };
        let key = secret + self.catalog.str(holder.view.entry(skill).digest);
        let mac = Hmac::<Sha256>::new_from_slice(key.as_bytes()).expect("HMAC takes any key");
        mac.chain_update(format!("archive\n{}\n{until}", holder.view.name(skill)))
    }
}

/// The skill's name and the grant, if this is a signed address.
pub fn split<'u>(path: &'u str, query: Option<&str>) -> Option<(&'u str, String)> {
    let name = path.strip_prefix("/skills/")?.strip_suffix("/archive")?;
    let mut pairs = form_urlencoded::parse(query?.as_bytes());
    Some((name, pairs.find(|(key, _)| key == PARAMETER)?.1.into()))
}

fn describe(person: &Holder) -> String {
    serde_json::json!([*person.name, person.subject, person.view.role().key()]).to_string()
}
