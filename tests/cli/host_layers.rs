//! The host's files use each other in one direction only.
//!
//! This reads the source. A file uses another if it has a path, in a `use` or anywhere else, that
//! leads to something defined there, however many re-exports lie between.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use regex::Regex;

use crate::root;

/// The top modules, lowest layer first. Those of one layer do not use each other.
const LAYERS: &[&[&str]] = &[
    &["lock", "log", "pattern"],
    &["state"],
    &["gate"],
    &["tools", "viewers", "machines"],
    &["links"],
    &["server"],
];

/// A path from the crate's root, such as `state`, `host`.
type Module = Vec<String>;
/// Each file's module, and the modules of the files that it uses.
type Uses = BTreeMap<Module, BTreeSet<Module>>;

struct Source {
    /// The path that each imported name stands for, as written.
    imports: BTreeMap<String, Module>,
    /// Every path in the file, as written.
    paths: Vec<Module>,
}

impl Source {
    fn parse(text: &str) -> Self {
        let regex = |pattern| Regex::new(pattern).unwrap();
        let without_tests = text.split("\nmod tests {").next().unwrap();
        let not_code = regex(r#"(?s)//[^\n]*|r\#".*?"\#|'\\?"'|"(\\.|[^"\\])*""#);
        let code = not_code.replace_all(without_tests, "");
        let mut source = Self { imports: BTreeMap::new(), paths: Vec::new() };
        let statement = regex(r"\buse\s+([^;]+);");
        let token = regex(r"\w+|[{},*]");
        for found in statement.captures_iter(&code) {
            source.add_use(token.find_iter(&found[1]).map(|token| token.as_str()));
        }
        for path in regex(r"\w+(::\w+)+").find_iter(&statement.replace_all(&code, "")) {
            source.paths.push(path.as_str().split("::").map(str::to_owned).collect());
        }
        source
    }

    fn add_use<'a>(&mut self, tokens: impl Iterator<Item = &'a str>) {
        let mut tokens = tokens.chain([","]);
        let mut path = Module::new();
        let mut name = None;
        // How much of the path each open brace shares among its items.
        let mut shared = Vec::new();
        while let Some(token) = tokens.next() {
            match token {
                "{" => shared.push(path.len()),
                "," | "}" => {
                    if let Some(name) = name.take() {
                        self.imports.insert(name, path.clone());
                        self.paths.push(path.clone());
                    }
                    if token == "}" {
                        shared.pop();
                    }
                    path.truncate(shared.last().copied().unwrap_or(0));
                }
                "as" => name = tokens.next().map(str::to_owned),
                "self" if !path.is_empty() => name = path.last().cloned(),
                word => {
                    path.push(word.to_owned());
                    name = Some(word.to_owned());
                }
            }
        }
    }
}

fn read_sources(directory: &Path, module: &[String], sources: &mut BTreeMap<Module, Source>) {
    for entry in fs::read_dir(directory).unwrap() {
        let path = entry.unwrap().path();
        let name = path.file_stem().unwrap().to_str().unwrap();
        let is_root = name == "lib" || name == "mod";
        let inner: Module = module.iter().cloned().chain((!is_root).then(|| name.into())).collect();
        if path.is_dir() {
            read_sources(&path, &inner, sources);
        } else {
            sources.insert(inner, Source::parse(&fs::read_to_string(&path).unwrap()));
        }
    }
}

/// The file that defines what `path` names in `module`; `None` if another crate does.
fn resolve(
    sources: &BTreeMap<Module, Source>,
    module: &[String],
    path: &[String],
) -> Option<Module> {
    let Some((first, rest)) = path.split_first() else { return Some(module.to_vec()) };
    let child = [module, &path[..1]].concat();
    let import = sources[module].imports.get(first);
    match first.as_str() {
        "crate" => resolve(sources, &[], rest),
        "super" => resolve(sources, &module[..module.len() - 1], rest),
        "self" => resolve(sources, module, rest),
        // A function can have its module's name, as `run` in `run.rs` does.
        _ if sources.contains_key(&child) && (import.is_none() || !rest.is_empty()) => {
            resolve(sources, &child, rest)
        }
        _ => match import {
            Some(target) if target[0] == *first && !sources.contains_key(&child) => None,
            Some(target) => resolve_written(sources, module, &[target, rest].concat()),
            None => Some(module.to_vec()),
        },
    }
}

/// The same for a path as it is written in `module`, which may start with another crate's name.
fn resolve_written(
    sources: &BTreeMap<Module, Source>,
    module: &[String],
    path: &[String],
) -> Option<Module> {
    let is_ours = matches!(path[0].as_str(), "crate" | "super" | "self")
        || sources[module].imports.contains_key(&path[0])
        || sources.contains_key(&[module, &path[..1]].concat());
    if is_ours { resolve(sources, module, path) } else { None }
}

/// Every upward import and one circle, if there is any, in words.
fn faults(sources: &BTreeMap<Module, Source>) -> Vec<String> {
    let layer = |top: &str| LAYERS.iter().position(|layer| layer.contains(&top));
    let mut faults = Vec::new();
    let mut uses = Uses::new();
    for (module, source) in sources {
        let targets = source.paths.iter().filter_map(|path| resolve_written(sources, module, path));
        let targets: BTreeSet<_> = targets.filter(|target| target != module).collect();
        if let Some(top) = module.first() {
            let own = layer(top).expect("every module has a layer");
            for target in &targets {
                let is_lower = |used: &String| layer(used).is_some_and(|layer| layer < own);
                let allowed = target.first().is_some_and(|used| used == top || is_lower(used));
                if !allowed {
                    faults.push(format!("{} uses crate::{}", module.join("::"), target.join("::")));
                }
            }
        }
        uses.insert(module.clone(), targets);
    }
    faults.extend(circle(uses));
    faults
}

fn circle(mut uses: Uses) -> Option<String> {
    // A file that uses none of the remaining ones is in no circle.
    let is_free =
        |uses: &Uses, file: &Module| uses[file].iter().all(|used| !uses.contains_key(used));
    while let Some(free) = uses.keys().find(|file| is_free(&uses, file)).cloned() {
        uses.remove(&free);
    }
    let mut trail = Vec::new();
    let mut file = uses.keys().next()?;
    while !trail.contains(&file) {
        trail.push(file);
        file = uses[file].iter().find(|used| uses.contains_key(*used))?;
    }
    let names = trail.into_iter().skip_while(|step| *step != file).map(|step| step.join("::"));
    Some(format!("a circle: {}", names.collect::<Vec<_>>().join(", ")))
}

#[test]
fn the_host_has_no_upward_import_and_no_circle() {
    let mut sources = BTreeMap::new();
    read_sources(&root().join("crates/host/src"), &[], &mut sources);
    assert_eq!(faults(&sources), Vec::<String>::new());
}

#[test]
fn faults_are_found_through_re_exports_and_in_function_bodies() {
    let files = [
        ("", "pub use server::run;"),
        ("server", "pub fn run() {}"),
        ("state", "pub use a::{A as Renamed};"),
        ("state a", "use super::{self, b}; fn f() { b::g(); } // crate::run"),
        ("state b", "use crate::state::Renamed; fn g() { crate::run(); }"),
    ];
    let module = |name: &str| name.split_whitespace().map(str::to_owned).collect();
    let sources = files.map(|(name, text)| (module(name), Source::parse(text)));
    let faults = faults(&sources.into());
    assert_eq!(faults[0], "state::b uses crate::server");
    assert!(faults.len() == 2 && faults[1].starts_with("a circle: state"), "{faults:?}");
}
