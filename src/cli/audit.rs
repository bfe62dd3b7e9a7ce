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
use crate::audit::logs;
use crate::audit::report::{Output, report};
use crate::audit::verify::{Expected, Verified};

/// How many chains are named before the rest are only counted.
const MAX_SHOWN: usize = 10;

pub fn audit(catalog: &Catalog, command: &Audit) -> Result<ExitStatus> {
    let (Audit::Verify(log) | Audit::Report { log, .. }) = command;
    // A folder that is named twice would be counted twice.
    let mut seen = HashSet::new();
    let mut dirs = Vec::from_iter(log.dirs.iter().map(|dir| dir.as_path()));
    dirs.retain(|dir| seen.insert(std::fs::canonicalize(dir).unwrap_or(dir.into())));
    if log.head.is_some() && dirs.len() > 1 && dirs.iter().any(|path| !path.is_file()) {
        bail!("--head belongs to one log; verify each folder by itself");
    }
    let expected = Expected { head: log.head.as_deref(), pruned: log.pruned };
    let mut chains = match command {
        Audit::Verify(_) => logs::read(&dirs, &expected, |_| {})?,
        Audit::Report { force, output, .. } => {
            let report = report(catalog, &dirs, &expected)?;
            let usual = if dirs[0].is_file() { disk::folder_of(dirs[0]) } else { dirs[0] };
            write(&report.files, output.as_deref().unwrap_or(usual), *force)?;
            report.chains
        }
    };
    if chains.len() > MAX_SHOWN {
        chains.sort_by_key(|chain| chain.fault.is_none());
    }
    let is_one_folder = matches!(dirs[..], [only] if !only.is_file());
    for chain in chains.iter().take(MAX_SHOWN) {
        if !is_one_folder {
            print(&format!("{}:\n", chain.place))?;
        }
        print(&verdict(chain))?;
    }
    let broken = chains.iter().filter(|chain| chain.fault.is_some()).count();
    if chains.is_empty() {
        print("ok: there is no record yet\n")?;
    } else if chains.len() > MAX_SHOWN {
        print(&format!(
            "and {} more: of all {}, {broken} failed; the metrics of `audit report` list each\n",
            chains.len() - MAX_SHOWN,
            chains.len()
        ))?;
    }
    Ok(ExitStatus::of_check(broken == 0))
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
