//! `build` and `vendor`: from a checked library to an executable, by way of cargo.

mod cache;
mod cargo;
mod link;
mod release;
mod toolchain;

use std::path::{Path, PathBuf};

use skillbake::report::text::counted;
use skillbake_tables::text::size;

use crate::args::Build;
use crate::{Verdict, check, files, inspect, terminal};
use cache::Cache;
use cargo::Cargo;
use toolchain::Found;

/// Marks a folder as filled by `vendor`, which may then fill it again.
const VENDOR_MARK: &str = ".skillbake-vendor";

pub fn build(options: &Build) -> Verdict {
    let outcome = skillbake::check(&options.gate.selection())?;
    check::note_errors(&outcome.report);
    let existing = std::fs::canonicalize(&options.output).ok();
    if outcome.checked_files().any(|file| Some(file) == existing.as_deref()) {
        return Err(format!(
            "`{}` is a file of the library; give -o a path outside the skills' folders",
            options.output.display()
        )
        .into());
    }
    let Some(library) = outcome.passed() else { return Ok(false) };
    let Found { toolchain, cc_can_link } = toolchain::find(options.target.as_deref())?;
    let output = output_path(options, &toolchain.target)?;

    let cache = Cache::open()?;
    let vendor = find_vendor(options, &cache)?;
    let catalog = skillbake::emit(&library, &toolchain, &cache.source)?;
    let cargo =
        Cargo { cache: &cache, options, target: &toolchain.target, vendor: vendor.as_deref() };
    // The user's flags may be meant for the linker, so with any of them cargo does it all.
    let executable = files::read(&match cc_can_link && cargo::own_flags(options).is_empty() {
        true => link::executable(&cargo, &catalog)?,
        false => cargo.executable(&catalog)?,
    })?;

    // Cargo goes by the times of files, which a clock that is set back can fool.
    let blob = inspect::find_blob(&executable).filter(|blob| {
        files::read(&catalog.with_extension("bin")).is_ok_and(|emitted| emitted == blob.0)
    });
    let manifest = blob.and_then(inspect::manifest).ok_or_else(|| {
        format!(
            "cargo returned a server with another library in it; delete `{}` and build again",
            cache.root.display()
        )
    })?;
    let mut extras = Vec::new();
    if options.dist {
        extras.push(("sha256", release::checksum(&output, &executable)));
        extras.push(("cdx.json", release::sbom(&manifest, &executable, &cargo.crates()?)));
    }
    if options.mcpb {
        extras.push(("mcpb", release::mcpb(&manifest, &executable, &toolchain.target)?));
    }
    files::write(&output, &executable, true)?;
    let skills = counted(manifest.lock.skills.len(), "skill");
    let mut report = format!(
        "wrote {}: {skills}, {}, {}\n",
        output.display(),
        size(executable.len()),
        manifest.lock.digest
    );
    for (extension, bytes) in extras {
        let path = output.with_added_extension(extension);
        files::write(&path, &bytes, false)?;
        report += &format!("wrote {}\n", path.display());
    }
    let runnable =
        if output.components().count() == 1 { Path::new(".").join(&output) } else { output };
    terminal::print(&format!("{report}next: {} install --help\n", files::word(&runnable)))
        .map(|()| true)
}

pub fn vendor(dir: &Path) -> Verdict {
    let shown = dir.display();
    // `cargo vendor` deletes whatever else it finds there.
    if dir.read_dir().is_ok_and(|mut entries| entries.next().is_some())
        && !dir.join(VENDOR_MARK).exists()
    {
        return Err(format!("`{shown}` holds other files; name a new or empty folder").into());
    }
    toolchain::find(None)?;
    let cache = Cache::open()?;
    files::write(
        &dir.join(VENDOR_MARK),
        concat!(env!("CARGO_PKG_VERSION"), "\n").as_bytes(),
        false,
    )?;
    let absolute =
        std::path::absolute(dir).map_err(|error| format!("cannot find `{shown}`: {error}"))?;
    cargo::vendor(&cache, &absolute)?;
    files::write(&cache.last_vendor(), absolute.to_string_lossy().as_bytes(), false)?;
    terminal::print(&format!(
        "filled {shown}. Carry it, this skillbake and Rust across, then run:\n  skillbake build --offline --vendor {} -o skills-server\n",
        files::word(dir)
    ))?;
    Ok(true)
}

fn output_path(options: &Build, target: &str) -> Result<PathBuf, String> {
    let mut output = options.output.clone();
    if options.mcpb && output.extension().is_some_and(|extension| extension == "mcpb") {
        output.set_extension("");
    }
    if target.contains("windows") && output.extension().is_none_or(|extension| extension != "exe") {
        output.add_extension("exe");
    }
    if output.is_dir() || output.to_string_lossy().ends_with('/') {
        return Err(format!(
            "`{}` is a folder; name the file to write, as in `-o {}`",
            output.display(),
            files::word(&output.join("skills-server"))
        ));
    }
    Ok(output)
}

fn find_vendor(options: &Build, cache: &Cache) -> Result<Option<PathBuf>, String> {
    let is_filled = |dir: &PathBuf| dir.join(VENDOR_MARK).exists();
    let found = match &options.vendor {
        Some(dir) if !is_filled(dir) => {
            return Err(format!(
                "`{}` was not filled by `skillbake vendor`; run that where there is a network",
                dir.display()
            ));
        }
        Some(dir) => Some(dir.clone()),
        None if options.offline => {
            let last = std::fs::read_to_string(cache.last_vendor()).ok();
            ["vendor".into()].into_iter().chain(last.map(PathBuf::from)).find(is_filled)
        }
        None => None,
    };
    found
        .map(|dir| {
            std::path::absolute(&dir)
                .map_err(|error| format!("cannot find `{}`: {error}", dir.display()))
        })
        .transpose()
}
