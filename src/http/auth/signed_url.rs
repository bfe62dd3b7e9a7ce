//! Signed addresses of a skill's archive, for a model that has no token.
//!
//! The key is the hash of the caller's token with the skill's digest. Every copy that has the same
//! tokens and the same skill has both, and a signed address dies with its token.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use hmac::{Hmac, KeyInit, Mac};
use jiff::Timestamp;
use sha2::Sha256;

use super::tokens::Token;

const LIFETIME_SECONDS: i64 = 5 * 60;
/// The expiry, the signature and the token's name share one parameter, so that the address has no
/// `&` at which a shell would split it.
const PARAMETER: &str = "grant";

/// The query that lets its bearer download this skill as the token's holder.
pub fn query(token: &Token, skill: usize) -> String {
    let until = Timestamp::now().as_second() + LIFETIME_SECONDS;
    let signature = URL_SAFE_NO_PAD.encode(signer(token, skill, until).finalize().into_bytes());
    let grant = format!("{until}.{signature}.{}", token.name);
    form_urlencoded::Serializer::new(String::new()).append_pair(PARAMETER, &grant).finish()
}

/// The skill's name and the grant, if this is a signed address.
pub fn split<'u>(path: &'u str, query: Option<&str>) -> Option<(&'u str, String)> {
    let name = path.strip_prefix("/skills/")?.strip_suffix("/archive")?;
    let mut pairs = form_urlencoded::parse(query?.as_bytes());
    Some((name, pairs.find(|(key, _)| key == PARAMETER)?.1.into()))
}

/// The token in whose name a grant for this skill was signed, unless its time is over.
pub fn holder<'t>(known: &'t [Token], name: &str, grant: &str) -> Option<&'t Token> {
    let mut parts = grant.splitn(3, '.');
    let (until, signature, user) = (parts.next()?.parse().ok()?, parts.next()?, parts.next()?);
    let token = known.iter().find(|token| *token.name == *user)?;
    let signature = URL_SAFE_NO_PAD.decode(signature).ok()?;
    signer(token, token.view.find(name)?, until).verify_slice(&signature).ok()?;
    if until < Timestamp::now().as_second() { None } else { Some(token) }
}

fn signer(token: &Token, skill: usize, until: i64) -> Hmac<Sha256> {
    let view = token.view;
    let key = format!("{}{}", token.digest, view.catalog.str(view.entry(skill).digest));
    let signer = Hmac::<Sha256>::new_from_slice(key.as_bytes()).expect("HMAC takes any key");
    signer.chain_update(format!("archive\n{}\n{until}", view.name(skill)))
}
