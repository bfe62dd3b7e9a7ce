//! What the gate decided about one skill, as the web page shows it.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use skillbake_catalog::lock;

use crate::check::RULES;
use crate::check::remarks::{Remarks, Standing};
use crate::parse::Library;
use crate::parse::entry::Entry;

/// The rest are only counted.
const MAX_FINDINGS: usize = 100;

pub fn describe(
    library: &Library,
    remarks: &Remarks,
    skill: &Entry,
    locked: &lock::Entry,
) -> Value {
    let (config, layer) = (&library.setup.config, &library.setup.layers[skill.origin.layer]);
    // The main file is served under one name, whichever it had.
    let paths =
        std::iter::once("SKILL.md").chain(skill.files.iter().map(|file| file.path.as_str()));
    let mut files =
        Vec::from_iter(paths.map(Some).zip(skill.members().map(|it| &it.content.origin.disk)));
    if skill.origin.disk != skill.main.content.origin.disk {
        files.push((None, &skill.origin.disk));
    }
    let (mut findings, mut waivers) = (Vec::new(), BTreeSet::new());
    let (mut open, mut waived) = (0, 0);
    for (path, disk) in files {
        for remark in remarks.get(disk).into_iter().flatten() {
            let level = match remark.standing {
                Standing::Open(severity) => {
                    open += 1;
                    json!(severity)
                }
                Standing::Waived(number) => {
                    waived += 1;
                    waivers.insert(number);
                    json!("waived")
                }
            };
            if findings.len() < MAX_FINDINGS {
                findings.push(json!({"rule": remark.rule, "level": level, "path": path, "line": remark.line, "message": remark.message}));
            }
        }
    }
    let waivers = waivers.into_iter().map(|number| {
        let waiver = &config.waiver[number];
        json!({"rule": waiver.rule, "reason": waiver.reason, "expires": waiver.expires})
    });
    let changed = RULES.iter().filter_map(|rule| {
        let (set, usual) = (*config.rules.get(rule.id)?, rule.setting(layer.profile));
        if set == usual {
            None
        } else {
            Some(json!({"rule": rule.id, "level": set, "usual": usual}))
        }
    });
    json!({
        "profile": layer.profile,
        "license": skill.license,
        "origin": locked.origin.as_ref().map(ToString::to_string),
        "isInLowerLayer": skill.origin.layer > 0,
        "capabilities": locked.capabilities,
        "open": open,
        "waived": waived,
        "findings": findings,
        "waivers": Value::from_iter(waivers),
        "rules": Value::from_iter(changed),
    })
}
