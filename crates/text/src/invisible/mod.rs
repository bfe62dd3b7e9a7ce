//! Characters that are drawn as nothing: which of them belong to a script or an emoji, which hide
//! something, and how a text reads without them.

mod strays;

mod bare;
mod hidden;

use std::borrow::Cow;

pub use bare::Bare;
pub use hidden::{Hidden, Trick, hidden};
use strays::strays;

/// The text with each invisible character as its code, such as `<U+200B>`. Tabs, line ends, and
/// what belongs to an emoji or a script stay.
pub fn spelled_out(text: &str) -> Cow<'_, str> {
    replace_strays(text, |c| format!("<U+{:04X}>", c as u32))
}

/// The same JSON, with escapes for the characters that [`spelled_out`] would replace.
pub fn escaped_in_json(json: &str) -> Cow<'_, str> {
    replace_strays(json, |c| {
        c.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")).collect()
    })
}

fn replace_strays(text: &str, spell: impl Fn(char) -> String) -> Cow<'_, str> {
    let (mut shown, mut copied) = (String::new(), 0);
    for run in strays(text) {
        shown += &text[copied..run.start];
        shown.extend(text[run.clone()].chars().map(&spell));
        copied = run.end;
    }
    if copied == 0 { text.into() } else { (shown + &text[copied..]).into() }
}

#[cfg(test)]
mod tests;
