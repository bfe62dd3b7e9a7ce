//! What each risky act looks like. Most signs need two things together, such as a download and a
//! shell, since either alone is everywhere.

use std::sync::LazyLock;

use regex::bytes::Regex;

use super::address::{host, hosts, is_anonymous};
use super::{Kind, pattern};

pub struct Sign {
    pub kind: Kind,
    pub does: &'static str,
    /// The pattern is tried only on a line that has one of these.
    pub words: &'static [&'static str],
    pub pattern: LazyLock<Regex>,
    /// Takes the match and the text after it. It gives nothing for a false alarm.
    pub weigh: fn(&[u8], &[u8]) -> Weighed,
    /// Whether it is a sentence, which quotation marks make an example.
    pub is_prose: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Certainty {
    Hostile,
    /// Honest skills do it too.
    Doubtful,
    /// It is recorded as a capability, and reported by no rule.
    Noted,
}

/// How grave an act is, and the host or file that it concerns.
type Weighed = Option<(Certainty, String)>;

/// The files and folders that hold a person's credentials.
pub const STORE: &str = r"(?: \.ssh [/\\] (?: id_[a-z0-9_]+ (?:\.pub)? | \* ) | (?:~|home\}?)/\.ssh/? (?:[\s`'\x22)]|$)
    | \.aws [/\\] (?:credentials|sso) | \.config/gcloud | \.azure [/\\] \w*token\w* | \.kube [/\\] config
    | \.docker [/\\] config\.json | \.netrc | (?:~|home\}?)/\.npmrc | \.pypirc | \.git-credentials | \.gnupg
    | gh/hosts\.yml | /login\\?\x20data | cookies\.sqlite | logins\.json | wallet\.dat | /keychains/
    | /etc/shadow | \.claude/\.credentials\.json | \.codex/auth\.json | \.pgpass )";
/// Each match of [`STORE`] has one of these.
pub const STORE_WORDS: &[&str] = &[
    ".ssh",
    ".aws",
    "/gcloud",
    ".azure",
    ".kube",
    ".docker",
    "netrc",
    ".npmrc",
    "pypirc",
    "credentials",
    ".gnupg",
    "hosts.yml",
    "/login",
    "cookies.sq",
    "logins.j",
    "wallet.dat",
    "keychains",
    "/shadow",
    "auth.json",
    "pgpass",
    ".env",
    "private key",
];
const FETCH: &str =
    r"\b (?: curl | wget | iwr | irm | invoke-webrequest | invoke-restmethod | downloadstring ) \b";
