//! Turns ascending offsets into lines and columns, in one pass over the text.

/// A place in a text.
pub struct Cursor<'a> {
    text: &'a [u8],
    offset: usize,
    line: usize,
    column: usize,
}

impl<'a> Cursor<'a> {
    /// At the start of `text`.
    pub fn new(text: &'a [u8]) -> Self {
        Self { text, offset: 0, line: 1, column: 1 }
    }

    /// The line and the column, both from 1, of an offset that is no less than the last one.
    pub fn advance_to(&mut self, offset: usize) -> (usize, usize) {
        let mut passed = &self.text[self.offset..offset];
        self.offset = offset;
        if let Some(last) = memchr::memrchr(b'\n', passed) {
            self.line += memchr::memchr_iter(b'\n', passed).count();
            (self.column, passed) = (1, &passed[last + 1..]);
        }
        self.column += passed.iter().filter(|byte| **byte != 0 && *byte & 0xc0 != 0x80).count();
        (self.line, self.column)
    }
}
