//! Markdown as a flat list of steps for the page: `{"open": TAG}`, a string of text, or `null`
//! to close. No HTML is ever made, so a skill's own HTML can only be shown as text.

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};
use serde_json::{Value, json};

const OPTIONS: Options = Options::ENABLE_TABLES
    .union(Options::ENABLE_STRIKETHROUGH)
    .union(Options::ENABLE_TASKLISTS)
    .union(Options::ENABLE_YAML_STYLE_METADATA_BLOCKS);

/// A model reads the Markdown, so whatever a renderer would drop is shown, as a `mark`.
struct Steps<'s> {
    steps: Vec<Value>,
    /// From a link's target to the skill and the file that it leads to.
    follow: &'s dyn Fn(&str) -> Option<Value>,
    in_head: bool,
    /// The titles of the links that are open.
    titles: Vec<String>,
}

pub fn steps(text: &str, follow: &dyn Fn(&str) -> Option<Value>) -> Vec<Value> {
    let mut out = Steps { steps: Vec::new(), follow, in_head: false, titles: Vec::new() };
    // How far the events so far account for the Markdown.
    let mut seen = 0;
    for (event, range) in Parser::new_ext(text, OPTIONS).into_offset_iter() {
        let reached = if matches!(event, Event::End(_)) { range.end } else { range.start };
        let skipped = text.get(seen..reached).unwrap_or_default();
        match &event {
            // What was skipped is the link's target and title, which are shown with it.
            Event::End(TagEnd::Link | TagEnd::Image) => {}
            Event::End(TagEnd::TableRow) if has_words(skipped) => {
                out.steps.push(open("td"));
                out.mark(skipped.trim().trim_matches('|'));
                out.steps.push(Value::Null);
            }
            _ if has_words(skipped) => out.mark(skipped),
            _ => {}
        }
        seen = seen.max(match &event {
            Event::Start(tag) => range.start + opening(tag, &text[range.clone()]),
            _ => range.end,
        });
        out.add(event);
    }
    let rest = text.get(seen..).unwrap_or_default();
    if has_words(rest) {
        out.mark(rest);
    }
    out.steps
}

fn has_words(written: &str) -> bool {
    written.contains(|c: char| !c.is_whitespace() && !c.is_ascii_punctuation())
}

/// The length of the markup at the start of an element that its rendering accounts for.
fn opening(tag: &Tag<'_>, written: &str) -> usize {
    match tag {
        Tag::Item => {
            written.len()
                - written.trim_start().trim_start_matches(|c: char| c.is_ascii_digit()).len()
        }
        Tag::CodeBlock(CodeBlockKind::Fenced(_)) => written.find('\n').unwrap_or(written.len()),
        _ => 0,
    }
}

fn open(tag: &str) -> Value {
    json!({"open": tag})
}

