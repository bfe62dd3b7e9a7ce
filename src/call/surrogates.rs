//! Clients in JavaScript cut strings between the two halves of an emoji, and send the half that is
//! left as an escape such as `\ud83d`. That is valid JSON, but no Rust string.

use std::borrow::Cow;
use std::ops::RangeInclusive;

use serde::de::DeserializeOwned;
use skillbake_text::decode;

const HIGH: RangeInclusive<u16> = 0xD800..=0xDBFF;
const LOW: RangeInclusive<u16> = 0xDC00..=0xDFFF;
const REPLACEMENT: &[u8] = br"\ufffd";

/// The JSON, with U+FFFD for each half that stands alone.
pub fn mend(json: &[u8]) -> Cow<'_, [u8]> {
    let is_in = |at: usize, halves: RangeInclusive<u16>| {
        let digits =
            json.get(at..at + REPLACEMENT.len()).and_then(|escape| escape.strip_prefix(br"\u"));
        let unit =
            digits.and_then(|digits| u16::from_str_radix(str::from_utf8(digits).ok()?, 16).ok());
        unit.is_some_and(|unit| halves.contains(&unit))
    };
    let (mut mended, mut read_to) = (Cow::Borrowed(json), 0);
    for at in memchr::memchr_iter(b'\\', json) {
        if at < read_to {
            continue;
        }
        let end = at + REPLACEMENT.len();
        read_to = at + 2;
        if is_in(at, HIGH) && is_in(end, LOW) {
            read_to = end + REPLACEMENT.len();
        } else if is_in(at, HIGH) || is_in(at, LOW) {
            mended.to_mut()[at..end].copy_from_slice(REPLACEMENT);
        }
    }
    mended
}

/// The event that a client sends a hook. A shell on Windows may have changed its encoding.
pub fn parse_event<T: DeserializeOwned>(event: &[u8]) -> serde_json::Result<T> {
    serde_json::from_slice(&mend(&decode::readable(event)))
}
