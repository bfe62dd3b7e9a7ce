//! Recognises made-up values, by the share of them that is repeats, runs and stock words.
//!
//! A share, because a list of forbidden substrings would hide every real password that has one.

/// The bytes judged, one bit of a mask each. A token's fixed part is at its start, so the end.
const SAMPLE: usize = 128;

const STOCK_WORDS: &str = "your here example sample dummy fake mock test demo placeholder \
    replace change insert paste enter redacted todo secret token password passwd pass p@ssw0rd \
    passw0rd p@ssword p@ss s3cr3t s3cret key api access auth user admin root value string secure \
    strong super some random real actual default invalid valid wrong local foo bar baz hello \
    world deadbeef qwerty asdf letmein hunter2 correct welcome";

/// Fragments of keys that vendors print in their documentation or build into their emulators:
/// two of AWS's, Stripe's, GitHub's, Azurite's, Cosmos DB's, Telegram's, Discord's and two from
/// RFCs.
const DOCUMENTED: &str = "EXAMPLE K7MDENG 4eC39HqLyj 16C7e42F29 Eby8vdM02x C2y6yDjf5/ \
    AAHdqTcvCH .Cl2FMQ. mF_9.B5f-4 2YotnFZFEj";

/// Whether `value` was written to look like a secret, rather than issued as one.
pub(crate) fn is_placeholder(value: &[u8]) -> bool {
    let sample = &value[value.len().saturating_sub(SAMPLE)..];
    let counted = mask(sample, |byte| !b"-_./: ".contains(&byte));
    let filler = runs(sample) | repeats(sample);
    let is_most = |filler: u128| 2 * (filler & counted).count_ones() > counted.count_ones();
    counted == 0
        || is_most(filler)
        || is_most(filler | occurrences(sample, STOCK_WORDS, true))
        || occurrences(&value[..value.len().min(SAMPLE)], DOCUMENTED, false) != 0
        || sample.ends_with(b"EXAMPLE")
        || sample.ends_with(b"example") && sample.len() >= 20
        || sample.windows(3).any(|three| three == b"...")
}

/// Whether the text after a value says that the rest of it was left out.
pub(crate) fn is_cut(after: &[u8]) -> bool {
    let marks = ["...", "…", "***"];
    marks.iter().any(|mark| after.starts_with(mark.as_bytes()))
}

fn mask(sample: &[u8], test: impl Fn(u8) -> bool) -> u128 {
    let bits = sample.iter().rev();
    bits.fold(0, |mask, &byte| mask << 1 | u128::from(test(byte)))
}

fn span(start: usize, length: usize) -> u128 {
    ((1 << length) - 1) << start
}

/// Marks `xxx`, `abc` and `987`, and the same at every other place, as in `a1b2c3`.
fn runs(sample: &[u8]) -> u128 {
    let step = |from: u8, to: u8| match (from, to) {
        (b'9', b'0') => 1,
        _ => i16::from(to.to_ascii_lowercase()) - i16::from(from.to_ascii_lowercase()),
    };
    let steady = |a, b, c| step(a, b) == step(b, c) && step(a, b).abs() <= 1;
    let mut marked = 0;
    for start in 0..sample.len() {
        if matches!(sample[start..], [a, b, c, ..] if steady(a, b, c)) {
            marked |= span(start, 3);
        }
        if matches!(sample[start..], [a, d, b, e, c, f, ..] if steady(a, b, c) && steady(d, e, f)) {
            marked |= span(start, 6);
        }
    }
    marked
}

/// Marks each four bytes that occur twice.
fn repeats(sample: &[u8]) -> u128 {
    let mut last_seen = [0_u8; 256];
    let mut marked = 0;
    for (start, four) in sample.windows(4).enumerate() {
        let number = u32::from_le_bytes([four[0], four[1], four[2], four[3]]);
        let slot = &mut last_seen[(number.wrapping_mul(0x9E37_79B1) >> 24) as usize];
        let earlier = usize::from(*slot);
        if earlier < start && sample[earlier..].starts_with(four) {
            marked |= span(earlier, 4) | span(start, 4);
        }
        *slot = start as u8;
    }
    marked
}

/// Marks each occurrence of an entry of the space-separated `list`.
fn occurrences(sample: &[u8], list: &str, any_case: bool) -> u128 {
    // With the places of each character as a mask, an entry is found by shifts alone.
    let mut places = [0_u128; 128];
    for (place, byte) in sample.iter().enumerate() {
        let byte = if any_case { byte.to_ascii_lowercase() } else { *byte };
        if let Some(mask) = places.get_mut(usize::from(byte)) {
            *mask |= 1 << place;
        }
    }
    let mut marked = 0;
    for entry in list.as_bytes().split(|&byte| byte == b' ') {
        let shifted = entry.iter().rev().map(|&byte| places[usize::from(byte)]);
        let starts =
            shifted.fold(None, |later, here| Some(here & later.map_or(!0, |l: u128| l >> 1)));
        if let Some(starts @ 1..) = starts {
            marked = (0..entry.len()).fold(marked, |marked, offset| marked | starts << offset);
        }
    }
    marked
}
