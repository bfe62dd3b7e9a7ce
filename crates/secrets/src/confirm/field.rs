//! The stricter rule for a call's arguments: under a secret key, any literal is a secret.

use super::named;
use crate::value::key_name::Secrecy;
use crate::value::words::among;
use crate::value::{key_name, reference, words};

const SCHEMES: &str = "bearer basic token digest apikey bot";
/// What a schema or a form says in place of a value.
const NON_VALUES: &str = "true false yes no on off null nil none undefined unset empty n/a \
    string str text secretstr securestring bytes number integer int boolean bool object array any \
    required optional enabled disabled redacted masked hidden omitted removed placeholder todo tbd \
    varchar char";
/// A passphrase is a list of nouns, and a description has some of these.
const PROSE: &str = "the a an of for to is are be must should will your from with in or and used \
    use see this that at not if as by via password key token secret required optional string";

pub(crate) fn holds_secret(key: &str, value: &str) -> bool {
    let Some(secrecy) = key_name::classify(key.as_bytes()) else {
        return false;
    };
    let value = without_scheme(value.trim());
    match secrecy {
        Secrecy::Ambiguous => named::is_key(value.as_bytes(), 16),
        Secrecy::Password | Secrecy::Key => {
            !(reference::is_reference(value.as_bytes()) || is_type(value) || is_description(value))
        }
    }
}

fn without_scheme(value: &str) -> &str {
    match value.split_once(' ') {
        Some((scheme, rest)) if among(scheme.as_bytes(), SCHEMES) => rest.trim_start(),
        _ if among(value.as_bytes(), "bearer basic") => "",
        _ => value,
    }
}

/// `string`, `string | null`, `Optional[str]` and `varchar(255)`, but not `string1`.
fn is_type(value: &str) -> bool {
    let parts = value.split(|c| " |,?[]<>()".contains(c));
    let mut parts = parts.filter(|part| !part.is_empty());
    let known = |part: &str| among(part.as_bytes(), NON_VALUES) || part == "Option";
    parts.next().is_some_and(known)
        && parts.all(|part| known(part) || part.bytes().all(|byte| byte.is_ascii_digit()))
}

fn is_description(value: &str) -> bool {
    // Chinese and Japanese sentences have no spaces, and passwords are seldom typed in them.
    let ideographs = value.chars().filter(|c| ('\u{3040}'..='\u{9fff}').contains(c));
    if 2 * ideographs.count() > value.chars().count() {
        return true;
    }
    let parts = || value.split_whitespace().map(str::as_bytes);
    // "string (min 8 chars)" and "hashed with bcrypt" describe, and "hunter2 is it" does not.
    let mixed =
        |part: &[u8]| part[0].is_ascii_alphabetic() && part.last().is_some_and(u8::is_ascii_digit);
    parts().count() >= 2
        && !parts().next().is_some_and(mixed)
        && parts().any(|part| among(part, PROSE))
        && words::word_share(value.as_bytes()) >= 40
        && !parts().any(named::is_password)
}
