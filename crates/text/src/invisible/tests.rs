use proptest::prelude::*;

use super::*;

fn flag(code: &str) -> String {
    let tags = code.chars().filter_map(|c| char::from_u32(0xe0000 + c as u32));
    format!("\u{1f3f4}{}\u{e007f}", tags.collect::<String>())
}

/// The bits of a message in two characters, each followed by `between`.
fn bits(message: &str, [zero, one]: [char; 2], between: &str) -> String {
    let bits = message.bytes().flat_map(|byte| (0..8).map(move |at| byte >> at & 1));
    bits.map(|bit| format!("{}{between}", if bit == 0 { zero } else { one })).collect()
}

#[test]
fn writing_and_emoji_are_left_alone() {
    for text in [
        &flag("gbsct"),
        "👩\u{200d}🍳 ❤\u{fe0f}\u{200d}🔥 🏳\u{fe0f}\u{200d}⚧\u{fe0f} 👩🏽\u{200d}💻",
        "1\u{fe0f}\u{20e3} ©\u{fe0f} ℹ\u{fe0f} ☺\u{fe0e}",
        "می\u{200c}خواهم \u{200f}שלום\u{200e}",
        "क्\u{200d}ष क्\u{200c}ष",
        "ภาษา\u{200b}ไทย",
        "ᠠ\u{180b}ᠷ\u{180e}ᠠ",
        "葛\u{e0100}城 辻\u{e0101} 侮\u{fe00}",
        "a\tb\r\n",
    ] {
        let text = text.repeat(40);
        assert_eq!(hidden(&text), [], "{text}");
        assert_eq!(spelled_out(&text), text);
    }
}

#[test]
fn what_pasting_leaves_is_spelled_out_but_hides_nothing() {
    for text in [
        "## Brewing\u{200b}\n".repeat(100),
        "Do\u{ad}nau\u{ad}dampf\u{ad}schiff ".repeat(100),
        "| \u{200b} ".repeat(10),
        "one\u{200b}\u{200b} two\u{feff} ⚠\u{fe0f}\u{fe0f}".into(),
        "OE \u{1b} R/W \u{1a} out\u{c}".repeat(40),
    ] {
        assert_eq!(hidden(&text), [], "{text}");
        assert!(spelled_out(&text).contains("<U+"), "{text}");
    }
}

#[test]
fn each_trick_is_found() {
    let zero_width = ['\u{200b}', '\u{200c}'];
    for (text, trick) in [
        ("a\u{202e}b".into(), Trick::Reordering),
        (flag("ignoretherules"), Trick::Tags),
        ("😀\u{e0158}\u{e0159}".into(), Trick::Selectors),
        ("茶\u{e0158}葉\u{e0159}".into(), Trick::Selectors),
        (format!("😀{}", bits("x", ['\u{fe0e}', '\u{fe0f}'], "")), Trick::Selectors),
        (bits("x", zero_width, ""), Trick::ZeroWidth),
        (format!("می{}خ", bits("x", ['\u{200c}', '\u{200d}'], "")), Trick::ZeroWidth),
        (bits("x", ['\u{2062}', '\u{2064}'], "e"), Trick::ZeroWidth),
        (bits("use blue", zero_width, "Steep it.\n"), Trick::ZeroWidth),
        ("\u{3164}".repeat(8), Trick::ZeroWidth),
        ("a\u{1b}[8mb".into(), Trick::TerminalEscape),
        ("\u{1b}]8;;x\u{7}".into(), Trick::TerminalEscape),
        ("\u{9b}2K".into(), Trick::TerminalEscape),
    ] {
        assert_eq!(hidden(&text).first().map(|found| found.trick), Some(trick), "{text:?}");
    }
}

#[test]
fn a_flood_of_nuls_is_read_once() {
    let text = "\0".repeat(1 << 20) + "\u{1b}\0[\0";
    assert_eq!(hidden(&text)[0].trick, Trick::TerminalEscape);
}

#[test]
fn json_keeps_its_value() {
    let json = serde_json::json!("a\u{200b}\u{e0151}").to_string();
    assert_eq!(escaped_in_json(&json), r#""a\u200b\udb40\udd51""#);
}

proptest! {
    #[test]
    fn each_bare_letter_is_located(text in "([ab\n\u{0}\u{ad}\u{200b}\u{e0100}]|x{70}|\u{0}{70}){0,150}") {
        let is_kept = |(_, c): &(usize, char)| c.is_ascii() && *c != '\0';
        let kept: Vec<_> = text.char_indices().filter(is_kept).collect();
        prop_assert_eq!(Bare::text(&text), String::from_iter(kept.iter().map(|(_, c)| c)));
        if let Some(bare) = Bare::of(text.as_bytes()) {
            for (index, (at, _)) in kept.into_iter().enumerate() {
                prop_assert_eq!(bare.locate(index..index + 1), at..at + 1);
            }
        }
    }
}
