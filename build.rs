//! Checks `skills/`, or the folders in `SKILLBAKE_SKILLS`, and generates the server's tables.

use std::process::ExitCode;

fn main() -> ExitCode {
    // Only this package's own programs hold a library. One that depends on it brings its own.
    if option_env!("CARGO_PRIMARY_PACKAGE").is_none() {
        return ExitCode::SUCCESS;
    }
    skillbake::build_script("skills")
}
