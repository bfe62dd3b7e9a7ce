//! Sorts the commands in a program's `--help` by job, which clap cannot do.

/// The heading that a program gives its list of commands, for [`by_job`] to find.
pub const ALL_COMMANDS: &str = "All commands";

/// A heading, and the names of the commands under it.
pub type Job = (&'static str, &'static [&'static str]);

/// A help text with its commands under their jobs. Those that no job names come last.
pub fn by_job(help: &str, jobs: &[Job]) -> String {
    let Some((before, rest)) = help.split_once(&format!("{ALL_COMMANDS}:\n")) else {
        return help.into();
    };
    let (list, after) = rest.split_once("\n\n").unwrap_or((rest, ""));
    let mut lines = Vec::from_iter(list.lines());
    let mut out = before.to_owned();
    for (heading, names) in jobs {
        out += &format!("{heading}:\n");
        for name in *names {
            for line in lines.extract_if(.., |it| it.split_whitespace().next() == Some(name)) {
                out += &format!("{line}\n");
            }
        }
        out += "\n";
    }
    out + &format!("Other:\n{}\n\n{after}", lines.join("\n"))
}
