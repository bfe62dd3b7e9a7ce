//! The outline of a Markdown text: headings, links, and the sections that carry facts.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, LinkType, Options, Parser, Tag, TagEnd};
use skillbake_text::one_line;

#[derive(Default)]
pub struct Outline {
    pub headings: Vec<Heading>,
    pub links: Vec<Link>,
    /// What follows `**Expert in**:`.
    pub expertise: Option<String>,
}

pub struct Heading {
    pub level: usize,
    pub text: String,
    /// From the heading to the next one of its level or above.
    pub section: Range<usize>,
    /// From below the heading to the next one of any level.
    pub lead: Range<usize>,
}

pub struct Link {
    pub target: String,
    pub span: Range<usize>,
}

impl Outline {
    /// Outlines the text, less the ranges in `skip`.
    pub fn parse(text: &str, skip: &[Range<usize>]) -> Self {
        let text = &blanked(text, skip);
        let mut outline = Self::default();
        let (mut depth, mut in_heading) = (0, false);
        let names_expertise = text.contains("**Expert in");
        for (event, span) in Parser::new_ext(text, Options::empty()).into_offset_iter() {
            match event {
                Event::Start(Tag::BlockQuote(_) | Tag::Item) => depth += 1,
                Event::End(TagEnd::BlockQuote(_) | TagEnd::Item) => depth -= 1,
                Event::Start(Tag::Heading { level, .. }) if depth == 0 => {
                    in_heading = true;
                    outline.start_heading(level as usize, span, text.len());
                }
                Event::End(TagEnd::Heading(_)) => in_heading = false,
                Event::Text(words) | Event::Code(words) if in_heading => {
                    outline.headings.last_mut().expect("one was started").text += &words;
                }
                Event::Start(Tag::Paragraph) if names_expertise && outline.expertise.is_none() => {
                    outline.expertise = expertise(&text[span]);
                }
                Event::Start(
                    Tag::Link { link_type, dest_url, .. } | Tag::Image { link_type, dest_url, .. },
                ) if !matches!(link_type, LinkType::Autolink | LinkType::Email) => {
                    let at = text[span.clone()].rfind(&*dest_url).map(|at| span.start + at);
                    let span = at.map_or(span, |at| at..at + dest_url.len());
                    outline.links.push(Link { target: dest_url.into_string(), span });
                }
                _ => {}
            }
        }
        outline
    }

    pub fn title(&self) -> Option<&Heading> {
        self.headings
            .first()
            .filter(|heading| heading.level == 1 && !heading.text.trim().is_empty())
    }

    /// The first heading below the title with this text, whatever its case and ornaments.
    pub fn section(&self, name: &str) -> Option<&Heading> {
        let name = words(name);
        let is_named = |heading: &&Heading| letters(&heading.text).eq(name.chars());
        self.headings.iter().filter(|heading| heading.level > 1).find(is_named)
    }

    fn start_heading(&mut self, level: usize, span: Range<usize>, end: usize) {
        if let Some(previous) = self.headings.last_mut() {
            previous.lead.end = span.start.max(previous.lead.start);
        }
        for earlier in self.headings.iter_mut().rev().take_while(|earlier| earlier.level >= level) {
            let was_open = earlier.section.end == end;
            if was_open {
                earlier.section.end = span.start;
            }
            if earlier.level == level {
                break;
            }
        }
        self.headings.push(Heading {
            level,
            text: String::new(),
            section: span.start..end,
            lead: span.end..end,
        });
    }
}

/// The range of each fenced code block, in order.
pub fn fences(text: &str, frontmatter: &Range<usize>) -> Vec<Range<usize>> {
    let text = blanked(text, std::slice::from_ref(frontmatter));
    let is_fence =
        |event: &Event<'_>| matches!(event, Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_))));
    Parser::new(&text)
        .into_offset_iter()
        .filter(|(event, _)| is_fence(event))
        .map(|(_, span)| span)
        .collect()
}

/// Whether a heading, or a line in bold, opens a phase's checklist.
pub fn is_gate(line: &str) -> bool {
    words(line).starts_with("quality-gate")
}

