//! Checks `skills/`, or the folders in `SKILLBAKE_SKILLS`, and generates the server's tables.

fn main() -> std::process::ExitCode {
    skillbake::build_script("skills")
}
