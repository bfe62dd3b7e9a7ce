//! `import`: unpacks a stranger's bundle out of the way, and keeps it only if it passes the gate.

use std::collections::HashSet;
use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use base64::Engine;
use skillbake::{Selection, author};
use skillbake_tables::bundle;
use skillbake_tables::manifest::{Lock, Manifest};
use skillbake_tables::text::visible;

use crate::args::Import;
use crate::{Verdict, check, files, inspect, terminal};

/// A library's 256 MiB, with room for the manifest and tar's own records.
const MAX_UNPACKED: u64 = 400 << 20;
const MAX_FILE: u64 = 64 << 20;
const MAX_FILES: usize = 200_000;

pub fn import(options: &Import) -> Verdict {
    let packed = read_bundle(&options.bundle)?;
    let parent = match &options.output {
        _ if options.preview => std::env::temp_dir(),
        Some(output) => files::folder_of(output).into(),
        None => ".".into(),
    };
    let staging = fs::create_dir_all(&parent)
        .and_then(|()| tempfile::Builder::new().prefix(".skillbake-").tempdir_in(&parent));
    let staging =
        staging.map_err(|error| format!("cannot write in `{}`: {error}", parent.display()))?;
    let library = staging.path().join("library");
    let (manifest, paths) = unpack(&packed, &library)
        .map_err(|cause| format!("the bundle is refused: {}", visible(&cause)))?;

    let selection =
        Selection { dirs: vec![library.clone()], confined: true, ..Selection::default() };
    let outcome = skillbake::check(&selection)?;
    check::note_errors(&outcome.report);
    let Some(lock) = outcome.lock() else {
        terminal::note("nothing was imported; ask the sender for a bundle that passes");
        return Ok(false);
    };
    let differences = Lock::parse(&lock)?.differences(&manifest.lock);
    if let Some(first) = differences.first() {
        return Err(format!("the bundle is refused: it is not what its manifest says ({}); ask the sender to export it again", visible(first)).into());
    }
    let checked: HashSet<_> = outcome.checked_files().collect();
    let root = fs::canonicalize(&library).unwrap_or(library.clone());
    if let Some(stray) = paths.iter().find(|path| !checked.contains(&*root.join(path))) {
        let stray = visible(&stray.to_string_lossy());
        return Err(format!(
            "the bundle is refused: `{stray}` is no part of any skill, so the gate did not see it"
        )
        .into());
    }
    terminal::print(&inspect::describe(&manifest))?;
    if options.preview {
        return Ok(true);
    }
    let name = author::slug(&manifest.name);
    let output = options.output.clone().unwrap_or(name.as_str().into());
    move_into_place(&library, &output, options.force)?;
    let output = files::word(&output);
    terminal::print(&format!(
        "\nimported into {output}. To build it and register it with a client:\n  skillbake build {output} -o {name}-server && ./{name}-server install claude-code\n"
    ))?;
    Ok(true)
}

fn read_bundle(given: &str) -> Result<Vec<u8>, String> {
    let mut bytes = Vec::new();
    let read = match given {
        _ if given.starts_with(bundle::CODE_PREFIX) => given.as_bytes().read_to_end(&mut bytes),
        "-" => io::stdin().take(MAX_UNPACKED + 1).read_to_end(&mut bytes),
        path => fs::File::open(path)
            .and_then(|file| file.take(MAX_UNPACKED + 1).read_to_end(&mut bytes)),
    };
    if read.map_err(|error| format!("cannot read `{given}`: {error}"))? as u64 > MAX_UNPACKED {
        return Err("the bundle is refused: it is larger than any library may be".into());
    }
    // A code that went through a chat or an editor may be wrapped, or saved as UTF-16 with a mark.
    let is_kept = |byte: &u8| byte.is_ascii_graphic();
    if !bytes
        .iter()
        .filter(|byte| is_kept(byte))
        .take(bundle::CODE_PREFIX.len())
        .eq(bundle::CODE_PREFIX.as_bytes())
    {
        return Ok(bytes);
    }
    bytes.retain(is_kept);
    let decoded = base64::engine::general_purpose::URL_SAFE_NO_PAD
        .decode(&bytes[bundle::CODE_PREFIX.len()..]);
    decoded.map_err(|_| "the share code is damaged; copy the whole line again".into())
}