impl Steps<'_> {
    fn mark(&mut self, text: &str) {
        self.steps.extend([open("mark"), text.trim().into(), Value::Null]);
    }

    fn add(&mut self, event: Event<'_>) {
        match event {
            Event::Start(tag) => self.start(tag),
            Event::End(TagEnd::MetadataBlock(_) | TagEnd::HtmlBlock) => {
                self.steps.extend([Value::Null, Value::Null]);
            }
            Event::End(TagEnd::Link | TagEnd::Image) => {
                self.steps.push(Value::Null);
                let title = self.titles.pop().unwrap_or_default();
                if !title.is_empty() {
                    self.mark(&title);
                }
            }
            Event::End(end) => {
                self.in_head &= end != TagEnd::TableHead;
                self.steps.push(Value::Null);
            }
            Event::InlineHtml(text) if text.starts_with("<!--") => self.mark(&text),
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => {
                self.steps.push((&*text).into())
            }
            Event::Code(text) => self.steps.extend([open("code"), (&*text).into(), Value::Null]),
            Event::TaskListMarker(done) => self.steps.push(if done { "☑ " } else { "☐ " }.into()),
            Event::HardBreak => self.steps.extend([open("br"), Value::Null]),
            Event::Rule => self.steps.extend([open("hr"), Value::Null]),
            _ => self.steps.push(" ".into()),
        }
    }

    fn start(&mut self, tag: Tag<'_>) {
        self.in_head |= tag == Tag::TableHead;
        let step = match tag {
            // The parser takes any text between two `---` lines for frontmatter.
            Tag::MetadataBlock(_) if !self.steps.is_empty() => {
                self.steps.push(open("div"));
                open("pre")
            }
            Tag::MetadataBlock(_) => {
                self.steps.extend([
                    open("details"),
                    open("summary"),
                    "Frontmatter".into(),
                    Value::Null,
                ]);
                open("pre")
            }
            Tag::HtmlBlock => {
                self.steps.push(open("pre"));
                open("mark")
            }
            Tag::CodeBlock(CodeBlockKind::Fenced(info)) if !info.is_empty() => {
                self.steps.extend([open("small"), (&*info).into(), Value::Null]);
                open("pre")
            }
            Tag::Link { dest_url, title, .. } | Tag::Image { dest_url, title, .. } => {
                self.titles.push(title.into_string());
                let is_web = dest_url.starts_with("http://") || dest_url.starts_with("https://");
                let file = if is_web { None } else { (self.follow)(&dest_url) };
                json!({"open": "a", "target": &*dest_url, "file": file})
            }
            Tag::List(Some(start)) => json!({"open": "ol", "start": start}),
            // The page has its own `h1` and `h2`.
            Tag::Heading { level, .. } => {
                open(["h3", "h4", "h5"].get(level as usize - 1).unwrap_or(&"h6"))
            }
            Tag::Paragraph => open("p"),
            Tag::BlockQuote(_) => open("blockquote"),
            Tag::CodeBlock(_) => open("pre"),
            Tag::List(None) => open("ul"),
            Tag::Item => open("li"),
            Tag::Table(_) => open("table"),
            Tag::TableHead | Tag::TableRow => open("tr"),
            Tag::TableCell => open(if self.in_head { "th" } else { "td" }),
            Tag::Emphasis => open("em"),
            Tag::Strong => open("strong"),
            Tag::Strikethrough => open("del"),
            _ => open("span"),
        };
        self.steps.push(step);
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    /// Each `@` becomes a word of its own.
    const BLOCKS: [&str; 16] = [
        "@ *@*",
        "[//]: # (@)",
        "[a]: <@>\n[a]: @ '@'",
        "[@](@ \"@\")",
        "![@](@)",
        "[@][a]",
        "<!-- @ -->",
        "@ <!-- @ -->",
        "| @ |\n|---|\n| @ | @ | @ |\n| @ |",
        "```@ @\n@\n```",
        "12. @\n13. [//]: # (@)",
        "> [b]: @\n> @",
        "# @ {#@}",
        "---\n@: @\n---",
        "- [x] @",
        "<div @>",
    ];

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]
        #[test]
        fn no_word_of_the_markdown_is_lost(
            blocks in prop::collection::vec((prop::sample::select(&BLOCKS[..]), "\n{1,2}"), 1..6),
        ) {
            let shape: String = blocks.iter().map(|(block, gap)| format!("{block}{gap}")).collect();
            let text: String = shape.split('@').enumerate().map(|(at, part)| if at == 0 { part.into() } else { format!("w{at}w{part}") }).collect();
            let shown = serde_json::to_string(&super::steps(&text, &|_| None)).unwrap();
            for word in 1..=shape.matches('@').count() {
                prop_assert!(shown.contains(&format!("w{word}w")), "w{word}w of:\n{text}\n{shown}");
            }
        }
    }

    #[test]
    fn plain_markup_is_not_marked() {
        let text = "# A\n\n1. b\n2. c\n\n   10) d\n\n```sh\ne\n```\n\n| f |\n|--:|\n| [g](h) |\n";
        let shown = serde_json::to_string(&super::steps(text, &|_| None)).unwrap();
        assert!(!shown.contains("mark"), "{shown}");
    }
}
