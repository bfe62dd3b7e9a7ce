//! Markdown as a flat list of steps for the page: `{"open": TAG}`, a string of text, or `null`
//! to close. No HTML is ever made, so a skill's own HTML can only be shown as text.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use serde_json::{Value, json};

pub fn steps(text: &str) -> Vec<Value> {
    let options = Options::ENABLE_TABLES
        | Options::ENABLE_STRIKETHROUGH
        | Options::ENABLE_TASKLISTS
        | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS;
    let open = |tag: &str| json!({"open": tag});
    let (mut steps, mut in_head) = (Vec::new(), false);
    for event in Parser::new_ext(text, options) {
        match event {
            // Nothing is hidden from a reviewer that a model would get, but it may be folded.
            Event::Start(tag @ (Tag::MetadataBlock(_) | Tag::HtmlBlock)) => {
                let label = if tag == Tag::HtmlBlock { "Comment or HTML" } else { "Frontmatter" };
                steps.extend([
                    open("details"),
                    open("summary"),
                    label.into(),
                    Value::Null,
                    open("pre"),
                ]);
            }
            Event::End(TagEnd::MetadataBlock(_) | TagEnd::HtmlBlock) => {
                steps.extend([Value::Null, Value::Null])
            }
            Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                steps.push(json!({"open": "a", "target": &*dest_url}))
            }
            Event::Start(Tag::List(Some(start))) => {
                steps.push(json!({"open": "ol", "start": start}))
            }
            Event::Start(tag) => {
                in_head |= tag == Tag::TableHead;
                steps.push(open(match tag {
                    Tag::Paragraph => "p",
                    // The page has its own `h1` and `h2`.
                    Tag::Heading { level, .. } => {
                        ["h3", "h4", "h5"].get(level as usize - 1).unwrap_or(&"h6")
                    }
                    Tag::BlockQuote(_) => "blockquote",
                    Tag::CodeBlock(_) => "pre",
                    Tag::List(_) => "ul",
                    Tag::Item => "li",
                    Tag::Table(_) => "table",
                    Tag::TableHead | Tag::TableRow => "tr",
                    Tag::TableCell if in_head => "th",
                    Tag::TableCell => "td",
                    Tag::Emphasis => "em",
                    Tag::Strong => "strong",
                    Tag::Strikethrough => "del",
                    _ => "span",
                }));
            }
            Event::End(end) => {
                in_head &= end != TagEnd::TableHead;
                steps.push(Value::Null);
            }
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => {
                steps.push((&*text).into())
            }
            Event::Code(text) => steps.extend([open("code"), (&*text).into(), Value::Null]),
            Event::TaskListMarker(done) => steps.push(if done { "☑ " } else { "☐ " }.into()),
            Event::HardBreak => steps.extend([open("br"), Value::Null]),
            Event::Rule => steps.extend([open("hr"), Value::Null]),
            _ => steps.push(" ".into()),
        }
    }
    steps
}