/// Returns the manifest, and the path of each file inside `into`.
fn unpack(packed: &[u8], into: &Path) -> Result<(Manifest, Vec<PathBuf>), String> {
    const NOT_ONE: &str = "it is not one that a server's `export` wrote";
    let damaged =
        |error: io::Error| format!("it is damaged, cut short or oversized ({error}); get it again");
    if !packed.starts_with(&[0x1f, 0x8b]) {
        return Err(NOT_ONE.into());
    }
    let mut archive = tar::Archive::new(flate2::read::GzDecoder::new(packed).take(MAX_UNPACKED));
    let (mut manifest, mut paths) = (None, Vec::new());
    for (count, entry) in archive.entries().map_err(damaged)?.enumerate() {
        let mut entry = entry.map_err(damaged)?;
        let path = String::from_utf8(entry.path_bytes().into())
            .map_err(|_| "a path in it is not UTF-8")?;
        if entry.header().entry_type().is_dir() {
            continue;
        }
        if !entry.header().entry_type().is_file() {
            return Err(format!("`{path}` is a link or a device, and a bundle holds only files"));
        }
        if entry.size() > MAX_FILE || count > MAX_FILES {
            return Err(format!(
                "it is oversized at `{path}`: the limits are 64 MiB a file and {MAX_FILES} files"
            ));
        }
        let mut bytes = Vec::new();
        entry.read_to_end(&mut bytes).map_err(damaged)?;
        match path.trim_start_matches("./") {
            bundle::MANIFEST => manifest = Some(read_manifest(&bytes)?),
            path => {
                let inside = path.strip_prefix(bundle::LIBRARY).and_then(confined);
                let inside = inside
                    .ok_or_else(|| format!("the path `{path}` leaves the library's folder"))?;
                let target = into.join(&inside);
                paths.push(inside);
                let executable = entry.header().mode().is_ok_and(|mode| mode & 0o100 != 0);
                create(&target, &bytes, executable)
                    .map_err(|error| format!("`{path}` cannot be written: {error}"))?;
            }
        }
    }
    // The checksum of the whole is at the very end.
    let mut rest = archive.into_inner();
    io::copy(&mut rest, &mut io::sink()).map_err(damaged)?;
    if rest.limit() == 0 {
        return Err("it is oversized: it unpacks to more than any library may be".into());
    }
    Ok((manifest.ok_or(NOT_ONE)?, paths))
}

fn read_manifest(bytes: &[u8]) -> Result<Manifest, String> {
    let mut value: serde_json::Value = serde_json::from_slice(bytes).unwrap_or_default();
    match value["bundle"].as_u64() {
        Some(version) if version > bundle::VERSION => Err(format!(
            "it has format version {version}, and this skillbake reads up to {}; update skillbake",
            bundle::VERSION
        )),
        version => version
            .and_then(|_| serde_json::from_value(value["manifest"].take()).ok())
            .ok_or("its manifest cannot be read; get it again".into()),
    }
}

/// The path, if on every platform it names something inside its folder, and nothing of git's,
/// whose hooks would run.
fn confined(path: &str) -> Option<PathBuf> {
    let is_name = |part: &str| {
        !matches!(part, "" | "." | "..")
            && !part.eq_ignore_ascii_case(".git")
            && !part.contains(|c: char| c.is_control() || c == '\\' || (cfg!(windows) && c == ':'))
    };
    path.split('/').all(is_name).then(|| path.into())
}

fn create(path: &Path, bytes: &[u8], executable: bool) -> io::Result<()> {
    fs::create_dir_all(files::folder_of(path))?;
    let mut options = fs::File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, if executable { 0o777 } else { 0o666 });
    #[cfg(not(unix))]
    let _ = executable;
    io::Write::write_all(&mut options.write(true).create_new(true).open(path)?, bytes)
}

fn move_into_place(library: &Path, output: &Path, force: bool) -> Result<(), String> {
    let shown = output.display();
    // An empty folder holds nothing to lose.
    if output.symlink_metadata().is_ok() && fs::remove_dir(output).is_err() {
        if !force {
            return Err(format!(
                "`{shown}` exists; name another folder with -o, or pass --force to replace it and keep the old one beside it"
            ));
        }
        let mut spare = (1..).map(|number| output.with_added_extension(format!("old-{number}")));
        let spare = spare
            .find(|path| path.symlink_metadata().is_err())
            .expect("the numbers do not run out");
        fs::rename(output, &spare)
            .map_err(|error| format!("cannot move `{shown}` aside: {error}"))?;
        terminal::note(&format!("the old `{shown}` is now `{}`", spare.display()));
    }
    fs::rename(library, output).map_err(|error| format!("cannot create `{shown}`: {error}"))
}
