//! The dependency graph, for a renderer.

use std::fmt::Write;

use crate::check::Outcome;
use crate::check::mask::Mask;
use crate::library::selection::Selection;

struct Node {
    name: String,
    is_agent: bool,
    /// The nodes that it leads to, each with its number if it is a phase.
    edges: Vec<(usize, Option<usize>)>,
}

/// A Mermaid flowchart. Nodes have ids of their own, since a name such as `end` is a keyword there.
pub fn mermaid(outcome: &Outcome) -> String {
    let nodes = nodes(outcome);
    let mut out = "flowchart LR\n".to_owned();
    for (at, Node { name, is_agent, .. }) in nodes.iter().enumerate() {
        let (open, close) = if *is_agent { ("([", "])") } else { ("[", "]") };
        let _ = writeln!(out, "    n{at}{open}\"{name}\"{close}");
    }
    for (at, node) in nodes.iter().enumerate() {
        for (target, phase) in &node.edges {
            let arrow = phase.map_or("-->".into(), |number| format!("-. phase {number} .->"));
            let _ = writeln!(out, "    n{at} {arrow} n{target}");
        }
    }
    out
}

/// A Graphviz digraph.
pub fn dot(outcome: &Outcome) -> String {
    let nodes = nodes(outcome);
    let mut out = "digraph skills {\n    rankdir=LR;\n    node [shape=box];\n".to_owned();
    for Node { name, is_agent, edges } in &nodes {
        let _ = writeln!(out, "    \"{name}\"{};", if *is_agent { " [shape=oval]" } else { "" });
        for (target, phase) in edges {
            let style = phase.map_or(String::new(), |number| {
                format!(" [style=dashed, label=\"phase {number}\"]")
            });
            let _ = writeln!(out, "    \"{name}\" -> \"{}\"{style};", nodes[*target].name);
        }
    }
    out + "}\n"
}

fn nodes(outcome: &Outcome) -> Vec<Node> {
    let mask = Mask::of_library(&outcome.library, &Selection::default());
    let nodes = outcome.library.entries.iter().map(|skill| {
        let needs =
            skill.dependencies.iter().filter_map(|reference| Some((reference.target?, None)));
        let phases = skill
            .phases()
            .iter()
            .zip(1..)
            .filter_map(|(phase, number)| Some((phase.reference.target?, Some(number))));
        Node {
            name: mask.redact(&skill.name),
            is_agent: !skill.is_skill(),
            edges: needs.chain(phases).collect(),
        }
    });
    nodes.collect()
}
