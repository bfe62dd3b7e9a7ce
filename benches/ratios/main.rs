//! `cargo bench [-- SECTION…]`: each figure beside its floor or its peer, interleaved in one run.
//! It needs Linux. docs/performance.md says what each section measures, and what it needs.
#![expect(clippy::print_stdout, reason = "the figures are the result")]

mod bench;
mod credentials;
mod crowd;
mod growth;
mod library;
mod load;
mod meaning;
mod measure;
mod serving;
mod suggest;
mod tooling;

use bench::Bench;

type Section = (&'static str, fn(&Bench));

const SECTIONS: [Section; 15] = [
    ("check", tooling::check),
    ("build", tooling::build),
    ("publish", tooling::publish),
    ("growth", growth::growth),
    ("calls", serving::calls),
    ("start", serving::start),
    ("search", serving::search),
    ("model", meaning::model),
    ("hook", serving::hook),
    ("suggest", suggest::suggest),
    ("dev", serving::dev),
    ("scan", tooling::scan),
    ("http", load::http),
    ("credentials", credentials::credentials),
    ("crowd", crowd::crowd),
];

fn main() {
    let (flags, wanted): (Vec<_>, Vec<_>) =
        std::env::args().skip(1).partition(|arg| arg.starts_with('-'));
    if !flags.iter().any(|flag| flag == "--bench") {
        return;
    }
    let names = SECTIONS.map(|(name, _)| name);
    assert!(wanted.iter().all(|name| names.contains(&name.as_str())), "the sections are {names:?}");
    let bench = Bench::new();
    for (name, run) in SECTIONS
        .iter()
        .filter(|(name, _)| wanted.is_empty() || wanted.iter().any(|wanted| wanted == name))
    {
        println!("\n## {name}\n");
        run(&bench);
    }
}
