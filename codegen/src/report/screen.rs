//! Fits sections of any length on a screen, so that no line is pushed out by many lesser ones.

use std::collections::{HashMap, HashSet};

use skillbake_text::{counted, shorten, visible};

pub const MAX_WIDTH: usize = 200;
/// A section that needs no decision shows so many kinds of line, before any kind gets a second.
const MINOR_KINDS: usize = 4;

pub struct Section {
    pub title: &'static str,
    /// Whether it needs a decision.
    pub is_grave: bool,
    /// The gravest first.
    pub lines: Vec<Line>,
}

pub struct Line {
    /// Lines of a kind say much the same, so the first of each kind is shown before any second.
    pub kind: String,
    pub text: String,
}

/// The order in which lines get room.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Claim {
    urgency: Urgency,
    /// How many lines of its kind stand before it.
    round: usize,
    /// How many lines of its section and round stand before it, so that sections take turns.
    turn: usize,
    section: usize,
    line: usize,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Urgency {
    OpensSection,
    NewGraveKind,
    NewMinorKind,
    Grave,
    Minor,
}

impl Line {
    pub fn new(kind: &str, text: String) -> Self {
        Self { kind: kind.into(), text }
    }
}

/// At most `height` lines, in which each section counts what it leaves out.
pub fn fit(sections: &[Section], height: usize) -> String {
    let sections = Vec::from_iter(sections.iter().filter(|section| !section.lines.is_empty()));
    let mut claims = Vec::new();
    for (at, section) in sections.iter().enumerate() {
        claims.extend(claims_of(section, at));
    }
    claims.sort();
    // A section has a blank line and a title.
    claims.truncate(height.saturating_sub(2 * sections.len()));
    let shown: HashSet<_> = claims.iter().map(|claim| (claim.section, claim.line)).collect();

    let mut out = String::new();
    for (at, Section { title, lines, .. }) in sections.into_iter().enumerate() {
        let kept = lines.iter().enumerate().filter(|(line, _)| shown.contains(&(at, *line)));
        let kept = Vec::from_iter(kept.map(|(_, line)| visible(&line.text)));
        out += &format!("\n{title}");
        if kept.len() < lines.len() {
            out += &format!(" ({} not shown)", counted(lines.len() - kept.len(), "more line"));
        }
        out += "\n";
        out.extend(kept.iter().map(|text| format!("  {}\n", shorten(text, MAX_WIDTH))));
    }
    out
}

fn claims_of(section: &Section, at: usize) -> Vec<Claim> {
    let (mut of_kind, mut of_round) = (HashMap::new(), HashMap::new());
    let mut claims = Vec::new();
    for (line, Line { kind, .. }) in section.lines.iter().enumerate() {
        let round = *of_kind.entry(kind).and_modify(|count| *count += 1).or_insert(0);
        let turn = *of_round.entry(round).and_modify(|count| *count += 1).or_insert(0);
        let urgency = match (section.is_grave, round) {
            _ if line == 0 => Urgency::OpensSection,
            (true, 0) => Urgency::NewGraveKind,
            (true, _) => Urgency::Grave,
            (false, 0) if turn < MINOR_KINDS => Urgency::NewMinorKind,
            (false, _) => Urgency::Minor,
        };
        claims.push(Claim { urgency, round, turn, section: at, line });
    }
    claims
}
