//! The two scripts that start a machine's own program, or say that the plugin has none for it.
//!
//! Without a program the policy's hook lets every call through, since a block would also stop the
//! native skills. The prompt hook then says so at each prompt.

use super::hooks::LAUNCHER;
use super::platform::{Platform, WINDOWS};
use super::record::File;
use crate::library::content::file_name;

const FOR_SH: &str = include_str!("launch.sh");
const FOR_CMD: &str = include_str!("launch.cmd");

pub fn files(plugin: &str, platforms: &[&Platform], has_policy: bool) -> [File<'static>; 2] {
    let notice = |platform: &str| {
        let policy = if has_policy { " Its policy is NOT enforced here." } else { "" };
        format!(
            "The plugin {plugin} has no program for this platform, {platform}. Its native skills work, but its other skills and its suggestions do not.{policy} Ask whoever publishes it to add this platform with --target."
        )
    };
    let (mut in_sh, mut in_cmd) = (Vec::new(), Vec::new());
    for (name, path) in programs(platforms) {
        let program = file_name(&path);
        in_sh.push(format!("if [ \"$platform\" = {name} ]; then program={program}; fi"));
        if name.starts_with(WINDOWS) {
            in_cmd.push(format!("if \"%platform%\"==\"{name}\" set \"program={program}\""));
        }
    }
    let sh =
        FOR_SH.replace("# @PROGRAMS@", &in_sh.join("\n")).replace("@NOTICE@", &notice("$platform"));
    let cmd = FOR_CMD
        .replace("rem @PROGRAMS@", &in_cmd.join("\n"))
        .replace("@NOTICE@", &notice("%platform%"))
        // With other line endings, cmd may miss a label.
        .replace('\n', "\r\n");
    [
        File { executable: true, ..File::plain(LAUNCHER, sh.into_bytes()) },
        File::plain(format!("{LAUNCHER}.cmd"), cmd.into_bytes()),
    ]
}

/// Each platform's name, and the path of the program that it starts.
fn programs(platforms: &[&Platform]) -> Vec<(String, String)> {
    let mut programs: Vec<_> = platforms.iter().map(|it| (it.name(), it.program())).collect();
    let [intel, arm] =
        ["x86_64", "aarch64"].map(|it| Platform { system: WINDOWS, processor: it.into() });
    // Windows on Arm runs programs for Intel too.
    if platforms.contains(&&intel) && !platforms.contains(&&arm) {
        programs.push((arm.name(), intel.program()));
    }
    programs
}
