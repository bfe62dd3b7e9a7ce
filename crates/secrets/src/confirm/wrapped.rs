//! Finds base64 that encodes text, and decodes it for another scan.
//!
//! Decoding is written out here because a run has no known start, end or alphabet, and a strict
//! decoder refuses all three doubts.

use std::ops::Range;

use crate::bytes::count;

/// The shortest token has 20 bytes, which are 27 characters of base64.
pub(crate) const MIN_RUN: usize = 27;
const PROBE: usize = 16;
/// Long runs are decoded in windows that overlap by half, so that the stack holds them.
const WINDOW: usize = 4096;

const NOT_BASE64: u8 = 0xFF;
/// The value of each character, in both the standard and the URL-safe alphabet.
const SEXTETS: [u8; 256] = {
    let mut sextets = [NOT_BASE64; 256];
    let mut byte = 0;
    while byte < 128 {
        sextets[byte as usize] = match byte {
            b'A'..=b'Z' => byte - b'A',
            b'a'..=b'z' => byte - b'a' + 26,
            b'0'..=b'9' => byte - b'0' + 52,
            b'+' | b'-' => 62,
            b'/' | b'_' => 63,
            _ => NOT_BASE64,
        };
        byte += 1;
    }
    sextets
};

/// Written with comparisons, not the table, so that a probe compiles to vector instructions.
#[inline(always)]
pub(crate) fn is_base64(byte: u8) -> bool {
    ((byte | 0x20).wrapping_sub(b'a') < 26)
        | (byte.wrapping_sub(b'/') < 11)
        | (byte == b'+')
        | (byte == b'-')
        | (byte == b'_')
}

/// Decodes as much of `encoded`, which has no padding, as fits in `buffer`.
pub(crate) fn decode<'b>(encoded: &[u8], buffer: &'b mut [u8]) -> &'b [u8] {
    let mut length = 0;
    for (group, bytes) in encoded.chunks(4).zip(buffer.as_chunks_mut().0) {
        *bytes = decode_group(group);
        length += group.len() - 1;
    }
    &buffer[..length]
}

/// Reports the text inside each run of base64, in one or more pieces, with the run's range.
pub(crate) fn each_text(text: &[u8], found: &mut dyn FnMut(Range<usize>, &[u8])) {
    let (mut at, mut done) = (0, 0);
    while let Some(probe) = text.get(at..).and_then(<[u8]>::first_chunk::<PROBE>) {
        // Encoded text is full of capitals, and most long names and paths have none.
        let all = probe.iter().fold(true, |all, &byte| all & is_base64(byte));
        let capital = probe.iter().fold(false, |any, byte| any | byte.is_ascii_uppercase());
        if !(all & capital) {
            // At this stride, some probe lies wholly inside any run that is long enough.
            at += MIN_RUN - PROBE + 1;
            continue;
        }
        let mut start = at - count(text[done..at].iter().rev(), is_base64);
        // The letter of an escape such as `\n` is no part of the wrapper.
        start += usize::from(matches!(text[..=start], [.., b'\\', b'n' | b'r' | b't']));
        let end = run_end(text, start);
        (at, done) = (end, end);
        let run = &text[start..end];
        if run.len() >= MIN_RUN {
            let padding = count(text[end..].iter().take(2), |byte| byte == b'=');
            unwrap_run(run, &mut |decoded| found(start..end + padding, decoded));
        }
    }
}

/// Where a run ends. It goes on past the end of a line as wide as encoders make them.
fn run_end(text: &[u8], mut at: usize) -> usize {
    loop {
        let width = count(&text[at..], |b| SEXTETS[usize::from(b)] != NOT_BASE64);
        at += width;
        if !matches!((width, text.get(at)), (60 | 64 | 76, Some(b'\n' | b'\r'))) {
            return at;
        }
        let next = at + count(text[at..].iter().take(40), |b| b.is_ascii_whitespace());
        if !text.get(next).is_some_and(|&byte| is_base64(byte)) {
            return at;
        }
        at = next;
    }
}

fn unwrap_run(run: &[u8], found: &mut dyn FnMut(&[u8])) {
    let is_single = run.len() <= WINDOW && memchr::memchr2(b'\n', b'\r', run).is_none();
    if is_single {
        return unwrap_window(run, found);
    }
    let (mut window, mut filled) = ([0; WINDOW], 0);
    for &byte in run.iter().filter(|byte| !byte.is_ascii_whitespace()) {
        if filled == WINDOW {
            unwrap_window(&window, found);
            window.copy_within(WINDOW / 2.., 0);
            filled = WINDOW / 2;
        }
        window[filled] = byte;
        filled += 1;
    }
    unwrap_window(&window[..filled], found);
}

/// Whatever is glued to the front of a run shifts it, so each of the four phases is tried.
fn unwrap_window(window: &[u8], found: &mut dyn FnMut(&[u8])) {
    for encoded in (0..4).filter_map(|phase| window.get(phase..)) {
        if holds_text(encoded.as_chunks().0) {
            found(decode(encoded, &mut [0; WINDOW / 4 * 3]));
        }
    }
}

/// Whether five groups in a row are printable, which images and long names almost never are.
fn holds_text(mut groups: &[[u8; 4]]) -> bool {
    let binary = |group: &[u8; 4]| !decode_group(group).iter().all(u8::is_ascii_graphic);
    while let Some(five) = groups.first_chunk::<5>() {
        match five.iter().rposition(binary) {
            Some(last) => groups = &groups[last + 1..],
            None => return true,
        }
    }
    false
}

#[inline]
fn decode_group(group: &[u8]) -> [u8; 3] {
    let sextet = |&byte: &u8| u32::from(SEXTETS[usize::from(byte)] & 63);
    let bits = (0..4).fold(0, |bits, i| bits << 6 | group.get(i).map_or(0, sextet));
    let [_, bytes @ ..] = bits.to_be_bytes();
    bytes
}
