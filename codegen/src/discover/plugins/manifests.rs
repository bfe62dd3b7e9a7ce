//! Reads a layer's `plugin.json` and `marketplace.json` files.

use std::collections::HashSet;
use std::sync::Arc;

use fast_glob::glob_match;
use serde_json::{Map, Value, json};
use skillbake_files::paths;
use skillbake_text::{one_line, shorten, some_of};

use crate::discover::loose::Loose;
use crate::discover::published::{Choice, Declared, Scope};
use crate::discover::reader::{self, MAX_ENTRY};
use crate::discover::{Flaw, Folder, Found};
use crate::library::content::{Content, Origin, ancestors, file_name, join};
use crate::library::name::slug;
use crate::library::plugin::{
    FORMS, Form, MARKETPLACE, NEUTRAL_MANIFEST, NEVER_RUN, PUBLISH_RECORD, Plugin, Remote,
    SERVED_SKILLS,
};
use crate::library::upstream::Listed;

const MAX_NAMED: usize = 8;

type Fields = Map<String, Value>;

struct Reader<'r> {
    layer: &'r Origin,
    loose: &'r Loose<'r>,
    skills: &'r [Folder],
    forms: &'static [Form],
    found: &'r mut Found,
}

/// A marketplace's entry for a plugin.
#[derive(Clone, Copy)]
struct Listing<'l> {
    entry: &'l Fields,
    /// The marketplace's root folder, or `None` if the marketplace is in another repository.
    root: Option<&'l str>,
    form: &'static Form,
}

