//! Steps the generated keyword automaton over text.

use super::table::{Anchor, index, section};

/// Each step waits for the load of the one before, so several stretches are stepped at once.
const LANES: usize = 8;

/// The longest keyword allowed, which is also the shortest lane.
pub(crate) const MAX_KEYWORD: usize = 64;

/// The next state for each state, given one byte. Any `u16` indexes it without a bounds check.
pub(crate) type Column = [[u8; 2]; 1 << 16];

/// A view of a generated table.
#[derive(Clone, Copy)]
pub(crate) struct Automaton<'t> {
    first_match: u16,
    longest: usize,
    columns: &'t [[u8; 4]; 256],
    transitions: &'t [[u8; 2]],
    match_starts: &'t [[u8; 4]],
    matches: &'t [[u8; 4]],
    anchors: &'t [u8],
}

impl<'t> Automaton<'t> {
    pub fn new(mut table: &'t [u8]) -> Option<Self> {
        let &[first_match, longest] = section(&mut table)?.as_chunks().0 else {
            return None;
        };
        Some(Self {
            first_match: index(first_match).try_into().ok()?,
            longest: index(longest),
            columns: section(&mut table)?.as_chunks().0.try_into().ok()?,
            transitions: section(&mut table)?.as_chunks().0,
            match_starts: section(&mut table)?.as_chunks().0,
            matches: section(&mut table)?.as_chunks().0,
            anchors: section(&mut table)?,
        })
    }

    /// Reports every keyword with where it ends, in the order of those ends.
    pub fn each_hit(&self, text: &[u8], hit: &mut dyn FnMut(&Anchor<'t>, usize)) {
        let (mut at, mut state) = (0, 0);
        if text.len() >= LANES * MAX_KEYWORD {
            let columns = std::array::from_fn(|byte| self.column(byte as u8));
            // Lanes a power of two apart would compete for the same cache sets.
            (at, state) = self.step_blocks::<608>(&columns, text, at, state, hit);
            (at, state) = self.step_blocks::<160>(&columns, text, at, state, hit);
            (at, state) = self.step_blocks::<MAX_KEYWORD>(&columns, text, at, state, hit);
        }
        for (offset, &byte) in text[at..].iter().enumerate() {
            state = u16::from_le_bytes(self.column(byte)[usize::from(state)]);
            if state >= self.first_match {
                self.report(state, at + offset + 1, hit);
            }
        }
    }

    /// Steps as many whole blocks of lanes as fit, and returns where it stopped and in what state.
    fn step_blocks<const LENGTH: usize>(
        &self,
        columns: &[&Column; 256],
        text: &[u8],
        mut at: usize,
        mut state: u16,
        hit: &mut dyn FnMut(&Anchor<'t>, usize),
    ) -> (usize, u16) {
        if text.len() - at < LANES * LENGTH {
            return (at, state);
        }
        let mut trace = [[0; LENGTH]; LANES];
        while let Some(block) = text[at..].as_chunks::<LENGTH>().0.first_chunk() {
            state = trace_block(columns, self.longest, block, state, &mut trace);
            for states in trace.as_flattened().as_chunks::<16>().0 {
                // A fold has no early exit, so it compiles to vector compares.
                let matching = |any, &state| any | (state >= self.first_match);
                if states.iter().fold(false, matching) {
                    self.report_all(states, at, hit);
                }
                at += states.len();
            }
        }
        (at, state)
    }

    #[inline(always)]
    fn column(&self, byte: u8) -> &'t Column {
        let rest = &self.transitions[index(self.columns[usize::from(byte)])..];
        rest.first_chunk().expect("`generate` pads the last column")
    }

    #[inline(never)]
    fn report_all(&self, states: &[u16; 16], at: usize, hit: &mut dyn FnMut(&Anchor<'t>, usize)) {
        let bit = |offset: usize| u32::from(states[offset] >= self.first_match) << offset;
        let mut matching = (0..states.len()).fold(0, |mask, offset| mask | bit(offset));
        while matching != 0 {
            let offset = matching.trailing_zeros() as usize;
            self.report(states[offset], at + offset + 1, hit);
            matching &= matching - 1;
        }
    }

    fn report(&self, state: u16, end: usize, hit: &mut dyn FnMut(&Anchor<'t>, usize)) {
        let row = usize::from(state - self.first_match);
        let range = index(self.match_starts[row])..index(self.match_starts[row + 1]);
        for &offset in &self.matches[range] {
            if let Some(anchor) = Anchor::read(&self.anchors[index(offset)..]) {
                hit(&anchor, end);
            }
        }
    }
}

/// Records the state after each byte, which keeps unpredictable branches out of the loop.
#[inline(never)]
fn trace_block<const LENGTH: usize>(
    columns: &[&Column; 256],
    longest: usize,
    block: &[[u8; LENGTH]; LANES],
    first: u16,
    trace: &mut [[u16; LENGTH]; LANES],
) -> u16 {
    // Held as `usize`, a state needs no widening before it indexes the next column.
    let step = |state: usize, byte: u8| {
        usize::from(u16::from_le_bytes(columns[usize::from(byte)][state & 0xFFFF]))
    };
    let mut states = [0; LANES];
    states[0] = first.into();
    // A state depends on no more text than the longest keyword, so a lane can catch up.
    for offset in LENGTH.saturating_sub(longest)..LENGTH {
        for (state, earlier) in states[1..].iter_mut().zip(block) {
            *state = step(*state, earlier[offset]);
        }
    }
    for offset in 0..LENGTH {
        for lane in 0..LANES {
            states[lane] = step(states[lane], block[lane][offset]);
            trace[lane][offset] = states[lane] as u16;
        }
    }
    states[LANES - 1] as u16
}
