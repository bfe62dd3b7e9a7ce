//! A report's page as Markdown.

use std::fmt::Write;

use skillbake_text::visible;

use super::sections::Page;

pub const START: &str = "# Compliance report: ";

pub fn render(page: &Page) -> String {
    let mut out = format!("{START}{}\n", plain(&page.library));
    for (sentence, is_bad) in &page.chains {
        let bold = if *is_bad { "**" } else { "" };
        let _ = writeln!(out, "\n{bold}{}{bold}", plain(sentence));
    }
    for table in &page.tables {
        let headings = [&table.labels[..], &table.figures[..]].concat().join(" | ");
        let rule = "---|".repeat(table.labels.len()) + &"--:|".repeat(table.figures.len());
        let _ = writeln!(out, "\n## {}\n\n| {headings} |\n|{rule}", table.title);
        for (words, numbers) in &table.rows {
            let cells =
                words.iter().map(|word| plain(word)).chain(numbers.iter().map(u64::to_string));
            let _ = writeln!(out, "| {} |", Vec::from_iter(cells).join(" | "));
        }
    }
    out += "\n## Skills never used\n\n";
    if page.unused.is_empty() {
        return out + "None.\n";
    }
    let _ = writeln!(out, "{}\n", plain(&page.about_unused));
    out.extend(page.unused.iter().map(|name| format!("- {}\n", plain(name))));
    out
}

/// A caller's text, with nothing left in it that Markdown or HTML would act on.
fn plain(text: &str) -> String {
    let mut out = String::new();
    for c in visible(text).chars() {
        // An underscore after a letter or a digit starts no emphasis, and the tools' names have them.
        let may_emphasise = c == '_' && !out.ends_with(char::is_alphanumeric);
        if may_emphasise || "\\`*[]()<>&|!~@$#".contains(c) {
            out += &format!("&#{};", c as u32);
        } else {
            out.push(c);
        }
    }
    out.replace("://", "&#58;//").replace("www.", "www&#46;")
}
