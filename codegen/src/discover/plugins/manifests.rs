//! Reads a layer's `plugin.json` and `marketplace.json` files.

use std::collections::HashSet;
use std::sync::Arc;

use serde_json::{Map, Value, json};
use skillbake_files::paths;
use skillbake_text::{one_line, shorten};

use crate::discover::loose::Loose;
use crate::discover::reader::{self, MAX_ENTRY};
use crate::discover::{Flaw, Found};
use crate::library::content::{Content, Origin, file_name, join};
use crate::library::plugin::{MANIFEST, MARKETPLACE, NEVER_RUN, NEVER_SHARED, Plugin};

type Fields = Map<String, Value>;

struct Reader<'r> {
    layer: &'r Origin,
    loose: &'r Loose<'r>,
    found: &'r mut Found,
}

pub fn read(layer: &Origin, loose: &Loose<'_>, found: &mut Found) -> Vec<Plugin> {
    let roots_of = |file: &'static str| {
        let roots = loose.under("").filter_map(move |path| path.strip_suffix(file));
        roots
            .filter(|root| root.is_empty() || root.ends_with('/'))
            .map(|root| root.trim_end_matches('/'))
    };
    let mut reader = Reader { layer, loose, found };
    let mut plugins: Vec<_> =
        roots_of(MARKETPLACE).flat_map(|root| reader.marketplace(root)).collect();
    let listed: HashSet<_> = plugins.iter().map(|plugin| plugin.root.clone()).collect();
    for root in roots_of(MANIFEST).filter(|root| !listed.contains(*root)) {
        plugins.push(reader.plugin(root, &Fields::new(), None));
    }
    plugins.sort_by(|a, b| (&a.name, &a.root).cmp(&(&b.name, &b.root)));
    plugins.dedup_by(|a, b| (&a.name, &a.root) == (&b.name, &b.root));
    plugins
}

/// Whether a file configures something that is never run.
pub fn is_never_run(path_in_plugin: &str) -> bool {
    NEVER_SHARED.contains(&path_in_plugin)
}

/// One `marketplace.json` from which [`read`] gets these plugins again. A bundle holds this, and
/// not the manifests themselves, where a server's settings may stand.
pub fn summary(layer: &Origin, plugins: &[Arc<Plugin>]) -> Arc<Content> {
    let entry = |plugin: &Arc<Plugin>| {
        let written = |paths: &[String]| {
            let inside = paths.iter().map(|path| path[plugin.root.len()..].trim_start_matches('/'));
            Value::from_iter(inside.map(|path| format!("./{path}")))
        };
        let mut entry = plugin.facts();
        entry["source"] = format!("./{}", plugin.root).into();
        entry["commands"] = written(&plugin.commands);
        entry["agents"] = written(&plugin.agents);
        if let Some(folders) = &plugin.only_skills {
            entry["only_skills"] = written(folders);
        }
        entry
    };
    let text = format!("{:#}\n", json!({"plugins": Value::from_iter(plugins.iter().map(entry))}));
    Content::new(layer.join(MARKETPLACE), text.into_bytes(), false)
}

