//! Reads the notation in which `formats` describes tokens.

use super::table::Piece;

/// One way to write a token: a keyword for the automaton, and the pieces on each side of it.
#[derive(Default)]
pub(crate) struct Shape {
    pub before: Vec<Piece>,
    pub keyword: String,
    /// The keyword only introduces the secret.
    pub context: bool,
    pub after: Vec<Piece>,
}

/// The alphabets that a shape may name. Any other is written out.
pub(crate) const ALPHABETS: [(&str, &str); 9] = [
    ("alnum", "a-zA-Z0-9"),
    ("alpha", "a-zA-Z"),
    ("base32", "A-Z2-7"),
    ("base64", "a-zA-Z0-9+/"),
    ("digit", "0-9"),
    ("hex", "a-fA-F0-9"),
    ("lower", "a-z0-9"),
    ("upper", "A-Z0-9"),
    ("url", "a-zA-Z0-9_-"),
];

/// Every shape that `notation` stands for, or `None` if it is malformed.
pub(crate) fn parse(notation: &str) -> Option<Vec<Shape>> {
    let spellings = notation.split(' ').flat_map(expand);
    spellings.map(|spelling| parse_one(&spelling)).collect()
}

/// The set of characters that ranges such as `a-zA-Z0-9_-` stand for.
pub(crate) fn alphabet(ranges: &str) -> Result<u128, &'static str> {
    if ranges.is_empty() {
        return Err("is empty");
    }
    if !ranges.bytes().all(|byte| byte.is_ascii_graphic()) {
        return Err("holds a space or a character that is not printable ASCII");
    }
    if ranges.starts_with('[') && ranges.ends_with(']') || ranges.starts_with('\\') {
        return Err("is written as a regular expression");
    }
    let (mut set, mut rest) = (0, ranges.as_bytes());
    loop {
        let (low, high, tail) = match rest {
            [low, b'-', high, tail @ ..] => (*low, *high, tail),
            [single, tail @ ..] => (*single, *single, tail),
            [] => return Ok(set),
        };
        if low > high {
            return Err("has a range that runs backwards (a literal `-` goes last)");
        }
        set = (low..=high).fold(set, |set, byte| set | 1 << byte);
        rest = tail;
    }
}

/// Multiplies out each `(a|b)`.
fn expand(notation: &str) -> Vec<String> {
    let group =
        notation.split_once('(').and_then(|(head, rest)| Some((head, rest.split_once(')')?)));
    match group {
        Some((head, (choices, tail))) => {
            choices.split('|').flat_map(|choice| expand(&format!("{head}{choice}{tail}"))).collect()
        }
        None => vec![notation.to_owned()],
    }
}

fn parse_one(mut rest: &str) -> Option<Shape> {
    let mut shape = Shape::default();
    while let Some(first) = rest.bytes().next() {
        rest = rest.get(1..)?;
        match first {
            b'{' => {
                let (piece, tail) = rest.split_once('}')?;
                rest = tail;
                if shape.keyword.is_empty() {
                    shape.before.push(parse_piece(piece)?);
                } else {
                    shape.after.push(parse_piece(piece)?);
                }
            }
            b'^' => shape.context = true,
            _ if shape.after.is_empty() && !shape.context => shape.keyword.push(first.into()),
            _ => shape.after.push(Piece { alphabet: 1 << first, min: 1, max: 1 }),
        }
    }
    (!shape.keyword.is_empty() && !shape.after.is_empty()).then_some(shape)
}

fn parse_piece(piece: &str) -> Option<Piece> {
    let (name, length) = piece.rsplit_once(':')?;
    let named = ALPHABETS.iter().find(|(known, _)| *known == name);
    let (min, max) = length.split_once('-').unwrap_or((length, length));
    Some(Piece {
        alphabet: alphabet(named.map_or(name, |(_, ranges)| ranges)).ok()?,
        min: min.parse().ok()?,
        max: match max {
            "" => u16::MAX,
            _ => max.parse().ok()?,
        },
    })
}