pub fn read(
    layer: &Origin,
    loose: &Loose<'_>,
    choice: &Choice<'_>,
    skills: &[Folder],
    found: &mut Found,
) -> Vec<Declared> {
    // An added source or a bundle has only the marketplace that `summary` wrote, in the first form.
    let forms = if choice.scope == Scope::Stored { &FORMS[..1] } else { &FORMS[..] };
    let roots_of = |file: &'static str| {
        let roots = loose.under("").filter_map(move |path| path.strip_suffix(file));
        roots
            .filter(|root| root.is_empty() || root.ends_with('/'))
            .map(|root| root.trim_end_matches('/'))
    };
    let mut reader = Reader { layer, loose, skills, forms, found };
    if let Some(Listed { folder, entry, .. }) = choice.listed {
        return vec![reader.declared(folder, Some(Listing { entry, root: None, form: &FORMS[0] }))];
    }
    let (mut plugins, mut seen) = (Vec::new(), HashSet::new());
    for form in forms {
        let Some(file) = form.marketplace else { continue };
        for root in roots_of(file).filter(|root| seen.insert(*root)) {
            plugins.extend(reader.marketplace(root, file, form));
        }
    }
    let mut seen: HashSet<_> = plugins.iter().map(|it| it.plugin.root.clone()).collect();
    for root in forms.iter().flat_map(|form| roots_of(form.manifest)) {
        if seen.insert(root.into()) && reader.form_of(root).is_some() {
            plugins.push(reader.declared(root, None));
        }
    }
    let key = |it: &Declared| (it.plugin.name.clone(), it.plugin.root.clone());
    plugins.sort_by_cached_key(key);
    plugins.dedup_by_key(|it| key(it));
    plugins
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
    fn marketplace(&mut self, root: &str, file: &str, form: &'static Form) -> Vec<Declared> {
        let file = join(root, file);
        let fields = self.fields(&file);
        let entries = fields.get("plugins").and_then(Value::as_array).into_iter().flatten();
        let base = fields.get("metadata").and_then(|metadata| metadata["pluginRoot"].as_str());
        let (mut plugins, mut elsewhere) = (Vec::new(), Vec::new());
        for entry in entries.filter_map(Value::as_object) {
            let folder = match local_source(entry) {
                Some(path) if path.starts_with('.') => Some(join(root, path)),
                Some(name) => Some(join(&join(root, base.unwrap_or(".")), name)),
                None => None,
            };
            match folder.map(|folder| paths::normalise(&folder)) {
                Some(folder) if !paths::escapes(&folder) => {
                    let listing = Listing { entry, root: Some(root), form };
                    plugins.push(self.declared(&folder, Some(listing)))
                }
                _ => elsewhere.extend(
                    text(entry.get("name"))
                        .map(|name| Remote { name: slug(&name), entry: entry.clone() }),
                ),
            }
        }
        if !elsewhere.is_empty() {
            let names = some_of(elsewhere.iter().map(|remote| &remote.name), MAX_NAMED);
            let reason = format!("plugins that lie in other repositories: {names}");
            self.found.leave_out(&self.layer.join(&file), &reason);
        }
        self.found.passed_over.remote.extend(elsewhere);
        plugins
    }

    /// The form of the manifest that decides for a folder.
    fn form_of(&self, root: &str) -> Option<&'static Form> {
        self.forms.iter().find(|form| match self.loose.get(&join(root, form.manifest)) {
            Some(file) if form.manifest == NEUTRAL_MANIFEST => is_of_agent_plugin(file),
            file => file.is_some(),
        })
    }

    fn declared(&self, root: &str, listing: Option<Listing<'_>>) -> Declared {
        let mut findings = Found::default();
        let form = self.form_of(root).or(listing.map(|it| it.form)).unwrap_or(&FORMS[0]);
        let mut reader = Reader { found: &mut findings, ..*self };
        let manifest = reader.fields(&join(root, form.manifest));
        let plugin = reader.plugin(root, form, &manifest, listing);

        let in_entry = listing.and_then(|listing| listing.entry.get("skills"));
        let named = in_entry.into_iter().chain(manifest.get("skills")).flat_map(items);
        let named = named.filter_map(Value::as_str).flat_map(|path| self.skill_folders(root, path));
        let (mut folders, has_usual_too) = match (&plugin.only_skills, Vec::from_iter(named)) {
            (Some(only), _) => (only.clone(), false),
            (None, named) if named.is_empty() => (vec![join(root, "skills")], false),
            (None, named) => (named, form.adds_skills),
        };
        let marketplace = listing.and_then(|listing| listing.root).map(str::to_owned);
        if marketplace
            .as_ref()
            .is_some_and(|it| self.loose.get(&join(it, PUBLISH_RECORD)).is_some())
        {
            folders.push(join(root, SERVED_SKILLS));
        }
        Declared { plugin, folders, has_usual_too, marketplace, findings }
    }

    fn plugin(
        &mut self,
        root: &str,
        form: &Form,
        manifest: &Fields,
        listing: Option<Listing<'_>>,
    ) -> Plugin {
        let manifest_file = join(root, form.manifest);
        let unlisted = Fields::new();
        let entry = listing.map_or(&unlisted, |listing| listing.entry);
        let is_strict = entry.get("strict") != Some(&Value::Bool(false));
        let declarations = if is_strict { vec![entry, manifest] } else { vec![entry] };
        let fact = |key: &str| manifest.get(key).or(entry.get(key));
        let mut listed = |key: &str| {
            let values: Vec<_> = declarations.iter().filter_map(|fields| fields.get(key)).collect();
            if values.is_empty() {
                None
            } else {
                Some(self.paths(root, &manifest_file, key, &values))
            }
        };
        let (commands, agents) = (listed("commands"), listed("agents"));
        // Plugins that share the marketplace's own folder have only the skills that they list.
        let shares_root =
            listing.is_some_and(|it| it.root == Some(root)) && entry.contains_key("skills");
        let only_skills = listed(if shares_root { "skills" } else { "only_skills" });
        let only_skills = only_skills
            .map(|paths| paths.iter().flat_map(|path| self.skill_folders("", path)).collect());

        let folder_name = match file_name(root) {
            "" => &self.layer.disk.file_name().unwrap_or_default().to_string_lossy(),
            name => name,
        };
        let name = text(entry.get("name").or(manifest.get("name"))).unwrap_or(folder_name.into());
        let name = slug(&name);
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
        let has_commands = form.has_commands || listing.is_some_and(|it| it.form.has_commands);
        let usual = |folder| if has_commands { vec![join(root, folder)] } else { Vec::new() };
        Plugin {
            layer: self.layer.layer,
            root: root.into(),
            version: text(fact("version")),
            license: text(fact("license")),
            author: text(fact("author").map(|author| author.get("name").unwrap_or(author))),
            commands: commands.unwrap_or(usual("commands")),
            agents: agents.unwrap_or(usual("agents")),
            name,
            only_skills,
            left_out,
        }
    }

    /// The folders that an item of `skills` means. It may be a glob, or name the `SKILL.md` itself.
    fn skill_folders(&self, root: &str, item: &str) -> Vec<String> {
        let path = paths::normalise(&join(root, item.trim_end_matches("SKILL.md")));
        if !path.contains('*') {
            return vec![path];
        }
        let is_meant = |folder: &&String| ancestors(folder).any(|it| glob_match(&path, it));
        self.skills.iter().map(|skill| &skill.origin.relative).filter(is_meant).cloned().collect()
    }

    /// A key's paths, from the layer's root.
    fn paths(&mut self, root: &str, manifest: &str, key: &str, values: &[&Value]) -> Vec<String> {
        let mut paths = Vec::new();
        for item in values.iter().copied().flat_map(items) {
            match item.as_str().map(paths::normalise) {
                Some(path) if !paths::escapes(&path) => {
                    paths.push(paths::normalise(&join(root, &path)))
                }
                _ => {
                    let cause = format!("an item of `{key}` is no path inside the plugin");
                    self.found.flaw(&self.layer.join(manifest), Flaw::BadManifest(cause));
                }
            }
        }
        paths
    }

    /// A file that is not there, or is no JSON object, has no fields.
    fn fields(&mut self, path: &str) -> Fields {
        let Some(origin) = self.loose.get(path) else { return Fields::new() };
        parse(origin).unwrap_or_else(|flaw| {
            self.found.flaw(origin, flaw);
            Fields::new()
        })
    }
}