impl Reader<'_> {
    fn marketplace(&mut self, root: &str) -> Vec<Plugin> {
        let file = join(root, MARKETPLACE);
        let fields = self.fields(&file);
        let entries = fields.get("plugins").and_then(Value::as_array).into_iter().flatten();
        let base = fields.get("metadata").and_then(|metadata| metadata["pluginRoot"].as_str());
        let (mut plugins, mut elsewhere) = (Vec::new(), Vec::new());
        for entry in entries.filter_map(Value::as_object) {
            let folder = match entry.get("source").and_then(Value::as_str) {
                Some(content) if content.starts_with('.') => Some(join(root, content)),
                Some(name) if !name.contains(':') => {
                    Some(join(&join(root, base.unwrap_or(".")), name))
                }
                _ => None,
            };
            match folder.map(|folder| paths::normalise(&folder)) {
                Some(folder) if !paths::escapes(&folder) => {
                    plugins.push(self.plugin(&folder, entry, Some(root)))
                }
                _ => elsewhere.extend(text(entry.get("name"))),
            }
        }
        if !elsewhere.is_empty() {
            let reason =
                format!("plugins that lie in other repositories: {}", elsewhere.join(", "));
            self.found.leave_out(&self.layer.join(&file), &reason);
        }
        plugins
    }

    /// `entry` is what the marketplace at `listed_in` says of it.
    fn plugin(&mut self, root: &str, entry: &Fields, listed_in: Option<&str>) -> Plugin {
        let manifest_file = join(root, MANIFEST);
        let manifest = self.fields(&manifest_file);
        let is_strict = entry.get("strict") != Some(&Value::Bool(false));
        let declarations = if is_strict { vec![entry, &manifest] } else { vec![entry] };
        let fact = |key: &str| manifest.get(key).or(entry.get(key));
        let mut listed = |key: &str| {
            let values: Vec<_> = declarations.iter().filter_map(|fields| fields.get(key)).collect();
            if values.is_empty() { None } else { Some(self.paths(root, key, &values)) }
        };
        let (commands, agents) = (listed("commands"), listed("agents"));
        // Plugins that share the marketplace's own folder have only the skills that they list.
        let shares_root = listed_in == Some(root) && entry.contains_key("skills");
        let only_skills = listed(if shares_root { "skills" } else { "only_skills" });

        let folder_name = match file_name(root) {
            "" => &self.layer.disk.file_name().unwrap_or_default().to_string_lossy(),
            name => name,
        };
        let name = text(entry.get("name").or(manifest.get("name"))).unwrap_or(folder_name.into());
        let name = crate::library::name::slug(&name);
        let mut left_out = Vec::new();
        for (key, usual, what) in NEVER_RUN {
            let file = self.loose.first_like(&join(root, usual)).cloned();
            let is_experimental = fact("experimental").is_some_and(|it| it.get(key).is_some());
            let was_left_out = entry
                .get("left_out")
                .and_then(Value::as_array)
                .is_some_and(|keys| keys.contains(&key.into()));
            if file.is_some() || was_left_out || fact(key).is_some() || is_experimental {
                left_out.push(key);
                let place = file.unwrap_or_else(|| self.layer.join(&manifest_file));
                self.found.leave_out(
                    &place,
                    &format!("the {what} of the plugin `{name}`, which a server does not install"),
                );
            }
        }
        Plugin {
            layer: self.layer.layer,
            root: root.into(),
            version: text(fact("version")),
            license: text(fact("license")),
            author: text(fact("author").map(|author| author.get("name").unwrap_or(author))),
            commands: commands.unwrap_or(vec![join(root, "commands")]),
            agents: agents.unwrap_or(vec![join(root, "agents")]),
            name,
            only_skills,
            left_out,
        }
    }

    /// A key's paths, from the layer's root.
    fn paths(&mut self, root: &str, key: &str, values: &[&Value]) -> Vec<String> {
        let mut paths = Vec::new();
        let items = values.iter().flat_map(|value| match value {
            Value::Array(items) => items.iter().collect(),
            Value::Object(named) => named.values().map(|item| &item["source"]).collect(),
            single => vec![*single],
        });
        for item in items {
            match item.as_str().map(paths::normalise) {
                Some(path) if !paths::escapes(&path) => {
                    paths.push(paths::normalise(&join(root, &path)))
                }
                _ => {
                    let cause = format!("an item of `{key}` is no path inside the plugin");
                    self.found
                        .flaw(&self.layer.join(&join(root, MANIFEST)), Flaw::BadManifest(cause));
                }
            }
        }
        paths
    }

    /// A file that is not there, or is no JSON object, has no fields.
    fn fields(&mut self, path: &str) -> Fields {
        let Some(origin) = self.loose.get(path) else { return Fields::new() };
        let parsed = reader::read(origin, MAX_ENTRY).and_then(|file| {
            let text = file
                .intact_text()
                .ok_or(Flaw::BadManifest("it is not Unicode text; save it as UTF-8".into()))?;
            match serde_json::from_str(text) {
                Ok(Value::Object(fields)) => Ok(fields),
                Ok(_) => Err(Flaw::BadManifest("it is not a JSON object".into())),
                Err(error) => Err(Flaw::BadManifest(format!("it is not valid JSON: {error}"))),
            }
        });
        parsed.map_err(|flaw| self.found.flaw(origin, flaw)).unwrap_or_default()
    }
}

fn text(value: Option<&Value>) -> Option<String> {
    let text = one_line(value?.as_str()?);
    if text.is_empty() { None } else { Some(shorten(&text, 200).into()) }
}
