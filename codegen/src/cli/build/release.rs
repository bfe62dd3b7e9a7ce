//! The files that go out with an executable: its checksum, its SBOM and its MCP bundle.

use std::io::{Cursor, Write};
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use serde_json::{Value, json};
use skillbake::bake::template::Crate;
use skillbake::report::text::counted;
use skillbake_catalog::lock::Provenance;
use skillbake_catalog::manifest::Manifest;
use skillbake_files::digest::Digest;
use zip::write::SimpleFileOptions;

/// How the description in an MCP bundle ends.
const MAKE_EXECUTABLE_AND_RUN: &str = r#"[ -x "$0" ] || /bin/chmod u+x "$0"; exec "$0" "$@""#;
const SERVED: &str = "served from one executable";

/// A file that goes beside a server.
#[derive(Clone, Copy)]
pub enum Extra {
    Checksum,
    Sbom,
    Mcpb,
}

impl Extra {
    pub fn beside(self, server: &Path) -> PathBuf {
        server.with_added_extension(match self {
            Self::Checksum => "sha256",
            Self::Sbom => "cdx.json",
            Self::Mcpb => "mcpb",
        })
    }

    /// Whether a file is one that an earlier build wrote.
    pub fn is_one(self, file: &[u8]) -> bool {
        match self {
            Self::Checksum => {
                let text = String::from_utf8_lossy(file);
                let is_digest =
                    |hex: &str| hex.len() == 64 && hex.bytes().all(|b| b.is_ascii_hexdigit());
                text.lines().count() == 1 && text.split(' ').next().is_some_and(is_digest)
            }
            Self::Sbom => String::from_utf8_lossy(file).contains("\"skillbake:digest\""),
            Self::Mcpb => mcpb_description(file).is_some_and(|text| text.ends_with(SERVED)),
        }
    }
}

fn mcpb_description(file: &[u8]) -> Option<String> {
    let mut zip = zip::ZipArchive::new(Cursor::new(file)).ok()?;
    let manifest: Value = serde_json::from_reader(zip.by_name("manifest.json").ok()?).ok()?;
    manifest["description"].as_str().map(str::to_owned)
}

/// A line for `sha256sum --check`.
pub fn checksum(output: &Path, executable: &[u8]) -> Vec<u8> {
    format!(
        "{}  {}\n",
        Digest::of(executable).hex(),
        output.file_name().unwrap_or_default().display()
    )
    .into_bytes()
}

/// CycloneDX 1.6, without the time or a serial number, so that it is reproducible too.
pub fn sbom(manifest: &Manifest, executable: &[u8], crates: &[Crate]) -> Vec<u8> {
    let hashes = |hex: Option<&str>| {
        Vec::from_iter(
            hex.map(|hex| json!({"alg": "SHA-256", "content": hex.trim_start_matches("sha256:")})),
        )
    };
    let mut components: Vec<Value> = Vec::new();
    for Crate { name, version, license, checksum } in crates {
        let purl = format!("pkg:cargo/{name}@{}", version.replace('+', "%2B"));
        components.push(json!({
            "type": "library",
            "bom-ref": purl,
            "name": name,
            "version": version,
            "purl": purl,
            "hashes": hashes(checksum.as_deref()),
            "licenses": [{"expression": license.replace(" / ", "/").replace('/', " OR ")}],
        }));
    }
    for (kind, entries) in [("skill", &manifest.lock.skills), ("agent", &manifest.lock.agents)] {
        components.extend(entries.iter().map(|(name, entry)| {
            let mut component = json!({
                "type": "data",
                "bom-ref": format!("{kind}:{name}"),
                "group": kind,
                "name": name,
                "hashes": hashes(Some(&entry.digest)),
                "licenses": Vec::from_iter(entry.license.iter().map(|name| json!({"license": {"name": name}}))),
            });
            if let Some(origin) = &entry.origin {
                add_origin(&mut component, origin);
            }
            component
        }));
    }
    if let Some(model) = manifest.lock.config.get("model") {
        let licence = model["license"].as_str().map(|name| json!({"license": {"name": name}}));
        components.push(json!({
            "type": "machine-learning-model",
            "bom-ref": "model",
            "name": model["name"],
            "hashes": hashes(model["digest"].as_str()),
            "licenses": Vec::from_iter(licence),
        }));
    }
    let facts = manifest
        .toolchain
        .iter()
        .map(|(key, value)| (key.as_str(), value))
        .chain([("digest", &manifest.lock.digest)]);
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
            "properties": Vec::from_iter(facts.map(|(key, value)| json!({"name": format!("skillbake:{key}"), "value": value}))),
        },
        "dependencies": [{"ref": "server", "dependsOn": Vec::from_iter(components.iter().map(|part| &part["bom-ref"]))}],
        "components": components,
    });
    format!("{sbom:#}\n").into_bytes()
}

fn add_origin(component: &mut Value, origin: &Provenance) {
    let Provenance { repository, commit, path, edited } = origin;
    let facts =
        [("repository", Some(repository)), ("commit", commit.as_ref()), ("path", Some(path))];
    let properties = facts.into_iter().filter_map(|(key, value)| {
        Some(json!({"name": format!("skillbake:{key}"), "value": value?}))
    });
    component["properties"] = properties.collect();
    if repository.contains("://") {
        component["externalReferences"] = json!([{"type": "vcs", "url": repository}]);
    }
    if *edited {
        component["pedigree"] = json!({"notes": "Edited after it was taken from its repository."});
    }
}

/// A zip of the executable and a manifest of version 0.3.
pub fn mcpb(manifest: &Manifest, executable: &[u8], target: &str) -> Result<Vec<u8>> {
    let (platform, suffix) = match target {
        _ if target.contains("windows") => ("win32", ".exe"),
        _ if target.contains("apple") => ("darwin", ""),
        _ => ("linux", ""),
    };
    let entry = format!("server/{}{suffix}", manifest.name);
    let program = format!("${{__dirname}}/{entry}");
    // On macOS, Claude Desktop unpacks a bundle without its execute bits.
    let start = if platform == "win32" {
        json!({"command": program, "args": []})
    } else {
        json!({"command": "/bin/sh", "args": ["-c", MAKE_EXECUTABLE_AND_RUN, program]})
    };
    let description = json!({
        "manifest_version": "0.3",
        "name": manifest.name,
        "version": manifest.version,
        "description": format!("{}, {SERVED}", counted(manifest.lock.skills.len(), "agent skill")),
        "author": {"name": manifest.name},
        "server": {"type": "binary", "entry_point": entry, "mcp_config": start},
        "tools_generated": true,
        "prompts_generated": true,
        "compatibility": {"platforms": [platform]},
    });
    let pack = || -> zip::result::ZipResult<Vec<u8>> {
        let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
        zip.start_file("manifest.json", SimpleFileOptions::default().unix_permissions(0o644))?;
        writeln!(zip, "{description:#}")?;
        zip.start_file(&entry, SimpleFileOptions::default().unix_permissions(0o755))?;
        zip.write_all(executable)?;
        Ok(zip.finish()?.into_inner())
    };
    pack().map_err(|error| anyhow!("cannot pack the MCP bundle: {error}"))
}