fn parse(origin: &Origin) -> Result<Fields, Flaw> {
    let file = reader::read(origin, MAX_ENTRY)?;
    let text = file
        .intact_text()
        .ok_or(Flaw::BadManifest("it is not Unicode text; save it as UTF-8".into()))?;
    match serde_json::from_str(text) {
        Ok(Value::Object(fields)) => Ok(fields),
        Ok(_) => Err(Flaw::BadManifest("it is not a JSON object".into())),
        Err(error) => Err(Flaw::BadManifest(format!("it is not valid JSON: {error}"))),
    }
}

/// Whether a `plugin.json` names that schema, or has a name and skills.
fn is_of_agent_plugin(file: &Origin) -> bool {
    let fields = parse(file).unwrap_or_default();
    let schema = fields.get("$schema").and_then(Value::as_str).unwrap_or_default();
    let has_skills = fields.contains_key("skills") || file.disk.with_file_name("skills").is_dir();
    // The manifests of the other forms, and Copilot's, lie in hidden folders of their plugin.
    let is_of_other_form = ancestors(&file.relative).nth(1).is_some_and(|folder| {
        file_name(folder).starts_with('.') || folder.ends_with(".github/plugin")
    });
    !is_of_other_form
        && (schema.contains("agent-plugins") || (fields.contains_key("name") && has_skills))
}

/// The path that an entry gives, if its plugin is in the same repository.
fn local_source(entry: &Fields) -> Option<&str> {
    let source = entry.get("source")?;
    let is_local = source.get("source").is_none_or(|kind| kind == "local");
    let path = if is_local { source.get("path").unwrap_or(source) } else { source };
    path.as_str().filter(|path| !path.contains(':'))
}

/// A key holds one path, a list of them, or a table of them by name.
fn items(value: &Value) -> Vec<&Value> {
    match value {
        Value::Array(items) => items.iter().collect(),
        Value::Object(named) => named.values().map(|item| &item["source"]).collect(),
        single => vec![single],
    }
}

fn text(value: Option<&Value>) -> Option<String> {
    let text = one_line(value?.as_str()?);
    if text.is_empty() { None } else { Some(shorten(&text, 200).into()) }
}
