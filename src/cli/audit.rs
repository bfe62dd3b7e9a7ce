//! `audit verify` and `audit report`.

use skillbake_tables::catalog::Catalog;

use super::args::Audit;
use super::{Verdict, print};
use crate::disk::{self, Mode};
use crate::record::report::report;
use crate::record::verify::{Expected, verify};

pub fn audit(catalog: &Catalog, command: &Audit) -> Verdict {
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
        return print(&format!("failed: {fault}\n")).map(|_| false);
    }
    let torn = if chain.torn {
        "note: a killed writer left a last line unfinished; its call got no reply\n"
    } else {
        ""
    };
    print(&format!(
        "ok: the chain of {} records is intact\nhead: {} (record {})\n{torn}",
        chain.records, chain.head.hash, chain.head.seq
    ))
}
