//! `audit verify` and `audit report`.

use std::collections::HashSet;
use std::path::Path;

use anyhow::{Result, bail};
use skillbake_catalog::Catalog;
use skillbake_exit::ExitStatus;
use skillbake_files::disk::{self, Mode};
use skillbake_text::decode;

use super::args::Audit;
use super::output::print;
use crate::audit::report::{Output, report};
use crate::audit::verify::{Expected, Verified, verify};

pub fn audit(catalog: &Catalog, command: &Audit) -> Result<ExitStatus> {
    let (Audit::Verify(log) | Audit::Report { log, .. }) = command;
    // A folder that is named twice would be counted twice.
    let mut seen = HashSet::new();
    let mut dirs = Vec::from_iter(log.dirs.iter().map(|dir| dir.as_path()));
    dirs.retain(|dir| seen.insert(std::fs::canonicalize(dir).unwrap_or(dir.into())));
    if log.head.is_some() && dirs.len() > 1 {
        bail!("--head belongs to one log; verify each folder by itself");
    }
    let expected = Expected { head: log.head.as_deref(), pruned: log.pruned };
    let chains = match command {
        Audit::Verify(_) => {
            dirs.iter().map(|dir| verify(dir, &expected, |_| {})).collect::<Result<_, _>>()?
        }
        Audit::Report { force, output, .. } => {
            let report = report(catalog, &dirs, &expected)?;
            write(&report.files, output.as_deref().unwrap_or(dirs[0]), *force)?;
            report.chains
        }
    };
    for (dir, chain) in dirs.iter().zip(&chains) {
        if dirs.len() > 1 {
            print(&format!("{}:\n", dir.display()))?;
        }
        print(&verdict(chain))?;
    }
    Ok(ExitStatus::of_check(chains.iter().all(|chain| chain.fault.is_none())))
}

fn write(files: &[Output], folder: &Path, force: bool) -> Result<()> {
    if !force {
        for file in files {
            disk::refuse_foreign(&folder.join(file.path), file.is_earlier)?;
        }
    }
    for file in files {
        let path = folder.join(file.path);
        let old = disk::read_if_there(&path)?.unwrap_or_default();
        disk::rewrite(&path, &decode::stored_like(&old, &file.text), Mode::Private)?;
        print(&format!("wrote {}\n", path.display()))?;
    }
    Ok(())
}

fn verdict(chain: &Verified) -> String {
    if let Some(fault) = &chain.fault {
        return format!("failed: {fault}\n");
    }
    let torn = if chain.torn {
        "note: a killed writer left a last line unfinished; its call got no reply\n"
    } else {
        ""
    };
    format!(
        "ok: the chain of {} records is intact\nhead: {} (record {})\n{torn}",
        chain.records, chain.head.hash, chain.head.seq
    )
}
