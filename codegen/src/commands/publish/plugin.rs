//! Makes one team's plugin.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use rayon::prelude::*;
use skillbake_catalog::clients::{PLUGIN_SKILLS, plugin_server};
use skillbake_catalog::oauth::ClientId;
use skillbake_files::digest::Digest;

use super::address::Host;
use super::error::Error;
use super::hooks::BeforeCalls;
use super::manifests::{self, Identity};
use super::part::Whole;
use super::platform::Platform;
use super::record::File;
use super::tree::{Stage, StagedFiles};
use super::{hooks, launcher, native};
use crate::commands::build::Server;
use crate::emit::Image;
use crate::library::name::slug;
use crate::library::plugin::SERVED_SKILLS;
use crate::parse::Library;
use crate::template::Template;

const VERSION_DIGITS: usize = 12;

/// What gives a plugin's user the skills that are not native.
pub enum Serving {
    Programs(BTreeMap<Platform, Template>),
    /// With the client that people sign in as, if they send no token.
    Host(Host, Option<ClientId>),
}

/// A plugin, as it is reported.
pub struct Plugin {
    pub name: String,
    pub version: String,
    pub native: usize,
    pub served: usize,
}

pub struct Maker<'m> {
    pub library: &'m Library,
    pub whole: Whole<'m>,
    pub serving: &'m Serving,
    pub stage: &'m Stage,
}

impl Maker<'_> {
    /// A plugin of these entries, and its files.
    pub fn make(&self, name: &str, members: &[usize]) -> Result<(Plugin, StagedFiles), Error> {
        let config = &self.library.setup.config;
        let server = plugin_server(config.server_name(), name);
        let mut files = StagedFiles::new();
        let mut small = Vec::from(manifests::for_git());
        let native = match self.serving {
            Serving::Programs(templates) => {
                let native = native::choose(self.library, members, name);
                files = self.programs(name, members, &native, templates)?;
                let has_policy = config.compiled_policy.is_some();
                // The program has no other team. This puts the name into its audit records.
                let options: &[&str] = if config.team.is_empty() { &[] } else { &["--team", name] };
                small.extend(manifests::local_server(&server, options));
                small.extend(launcher::files(name, &Vec::from_iter(templates.keys()), has_policy));
                let judges_calls = has_policy || !self.whole.withdrawals(name).is_empty();
                let before_calls = if judges_calls {
                    BeforeCalls::Judge
                } else if config.audit_folder().is_some() {
                    BeforeCalls::RecordLoads
                } else {
                    BeforeCalls::Nothing
                };
                let hooks = hooks::files(name, options, before_calls);
                small.extend(hooks.map(|(path, hooks)| File::json(path, &hooks)));
                native
            }
            // A host offers every skill to the model, so a native copy would be a second offer.
            Serving::Host(host, client) => {
                small.extend(manifests::remote_server(&server, host, client.as_ref()));
                native::for_the_user(self.library, members)
            }
        };
        let skills = members.iter().filter(|at| self.library.entries[**at].is_skill());
        let skills = Vec::from_iter(skills.copied());
        let of_skills = skills.par_iter().flat_map_iter(|at| {
            let skill = &self.library.entries[*at];
            let folder = if native.contains(at) { PLUGIN_SKILLS } else { SERVED_SKILLS };
            let placed = move |file: File<'_>| {
                self.stage
                    .add(File { path: format!("{folder}/{}/{}", skill.name, file.path), ..file })
            };
            native::files(self.library, skill).into_iter().map(placed)
        });
        files.extend(of_skills.collect::<Result<Vec<_>, _>>()?);
        for file in small {
            files.extend([self.stage.add(file)?]);
        }

        let identity = Identity {
            plugin: name,
            library: &slug(config.server_name()),
            has_hooks: matches!(self.serving, Serving::Programs(_)),
        };
        let version = version(&files, &identity);
        for file in identity.manifests(&version) {
            files.extend([self.stage.add(file)?]);
        }
        let (native, served) = (native.len(), skills.len() - native.len());
        Ok((Plugin { name: name.into(), version, native, served }, files))
    }

    fn programs(
        &self,
        name: &str,
        members: &[usize],
        native: &BTreeSet<usize>,
        templates: &BTreeMap<Platform, Template>,
    ) -> Result<StagedFiles, Error> {
        let mut part = self.whole.part(name, members, &self.stage.free_path())?;
        // The part has the members alone, in their order.
        for (entry, at) in part.library.entries.iter_mut().zip(members) {
            entry.is_native = native.contains(at);
        }
        let mut image = Image::of(&part)?;
        let mut files = StagedFiles::new();
        for (platform, template) in templates {
            let path = platform.program();
            let program = Server::new(&mut image, template, Path::new(&path), &[])?.executable;
            files.extend([self
                .stage
                .add(File { executable: true, ..File::plain(path, program) })?]);
        }
        Ok(files)
    }
}

/// The digest of all that a client gets. It is no semantic version, of which a client might take
/// only a higher one.
fn version(files: &StagedFiles, identity: &Identity<'_>) -> String {
    let listed = files.iter().map(|(path, file)| (path, &file.digest, file.executable));
    let manifests = identity.manifests("").map(|file| file.bytes);
    Digest::of_json(&(Vec::from_iter(listed), manifests)).hex()[..VERSION_DIGITS].into()
}
