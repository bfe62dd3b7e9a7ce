//! Words a suggestion. It states and never orders, since a model may take an order for an injection.

use skillbake_search::gist;
use skillbake_text::invisible::{escaped_in_json, spelled_out};
use skillbake_text::quoted;

use super::loading::Loading;

const OPENING: &str = "These skills may fit this prompt, though none has to:";
/// In quarters of a token.
const BUDGET: usize = 4 * 195;
/// The characters that a description gets: the first of these with which all fits.
const ROOMS: [usize; 8] = [240, 160, 120, 100, 85, 70, 50, 30];

pub struct Offer {
    pub skill: usize,
    pub name: &'static str,
    pub description: &'static str,
    pub loading: Loading,
}

/// Drops the last offers, if there is no room to say when each applies.
pub fn fit(offers: &mut Vec<Offer>) -> Option<String> {
    while !offers.is_empty() {
        let mut texts = ROOMS.iter().map(|room| text(offers, *room));
        if let Some(text) = texts.find(|text| cost(text) <= BUDGET) {
            return Some(text);
        }
        offers.pop();
    }
    None
}

fn text(offers: &[Offer], room: usize) -> String {
    let mut text = String::from(OPENING);
    for Offer { name, description, loading, .. } in offers {
        // Clients put a hook's text between tags.
        let about = spelled_out(&gist(description, room)).replace('<', "‹").replace('>', "›");
        let way = match loading {
            Loading::Call { tool, arguments } => format!("the tool {tool} with {arguments}"),
            Loading::Read(file) => {
                let file = file.to_string_lossy();
                let file = if cfg!(windows) { file.replace('\\', "/").into() } else { file };
                format!("reading {}", escaped_in_json(&quoted(&file)).replace('<', "\\u003c"))
            }
        };
        text += &format!("\n- {name}: {} It loads by {way}", quoted(&about));
    }
    text
}

/// An estimate on the high side, in quarters of a token. Names, paths and JSON take far more tokens
/// than prose of their length.
fn cost(text: &str) -> usize {
    let of_char = |c: char| match c {
        'a'..='z' | ' ' => 1,
        _ if c.is_ascii_uppercase() || c.is_ascii_punctuation() => 2,
        _ if c.len_utf8() <= 2 => 3,
        _ if c.len_utf8() == 3 => 6,
        _ => 12,
    };
    text.chars().map(of_char).sum()
}
