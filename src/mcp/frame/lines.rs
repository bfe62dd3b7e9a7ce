//! Reads lines of a bounded length.

use std::io::{self, BufRead, BufReader, Read};

use super::message::MAX_REQUEST;
use super::skim::Skim;

/// Buffers that grew past this for one request are given back.
pub const KEPT: usize = 256 << 10;

pub struct Lines<R> {
    input: BufReader<R>,
    line: Vec<u8>,
}

pub enum Line<'l> {
    Whole(&'l [u8]),
    /// What was learnt of a line while it was thrown away.
    TooLong(Skim),
}

impl<R: Read> Lines<R> {
    pub fn new(input: R) -> Self {
        Self { input: BufReader::with_capacity(16 << 10, input), line: Vec::new() }
    }

    /// The next line, which at the end of the input needs no newline.
    pub fn next(&mut self) -> io::Result<Option<Line<'_>>> {
        self.line.clear();
        self.line.shrink_to(KEPT);
        let mut skim: Option<Skim> = None;
        loop {
            let chunk = self.input.fill_buf()?;
            if chunk.is_empty() && self.line.is_empty() {
                return Ok(None);
            }
            let newline = memchr::memchr(b'\n', chunk);
            let part = &chunk[..newline.unwrap_or(chunk.len())];
            match &mut skim {
                Some(skim) => skim.feed(part),
                None => self.line.extend_from_slice(part),
            }
            // One byte more, for a carriage return.
            if skim.is_none() && self.line.len() > MAX_REQUEST + 1 {
                skim = Some(Skim::of(&self.line));
            }
            let (read, is_last) =
                (newline.map_or(chunk.len(), |at| at + 1), newline.is_some() || chunk.is_empty());
            self.input.consume(read);
            if is_last {
                return Ok(Some(skim.map_or(Line::Whole(&self.line), Line::TooLong)));
            }
        }
    }
}
