//! Confirms a password that a command takes after a one-letter flag, or SQL after a keyword.

use std::ops::Range;

use super::named;
use super::verdict::Verdict;
use crate::bytes::count;
use crate::value::literal::{Literal, skip};
use crate::value::{literal, words};

/// How far from its flag a program's name is looked for.
const REACH: usize = 240;

/// For each flag, the programs and subcommands whose password it gives.
const PROGRAMS: [(u8, &str); 6] = [
    (
        b'p',
        "sshpass login mysql mysqldump mysqladmin mysqlimport mysqlsh mariadb mariadb-dump mongo \
         mongosh mongodump mongorestore mongoexport mongoimport cqlsh cypher-shell rabbitmqadmin \
         7z 7za 7zz rar unrar xfreerdp rdesktop",
    ),
    (b'P', "sqlcmd bcp osql isql tsql zip unzip mosquitto_pub mosquitto_sub ipmitool"),
    (b'a', "redis-cli valkey-cli redis-benchmark"),
    (b'w', "ldapsearch ldapadd ldapmodify ldapdelete ldapwhoami ldappasswd add-generic-password"),
    (b'k', "openssl"),
    (b'U', "smbclient rpcclient smbget"),
];

/// `keyword` is a space and the flag.
pub(crate) fn confirm_flag(text: &[u8], keyword: Range<usize>) -> Verdict {
    let flag = text[keyword.start + 2];
    let mut at = skip(text, keyword.start + 3, b" =");
    if flag == b'U' {
        // Samba takes `user%password`.
        at += count(text[at..].iter().take(64), |byte| byte.is_ascii_graphic() && byte != b'%');
        at += usize::from(text[at..].starts_with(b"%"));
    }
    let Some(Literal { range, .. }) = literal::literal(text, at) else { return Verdict::Clean };
    let password = &text[range.clone()];
    if !named::is_password(password) {
        return Verdict::Clean;
    }
    let programs = PROGRAMS.iter().find(|(known, _)| *known == flag).map_or("", |(_, all)| all);
    let mut before =
        command_before(text, keyword.start).split(|byte| b" \t\n/\"'`(".contains(byte));
    // Whatever the program, a user's name and then something random is a login.
    let may_be_login = flag.eq_ignore_ascii_case(&b'p')
        && words::is_random(password)
        && !password.iter().any(|byte| b":/".contains(byte));
    let is_known = before.any(|word| {
        words::among(word.strip_suffix(b".exe").unwrap_or(word), programs)
            || (may_be_login && words::among(word, "-u --user --username"))
    });
    let confidence = named::confidence_of_value(password);
    if is_known { Verdict::Secret(range, confidence) } else { Verdict::Clean }
}

/// `at` is after `IDENTIFIED ` or `PASSWORD FOR `, where the password follows a `BY` or a `=`.
pub(crate) fn confirm_sql(text: &[u8], at: usize) -> Verdict {
    let mut next = at;
    // `WITH` and a plugin may come first, or an account.
    for word in text[at..text.len().min(at + REACH)].split(|&byte| byte == b' ').take(3) {
        next += word.len() + 1;
        if words::among(word, "by =")
            && let Some(Literal { range, is_quoted }) = literal::literal(text, next)
            && (is_quoted || words::is_random(&text[range.clone()]))
            && named::is_password(&text[range.clone()])
        {
            return Verdict::Secret(range.clone(), named::confidence_of_value(&text[range]));
        }
    }
    Verdict::Clean
}

/// The command up to `at`, with the lines that a backslash joins to it.
fn command_before(text: &[u8], at: usize) -> &[u8] {
    let near = &text[at.saturating_sub(REACH)..at];
    let ends_command = |&end: &usize| match near[..=end] {
        [.., b'\\', b'\n'] | [.., b'\\', b'\r', b'\n'] => false,
        [.., b'\n' | b';' | b'|'] | [.., b'&', b'&'] => true,
        _ => false,
    };
    (0..near.len()).rfind(ends_command).map_or(near, |end| &near[end + 1..])
}
