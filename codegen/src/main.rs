//! The `skillbake` executable. The files that it carries are included here, so that an edit to one
//! does not compile the library again.

use std::process::ExitCode;

use include_dir::{Dir, include_dir};
use skillbake::cli::{self, EmbeddedFile, ServerCode};

static SERVER: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/$SKILLBAKE_SERVER_SRC");
static CRATES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/$SKILLBAKE_CRATES");
static STARTER: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/$SKILLBAKE_STARTER");
const MANIFEST: &str =
    include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/", env!("SKILLBAKE_SERVER_MANIFEST")));
const LOCK: &str =
    include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/", env!("SKILLBAKE_SERVER_LOCK")));

fn main() -> ExitCode {
    let code =
        ServerCode { src: files(&SERVER), crates: files(&CRATES), manifest: MANIFEST, lock: LOCK };
    cli::run(&code, &files(&STARTER))
}

fn files(dir: &'static Dir<'static>) -> Vec<EmbeddedFile> {
    let own = dir.files().map(|file| (file.path(), file.contents()));
    own.chain(dir.dirs().flat_map(files)).collect()
}
