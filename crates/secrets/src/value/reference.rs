//! Recognises text that stands for a secret kept elsewhere: variables, templates and masks.

use memchr::memmem;

use super::words::{self, among};
use crate::bytes::count;

/// How code, config files and secret stores point at a value.
const POINTERS: &str = "env: env. env[ env( $env: process.env import.meta.env os.environ \
    os.getenv getenv( system.getenv std::env secrets. secrets/ secret: secretref: var. vault: \
    ssm: keychain: keyring: file: ref: ref+ arn:aws: op:// vault:// gcpsm:// awssm:// \
    @microsoft.keyvault enc[ !ref !secret !vault /run/secrets/";
const BRACKETS: [(&str, &str); 9] = [
    ("<", ">"),
    ("[", "]"),
    ("{", "}"),
    ("(", ")"),
    ("%", "%"),
    ("%(", ")s"),
    ("#{", "}"),
    ("__", "__"),
    ("@", "@"),
];

/// Whether `value` is empty, or a reference, a template or a mask.
pub(crate) fn is_reference(value: &[u8]) -> bool {
    is_mask(value)
        || is_template(value)
        || is_variable(value)
        || is_instruction(value)
        || POINTERS.split(' ').any(|pointer| {
            let head = value.get(..pointer.len());
            head.is_some_and(|head| head.eq_ignore_ascii_case(pointer.as_bytes()))
        })
}

/// `***` or `xxxx`, alone or with a prefix and the last few characters left showing.
fn is_mask(value: &[u8]) -> bool {
    let has = |mark: &str| contains(value, mark);
    let shown = value.iter().filter(|b| b.is_ascii_alphanumeric() && !b"xX".contains(b));
    let shown = shown.count();
    value.iter().all(|byte| b"*xX.-_#? ".contains(byte))
        || shown <= 20 && ["***", "...", "xxxx", "XXXX", "…", "••", "●●"].into_iter().any(has)
}

fn is_template(value: &[u8]) -> bool {
    let embedded = [("${", "}"), ("{{", "}}"), ("$(", ")"), ("<%", "%>")];
    let bracketed = |(open, close): &(&str, &str)| {
        let inner = value.strip_prefix(open.as_bytes());
        let inner = inner.and_then(|rest| rest.strip_suffix(close.as_bytes()));
        inner.is_some_and(|inner| !words::is_random(inner))
    };
    let after_prefix = &value[count(value, |b| b.is_ascii_lowercase() || b == b'-' || b == b'_')..];
    matches!(value, b"%s" | b"%v")
        || matches!(after_prefix, [b'<', inner @ .., b'>'] if words::is_wordy(inner))
        || BRACKETS.iter().any(bracketed)
        || embedded.iter().any(|(open, close)| contains(value, open) && contains(value, close))
}

/// `$name` or `$name$`, or the bare name of an environment variable that holds a secret.
fn is_variable(value: &[u8]) -> bool {
    let is_name = |name: &[u8]| name.iter().all(|&byte| words::is_name_byte(byte));
    let upper_case = !value.iter().any(u8::is_ascii_lowercase);
    match value {
        [b'$', name @ .., b'$'] | [b'$', name @ ..] => {
            is_name(name) && (upper_case || !name.iter().any(u8::is_ascii_digit))
        }
        _ => {
            upper_case
                && is_name(value)
                && value.contains(&b'_')
                && super::key_name::classify(value).is_some()
        }
    }
}

/// Words that tell the reader to put a value here, such as `your-api-key`.
fn is_instruction(value: &[u8]) -> bool {
    let telling = |word| among(word, "your here replace insert paste redacted placeholder");
    words::split(value).any(telling) && words::word_share(value) >= 60
}

fn contains(value: &[u8], part: &str) -> bool {
    memchr::memchr(part.as_bytes()[0], value).is_some()
        && memmem::find(value, part.as_bytes()).is_some()
}
