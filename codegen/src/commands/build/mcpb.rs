//! The MCP bundle of a server, which desktop clients install with a click.

use std::io::{Cursor, Write};

use serde_json::{Value, json};
use skillbake_catalog::manifest::Manifest;
use skillbake_text::counted;
use zip::result::ZipResult;
use zip::write::SimpleFileOptions;

const MAKE_EXECUTABLE_AND_RUN: &str = r#"[ -x "$0" ] || /bin/chmod u+x "$0"; exec "$0" "$@""#;
/// How the description in a bundle ends.
const SERVED: &str = "served from one executable";

/// A zip of the executable and a manifest of version 0.3.
pub fn render(manifest: &Manifest, executable: &[u8], target: &str) -> ZipResult<Vec<u8>> {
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
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    zip.start_file("manifest.json", SimpleFileOptions::default().unix_permissions(0o644))?;
    writeln!(zip, "{description:#}")?;
    zip.start_file(&entry, SimpleFileOptions::default().unix_permissions(0o755))?;
    zip.write_all(executable)?;
    Ok(zip.finish()?.into_inner())
}

pub fn is_one(file: &[u8]) -> bool {
    description(file).is_some_and(|text| text.ends_with(SERVED))
}

fn description(file: &[u8]) -> Option<String> {
    let mut zip = zip::ZipArchive::new(Cursor::new(file)).ok()?;
    let manifest: Value = serde_json::from_reader(zip.by_name("manifest.json").ok()?).ok()?;
    manifest["description"].as_str().map(str::to_owned)
}
