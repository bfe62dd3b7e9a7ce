//! Reads text that cannot be parsed as a flat list of simple commands. It finds what is written
//! plainly, so that a command cannot get past a rule by bringing a syntax error along.

use skillbake_catalog::policy::Operation;

use crate::args::is_one_of;
use crate::effects::Effect;
use crate::reader::Reader;

const KEYWORDS: &str = "if then elif else fi while until do done esac time coproc ! { }";
/// A longer command is judged by its start.
const MAX_COMMAND: usize = 2048;

pub fn read(reader: &mut Reader<'_>, text: &str) {
    let (mut start, mut quote, mut is_escaped) = (0, None, false);
    for (at, byte) in text.bytes().enumerate() {
        match (byte, quote) {
            _ if is_escaped => is_escaped = false,
            (b'\\', None | Some(b'"')) => is_escaped = true,
            (b'\'' | b'"', None) => quote = Some(byte),
            (_, Some(open)) if byte == open => quote = None,
            (b';' | b'&' | b'|' | b'\n' | b'(' | b')' | b'`', None) => {
                if !command(reader, &text[start..at]) {
                    return;
                }
                start = at + 1;
            }
            _ => {}
        }
    }
    command(reader, &text[start..]);
}

/// Returns whether there is work left for another.
fn command(reader: &mut Reader<'_>, text: &str) -> bool {
    let text = &text[..text.floor_char_boundary(MAX_COMMAND)];
    if !reader.spend(text.len() + 1) {
        return false;
    }
    let is_preamble = |word: &String| is_one_of(word, KEYWORDS) || word.contains('=');
    let mut given = shlex::Shlex::new(text).skip_while(is_preamble);
    let mut words = Vec::new();
    while let Some(word) = given.next() {
        let Some(target) = word.trim_start_matches(['1', '2']).strip_prefix('>') else {
            words.push(word);
            continue;
        };
        let path = match target.trim_start_matches('>') {
            "" => given.next(),
            attached => Some(attached.into()),
        };
        if let Some(path) = path {
            reader.apply(Effect::Touch(Operation::Write, path), None);
        }
    }
    reader.perhaps(|reader| reader.run(&words, None));
    true
}
