//! Puts an endpoint's full path together.

use crate::layout::ModuleId;
use crate::resolve::{MemberId, Resolver, Site};
use crate::select::Comparison;
use crate::syntax::{AnnotationValue, hash_text};

/// The ends of the settings that put a prefix before every path, outermost first.
const PREFIX_SETTINGS: [&str; 4] =
    ["server.servlet.context-path", "spring.webflux.base-path", "quarkus.http.root-path", "spring.mvc.servlet.path"];

pub fn join(prefix: &str, end: &str) -> String {
    let prefix = prefix.trim_matches('/');
    match (prefix, end) {
        ("", _) => format!("/{}", end.trim_start_matches('/')),
        (_, "") => format!("/{prefix}"),
        _ => format!("/{prefix}/{}", end.trim_start_matches('/')),
    }
}

/// An element's value, with constants filled in and strings joined. A constant that is not known shows as `<NAME>`.
pub fn text_of(resolver: &mut Resolver<'_>, site: Site, value: &AnnotationValue) -> String {
    if value.is_string {
        return value.text.to_string();
    }
    // The outline has an expression's tokens, with a dot between them.
    let mut term = |term: &str| {
        if let Some(quoted) = term.strip_prefix(['"', '\'']) {
            let inner = quoted.strip_suffix(['"', '\'']).unwrap_or(quoted);
            return inner.strip_prefix('.').and_then(|inner| inner.strip_suffix('.')).unwrap_or(inner).to_owned();
        }
        let name = term.split('.').filter(|part| !part.is_empty()).collect::<Vec<_>>().join(".");
        let field = constant(resolver, site, &name).map(|field| &resolver.program.member(field).value);
        match field.filter(|value| !value.is_empty()) {
            Some(value) => value.to_string(),
            None if name.starts_with(char::is_alphabetic) => format!("<{name}>"),
            None => name,
        }
    };
    value.text.split(".+.").map(&mut term).collect()
}

fn constant(resolver: &mut Resolver<'_>, site: Site, name: &str) -> Option<MemberId> {
    let program = resolver.program;
    if let Some((class, field)) = name.rsplit_once('.') {
        let class = resolver.class_named(site, class).class()?;
        return resolver.field(class, field);
    }
    let around = site.class.into_iter().flat_map(|class| program.enclosing(class));
    let imports = program.outline(site.file).imports.iter().filter(|import| import.is_static);
    let holders = imports.filter_map(|import| match import.alias.as_str() {
        "" => Some(import.path.as_str()),
        alias => import.path.rsplit_once('.').filter(|_| alias == name).map(|(class, _)| class),
    });
    let imported: Vec<_> = holders.filter_map(|class| resolver.qualified(site.file, class).class()).collect();
    around.chain(imported).find_map(|class| resolver.field(class, name))
}

/// What the module's default settings, and for JAX-RS its application class, put before every path.
pub fn module_prefix(
    comparison: &Comparison<'_>,
    resolver: &mut Resolver<'_>,
    module: ModuleId,
    is_jax_rs: bool,
) -> String {
    let (head, program) = (&comparison.head, resolver.program);
    let roots =
        head.layout().modules[module as usize].source_roots.iter().filter(|root| root.is_resources && !root.is_test);
    let paths =
        roots.flat_map(|root| ["properties", "yml", "yaml"].map(|end| format!("{}/application.{end}", root.dir)));
    let files = paths.filter_map(|path| head.file(&path));
    let settings: Vec<_> = files.flat_map(|file| settings(&comparison.lines_of(head, file))).collect();
    let set = PREFIX_SETTINGS.iter().filter_map(|name| settings.iter().find(|(key, _)| key == name));
    let mut parts: Vec<String> = set.map(|(_, value)| value.clone()).collect();
    if is_jax_rs {
        let users = head.index().users(hash_text("ApplicationPath")).chain(head.overlaid());
        let files = users.filter(|file| crate::study::diff::is_production(head, *file) && head.module(*file) == module);
        let written = files.flat_map(|file| crate::study::declared::classes(program, file)).find_map(|class| {
            let mut annotations = program.decl(class).annotations.iter();
            Some((class, annotations.find(|annotation| annotation.simple_name() == "ApplicationPath")?.values.first()?))
        });
        parts.extend(written.map(|(class, value)| text_of(resolver, Site::in_class(class), value)));
    }
    parts.iter().fold(String::new(), |prefix, part| join(&prefix, part.trim_end_matches("/*")))
}

/// The plain values of a properties file, or of a YAML file's first document, by their dotted keys.
fn settings(lines: &[String]) -> Vec<(String, String)> {
    let (mut found, mut outer): (_, Vec<(usize, &str)>) = (Vec::new(), Vec::new());
    for line in lines.iter().skip_while(|line| *line == "---").take_while(|line| !line.ends_with("---")) {
        let Some((key, value)) = line.split_once(['=', ':']).filter(|_| !line.trim_start().starts_with('#')) else {
            continue;
        };
        let (depth, value) = (key.len() - key.trim_start().len(), value.split(" #").next().unwrap_or(value).trim());
        outer.retain(|(above, _)| *above < depth);
        let path: Vec<&str> = outer.iter().map(|(_, key)| *key).chain([key.trim()]).collect();
        match value {
            "" => outer.push((depth, key.trim())),
            _ => found.push((path.join("."), value.trim_matches(['"', '\'']).into())),
        }
    }
    found
}
