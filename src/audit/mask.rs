//! A call's arguments as a record holds them: short, and without any value whose name says that it
//! is a secret. The guard lets a weak password pass, since it may be an example. A log keeps none.

use std::ops::Range;

use serde_json::{Map, Value};
use skillbake_secrets::{is_secret_key, may_be_secret_key};
use skillbake_text::{prefix, shorten};

const MAX_CHARACTERS: usize = 400;
/// Arguments of more bytes are summed up at once.
const MAX_WAITING: usize = 1024;
const MASK: &str = "[REDACTED]";
const QUOTES: [char; 3] = ['"', '\'', '`'];

/// Arguments that wait to be summed up. With no log on disk, most are never read.
pub enum Arguments {
    Json(Box<[u8]>),
    Summary(String),
}

impl Arguments {
    pub fn of(arguments: &Map<String, Value>) -> Self {
        let mut buffer = [0; MAX_WAITING];
        let mut free = &mut buffer[..];
        if serde_json::to_writer(&mut free, arguments).is_err() {
            return Self::Summary(summary(arguments));
        }
        let length = MAX_WAITING - free.len();
        Self::Json(buffer[..length].into())
    }

    pub fn summary(&self) -> String {
        match self {
            Self::Json(json) => summary(&serde_json::from_slice(json).unwrap_or_default()),
            Self::Summary(summary) => summary.clone(),
        }
    }
}

fn summary(arguments: &Map<String, Value>) -> String {
    // A character more than is kept, so that the cut shows.
    let masked = Masker { room: MAX_CHARACTERS + 1 }.object(arguments);
    shorten(&masked.to_string(), MAX_CHARACTERS).into()
}

/// Copies no more of a value than a record has room for.
struct Masker {
    room: usize,
}

impl Masker {
    fn object(&mut self, fields: &Map<String, Value>) -> Value {
        // `{"name": "DB_PASSWORD", "value": …}`
        let names_secret =
            |key: &&str| fields.get(*key).and_then(Value::as_str).is_some_and(may_name_secret);
        let has_secret_value = ["name", "key", "Name", "Key"].iter().any(names_secret);
        let mut masked = Map::new();
        for (key, value) in fields {
            if self.room == 0 {
                break;
            }
            let is_secret =
                may_name_secret(key) || (has_secret_value && key.eq_ignore_ascii_case("value"));
            masked.insert(self.text(key), self.value(value, is_secret));
        }
        masked.into()
    }

    fn value(&mut self, value: &Value, is_secret: bool) -> Value {
        self.room = self.room.saturating_sub(1);
        match value {
            Value::Null | Value::Bool(_) => value.clone(),
            _ if is_secret => MASK.into(),
            Value::Number(_) => value.clone(),
            Value::String(text) => self.text(text).into(),
            Value::Object(fields) => self.object(fields),
            Value::Array(items) => {
                let (mut masked, mut previous) = (Vec::new(), "");
                for item in items {
                    if self.room == 0 {
                        break;
                    }
                    let word = item.as_str().unwrap_or_default();
                    let is_login = is_user_flag(previous) && login_password(word).is_some();
                    masked.push(self.value(item, is_login || is_secret_flag(previous)));
                    previous = word;
                }
                masked.into()
            }
        }
    }

    fn text(&mut self, text: &str) -> String {
        // A mask may be shorter than what it hides.
        let masked = mask_text(prefix(text, 2 * MAX_CHARACTERS));
        self.room = self.room.saturating_sub(masked.chars().count());
        masked
    }
}

fn may_name_secret(name: &str) -> bool {
    may_be_secret_key(name) || may_be_secret_key(singular(name))
}

fn singular(name: &str) -> &str {
    name.strip_suffix(['s', 'S']).unwrap_or(name)
}

/// Whether `USER:PASSWORD` may follow, as it does curl's `-u` and `-su`.
fn is_user_flag(word: &str) -> bool {
    match word.strip_prefix("--") {
        Some(long) => long == "user" || long == "proxy-user",
        None => word.starts_with('-') && word.ends_with(['u', 'U']),
    }
}

fn is_secret_flag(word: &str) -> bool {
    word.starts_with('-') && word.chars().all(is_in_name) && may_name_secret(word)
}

fn is_in_name(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_' || c == '-'
}

/// The text may be prose, a command line, a config or broken JSON.
fn mask_text(mut rest: &str) -> String {
    let mut masked = String::new();
    while let Some(start) = rest.find(is_in_name) {
        let end =
            rest[start..].find(|c| !is_in_name(c)).map_or(rest.len(), |length| start + length);
        let (name, after) = (&rest[start..end], &rest[end..]);
        let is_tag = rest[..start].ends_with('<') && after.starts_with('>');
        masked += &rest[..end];
        rest = after;
        let value = if let Some(password) = password_after(name, after) {
            password
        } else if !may_name_secret(name) {
            continue;
        } else if is_tag {
            1..after.find("</").unwrap_or(after.len())
        } else {
            value_after(name, after)
        };
        if !value.is_empty() {
            masked.extend([&after[..value.start], MASK]);
            rest = &after[value.end..];
        }
    }
    masked + rest
}

