//! A program's arguments, as its options and its operands.

/// The options that take a value, by program or by `git-VERB`. One that ends in `?` takes it only
/// when it is attached, as in `git commit -uno`.
const VALUED: [(&str, &str); 26] = [
    ("git", "-C -c --git-dir --work-tree"),
    ("git-commit", "-m -F -C -c -t -u? -S? --message --file --author --date --trailer"),
    ("git-merge git-tag git-stash git-notes", "-m -F -s -X -u? -S? --message"),
    ("git-checkout git-switch", "-b -B -c -C"),
    ("git-clean", "-e --exclude"),
    ("git-push", "-o --push-option --repo"),
    ("git-restore", "-s --source"),
    ("git-branch", "-u --contains --sort --format"),
    ("git-log git-show git-diff", "-S -G -L -n --grep --author --format"),
    ("kubectl helm", "-n -f -l -o -c --namespace --context"),
    ("npm pnpm yarn", "-w --workspace --filter --tag --registry --access"),
    ("cargo", "-p -F -j --package --features --registry"),
    ("grep egrep fgrep", "-e -f -m -A -B -C --regexp --file --include --exclude --exclude-dir"),
    ("rg", "-e -f -g -m -t -T -r -A -B -C --regexp --file --glob --iglob --type --replace"),
    ("sed", "-e -f -i? --expression --file"),
    ("perl", "-e -E -i? -I -M? -m? -F?"),
    ("awk", "-f -F -v"),
    ("cp mv ln install", "-t -m -o -g -S --target-directory --mode"),
    ("rsync", "-e -f --rsh --exclude --include --filter"),
    ("scp", "-i -o -F -P -J -c -l"),
    ("truncate mkdir touch", "-s -r -m -d -t"),
    ("tar zip", "-x? --exclude"),
    (
        "curl",
        "-o -d -F -T -H -X -u -A -e --output --data --data-binary --data-urlencode --json --form --upload-file",
    ),
    (
        "su runuser",
        "-c -g -G -s -u -w --command --session-command --group --supp-group --shell --user --whitelist-environment",
    ),
    ("script sg", "-c -B -E -I -O -T -m -o -t? --command"),
    ("wget", "-O --output-document --post-file --body-file"),
];

#[derive(Default)]
pub struct Args<'a> {
    pub flags: Vec<Flag<'a>>,
    pub operands: Vec<&'a str>,
    /// How many of the operands stand before `--`, if that is given.
    pub before_dashes: Option<usize>,
}

pub struct Flag<'a> {
    pub name: Name<'a>,
    pub value: Option<&'a str>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Name<'a> {
    /// One of a cluster such as `-rf`.
    Letter(char),
    /// With its dashes.
    Word(&'a str),
}

impl<'a> Name<'a> {
    pub fn of(written: &'a str) -> Self {
        match written.as_bytes() {
            [b'-', letter] if *letter != b'-' => Self::Letter(char::from(*letter)),
            _ => Self::Word(written),
        }
    }

    fn is_among(self, names: &str) -> bool {
        names.split(' ').any(|name| Name::of(name) == self)
    }
}

impl<'a> Args<'a> {
    /// Reads the arguments as this program does, if it is a known one.
    pub fn of(program: &str, words: &'a [String]) -> Self {
        let mut args = Self::default();
        let mut valued = valued_options(program);
        let mut rest = words;
        loop {
            rest = args.read_options(rest, valued, "");
            if args.before_dashes.is_some() {
                args.operands.extend(rest.iter().map(String::as_str));
                return args;
            }
            let Some((operand, after)) = rest.split_first() else { return args };
            if program == "git" && args.operands.is_empty() {
                valued = valued_options(&format!("git-{operand}"));
            }
            args.operands.push(operand);
            rest = after;
        }
    }

    /// The options before the first operand, and the words from that one on.
    pub fn leading(words: &'a [String], valued: &str) -> (Self, &'a [String]) {
        Self::leading_until(words, valued, "")
    }

    /// Like [`Self::leading`], where an option among `last` ends the options, as Python's `-m` does.
    pub fn leading_until(words: &'a [String], valued: &str, last: &str) -> (Self, &'a [String]) {
        let mut args = Self::default();
        let rest = args.read_options(words, valued, last);
        (args, rest)
    }

    /// Whether any of these options, which spaces divide, is given.
    pub fn has(&self, names: &str) -> bool {
        self.flags.iter().any(|flag| flag.name.is_among(names))
    }

    pub fn values(&self, names: &str) -> Vec<&'a str> {
        let named = self.flags.iter().filter(|flag| flag.name.is_among(names));
        named.filter_map(|flag| flag.value).collect()
    }

    pub fn value(&self, names: &str) -> Option<&'a str> {
        self.values(names).pop()
    }

    fn read_options(&mut self, mut words: &'a [String], valued: &str, last: &str) -> &'a [String] {
        while let Some((word, rest)) = words.split_first()
            && word.starts_with('-')
            && word != "-"
        {
            words = rest;
            if word == "--" {
                self.before_dashes = Some(self.operands.len());
                break;
            }
            let needs_value = self.read_option(word, valued);
            if needs_value
                && let Some((value, rest)) = words.split_first()
                && let Some(flag) = self.flags.last_mut()
            {
                flag.value = Some(value);
                words = rest;
            }
            if self.flags.last().is_some_and(|flag| flag.name.is_among(last)) {
                break;
            }
        }
        words
    }

    /// Returns whether the next word is the option's value.
    fn read_option(&mut self, word: &'a str, valued: &str) -> bool {
        let (name, value) = match word.split_once('=') {
            Some((name, value)) => (name, Some(value)),
            None => (word, None),
        };
        // Programs such as `terraform` write a long option with one dash.
        self.flags.push(Flag { name: Name::Word(name), value });
        if word.starts_with("--") {
            return value.is_none() && Name::Word(name).is_among(valued);
        }
        let letters = word[1..].chars().take_while(char::is_ascii_alphanumeric);
        let mut seen = String::new();
        for (at, letter) in letters.enumerate() {
            if seen.contains(letter) {
                continue;
            }
            seen.push(letter);
            let attached = &word[at + 2..];
            let known = valued
                .split(' ')
                .find(|option| Name::of(option.trim_end_matches('?')) == Name::Letter(letter));
            let value = if known.is_none() || attached.is_empty() { None } else { Some(attached) };
            self.flags.push(Flag { name: Name::Letter(letter), value });
            if let Some(option) = known {
                return attached.is_empty() && !option.ends_with('?');
            }
        }
        false
    }
}

/// Whether a name is in a list that spaces divide.
pub fn is_one_of(name: &str, names: &str) -> bool {
    names.split(' ').any(|listed| listed == name)
}

fn valued_options(program: &str) -> &'static str {
    let known = VALUED.iter().find(|(programs, _)| is_one_of(program, programs));
    known.map_or("", |(_, options)| options)
}
