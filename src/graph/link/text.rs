//! How strings name files, classes and packages. Both sides derive the same keys from their text, so neither
//! has to know the other.

use crate::graph::node::{Ability, Edge, EdgeKind, Key, Kind, Label};
use crate::repo::{file_name, file_stem, listed_service};
use crate::syntax::{Name, last_segment, looks_like_class, qualified_names};

/// Longer strings are prose or data, in which only qualified names count.
const LONGEST_PATH: usize = 250;

/// Folder names that say nothing about what is in them unless they are part of a longer path.
const STRUCTURAL_FOLDERS: [&str; 7] = ["src", "main", "test", "java", "groovy", "kotlin", "resources"];

/// The name of the file that lists a module's extension classes.
pub const EXTENSION_MODULE: &str = "org.codehaus.groovy.runtime.ExtensionModule";

fn text(name: &str) -> Key {
    Key::named(Kind::Text, name)
}

/// Stands for the names with that start and end.
fn wildcard(start: &str, end: &str) -> Key {
    text(&[start, "*", end].concat())
}

/// A path as it is handed to a library that reads files, even if it is a common word or the project itself.
fn opened(path: &str) -> Key {
    text(&["\0", path].concat())
}

pub fn class_name_key(binary: &str) -> Key {
    text(&binary.replace('$', "."))
}

/// The class of that name is listed as a service's provider.
fn provider_key(binary: &str) -> Key {
    wildcard(&binary.replace('$', "."), "()")
}

/// A class or an enum's constant of that name, in any letter case, is asked for its name.
pub fn spelled_key(name: &str) -> Key {
    wildcard(&name.to_lowercase().replace(['_', '-'], ""), "?")
}

pub fn package_key(package: &str) -> Key {
    Key::named(Kind::Package, package)
}

/// A path without its scheme and without what only places it: `/`, `./` and `../`.
fn trim_path(path: &str) -> &str {
    let mut path = path.rsplit_once(':').map_or(path, |(_, rest)| rest).trim_end_matches('/');
    while let Some(rest) = ["/", "./", "../"].iter().find_map(|start| path.strip_prefix(start)) {
        path = rest;
    }
    if path.bytes().all(|byte| byte == b'.') { "" } else { path }
}

/// Stands for the files of one folder that differ only in their extension, as the volumes of an archive do.
fn sibling_key(path: &str) -> Key {
    let (folder, name) = path.rsplit_once('/').unwrap_or_default();
    wildcard(file_name(folder), file_stem(name))
}

fn extension(name: &str) -> Option<&str> {
    let dot = name.rfind('.')?;
    (name.len() > dot + 1 && name[dot + 1..].bytes().all(|byte| byte.is_ascii_alphanumeric())).then(|| &name[dot..])
}

/// `Format` for `CsvFormat`.
fn last_word(name: &str) -> &str {
    &name[name.rfind(char::is_uppercase).unwrap_or(0)..]
}

/// What a test reaches by asking for a member of that name.
pub fn member_keys(name: &str) -> [Key; 2] {
    [Key::named(Kind::Named, name), Key::lookup(name)]
}

pub fn literal_keys(literal: &str, add: &mut dyn FnMut(Key)) {
    if literal.contains('.') {
        qualified_names(literal.as_bytes()).iter().for_each(|name| add(text(name)));
    }
    if let Some((_, member)) =
        literal.split_once('#').filter(|(class, _)| looks_like_class(last_segment(class)) && !class.contains(' '))
    {
        member_keys(member.split('(').next().unwrap_or(member)).into_iter().for_each(&mut *add);
    }
    if literal.len() > LONGEST_PATH || literal.contains(['\n', '<', '"']) || !literal.contains(char::is_alphanumeric) {
        return;
    }
    if literal.contains(['%', '{', '*']) {
        return pattern_keys(&template_parts(literal), add);
    }
    let path = literal.replace('\\', "/");
    let path = trim_path(&path);
    if path.contains(' ') && extension(path).is_none() && !path.contains('/') {
        return;
    }
    add(text(path.trim_end_matches('.')));
    if path.contains('/') {
        add(text(file_name(path)));
        add(sibling_key(path));
        add(text(&path.trim_end_matches(".class").replace(['/', '$'], ".")));
    }
}

