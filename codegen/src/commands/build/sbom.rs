//! The software bill of materials that goes out with a server.

use serde_json::{Value, json};
use skillbake_catalog::lock::{Entry, Provenance};
use skillbake_catalog::manifest::Manifest;
use skillbake_files::digest::Digest;

use crate::template::file::Crate;

/// CycloneDX 1.6, without the time or a serial number, so that it is reproducible too.
pub fn render(manifest: &Manifest, executable: &[u8], crates: &[Crate]) -> Vec<u8> {
    let lock = &manifest.lock;
    let mut components: Vec<Value> = crates.iter().map(crate_component).collect();
    for (kind, entries) in [("skill", &lock.skills), ("agent", &lock.agents)] {
        components.extend(entries.iter().map(|(name, entry)| entry_component(kind, name, entry)));
    }
    components.extend(lock.config.get("model").map(model_component));
    let references = Vec::from_iter(components.iter().map(|part| &part["bom-ref"]));

    let mut properties =
        Vec::from_iter(manifest.toolchain.iter().map(|(key, value)| property(key, value)));
    properties.push(property("digest", &lock.digest));
    let sbom = json!({
        "bomFormat": "CycloneDX",
        "specVersion": "1.6",
        "version": 1,
        "metadata": {
            "component": {
                "type": "application",
                "bom-ref": "server",
                "name": manifest.name,
                "version": manifest.version,
                "hashes": hashes(Some(&Digest::of(executable).hex())),
            },
            "properties": properties,
        },
        "dependencies": [{"ref": "server", "dependsOn": references}],
        "components": components,
    });
    format!("{sbom:#}\n").into_bytes()
}

pub fn is_one(file: &[u8]) -> bool {
    String::from_utf8_lossy(file).contains("\"skillbake:digest\"")
}

fn crate_component(Crate { name, version, license, checksum }: &Crate) -> Value {
    let purl = format!("pkg:cargo/{name}@{}", version.replace('+', "%2B"));
    json!({
        "type": "library",
        "bom-ref": purl,
        "name": name,
        "version": version,
        "purl": purl,
        "hashes": hashes(checksum.as_deref()),
        "licenses": [{"expression": license.replace(" / ", "/").replace('/', " OR ")}],
    })
}

fn entry_component(kind: &str, name: &str, entry: &Entry) -> Value {
    let mut component = json!({
        "type": "data",
        "bom-ref": format!("{kind}:{name}"),
        "group": kind,
        "name": name,
        "hashes": hashes(Some(&entry.digest)),
        "licenses": licences(entry.license.as_deref()),
    });
    if let Some(origin) = &entry.origin {
        add_origin(&mut component, origin);
    }
    component
}

fn model_component(model: &Value) -> Value {
    json!({
        "type": "machine-learning-model",
        "bom-ref": "model",
        "name": model["name"],
        "hashes": hashes(model["digest"].as_str()),
        "licenses": licences(model["license"].as_str()),
    })
}

fn add_origin(component: &mut Value, origin: &Provenance) {
    let Provenance { repository, commit, path, edited } = origin;
    let mut properties = vec![property("repository", repository)];
    if let Some(commit) = commit {
        properties.push(property("commit", commit));
    }
    properties.push(property("path", path));
    component["properties"] = properties.into();
    if repository.contains("://") {
        component["externalReferences"] = json!([{"type": "vcs", "url": repository}]);
    }
    if *edited {
        component["pedigree"] = json!({"notes": "Edited after it was taken from its repository."});
    }
}

fn property(key: &str, value: &str) -> Value {
    json!({"name": format!("skillbake:{key}"), "value": value})
}

fn hashes(digest: Option<&str>) -> Value {
    match digest {
        Some(digest) => {
            json!([{"alg": "SHA-256", "content": digest.trim_start_matches("sha256:")}])
        }
        None => json!([]),
    }
}

fn licences(name: Option<&str>) -> Value {
    match name {
        Some(name) => json!([{"license": {"name": name}}]),
        None => json!([]),
    }
}
