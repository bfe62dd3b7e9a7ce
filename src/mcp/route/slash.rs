//! Slash commands. Each client has its own way from the user's words to a prompt's arguments, and
//! these bring the whole sentence to `instruction` in each.

use serde_json::{Map, Value, json};
use skillbake_catalog::schema::INSTRUCTION;

use crate::call::view::View;
use crate::clients::Prompting;

/// How many words a client that splits them can pass on.
const MAX_WORDS: usize = 40;
const CUT_SHORT: &str = " […] (the user's command has the rest)";

/// What opencode replaces with the user's words, as they were typed.
const ALL_WORDS: &str = "$ARGUMENTS";
/// It has no width and no meaning.
const JOINER: char = '\u{2060}';

/// The arguments that a prompt is listed with.
pub fn declared(prompting: Prompting) -> Value {
    // A user who picks a prompt may give the task in the next message. Gemini allows that too.
    let required = prompting == Prompting::OnlyRequired;
    let mut arguments = vec![
        json!({"name": INSTRUCTION.name, "description": INSTRUCTION.description, "required": required}),
    ];
    if prompting == Prompting::WordByWord {
        arguments.extend((2..=MAX_WORDS).map(|number| json!({"name": word_key(number)})));
    }
    arguments.into()
}

/// Makes one `instruction` of what the client sent.
pub fn gather(prompting: Prompting, arguments: &mut Map<String, Value>) {
    let mut task = match arguments.get(INSTRUCTION.name) {
        Some(Value::String(text)) => text.clone(),
        _ => return,
    };
    for number in 2..=MAX_WORDS {
        let Some(Value::String(word)) = arguments.shift_remove(&word_key(number)) else { continue };
        task.extend([" ", &word, if number == MAX_WORDS { CUT_SHORT } else { "" }]);
    }
    if task == "$1" {
        arguments.retain(|_, value| !matches!(value.as_str(), Some("$2" | "$3" | "$4")));
        if prompting == Prompting::Template {
            task = ALL_WORDS.into();
        }
    }
    arguments.insert(INSTRUCTION.name.into(), task.into());
}

/// Reads a task that starts with `phase=NAME`, since a slash command has no other argument.
pub fn split_phase(view: View, entry: usize, arguments: &mut Map<String, Value>) {
    let task = arguments.get(INSTRUCTION.name).and_then(Value::as_str);
    let Some(words) = task.and_then(|task| task.strip_prefix("phase=")) else { return };
    let phases = view.catalog.blob.list(view.entry(entry).phases);
    let names = phases.iter().map(|phase| view.catalog.str(phase.name));
    let named = names.filter(|name| words.starts_with(name)).max_by_key(|name| name.len());
    if let Some(name) = named {
        let rest = words[name.len()..].trim_start().to_owned();
        arguments.insert(INSTRUCTION.name.into(), rest.into());
        arguments.insert("phase".into(), name.into());
    }
}

/// Keeps opencode from taking a skill's text for a template: it would replace `$1`, run
/// `` !`command` `` and attach `@.file`.
pub fn defuse(text: &str) -> String {
    // The task comes last, and is the one placeholder that opencode should fill.
    let task_at = text.rfind(&format!("\n{ALL_WORDS}\n")).map(|at| at + 1);
    let mut out = String::with_capacity(text.len());
    for (at, c) in text.char_indices() {
        out.push(c);
        let (from, after) = (&text[at..], &text[at + c.len_utf8()..]);
        let is_special = match c {
            '$' => {
                after.starts_with(|next: char| next.is_ascii_digit()) || from.starts_with(ALL_WORDS)
            }
            '!' => after.starts_with('`'),
            '@' => after.starts_with(['.', '~', '/']),
            _ => false,
        };
        if is_special && Some(at) != task_at {
            out.push(JOINER);
        }
    }
    if out.len() > text.len() {
        out += "\nAn invisible U+2060 was put after some signs above. Leave it out of what you copy.\n";
    }
    out
}

fn word_key(number: usize) -> String {
    format!("w{number}")
}
