//! The clusters of skills that are alike, for a renderer. A thick line joins two that a model could
//! not tell apart.

use std::collections::BTreeMap;
use std::fmt::Write;

use crate::analysis::similarity;
use crate::analysis::similarity::{Degree, Neighbour};
use crate::check::Outcome;
use crate::check::mask::Mask;
use crate::library::selection::Selection;

/// Skills that a chain of close neighbours joins.
#[derive(Default)]
struct Cluster {
    /// By index.
    names: BTreeMap<usize, String>,
    pairs: Vec<(usize, Neighbour)>,
}

/// A Mermaid flowchart.
pub fn mermaid(outcome: &Outcome) -> String {
    let clusters = clusters(outcome);
    let mut out = "flowchart LR\n".to_owned();
    if clusters.is_empty() {
        out += "    %% No skills are alike.\n";
    }
    for (number, Cluster { names, pairs }) in clusters.iter().enumerate() {
        let _ = writeln!(out, "    subgraph c{number} [\"{} alike\"]", names.len());
        for (at, name) in names {
            let _ = writeln!(out, "        n{at}[\"{name}\"]");
        }
        for (at, other) in pairs {
            let line = if other.degree == Degree::Twin { "===" } else { "---" };
            let _ = writeln!(out, "        n{at} {line}|{}| n{}", percent(other), other.skill);
        }
        out += "    end\n";
    }
    out
}

/// A Graphviz graph.
pub fn dot(outcome: &Outcome) -> String {
    let mut out = "graph similar {\n    node [shape=box];\n".to_owned();
    for (number, Cluster { names, pairs }) in clusters(outcome).iter().enumerate() {
        let _ = writeln!(out, "    subgraph cluster_{number} {{");
        for (at, other) in pairs {
            let (first, second) = (&names[at], &names[&other.skill]);
            let width = if other.degree == Degree::Twin { 3 } else { 1 };
            let style = format!("label=\"{}\", penwidth={width}", percent(other));
            let _ = writeln!(out, "        \"{first}\" -- \"{second}\" [{style}];");
        }
        out += "    }\n";
    }
    out + "}\n"
}

fn percent(neighbour: &Neighbour) -> String {
    format!("{:.0}%", 100.0 * neighbour.cosine)
}

fn clusters(outcome: &Outcome) -> Vec<Cluster> {
    let library = &outcome.library;
    let pairs = similarity::pairs(library, &outcome.analysis.neighbours, Degree::Close);
    let leaders = similarity::leaders(library.skills().len(), &pairs);
    let mask = Mask::of_library(library, &Selection::default());
    let mut clusters: BTreeMap<usize, Cluster> = BTreeMap::new();
    for (at, other) in pairs {
        let cluster = clusters.entry(leaders[at]).or_default();
        for skill in [at, other.skill] {
            cluster.names.insert(skill, mask.redact(&library.entries[skill].name));
        }
        cluster.pairs.push((at, other));
    }
    clusters.into_values().collect()
}
