//! Confirms a signed JSON Web Token.

use memchr::memmem;

use super::verdict::Verdict;
use super::wrapped;
use crate::bytes::{count, starts_word};
use crate::finding::Confidence;
use crate::value::{placeholder, words};

/// Claims of the tokens that tutorials and local development kits print.
const DEMO_CLAIMS: [&str; 5] =
    ["\"1234567890\"", "John Doe", "Jane Doe", "-demo\"", "example.com/is_root"];

/// Supabase's `anon` key is meant for browsers, unlike its `service_role` key.
const PUBLIC_CLAIMS: [&str; 2] = ["\"role\":\"anon\"", "\"role\": \"anon\""];

pub(crate) fn confirm(text: &[u8], start: usize) -> Verdict {
    if !starts_word(text, start) {
        return Verdict::Clean;
    }
    let mut end = start;
    let mut parts = [&text[..0]; 3];
    for (position, least) in [12, 8, 32].into_iter().enumerate() {
        if position > 0 {
            if text.get(end) != Some(&b'.') {
                return Verdict::CleanUpTo(end);
            }
            end += 1;
        }
        let length = count(&text[end..], |b| words::is_name_byte(b) || b == b'-');
        parts[position] = &text[end..end + length];
        end += length;
        if length < least {
            return Verdict::CleanUpTo(end);
        }
    }
    let [header, claims, signature] = parts;
    let mut buffer = [0; 768];
    let signed = memmem::find(wrapped::decode(header, &mut buffer), b"\"alg\"").is_some();
    let claims = wrapped::decode(claims, &mut buffer);
    let has = |claim: &&str| memmem::find(claims, claim.as_bytes()).is_some();
    let is_shown = DEMO_CLAIMS.iter().chain(&PUBLIC_CLAIMS).any(has);
    if !signed || is_shown || placeholder::is_placeholder(signature) || words::is_wordy(signature) {
        return Verdict::CleanUpTo(end);
    }
    Verdict::Secret(start..end, Confidence::Certain)
}