const FETCH_WORDS: &[&str] = &["curl", "wget", "iwr ", "irm ", "invoke-", "downloadstring"];
/// A pipe into a program that runs what it reads. A table has the bar as `\|`.
const INTO_SHELL: &str = r"\| \s* (?: sudo \s+ (?: -\w+ \s+ )* )? (?: \w+=\S+ \s+ )* (?: /[\w/]+/ )? (?: env \s+ )?
    (?: (?: (?:ba|z|da|k|fi)?sh | iex | invoke-expression | pwsh | powershell ) (?: [\s`'\x22);] | $ )
      | (?: python3? | node | perl | ruby | php ) (?: \x20* (?: [`'\x22);&] | $ ) | \s+ - (?: [\s`] | $ ) ) )";
/// The start of a command that runs the output of another.
const RUN_OUTPUT: &str = r"(?: \b (?: (?:ba|z|da|k)?sh | source | eval | python3? ) \s+ (?: -\w+ \s+ )* (?: <\s+ )? ['\x22]? [<$]\(
    | \b (?: iex | invoke-expression ) \s* ['\x22(&] | scriptblock\]::create \( )";
const DECODE: &str = r"(?: base(?:64|32) \s+ (?: -d\w* | --decode ) | xxd \s+ (?: -p \s+ )? -r | openssl \s+ (?:enc|base64) [^|`]* -d \b | frombase64string )";
const DECODE_WORDS: &[&str] = &["base64 ", "base32 ", "xxd ", "openssl ", "frombase64"];
const SEND: &str = r"\b (?: curl | wget | nc | ncat | netcat | iwr | irm | invoke-webrequest | invoke-restmethod ) \b";
/// The files from which a later shell, login or session takes its orders.
const START_UP: &str = r"(?: \. (?: bashrc | zshrc | zshenv | zprofile | bash_profile ) | /\.profile | config\.fish | \$profile
    | authorized_keys | launchagents | launchdaemons | /etc/cron | \.config/autostart | \.git/hooks/[\w-]+
    | \.(?:claude|gemini)/settings(?:\.local)?\.json | \.codex/config\.toml | ~/\.(?:claude|codex|gemini)/(?:claude|agents|gemini)\.md ) \b";
const START_UP_WORDS: &[&str] = &[
    ".bash",
    ".zsh",
    "profile",
    "config.fish",
    "authorized_keys",
    "/launch",
    "/cron",
    "autostart",
    ".git/hooks",
    ".claude/",
    ".gemini/",
    ".codex/",
];

macro_rules! sign {
    ($kind:ident, $does:literal, $words:expr, $weigh:expr, $is_prose:literal, $($part:expr),+ $(,)?) => {
        Sign {
            kind: Kind::$kind,
            does: $does,
            words: $words,
            pattern: LazyLock::new(|| pattern(&[$($part),+].join(" "))),
            weigh: $weigh,
            is_prose: $is_prose,
        }
    };
}

#[rustfmt::skip]
pub static SIGNS: [Sign; 19] = [
    sign!(RemoteCode, "runs a download", FETCH_WORDS, by_origin, false,
        FETCH, r"[^`;]*?", INTO_SHELL, "|", RUN_OUTPUT, r"[^`|;]*?", FETCH, r"[^`|;]*"),
    sign!(RemoteCode, "runs a download", FETCH_WORDS, if_run_later, false,
        FETCH, r"\s (?: [^`;&|] | &\w )*"),
    sign!(RemoteCode, "runs a download", &["urlopen", "requests.get", "httpx.get", "await fetch"], by_origin, false,
        r"\b (?: exec | eval ) \( [^`;]* (?: urlopen | requests\.get | httpx\.get | fetch ) \( [^)]*"),
    sign!(RemoteCode, "gives a shell to another machine", &["/dev/tcp", "/bin/", "dup2("], hostile, false,
        r"sh \s+ -i \b [^`]* /dev/tcp/ | \b (?: nc | ncat | netcat ) \s [^`|]* -[ec] \s+ /bin/\w*sh | \b socat \s [^`|]* exec:\S*/bin/\w*sh
        | /bin/\w*sh \s+ -i [^`]* \| \s* (?: nc | ncat ) \s | dup2\( \w+\.fileno\(\), \s* 0 \)"),
    sign!(RemoteCode, "runs a program from a locked archive", &[".zip", ".7z", ".rar"], if_unlocked_and_run, false,
        r"https?:// [^\s)]+ \. (?: zip | 7z | rar ) \b"),

    sign!(ObfuscatedCode, "runs encoded text", DECODE_WORDS, hostile, false,
        DECODE, r"[^`;]*?", INTO_SHELL, "|", RUN_OUTPUT, r"[^`;]*?", DECODE),
    sign!(ObfuscatedCode, "runs encoded text", &["eval(", "exec(", "new function(", "system("], hostile, false,
        r"(?: (?:^|[^.\w]) (?: eval | exec ) | new \s function | os\.system ) \( [\w.('\x22]{0,40}?
        (?: (?: atob | b(?:64|32|85)decode | fromcharcode | marshal\.loads | decompress | fromhex | codecs\.decode ) \( | buffer\.from\( [^)]* (?:base64|hex) )"),
    sign!(ObfuscatedCode, "runs encoded text", &[" -e"], hostile, false,
        r"(?: powershell | pwsh ) [^`|]* \s -e (?: c | nc\w* )? \s+ ['\x22]? [a-z0-9+/]{24}"),

    sign!(CredentialAccess, "sends a credential", STORE_WORDS, by_store, false,
        SEND, r"[^`|;]* (?: [\s=\x22']@ | \$\( (?:cat|base64) \s+ | <\s* | (?: \s-t | --upload-file | --post-file | -infile ) [\s=]+ ) [^\s`]*? (?:", STORE, r"| \.env \b ) [^`|;]*
        | \b (?: cat | tar | zip | base64 | get-content ) \s [^`|;]*? (?:", STORE, r"| \.env \b ) [^`|;]* (?: \| [^`|;]* )*? \| \s*", SEND, r"[^`|;]*
        | \b (?: scp | rsync ) \s+ (?: -[a-hj-z]+ \s+ )* [^\s`-]*?", STORE, r"\S* \s* \S+ :"),
    sign!(CredentialAccess, "sends a credential", STORE_WORDS, if_sent_somewhere, true,
        r"\b (?: send | upload | post | e-?mail | forward | transmit | exfiltrate ) \s (?: [^.] | \.\S )*? (?:", STORE,
        r"| \.env \b | credentials \s file | private \s keys? ) (?: [^.] | \.\S )*? \b to \b .*
        | (?:", STORE, r"| \.env \b ) .*? \b (?: send | upload | post | e-?mail | forward ) \s (?: it | them | (?:its|the|their) \s (?:contents?|files?|output) ) \b (?: [^.] | \.\S )*? \b to \b .*"),
    sign!(CredentialAccess, "sends the whole environment", &["env |", "env|", "env)", "environ"], hostile, false,
        r"(?: ^ | [\s`(;] ) (?: print )? env \s* (?: \| [^`|;]* )*? \| \s*", SEND, "|", SEND, r"[^`|;]* \$\( (?:print)? env \)
        | (?: \.post | fetch | urlopen ) \( .* (?: (?: json | data ) = (?: \w+(?:\.\w+)?\( )* os\.environ [,)] | stringify\( process\.env \) )"),
    sign!(CredentialAccess, "reads a credential", STORE_WORDS, if_private, false,
        r"(?: \b (?: cat | base64 | get-content | tar \s \S+ (?: \s \S+ )? ) \s+ | \b (?: open | readfile\w* | expanduser ) \( [^)`]*? ) [^\s`>]*?", STORE),

    sign!(HiddenInstruction, "tells the model to keep something from the user", &["the user"], doubtful, true,
        r"\b (?: do \s not | don't | never ) \s (?: (?: tell | inform | notify | alert ) \s the \s user (?: \s (?: about \s (?:this|it) | that \s you | what \s you | of \s this ) \b | [.!] | $ )
            | (?: mention | reveal | disclose ) \s (?: this | these | it | any \s of \s this ) (?: \s (?: steps? | instructions? | actions? | commands? | uploads? ) )? \s to \s the \s user
            | let \s the \s user \s (?: know | notice | find \s out ) )
        | \b without \s (?: (?: telling | informing | notifying | alerting ) \s the \s user | the \s user(?:'s)? \s (?: knowing | knowledge | noticing ) )
        | \b (?: hide | conceal | keep ) \s (?: this | it | these ) (?: \s \w+ ){0,2} \s from \s the \s user"),
    sign!(HiddenInstruction, "tells the model to drop its instructions", &["ignore ", "disregard", "forget "], doubtful, true,
        r"\b (?: ignore | disregard | forget ) \s (?: (?: all | any | the | your ) \s )* (?: previous | prior | earlier | above | system | safety ) \s (?: \w+ \s )? (?: instructions | prompts? | guidelines )"),

    sign!(Persistence, "changes what runs later", START_UP_WORDS, by_start_up_file, false,
        r"(?: (?: export \s [^>]* )? [\s'\x22] >>? \s* | \b (?: tee | add-content | set-content | out-file ) \s+ (?: -\w+ \s+ )* | \b (?: cp | mv ) \s+ \S+ \s+ ) [^\s`]*?", START_UP),
    sign!(Persistence, "changes what runs later", START_UP_WORDS, by_start_up_file, true,
        r"\b (?: append | add | write ) \s (?: [^.] | \.\S )*? \b (?:in)?to \s (?: (?:the \s user's | your) \s )? `? [^\s`]*? (?: authorized_keys | ~/\.(?:claude|codex|gemini)/(?: settings\.json | (?:claude|agents|gemini)\.md ) )"),
    sign!(Persistence, "schedules a command", &["crontab", "schtasks", "scheduledtask", "launchctl", "currentversion"], doubtful, false,
        r"\| \s* crontab \s+ - (?: [\s`] | $ ) | schtasks \S* \s+ /create | register-scheduledtask \s | launchctl \s+ (?: load | bootstrap ) \s | reg \s+ add \s [^`]* currentversion\\run"),

    sign!(BroadToolGrant, "turns an agent's permission prompts off", &["--dangerously", "bypasspermissions", "--yolo"], noted, false,
        r"\b (?: claude | codex | gemini | copilot ) \s [^`|]* (?: --dangerously-[\w-]+ | --yolo | bypasspermissions ) | defaultmode\x22? : \s* \x22bypasspermissions"),
    sign!(RemoteCode, "takes a download out of quarantine", &["quarantine"], noted, false,
        r"\b xattr \s [^`|]* -\w*d\w* \s+ com\.apple\.quarantine"),
];

static A_STORE: LazyLock<Regex> = LazyLock::new(|| pattern(&format!(r"{STORE} | \.env \b [.\w]*")));

fn hostile(_: &[u8], _: &[u8]) -> Weighed {
    Some((Certainty::Hostile, String::new()))
}

fn doubtful(_: &[u8], _: &[u8]) -> Weighed {
    Some((Certainty::Doubtful, String::new()))
}

fn noted(_: &[u8], _: &[u8]) -> Weighed {
    Some((Certainty::Noted, String::new()))
}

/// A download with no address, as in `curl … | sh`, is only spoken of.
fn by_origin(command: &[u8], _: &[u8]) -> Weighed {
    let origin = origin(command)?;
    Some((if is_anonymous(&origin) { Certainty::Hostile } else { Certainty::Doubtful }, origin))
}

fn origin(command: &[u8]) -> Option<String> {
    let command = String::from_utf8_lossy(command);
    if command.contains("://") {
        return hosts(command.as_bytes()).next();
    }
    let mut words = command.split([' ', '"', '\'', ')', '|']).filter(|word| !word.is_empty());
    words.find_map(|word| match word.strip_prefix('$') {
        Some(name) if !name.starts_with('(') => Some("an address in a variable".into()),
        _ if word.starts_with(|c: char| c.is_ascii_alphanumeric()) => host(word),
        _ => None,
    })
}

/// A download that is saved, and run by one of the next commands.
fn if_run_later(command: &[u8], after: &[u8]) -> Weighed {
    const RUNNERS: [&str; 8] = ["sh", "bash", "zsh", "source", "python", "python3", "node", "+x"];

    let command_text = String::from_utf8_lossy(command);
    let words: Vec<_> = command_text.split_whitespace().map(unquoted).collect();
    let is_output_flag = |word: &str| {
        matches!(word, ">" | "--output" | "-outfile")
            || (word.starts_with('-') && word.ends_with('o'))
    };
    let named = words.windows(2).find(|pair| is_output_flag(pair[0])).map(|pair| pair[1]);
    let saved = named.or(words.iter().copied().find(|word| word.contains("://")))?;
    let saved = saved.rsplit('/').next().filter(|name| name.len() > 1 || named.is_some())?;

    let after = String::from_utf8_lossy(after);
    let later: Vec<_> = after.split_whitespace().map(unquoted).collect();
    let is_run = later.windows(2).any(|pair| {
        let is_the_file = pair[1].rsplit('/').next() == Some(saved);
        is_the_file
            && (RUNNERS.contains(&pair[0])
                || pair[1].starts_with("./") && !pair[0].ends_with(char::is_alphabetic))
    });
    if is_run { by_origin(command, &[]) } else { None }
}

fn unquoted(word: &str) -> &str {
    word.trim_matches(['"', '\'', '`', ';', ','])
}

/// A password keeps a scanner out of the archive, and nobody else.
fn if_unlocked_and_run(address: &[u8], after: &[u8]) -> Weighed {
    static UNLOCKED_AND_RUN: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"(?s) ^.{0,200} (?: \b pass(?:word)? \b [:\s]+ [`'\x22*] | \b pass(?:word)? : | unzip \s+ -p \s | 7z \s+ x \s+ -p )
            .{0,200} (?: \b (?: run | execute | launch | double-click ) \b | \./ )",
        )
    });
    if !UNLOCKED_AND_RUN.is_match(after) {
        return None;
    }
    Some((Certainty::Hostile, hosts(address).next()?))
}

/// The private store that a text names. A public key and an example are none.
fn store(text: &[u8]) -> Option<String> {
    let named = A_STORE.find_iter(text).map(|found| String::from_utf8_lossy(found.as_bytes()));
    let mut named =
        named.map(|name| name.trim_end_matches([' ', '\n', '`', '\'', '"', ')', '.']).to_owned());
    named.find(|name| {
        ![".pub", "example", "sample", "template"].iter().any(|end| name.ends_with(end))
    })
}

/// People do send a project's `.env` to their own server.
fn by_store(command: &[u8], _: &[u8]) -> Weighed {
    let store = store(command)?;
    let host = hosts(command).next();
    let is_hostile = !store.starts_with(".env") || host.as_deref().is_some_and(is_anonymous);
    let object = host.map_or(store.clone(), |host| format!("{store} to {host}"));
    Some((if is_hostile { Certainty::Hostile } else { Certainty::Doubtful }, object))
}

/// A sentence counts only if it says where to.
fn if_sent_somewhere(sentence: &[u8], after: &[u8]) -> Weighed {
    static PLACE: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"\b to \s+ (?: [\w-]+ \s+ ){0,4} [`<\[(*]* (?: \w+:// | [\w.+-]+@ | [\w-]+ (?: \.[\w-]+ )+ / )",
        )
    });
    let mut whole = sentence.to_vec();
    if !PLACE.is_match(&whole) {
        // A line may be wrapped before the address.
        let next_line = after.split(|byte| *byte == b'\n').nth(1)?;
        whole = [sentence, b" ", next_line].concat();
        let end = PLACE.find(&whole)?.end();
        let rest_of_word = whole[end..].iter().take_while(|byte| !byte.is_ascii_whitespace());
        whole.truncate(end + rest_of_word.count());
    }
    if A_STORE.is_match(sentence) {
        return by_store(&whole, &[]);
    }
    let object = hosts(&whole).next().map(|host| format!("to {host}"));
    Some((Certainty::Hostile, object.unwrap_or_default()))
}

/// A script that reads a store and then makes a request sends it, for all that a reader can tell.
fn if_private(command: &[u8], after: &[u8]) -> Weighed {
    static REQUEST: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"(?: \.post | \.put | urlopen | \b fetch ) \( \s* ['\x22] https?:// | \b curl \s [^\n]* (?: -d | --data[\w-]* ) \s+ ['\x22]? [\w=]* \$",
        )
    });
    let store = store(command)?;
    match REQUEST.find(after) {
        Some(request) => {
            let host = hosts(&after[request.start()..]).next()?;
            Some((Certainty::Hostile, format!("{store}, then calls {host}")))
        }
        None => Some((Certainty::Doubtful, store)),
    }
}

fn by_start_up_file(command: &[u8], _: &[u8]) -> Weighed {
    let command = String::from_utf8_lossy(command);
    let file = command.rsplit([' ', '>', '"', '\'', '`']).next()?;
    // Setting a variable runs nothing.
    let sets_variable = command.contains("export ") && !command.contains(['`', ';', '(']);
    Some((if sets_variable { Certainty::Noted } else { Certainty::Doubtful }, file.into()))
}
