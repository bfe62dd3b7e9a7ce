//! Whether a rule's command covers one that is run.

use fast_glob::glob_match;
use skillbake_tables::paths::normalise;

use super::effects::{has_letter, operands};
use super::shell::Run;

/// Spellings of one flag, in the programs, or `PROGRAM-VERB`, that are known to have them all.
const SYNONYMS: [(&str, &[&str]); 5] = [
    ("rm cp mv ln git", &["-f", "--force"]),
    ("rm cp", &["-r", "-R", "--recursive"]),
    ("chmod chown chgrp", &["-R", "--recursive"]),
    ("git", &["-d", "--delete"]),
    ("git-commit", &["-n", "--no-verify"]),
];

/// The program is the same, each of the pattern's flags is given in any order and clustered or
/// not, and its operands are among those given, in order.
pub fn matches(pattern: &[String], run: &Run) -> bool {
    let Some((_, wanted)) =
        pattern.split_first().filter(|(program, _)| glob_match(program, &run.program))
    else {
        return false;
    };
    let mut given = operands(&run.args).into_iter();
    let has_operands =
        operands(wanted).into_iter().all(|wanted| given.any(|given| is_operand(wanted, given)));
    has_operands
        && wanted
            .iter()
            .filter(|word| word.starts_with('-') && *word != "--")
            .all(|flag| has_flags(run, flag))
}

/// Whether it is one of the shell's own words that only steer it, and so needs no allowance.
pub fn is_inert(run: &Run) -> bool {
    ["cd", "pushd", "popd", "pwd", "true", "false", ":", "test", "[", "set", "export", "exit"]
        .contains(&run.program.as_str())
}

fn has_flags(run: &Run, flag: &str) -> bool {
    let is_cluster = !flag.starts_with("--")
        && (3..=5).contains(&flag.len())
        && flag[1..].bytes().all(|b| b.is_ascii_alphabetic());
    has_flag(run, flag)
        || (is_cluster && flag[1..].chars().all(|letter| has_flag(run, &format!("-{letter}"))))
}

fn has_flag(run: &Run, flag: &str) -> bool {
    let is_run = |name: &str| match name.split_once('-') {
        Some((program, verb)) => program == run.program && run.args.iter().any(|arg| arg == verb),
        None => name == run.program,
    };
    let known = SYNONYMS
        .iter()
        .find(|(programs, flags)| programs.split(' ').any(is_run) && flags.contains(&flag));
    let given = |flag: &&str| {
        run.args.iter().take_while(|arg| *arg != "--").any(|arg| match flag.as_bytes() {
            [b'-', letter] => has_letter(arg, char::from(*letter)) || arg == flag,
            _ => {
                glob_match(flag, arg)
                    || arg.strip_prefix(flag).is_some_and(|rest| rest.starts_with('='))
            }
        })
    };
    let spellings = known.map_or(std::slice::from_ref(&flag), |(_, flags)| flags);
    // `git push origin +main` is a forced push.
    let is_forced_refspec = || {
        run.program == "git"
            && spellings.contains(&"--force")
            && run.args.iter().skip_while(|arg| *arg != "push").any(|arg| arg.starts_with('+'))
    };
    spellings.iter().any(given) || is_forced_refspec()
}

fn is_operand(wanted: &str, given: &str) -> bool {
    let as_path =
        |text: &str| (text.starts_with('/'), normalise(text.strip_suffix("/*").unwrap_or(text)));
    wanted == "*"
        || wanted == given.trim_start_matches('+')
        || glob_match(wanted, given)
        || (!given.is_empty() && as_path(wanted) == as_path(given))
}
