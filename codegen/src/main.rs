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
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    grow_heaps_in_large_steps();
    let code =
        ServerCode { src: files(&SERVER), crates: files(&CRATES), manifest: MANIFEST, lock: LOCK };
    cli::run(&code, &files(&STARTER))
}

fn files(dir: &'static Dir<'static>) -> Vec<EmbeddedFile> {
    let own = dir.files().map(|file| (file.path(), file.contents()));
    own.chain(dir.dirs().flat_map(files)).collect()
}

/// By default, glibc asks the kernel for each few pages of a thread's heap, which is a twentieth
/// of the time of a check.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[expect(unsafe_code, reason = "the allocator has no other interface")]
fn grow_heaps_in_large_steps() {
    const STEP: libc::c_int = 8 << 20;

    for setting in [libc::M_TOP_PAD, libc::M_MMAP_THRESHOLD, libc::M_TRIM_THRESHOLD] {
        // SAFETY: it takes two numbers, and no other thread is running yet.
        unsafe { libc::mallopt(setting, STEP) };
    }
}
