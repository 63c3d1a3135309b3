//! No files of one crate import each other in a cycle. A re-export counts as the file that defines
//! it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use syn::visit::{self, Visit};
use syn::{Item, ItemMod, UseTree, Visibility};

/// From the crate's root, which is empty.
type ModulePath = Vec<String>;
type Graph = BTreeMap<ModulePath, BTreeSet<ModulePath>>;

#[derive(Default)]
struct File {
    /// The path that each imported name stands for.
    imports: BTreeMap<String, Vec<String>>,
    /// Every path that it uses, and does not only re-export.
    paths: Vec<Vec<String>>,
}

impl<'ast> Visit<'ast> for File {
    fn visit_item_use(&mut self, item: &'ast syn::ItemUse) {
        for (name, path) in leaves(&item.tree, &[]) {
            if matches!(item.vis, Visibility::Inherited) {
                self.paths.push(path.clone());
            }
            self.imports.insert(name, path);
        }
    }

    fn visit_path(&mut self, path: &'ast syn::Path) {
        if path.segments.len() > 1 {
            self.paths
                .push(path.segments.iter().map(|segment| segment.ident.to_string()).collect());
        }
        visit::visit_path(self, path);
    }

    /// Unit tests may import anything.
    fn visit_item_mod(&mut self, _: &'ast ItemMod) {}
}

fn leaves(tree: &UseTree, prefix: &[String]) -> Vec<(String, Vec<String>)> {
    let with = |name: &syn::Ident| match name == "self" {
        true => prefix.to_vec(),
        false => [prefix, &[name.to_string()]].concat(),
    };
    match tree {
        UseTree::Path(path) => leaves(&path.tree, &with(&path.ident)),
        UseTree::Group(group) => group.items.iter().flat_map(|tree| leaves(tree, prefix)).collect(),
        UseTree::Name(leaf) => {
            vec![(with(&leaf.ident).pop().unwrap_or_default(), with(&leaf.ident))]
        }
        UseTree::Rename(leaf) => vec![(leaf.rename.to_string(), with(&leaf.ident))],
        UseTree::Glob(_) => vec![("*".to_owned(), [prefix, &["*".to_owned()]].concat())],
    }
}

struct Crate(BTreeMap<ModulePath, File>);

impl Crate {
    fn parse(sources: impl IntoIterator<Item = (String, String)>) -> Self {
        let files = sources.into_iter().map(|(name, source)| {
            let mut module: Vec<_> =
                name.trim_end_matches(".rs").split('/').map(str::to_owned).collect();
            module.pop_if(|last| ["mod", "lib", "main"].contains(&last.as_str()));
            let mut file = File::default();
            let items: Vec<Item> = syn::parse_file(&source).expect("it is valid Rust").items;
            items.iter().for_each(|item| file.visit_item(item));
            (module, file)
        });
        Self(files.collect())
    }

    /// The file that defines what `path` names in `module`, unless that is a module or is in
    /// another crate.
    fn resolve(&self, module: &[String], path: &[String], is_start: bool) -> Option<ModulePath> {
        let (first, rest) = path.split_first()?;
        let child = [module, std::slice::from_ref(first)].concat();
        let is_child = self.0.contains_key(&child);
        // `use time::time` imports a name that is also the start of its own path.
        let imported = self.0.get(module)?.imports.get(first).filter(|target| match rest {
            [] => *target != path && !(is_child && target.len() == 2 && target[0] == "crate"),
            _ => !is_child && target[0] != *first,
        });
        match (first.as_str(), imported) {
            ("crate", _) => self.resolve(&[], rest, false),
            ("super", _) => self.resolve(module.split_last()?.1, rest, false),
            ("self", _) => self.resolve(module, rest, false),
            (_, Some(target)) => self.resolve(module, &[target, rest].concat(), true),
            _ if is_child => self.resolve(&child, rest, false),
            _ => (!is_start).then(|| module.to_vec()),
        }
    }

    /// Each import that is part of a cycle, as `importer -> imported`.
    fn cycles(&self) -> Vec<String> {
        let imports_of = |(module, file): (&ModulePath, &File)| {
            let targets = file.paths.iter().filter_map(|path| self.resolve(module, path, true));
            (module.clone(), targets.filter(|target| target != module).collect())
        };
        let graph: Graph = self.0.iter().map(imports_of).collect();
        let edges =
            graph.iter().flat_map(|(from, targets)| targets.iter().map(move |to| (from, to)));
        edges
            .filter(|(from, to)| reaches(&graph, to, from))
            .map(|(from, to)| format!("{} -> {}", from.join("/"), to.join("/")))
            .collect()
    }
}

fn reaches(graph: &Graph, start: &ModulePath, goal: &ModulePath) -> bool {
    let mut seen = BTreeSet::new();
    let mut pending = vec![start];
    while let Some(module) = pending.pop() {
        pending.extend(graph[module].iter().filter(|next| seen.insert(*next)));
    }
    seen.contains(goal)
}

fn sources_in(folder: &Path) -> Vec<(String, String)> {
    let files = walkdir::WalkDir::new(folder).into_iter().flatten();
    let sources = files.filter_map(|file| {
        let name = file.path().strip_prefix(folder).ok()?.to_str()?.to_owned();
        let is_module = name.ends_with(".rs") && !name.starts_with("bin/");
        is_module.then(|| (name, std::fs::read_to_string(file.path()).expect("it is text")))
    });
    sources.collect()
}

#[test]
fn no_crate_has_an_import_cycle() {
    let mut cycles = Vec::new();
    let mut files = 0;
    for folder in std::fs::read_dir(toolvouch_testkit::root().join("crates")).unwrap() {
        let folder = folder.unwrap();
        let parsed = Crate::parse(sources_in(&folder.path().join("src")));
        files += parsed.0.len();
        cycles.extend(
            parsed.cycles().iter().map(|edge| format!("{}: {edge}", folder.file_name().display())),
        );
    }
    assert!(files > 300, "only {files} files were read");
    assert!(cycles.is_empty(), "these imports form cycles:\n{}", cycles.join("\n"));
}

#[test]
fn a_cycle_is_found_through_a_re_export_and_an_inline_path() {
    let sources = [
        ("lib.rs", "mod a; mod b; pub use b::inner::B;"),
        ("a.rs", "use crate::B; pub struct A(B);"),
        ("b/mod.rs", "pub mod inner;"),
        ("b/inner.rs", "use crate::a; pub struct B; fn make() -> a::A {}"),
    ];
    let parsed = Crate::parse(sources.map(|(name, source)| (name.to_owned(), source.to_owned())));
    assert_eq!(parsed.cycles(), ["a -> b/inner", "b/inner -> a"]);
}
