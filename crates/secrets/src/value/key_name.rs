//! Judges whether the name of a variable or a JSON key says that it holds a secret.

use super::words::{self, among};

/// Whether a key's name alone says that its value is a secret.
///
/// True of `password`, `apiKey` and `client-secret`. False of `max_tokens`, `secretName` and
/// `key`, and of a bare `token`, which may be a lexer's.
pub fn is_secret_key(key: &str) -> bool {
    matches!(classify(key.as_bytes()), Some(Secrecy::Password | Secrecy::Key))
}

/// Like [`is_secret_key`], and also true of a name that leaves it open, such as `token`.
pub fn may_be_secret_key(key: &str) -> bool {
    classify(key.as_bytes()).is_some()
}

/// What a name says of its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Secrecy {
    /// A secret that a person may have chosen.
    Password,
    /// A secret that a machine issued.
    Key,
    /// A secret only if the value looks like one.
    Ambiguous,
}

/// Endings that say which copy or encoding is meant, and not what it is.
const QUALIFIERS: &str = "value val string str text plain plaintext raw base b hex v prod \
    production staging dev live old new confirm confirmation header";
/// Beginnings that make a name a question or a count.
const QUESTIONS: &str = "has is use uses require requires needs show hide allow enable include \
    max min num no skip ask existing";
const SERVICES: &str = "github gh gitlab slack discord telegram npm pypi hf openai anthropic \
    gemini claude aws azure stripe twilio sendgrid vault jira notion sentry";
const ACCOUNTS: &str = "db database mysql pg postgres redis mongo smtp mail ftp ssh ldap proxy \
    admin root user login auth account";
const SECRET_TOKENS: &str = "access auth api bearer refresh id session bot oauth secret private \
    personal service security admin deploy registry jwt app";
const PUBLIC_TOKENS: &str = "page next prev previous continuation pagination cursor sync resume \
    cancel cancellation idempotency request client update change delta lock csrf xsrf verification key start \
    end stop eos bos pad unk sep cls mask special";
const SECRET_KEYS: &str =
    "api secret private access signing encryption master auth license subscription hmac jwt";
const PUBLIC_KEYS: &str = "public pub publishable anon site cache idempotency primary foreign \
    sort partition row object storage project issue ssh host gpg websocket routing";

pub(crate) fn classify(name: &[u8]) -> Option<Secrecy> {
    // Only the end matters, and a caller may send a key of any length.
    let name = &name[name.len().saturating_sub(128)..];
    if !name.windows(3).any(starts_secret_word) {
        return None;
    }
    let name = name.rsplit(|&byte| byte == b'/').next()?;
    let (mut first, mut previous, mut last) = (None, &name[..0], &name[..0]);
    for word in words::split(name).filter(|word| word[0].is_ascii_alphabetic()) {
        first.get_or_insert(word);
        if last.is_empty() || !among(word, QUALIFIERS) {
            (previous, last) = (last, word);
        }
    }
    let secrecy = by_last_words(previous, last, !name.iter().any(u8::is_ascii_lowercase))?;
    (!among(first?, QUESTIONS)).then_some(secrecy)
}

/// Whether these letters start a word that [`by_last_words`] looks for. Most names have none.
fn starts_secret_word(three: &[u8]) -> bool {
    let lower = [three[0], three[1], three[2]].map(|letter| letter.to_ascii_lowercase());
    matches!(&lower, b"pas" | b"pwd" | b"sec" | b"aut" | b"tok" | b"key" | b"cre" | b"bea")
}

fn by_last_words(previous: &[u8], last: &[u8], upper_case: bool) -> Option<Secrecy> {
    // Words may run together, as in `PGPASSWORD` and `apikey`.
    let owner = |ending: &str| {
        let (head, tail) = last.split_at(last.len().checked_sub(ending.len())?);
        let owner = if head.is_empty() { previous } else { head };
        tail.eq_ignore_ascii_case(ending.as_bytes()).then_some(owner)
    };
    let environment = upper_case && !previous.is_empty();
    let either = |sure, secrecy| Some(if sure { secrecy } else { Secrecy::Ambiguous });
    if ["password", "passwd", "passphrase", "passcode"].iter().any(|word| owner(word).is_some()) {
        Some(Secrecy::Password)
    } else if let Some(owner) = owner("pass").or_else(|| owner("pwd")) {
        let account = among(owner, ACCOUNTS);
        either(account, Secrecy::Password).filter(|_| account || among(last, "pass pwd"))
    } else if owner("secret").is_some() || among(last, "authorization") {
        Some(Secrecy::Key)
    } else if let Some(owner) = owner("token") {
        let sure = environment || among(owner, SECRET_TOKENS) || among(owner, SERVICES);
        either(sure, Secrecy::Key).filter(|_| !among(owner, PUBLIC_TOKENS))
    } else if let Some(owner) = owner("key") {
        let sure = among(owner, SECRET_KEYS) || among(owner, SERVICES);
        let maybe = environment && among(last, "key") && !among(owner, PUBLIC_KEYS)
            || among(owner, "app account client consumer session service admin");
        either(sure, Secrecy::Key).filter(|_| sure || maybe)
    } else {
        among(last, "auth credential credentials secrets bearer").then_some(Secrecy::Ambiguous)
    }
}