/// Where the password is in the text after a URL's scheme, or after a flag that takes a login.
fn password_after(word: &str, text: &str) -> Option<Range<usize>> {
    let (rest, password) = if let Some(address) = text.strip_prefix("://") {
        (address, url_password(address)?)
    } else if is_user_flag(word) {
        let login = text.trim_start_matches([' ', '\t', '=']);
        (login, login_password(login)?)
    } else if word.starts_with("-u") && text.starts_with(':') {
        // `-ubob:…`
        (text, login_password(text)?)
    } else {
        return None;
    };
    let start = text.len() - rest.len();
    Some(start + password.start..start + password.end)
}

/// The password may hold an `@` or a `/` that should have been escaped.
fn url_password(address: &str) -> Option<Range<usize>> {
    let address = address.split(|c: char| c.is_whitespace() || c == '"').next()?;
    let (user, rest) = address.split_once(':')?;
    if user.contains(['/', '[']) {
        return None;
    }
    let before_path = rest.split('/').next()?;
    let is_port = before_path.chars().all(|c| c.is_ascii_digit());
    let later = if is_port { None } else { rest.find('@') };
    let length = before_path.rfind('@').or(later)?;
    Some(user.len() + 1..user.len() + 1 + length)
}

/// The login is `USER:PASSWORD`, perhaps in quotes. A URL is none, nor is `1000:1000`.
fn login_password(login: &str) -> Option<Range<usize>> {
    let (user, rest) = login.split_once(':')?;
    let is_id = user.parse::<u32>().is_ok() && rest.starts_with(|c: char| c.is_ascii_digit());
    if is_id || user.contains(char::is_whitespace) || rest.starts_with("//") {
        return None;
    }
    let open_quote = QUOTES.into_iter().find(|quote| user.matches(*quote).count() == 1);
    let length = match open_quote {
        Some(quote) => rest.find(quote).unwrap_or(rest.len()),
        None => value_length(rest, false),
    };
    Some(user.len() + 1..user.len() + 1 + length)
}

/// Where a name's value is in the text after it. The range is empty if it has none.
fn value_after(name: &str, text: &str) -> Range<usize> {
    let is_closer = |c: char| QUOTES.contains(&c) || c == '\\' || c == ']';
    let is_sure = is_secret_key(name) || is_secret_key(singular(name));
    let closed = text.trim_start_matches(is_closer);
    let next = closed.trim_start();
    // In JSON, the value may be the next item or the field `value`.
    let next_item = next.strip_prefix(',').map(str::trim_start);
    let next_field =
        next_item.and_then(|item| item.trim_start_matches(is_closer).strip_prefix("value"));
    let next = next_field.map_or(next, |field| field.trim_start_matches(is_closer).trim_start());

    let is_spaced = closed.starts_with([' ', '\t']);
    let takes_next_word =
        name.starts_with('-') || (is_sure && (name.contains('_') || next.starts_with(QUOTES)));
    let (value, may_have_spaces) = if next.starts_with([':', '=']) {
        let sign = if next.starts_with("=>") || next.starts_with(":=") || next.starts_with("==") {
            2
        } else {
            1
        };
        let (sign, value) = next.split_at(sign);
        // `PASSWORD= make` sets it to nothing.
        let is_empty = sign == "=" && !is_spaced && value.starts_with(char::is_whitespace);
        if is_empty {
            return 0..0;
        }
        (value.trim_start(), is_sure && (sign == ":" || is_spaced))
    } else if let Some(value) = next.strip_prefix("is ").or(next.strip_prefix("is:"))
        && is_sure
    {
        (value.trim_start(), false)
    } else if let Some(item) = next_item
        && name.starts_with('-')
    {
        (item, false)
    } else if is_spaced && takes_next_word && !next.starts_with(['-', '<', '>', '|', '&', ';']) {
        (next, false)
    } else {
        return 0..0;
    };
    let start = text.len() - value.len();
    start..start + value_length(value, may_have_spaces)
}

/// A quote or a bracket that is never closed takes in all the rest.
fn value_length(value: &str, may_have_spaces: bool) -> usize {
    // In a string within a string, every quote is escaped.
    if let Some(inner) = value.strip_prefix("\\\"") {
        let closer = inner.match_indices("\\\"").find(|(at, _)| !inner[..*at].ends_with('\\'));
        return closer.map_or(value.len(), |(at, _)| at + 4);
    }
    let is_bare = !value.starts_with(QUOTES) && !value.starts_with(['[', '{']);
    let (mut quote, mut depth, mut is_escaped) = (None, 0_usize, false);
    for (at, c) in value.char_indices() {
        let ends_word =
            || value[at + c.len_utf8()..].chars().next().is_none_or(char::is_whitespace);
        match c {
            _ if is_escaped => is_escaped = false,
            '\\' => is_escaped = true,
            _ if quote == Some(c) => quote = None,
            _ if quote.is_some() => {}
            // This closes a string that the name stands in.
            '"' | '\'' | '`' if is_bare && ends_word() => return at,
            '"' | '\'' | '`' => quote = Some(c),
            '[' | '{' => depth += 1,
            ']' | '}' if depth > 0 => depth -= 1,
            _ if depth > 0 => {}
            ',' | '}' | ']' if !is_bare => return at,
            ' ' | '\t' if is_bare && may_have_spaces => {}
            _ if c.is_whitespace() => return at,
            _ => {}
        }
    }
    value.len()
}
