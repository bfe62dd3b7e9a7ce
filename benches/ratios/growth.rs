//! Libraries of the shapes on which naive code is quadratic, each at two sizes.

use std::fs;
use std::path::{Path, PathBuf};

use crate::bench::Bench;
use crate::measure::{interleave, shown, whole_run};

/// A shape's name, its smaller and its larger count, and what writes a library of that count.
type Shape = (&'static str, [usize; 2], fn(&mut Library, usize));

const SHAPES: [Shape; 8] = [
    ("Facts for folders that have moved", [300, 3000], stale_facts),
    ("A waiver for each skill", [300, 3000], waivers),
    ("An `exclude` for each skill", [300, 3000], excludes),
    ("Dead links in one skill", [300, 3000], dead_links),
    ("Phases in one skill", [25, 250], phases),
    ("Agents on one chain of skills", [45, 450], agents_on_chain),
    ("The same, past the limit", [600, 6000], agents_on_chain),
    ("Skills that all need each other", [126, 400], all_cyclic),
];

struct Library {
    folder: PathBuf,
    config: String,
    bytes: usize,
}

pub fn growth(bench: &Bench) {
    println!(
        "| Shape | Count | Input | `build` | Time | `check` prints |\n|---|--:|--:|--:|--:|--:|"
    );
    for (name, counts, fill) in SHAPES {
        let [small, large] = counts.map(|count| {
            let folder = bench.folder.join(format!("shape-{count}"));
            let _ = fs::remove_dir_all(&folder);
            let mut library =
                Library { folder, config: "profile = \"standard\"\n".into(), bytes: 0 };
            fill(&mut library, count);
            library.write("skillbake.toml", &library.config.clone());
            library
        });
        let build = |folder: &Path| {
            let server = bench.folder.join("shape.server");
            whole_run(bench.skillbake().arg("build").arg(folder).arg("-o").arg(server))
        };
        let times =
            interleave(5, 1, &mut [&mut || build(&small.folder), &mut || build(&large.folder)]);
        let printed = bench.skillbake().arg("check").arg(&large.folder).output().unwrap().stdout;
        println!(
            "| {name} | {} to {} | {:.1}× | {} to {} | {:.1}× | {} KB |",
            counts[0],
            counts[1],
            large.bytes as f64 / small.bytes as f64,
            shown(times[0]),
            shown(times[1]),
            times[1] / times[0],
            printed.len().div_ceil(1000)
        );
    }
}

impl Library {
    fn write(&mut self, path: &str, text: &str) {
        let path = self.folder.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
        self.bytes += text.len();
    }

    fn skill(&mut self, name: &str, keys: &str, body: &str) {
        let text = format!("---\nname: {name}\ndescription: Brews {name}.\n{keys}\n---\n{body}\n");
        self.write(&format!("drinks/{name}/SKILL.md"), &text);
    }
}

fn stale_facts(library: &mut Library, count: usize) {
    for at in 0..count {
        library.skill(&format!("green-tea-{at}"), "", "Steep it.");
        library.config += &format!("[skill.\"drink/green-te-{at}\"]\ntags = [\"hot\"]\n");
    }
}

fn waivers(library: &mut Library, count: usize) {
    for at in 0..count {
        library.skill(&format!("tea-{at}"), "", "See [the table](table.md).");
        let path = format!("drinks/tea-{at}/SKILL.md");
        library.config +=
            &format!("[[waiver]]\nrule = \"broken-link\"\npath = \"{path}\"\nreason = \"Soon\"\n");
    }
}

fn excludes(library: &mut Library, count: usize) {
    let mut patterns = Vec::new();
    for at in 0..count {
        library.skill(&format!("tea-{at}"), "", "Steep it.");
        library.write(&format!("drinks/tea-{at}/draft.md"), "Not yet.");
        patterns.push(format!("drinks/tea-{at}/draft.*"));
    }
    library.config += &format!("exclude = {patterns:?}\n");
}

fn dead_links(library: &mut Library, count: usize) {
    let links: String = (0..count).map(|at| format!("[Page](pages/Q{at}.md)\n")).collect();
    library.skill("tea", "", &links);
    for at in 0..count {
        library.write(&format!("drinks/tea/pages/p{at}.md"), &format!("Page {at}."));
    }
}

fn phases(library: &mut Library, count: usize) {
    let names: Vec<_> = (0..count).map(|at| format!("step{at}")).collect();
    let sections: String = names.iter().map(|name| format!("## {name}\nDo it.\n")).collect();
    library.skill("tea", &format!("phases: [{}]", names.join(", ")), &sections);
}

fn agents_on_chain(library: &mut Library, count: usize) {
    library.config += "agents = \"agents\"\n";
    library.skill(&format!("tea-{count}"), "", "Steep it.");
    for at in 0..count {
        library.skill(&format!("tea-{at}"), &format!("depends-on: [tea-{}]", at + 1), "Steep it.");
        let agent = format!("---\ndescription: Serves table {at}.\nskills: [tea-0]\n---\nServe.\n");
        library.write(&format!("agents/waiter-{at}.md"), &agent);
    }
}

fn all_cyclic(library: &mut Library, count: usize) {
    let names: Vec<_> = (0..count).map(|at| format!("t{at}")).collect();
    for name in &names {
        library.skill(name, &format!("depends-on: [{}]", names.join(", ")), "Steep it.");
    }
}