/// Whether a text holds more than headings, rules and comments.
pub fn has_content(text: &str) -> bool {
    let mut rest = text;
    while let Some(line) = rest.trim_start().lines().next() {
        rest = rest.trim_start();
        let is_heading = line.starts_with('#')
            && line.trim_start_matches('#').chars().next().is_none_or(char::is_whitespace);
        rest = match rest.strip_prefix("<!--") {
            Some(comment) => comment.split_once("-->").map_or("", |(_, after)| after),
            None if is_heading || line.chars().all(|c| "-=*_ ".contains(c)) => &rest[line.len()..],
            None => return true,
        };
    }
    false
}

/// The tags in the first block of a `## Tags` section: backticked, or parted by commas or lines.
pub fn tags(section: &str) -> Vec<String> {
    let block = section.trim_start().split("\n\n").next().unwrap_or_default();
    let block = block.split("<!--").next().unwrap_or_default();
    let block = block.split("\n---").next().unwrap_or_default();
    let items: Vec<&str> = match block {
        _ if block.starts_with("```") || is_prose(block) => Vec::new(),
        _ if block.contains('`') => {
            block.split('`').skip(1).step_by(2).flat_map(|code| code.split(',')).collect()
        }
        _ if block.starts_with('#') => block.split(['#', ',']).collect(),
        _ => block.split([',', '，', '、', ';', '\n']).collect(),
    };
    // A sentence about tags is not one.
    let is_tag = |tag: &&str| {
        tag.contains(char::is_alphanumeric)
            && tag.split_whitespace().count() <= 4
            && tag.len() <= 64
    };
    let bare =
        items.into_iter().map(|item| item.trim().trim_start_matches(['-', '*', '+', '#']).trim());
    bare.filter(is_tag).map(str::to_owned).collect()
}

/// Whether a block is sentences, as in a skill about git's tags, and not a list of topics.
fn is_prose(block: &str) -> bool {
    let words = |text: &str| {
        text.split_whitespace().filter(|word| word.contains(char::is_alphanumeric)).count()
    };
    match block.contains('`') {
        true => block.split('`').step_by(2).map(words).sum::<usize>() > 3,
        false => block.lines().any(|line| {
            line.trim_end().ends_with('.') && line.split(',').any(|item| words(item) > 2)
        }),
    }
}

/// The plain text of a section's outermost list items.
pub fn list_items(section: &str) -> Vec<String> {
    let mut items: Vec<String> = Vec::new();
    let mut depth = 0;
    for event in Parser::new(section) {
        match (event, items.last_mut()) {
            (Event::Start(Tag::Item), _) => {
                depth += 1;
                items.extend((depth == 1).then(String::new));
            }
            (Event::End(TagEnd::Item), _) => depth -= 1,
            (Event::Text(words) | Event::Code(words), Some(item)) if depth == 1 => *item += &words,
            (Event::SoftBreak, Some(item)) if depth == 1 => item.push(' '),
            _ => {}
        }
    }
    items.iter().map(|item| one_line(item)).filter(|item| !item.is_empty()).collect()
}

/// A heading's words in lower case, joined by hyphens.
pub fn words(text: &str) -> String {
    letters(text).collect()
}

fn letters(text: &str) -> impl Iterator<Item = char> {
    let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words
        .flat_map(|word| std::iter::once('-').chain(word.chars()))
        .skip(1)
        .flat_map(char::to_lowercase)
}

fn expertise(paragraph: &str) -> Option<String> {
    let (_, rest) =
        ["**Expert in**:", "**Expert in:**"].iter().find_map(|mark| paragraph.split_once(mark))?;
    Some(one_line(rest.split("\n**").next()?)).filter(|line| !line.is_empty())
}

/// The text with spaces in place of the ranges, so that offsets stay as they were.
fn blanked(text: &str, ranges: &[Range<usize>]) -> String {
    let mut text = text.to_owned();
    for range in ranges {
        let blank: String = text.as_bytes()[range.clone()]
            .iter()
            .map(|b| if *b == b'\n' { '\n' } else { ' ' })
            .collect();
        text.replace_range(range.clone(), &blank);
    }
    text
}
