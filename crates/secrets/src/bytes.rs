//! Measures the bytes around a position: a run of them, or the start of a word.

/// How many of `bytes` pass `test` before one fails.
pub(crate) fn count<'a>(
    bytes: impl IntoIterator<Item = &'a u8>,
    test: impl Fn(u8) -> bool,
) -> usize {
    bytes.into_iter().take_while(|&&byte| test(byte)).count()
}

/// Whether a word starts at `at`. An escape such as `\n` or `%3D` ends in a letter, yet parts words.
pub(crate) fn starts_word(text: &[u8], at: usize) -> bool {
    match &text[..at] {
        [.., b'\\', b'n' | b'r' | b't'] => true,
        [.., b'%', a, b] | [.., b'\\', b'x', a, b] | [.., b'\\', b'u', _, _, a, b]
            if a.is_ascii_hexdigit() && b.is_ascii_hexdigit() =>
        {
            true
        }
        // The end of a terminal colour code.
        [.., b'[' | b';', b'0'..=b'9', b'm'] | [.., b'[' | b';', _, b'0'..=b'9', b'm'] => true,
        [.., last] => !last.is_ascii_alphanumeric(),
        [] => true,
    }
}