/// The classes that a string names, if it may be source text.
pub fn source_keys(literal: &str, add: &mut dyn FnMut(Key)) {
    if literal.contains(['(', '\n', '='])
        || literal.contains("new ")
        || (literal.contains('.') && literal.starts_with(char::is_uppercase))
    {
        let words = literal
            .split(|c: char| !(c.is_alphanumeric() || c == '_'))
            .filter(|word| word.starts_with(char::is_uppercase));
        words.for_each(|word| add(Key::named(Kind::Word, word)));
    }
}

/// Splits a format string or a glob at its holes.
fn template_parts(template: &str) -> Vec<Option<Name>> {
    let (Some(first), Some(last)) = (template.find(['%', '{', '*']), template.rfind(['%', '}', '*'])) else {
        return Vec::new();
    };
    let mut end = template.get(last + 1..).unwrap_or_default();
    if template[last..].starts_with('%') {
        end = end.trim_start_matches(|c: char| !c.is_ascii_alphabetic()).get(1..).unwrap_or_default();
    }
    let part = |part: &str| (!part.is_empty()).then(|| Name::new(part));
    vec![part(template[..first].trim_end_matches('$')), None, part(end)]
}

/// The keys of a concatenation, whose computed parts are `None`.
pub fn pattern_keys(parts: &[Option<Name>], add: &mut dyn FnMut(Key)) {
    let known = |part: Option<&Option<Name>>| part.and_then(Option::as_deref).unwrap_or_default().replace('\\', "/");
    let (start, end) = (known(parts.first()), known(parts.last()));
    for part in parts.iter().flatten().filter(|part| part.contains(' ') && part.contains('.')) {
        qualified_names(part.as_bytes()).iter().for_each(|name| add(text(name)));
    }
    if matches!(parts, [None, Some(dot), None, ..] if dot == ".") {
        add(Ability::SearchesPackages.into());
    }
    if start.contains(' ') && !start.contains('/') {
        return;
    }
    // A folder may also stand between two computed parts: `base + "/fixtures/" + name`.
    let inner =
        parts.iter().flatten().map(|part| part.replace('\\', "/")).rfind(|part| part.len() > 1 && part.contains('/'));
    let folder = inner.as_deref().and_then(|part| part.rsplit_once('/')).map_or("", |(folder, _)| trim_path(folder));
    match (extension(&end), folder) {
        _ if end.len() > 1 && end.contains('/') && !end.ends_with('/') => literal_keys(&end, add),
        (Some(extension), folder) => add(wildcard(file_name(folder), extension)),
        (None, "") => {}
        (None, folder) => literal_keys(folder, add),
    }
    if let Some(stem) =
        file_name(&start).strip_suffix(['.', '_', '-']).filter(|stem| !stem.is_empty() && !stem.contains('.'))
    {
        add(text(stem));
    }
    let is_name = |part: &str| part.chars().all(|c| c.is_alphanumeric() || "._$".contains(c));
    let package = start.rsplit_once('.').filter(|_| is_name(&start)).map_or("", |(package, _)| package);
    let simple = last_segment(&end).trim_start_matches('$');
    if is_name(&end) && simple.starts_with(char::is_uppercase) {
        add(wildcard(package, last_word(simple)));
    } else if !package.is_empty() {
        add(package_key(package));
    }
}

pub fn opened_keys(path: &str, add: &mut dyn FnMut(Key)) {
    if path.len() <= LONGEST_PATH && !path.is_empty() {
        let path = path.replace('\\', "/");
        if path.starts_with("..") && trim_path(&path).is_empty() {
            add(opened(".."));
        }
        // `/` is the root of the class path or of the disk, not the project.
        if !trim_path(&path).is_empty() || path.starts_with('.') {
            add(opened(trim_path(&path)));
        }
        literal_keys(&path, add);
    }
}

