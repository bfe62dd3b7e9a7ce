//! Puts the caller's instruction where a skill has `$ARGUMENTS`, `$0` or a named argument.

use skillbake_catalog::placeholders;
use skillbake_catalog::placeholders::Takes;

/// How many bytes of the instruction go into the skill's text, over all its placeholders.
const ROOM: usize = 2000;
const BELOW: &str = "(see Your Task, below)";

pub struct Filled {
    pub text: String,
    /// Whether the whole instruction stands in the text, and so need not follow it.
    pub holds_task: bool,
}

pub fn fill(prompt: &str, task: Option<&str>) -> Filled {
    let Some(task) = task else {
        let text = placeholders::replace(prompt, |out, _, written| *out += written);
        let note = "\nNo task was given with this call. Placeholders above, such as `$ARGUMENTS`, stand for the task at hand.\n";
        return Filled { text: text + note, holds_task: false };
    };
    // opencode sends a placeholder of its own, and fills it in afterwards.
    let is_pending = task == "$ARGUMENTS";
    let words = words_of(task);
    let (mut room, mut holds_task) = (ROOM, false);
    let text = placeholders::replace(prompt, |out, takes, written| {
        let value = match takes {
            _ if is_pending => BELOW,
            Takes::All => task,
            Takes::Word(place) => words.get(place).map_or(written, String::as_str),
            Takes::Named(place) => words.get(place).map_or("", String::as_str),
        };
        // A line of the caller's own could be a heading, or close a fence. Below, it is fenced.
        if value.len() > room
            || value.contains(['\n', '\r'])
            || value.contains("```")
            || value.contains("~~~")
        {
            return *out += BELOW;
        }
        if value.starts_with('#') && out.trim_end_matches(' ').ends_with('\n') {
            out.push('\\');
        }
        room -= value.len();
        holds_task |= takes == Takes::All && !is_pending;
        *out += value;
    });
    Filled { text, holds_task }
}

/// Quotes group words. Unlike in a shell, `#` and `\` are plain, as in `#12` and `src\main.rs`.
fn words_of(task: &str) -> Vec<String> {
    let (mut words, mut word, mut open_quote) = (Vec::new(), None::<String>, None);
    for c in task.chars() {
        match open_quote {
            Some(quote) if c == quote => open_quote = None,
            None if c == '"' || c == '\'' => {
                open_quote = Some(c);
                word.get_or_insert_default();
            }
            None if c.is_whitespace() => words.extend(word.take()),
            _ => word.get_or_insert_default().push(c),
        }
    }
    if open_quote.is_some() {
        return task.split_whitespace().map(str::to_owned).collect();
    }
    words.extend(word);
    words
}
