//! The items of `skillbake-tables`.

use std::borrow::Cow;
use std::ops::Range;

use skillbake_tables::blob::{Blob, Flag, Header, Int, List, Span};
use skillbake_tables::catalog::{
    Agent, Catalog, File, GoalSettings, Phase, Root, Scope, Skill, SourceFile, ToolsMode,
};
use skillbake_tables::digest::Digest;
use skillbake_tables::manifest::{Entry, LOCK_VERSION, Lock, Manifest};
use skillbake_tables::policy::{self, Operation, Policy, Requirement, Rule};
use skillbake_tables::schema::{self, Kind, Param, Spec};
use skillbake_tables::search::{self, Posting, Term};
use skillbake_tables::secrets::{
    self, Confidence, CustomFormat, FORMATS, Finding, Format, Scanner,
};
use skillbake_tables::{bundle, names, paging, paths, phf, text, tools};

fn records(catalog: &Catalog) {
    let Catalog { blob, names } = catalog;
    let _: &phf::Map<u64, u32> = names;
    let Header { magic, len, checksum, manifest } = *blob.header();
    let _: (bool, &[u8], &str, [u8; 16]) =
        (Blob(blob.0).is_intact(), blob.bytes(manifest), blob.str(manifest), Header::magic());
    let span = Span { start: Int::new(1), len: Int::NONE };
    let _: (usize, Option<usize>, bool, bool) =
        (len.get(), len.index(), span.is_empty(), Flag::from(true).get());
    // The records behind the header belong to one version, and may gain fields.
    let Root {
        name,
        version,
        digest,
        tools,
        redact,
        audit,
        policy,
        governance,
        secrets,
        entries,
        agents,
        scope,
        terms,
        sources,
        ..
    } = *catalog.root();
    let _: [Span; 8] = [name, version, digest, tools, audit, policy, governance, secrets];
    let SourceFile { path, bytes, executable, .. } = blob.list(sources)[0];
    let Term { text, rarity, postings, .. } = blob.list(terms)[0];
    let Agent { scope, goals, .. } = *catalog.agent(0).unwrap_or(&catalog.agents()[0]);
    let Scope { members, all_tools, few_tools, search_tool, single_tool, instructions, .. } = scope;
    let Skill {
        name,
        title,
        description,
        category,
        tags,
        digest,
        layer,
        path,
        user_only,
        has_scripts,
        tool,
        prompt,
        tool_use,
        frontmatter,
        files,
        dependencies,
        dependants,
        phases,
        ..
    } = catalog.entries()[0];
    let Phase { name, skill, prompt, .. } = blob.list(phases)[0];
    let File { path, source_path, source, served, digest, is_text, executable, owner, .. } =
        blob.list(files)[0];
    let _: (&[Skill], Option<usize>, Scanner<'static>, &str) =
        (catalog.skills(), catalog.find(""), catalog.scanner(), catalog.str(span));
    let _: Vec<usize> = catalog.indexes(List::from(span)).collect();
}

fn stored(manifest: Manifest, policy: Policy, goals: GoalSettings) {
    let Manifest { name, version, toolchain, lock } = manifest;
    let _: (String, Digest, Vec<String>) =
        (lock.to_text(), lock.compute_digest(), lock.differences(&lock));
    let _: fn(&str) -> Result<Lock, String> = Lock::parse;
    let Lock { version, digest, config, waivers, skills, agents } = lock;
    let Entry { digest, license, files, scripts } = &skills[""];
    let Policy { rules, requirements, allow_commands } = policy;
    let Rule { id, tier, operations, paths, commands, reason, remediation, impacts } = &rules[0];
    let Requirement { tier, when_changed, also_changed, summary_contains, reason } =
        &requirements[0];
    let GoalSettings { framework, risk_tolerance, max_concurrent, learning, specializations } =
        goals;
    let _: [String; 2] = [framework, risk_tolerance];
    let _: (u32, u64, [&str; 3]) =
        (LOCK_VERSION, bundle::VERSION, [bundle::MANIFEST, bundle::LIBRARY, bundle::CODE_PREFIX]);
    let _: [String; 2] = [Digest(Digest::of(b"").0).hex(), Digest::of_json(&1).to_string()];
}

fn variants(mode: ToolsMode, operation: Operation, kind: Kind, confidence: Confidence) {
    let (ToolsMode::Auto | ToolsMode::PerSkill | ToolsMode::Search | ToolsMode::Single) = mode;
    let (Operation::Read | Operation::Write | Operation::Delete | Operation::Execute) = operation;
    let (Kind::Text
    | Kind::Choice(_)
    | Kind::Integer(_, _)
    | Kind::Number
    | Kind::Boolean
    | Kind::List
    | Kind::Object) = kind;
    let (Confidence::Certain | Confidence::Possible) = confidence;
    let _: ([ToolsMode; 4], Option<ToolsMode>) =
        (ToolsMode::ALL, ToolsMode::named(mode.resolve(ToolsMode::AUTO_LIMIT).name()));
    let _: ([Operation; 4], [&str; 4], &str) = (Operation::ALL, Operation::NAMES, operation.name());
}

fn specs() {
    let Param { name, kind, required, description } = schema::INSTRUCTION;
    let _: [&[Param]; 3] = [
        &[schema::CONTEXT, schema::OPTIONS, schema::PHASE],
        schema::AGENT_PARAMS,
        schema::skill_params(true),
    ];
    let _: [Spec<'_>; 4] = [tools::SEARCH, tools::LOAD, tools::READ, tools::SINGLE];
    let _: ([Spec<'_>; 3], [Spec<'_>; 7], String) =
        (tools::FOR_SKILLS, policy::TOOLS, tools::READ.to_json());
}

fn scanning() -> Result<(), String> {
    let format = CustomFormat {
        id: String::new(),
        prefix: String::new(),
        alphabet: String::new(),
        length: (1, 2),
    };
    let table: Vec<u8> = secrets::generate(&[format])?;
    let scanner = Scanner::new(&table);
    let Finding { range, format, label, confidence } = scanner.scan(b"").remove(0);
    let _: (String, bool) =
        (secrets::redact("", &scanner.scan_field("", "")), secrets::is_secret_key(""));
    let Format { id, label, .. } = FORMATS[0];
    Ok(())
}

fn functions() {
    let _: [fn(&str) -> String; 6] = [
        text::one_line,
        text::quoted,
        text::visible,
        names::canonical,
        paths::normalise,
        paths::program,
    ];
    let _: [fn(&str) -> bool; 3] = [paths::escapes, paging::fits, search::is_stop_word];
    let _: [fn(&str, &str) -> bool; 2] = [names::same, names::is_slip];
    let _: [Cow<'_, str>; 3] = [text::shorten("", 1), text::shell_word(""), search::stem("")];
    let _: [&str; 3] = [text::prefix("", 1), paths::strip_base(""), names::BUILT_IN[0]];
    let _: fn(&mut String, &str, &str) = text::push_fenced;
    let _: (String, usize, Option<(usize, char)>, bool) =
        (text::size(1), text::tokens(""), text::find_hidden(""), text::is_hidden('a'));
    let _: (u64, Vec<&str>, Option<String>) =
        (names::key(""), names::nearest("", [""]), names::suggestion("", [""]));
    let _: (usize, Vec<Range<usize>>, String) =
        (paging::WHOLE, paging::pages(""), paging::continuation("", "", 1, 2));
    let _: (Option<usize>, Posting) = (policy::tier_heading(""), Posting::new(1, 0.5));
    let _: fn(Blob<'_>, &[Term], usize, &str) -> Vec<f32> = search::scores;
    search::each_word("", |_: &str| {});
}