/// The edges by which names lead to the class whose [`Kind::Type`] node is `own`.
pub fn class_edges(own: Key, binary: &str, simple: &str, package: &str) -> Vec<Edge> {
    let (name, object, exposed) = (class_name_key(binary), own.with(Kind::Class), own.with(Kind::Exposed));
    let mut edges = vec![
        Edge::guarded(name, object, Key::ALWAYS),
        Edge::guarded(own, spelled_key(simple), Ability::NamesCode),
        Edge::guarded(provider_key(binary), own.with(Kind::Constructors), Key::ALWAYS),
        Edge::guarded(name, exposed, Ability::UsesUnknownLibrary),
        Edge::guarded(name, own.with(Kind::Serialized), Ability::Serializes),
        Edge::guarded(Key::named(Kind::Word, simple), exposed, Key::ALWAYS),
        Edge::guarded(package_key(package), object, Ability::LoadsClasses),
        Edge::guarded(text(package), package_key(package), Ability::SearchesPackages),
        Edge::guarded(object, text(package), Ability::AsksPackage),
        Edge::guarded(wildcard("", last_word(simple)), object, Ability::LoadsClasses),
        Edge::guarded(wildcard(package, last_word(simple)), object, Ability::LoadsClasses),
    ];
    // A bundle's class for one locale is loaded by the bundle's name.
    edges.extend(
        binary.match_indices('_').map(|(end, _)| Edge::guarded(text(&binary[..end]), object, Ability::LoadsClasses)),
    );
    let mut inner = package;
    // A top-level domain alone is too common a word to stand for all that is under it.
    while let Some((outer, _)) = inner.rsplit_once('.').filter(|(outer, _)| outer.len() > 3) {
        edges.push(Edge::guarded(package_key(outer), package_key(inner), Key::ALWAYS));
        edges.push(Edge::guarded(text(outer), package_key(outer), Ability::SearchesPackages));
        edges.push(Edge::guarded(wildcard(outer, last_word(simple)), object, Ability::LoadsClasses));
        inner = outer;
    }
    edges
}

/// The edges from code that is not parsed to whatever it names.
pub fn script_edges(script: Key, words: &[Name]) -> Vec<Edge> {
    let abilities = [
        Ability::UsesUnknownLibrary,
        Ability::UsesLibrary,
        Ability::ReadsFiles,
        Ability::FindsFiles,
        Ability::GetsClass,
        Ability::LoadsServices,
        Ability::LoadsClasses,
    ];
    let scans = words.iter().any(|word| {
        word.contains('.')
            && crate::resolve::Effects::listed(word, "")
                .is_some_and(|effects| effects.has(crate::resolve::Effect::Scans))
    });
    let named = words.iter().map(|word| if word.contains('.') { text(word) } else { Key::named(Kind::Word, word) });
    let targets = named.chain(abilities.into_iter().chain(scans.then_some(Ability::Scans)).map(Key::from));
    targets.map(|to| Edge::guarded(script, to, Key::ALWAYS)).collect()
}

/// What a test must do for a library to load a file that no code names.
pub fn conventional_reader(path: &str) -> Ability {
    let name = file_name(path);
    let is_from = |packages: &[&str]| packages.iter().any(|package| name.starts_with(package));
    match () {
        () if is_from(&["javax.annotation.processing."]) => Ability::UsesGenerated,
        () if is_from(&[
            "java.",
            "javax.",
            "org.junit.",
            "org.testng.",
            "org.spockframework.",
            "org.codehaus.groovy.",
            "junit",
        ]) =>
        {
            Ability::Runs
        }
        () if configures_logging(path)
            || path.contains("mockito")
            || is_from(&["org.slf4j.", "org.apache.logging."]) =>
        {
            Ability::UsesLibrary
        }
        () => Ability::UsesUnknownLibrary,
    }
}

fn configures_logging(path: &str) -> bool {
    ["log4j", "logback", "logging."].iter().any(|start| file_name(path).starts_with(start))
}

/// The edges from a data file to whatever it names.
pub fn data_edges(path: &str, words: &[Name]) -> Vec<Edge> {
    let file = Key::named(Kind::File, path);
    if path.ends_with(EXTENSION_MODULE) {
        let classes = words.iter().map(|class| Key::named(Kind::Class, class)).chain([Ability::ExtendsTypes.into()]);
        return classes.map(|to| Edge::guarded(file, to, Ability::RunsGroovy)).collect();
    }
    if let Some(service) = listed_service(path) {
        let providers = words.iter().filter(|word| word.contains('.') || !service.contains('.'));
        let provide =
            |to: Key| Edge { label: Label::new(EdgeKind::Prepares, None), ..Edge::guarded(file, to, Key::ALWAYS) };
        return providers.map(|provider| provide(provider_key(provider))).collect();
    }
    // The packages in a logging configuration name loggers.
    let counts = |word: &&Name| !configures_logging(path) || word.contains(char::is_uppercase);
    match words.iter().all(|word| word.contains('.')) {
        true => words.iter().filter(counts).map(|word| Edge::guarded(file, text(word), Key::ALWAYS)).collect(),
        false => script_edges(file, words),
    }
}

