//! `audit verify` and `audit report`.

use anyhow::Result;
use skillbake_tables::catalog::Catalog;
use skillbake_tables::exit::ExitStatus;

use super::args::Audit;
use super::{finish, print};
use crate::record::report::report;
use crate::record::verify::{Expected, verify};
use skillbake_tables::disk::{self, Mode};

pub fn audit(catalog: &Catalog, command: &Audit) -> Result<ExitStatus> {
    let (Audit::Verify(log) | Audit::Report(log)) = command;
    let expected = Expected { head: log.head.as_deref(), pruned: log.pruned };
    let chain = match command {
        Audit::Verify(_) => verify(&log.dir, &expected, |_| {})?,
        Audit::Report(_) => {
            let report = report(catalog, &log.dir, &expected)?;
            for (path, text) in [
                ("metrics/execution-metrics.json", format!("{:#}\n", report.metrics)),
                ("reports/compliance-report.md", report.page),
            ] {
                disk::replace(&log.dir.join(path), text.as_bytes(), Mode::Plain)?;
                print(&format!("wrote {}\n", log.dir.join(path).display()))?;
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
