//! `audit verify` and `audit report`.

use anyhow::Result;
use skillbake_tables::catalog::Catalog;
use skillbake_tables::decode;
use skillbake_tables::disk::{self, Mode};
use skillbake_tables::exit::ExitStatus;

use super::args::Audit;
use super::{finish, print};
use crate::record::report::{self, report};
use crate::record::verify::{Expected, verify};

pub fn audit(catalog: &Catalog, command: &Audit) -> Result<ExitStatus> {
    let (Audit::Verify(log) | Audit::Report { log, .. }) = command;
    let expected = Expected { head: log.head.as_deref(), pruned: log.pruned };
    let chain = match command {
        Audit::Verify(_) => verify(&log.dir, &expected, |_| {})?,
        Audit::Report { force, .. } => {
            let report = report(catalog, &log.dir, &expected)?;
            let metrics = log.dir.join("metrics/execution-metrics.json");
            let page = log.dir.join("reports/compliance-report.md");
            if !force {
                disk::refuse_foreign(&metrics, report::is_metrics)?;
                disk::refuse_foreign(&page, report::is_page)?;
            }
            for (path, text) in [(metrics, format!("{:#}\n", report.metrics)), (page, report.page)]
            {
                let old = disk::read_if_there(&path)?.unwrap_or_default();
                disk::rewrite(&path, &decode::stored_like(&old, &text), Mode::Plain)?;
                print(&format!("wrote {}\n", path.display()))?;
            }
            report.chain
        }
    };
    if let Some(fault) = &chain.fault {
        print(&format!("failed: {fault}\n"))?;
        return Ok(ExitStatus::Failure);
    }
    let torn = if chain.torn {
        "note: a killed writer left a last line unfinished; its call got no reply\n"
    } else {
        ""
    };
    finish(&format!(
        "ok: the chain of {} records is intact\nhead: {} (record {})\n{torn}",
        chain.records, chain.head.hash, chain.head.seq
    ))
}