/// The strings by which a test outside the module in `folder` can get to a path inside it.
pub fn keys_into_module(folder: &str, path: &str) -> Vec<Key> {
    let start = folder.len() - file_name(folder).len();
    let ends = path.match_indices('/').map(|(end, _)| end).filter(|end| *end >= folder.len()).chain([path.len()]);
    let tails = ends.flat_map(|end| [path.get(..end), path.get(start..end)]).flatten();
    tails
        .flat_map(|tail| [opened(tail)].into_iter().chain(tail.contains('/').then(|| text(tail))))
        .chain([opened("..")])
        .collect()
}

/// What a test reaches if it can learn the project's version where builds put it unasked.
pub fn version_keys() -> Vec<Key> {
    let files = ["MANIFEST.MF", "pom.properties", "build-info.properties"].map(text);
    let in_unparsed_code =
        ["BuildConfig", "Manifest", "getPackageInfo", "implementationVersion", "getImplementationVersion"];
    let words = in_unparsed_code.map(|word| Key::named(Kind::Word, word));
    files.into_iter().chain(words).chain([Ability::UsesGenerated, Ability::AsksPackage].map(Key::from)).collect()
}

/// How a file comes to be read.
pub struct Readers {
    /// From strings that name this file or a folder made for such files.
    pub specific: Vec<Edge>,
    /// From strings that fit many files, such as an extension or a source root.
    pub general: Vec<Edge>,
}

impl Readers {
    pub fn all(self) -> impl Iterator<Item = Edge> {
        self.specific.into_iter().chain(self.general)
    }
}

/// `root_len` is the length of the file's source or resource root, with its slash.
pub fn readers(path: &str, root_len: usize, is_source: bool) -> Readers {
    let file = Key::named(Kind::File, path);
    let reads = |from: Key| Edge::guarded(from, file.with(Kind::FileName), Ability::FindsFiles);
    let (name, suffix) = (file_name(path), extension(file_name(path)));
    let mut specific = vec![reads(text(name))];
    let mut general = vec![Edge::guarded(opened(""), wildcard("", ""), Ability::ListsFolders), reads(wildcard("", ""))];
    // A source is not on the class path, so only a name with a part of its root can lead to it.
    if !is_source {
        general.extend(suffix.map(|suffix| reads(wildcard("", suffix))));
        specific.push(reads(sibling_key(path)));
        general.push(reads(spelled_key(file_stem(name))));
        // A bundle or a view is named without its locale and extension, and with dots for folders.
        let stems = name.match_indices(['.', '_']).map(|(end, _)| end).filter(|end| *end > 0);
        for stem_end in stems.map(|end| path.len() - name.len() + end) {
            specific.push(reads(text(file_name(&path[..stem_end]))));
            specific.push(reads(text(&path[root_len.min(stem_end)..stem_end].replace('/', "."))));
        }
    }
    for (end, _) in path.match_indices('/') {
        let (folder, own_name) = (&path[..end], file_name(&path[..end]));
        let is_telling = end >= root_len && !is_source && !STRUCTURAL_FOLDERS.contains(&own_name);
        let edges = if is_telling { &mut specific } else { &mut general };
        edges.extend(suffix.map(|suffix| reads(wildcard(own_name, suffix))));
        let starts = std::iter::once(0).chain(folder.match_indices('/').map(|(slash, _)| slash + 1));
        for tail in starts.filter(|start| !is_source || *start < root_len.max(1)).map(|start| &folder[start..]) {
            if is_telling || tail.contains('/') {
                edges.push(reads(text(tail)));
            } else if end < root_len || !is_source {
                edges.push(reads(opened(tail)));
            }
        }
    }
    if let Some(service) = listed_service(path) {
        specific.push(Edge::guarded(Key::named(Kind::Class, service), file, Ability::LoadsServices));
    }
    general.push(Edge::guarded(file.with(Kind::FileName), file, Ability::ReadsFiles));
    Readers { specific, general }
}
