//! Resolves the names of types.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::libraries::Effects;
use super::overloads::Candidates;
use super::program::{Program, Signature};
use super::ty::{ClassId, Foreign, MemberId, Ty, TypeArgs, primitive_named};
use crate::syntax::{Flags, Language, Name, TypeParam, TypeRef, hash_text, last_segment, looks_like_class, mix};

/// Where a name is written.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Site {
    pub file: u32,
    pub class: Option<ClassId>,
    pub member: Option<MemberId>,
}

impl Site {
    pub fn in_class(class: ClassId) -> Self {
        Self { file: class.file, class: Some(class), member: None }
    }

    pub fn in_member(member: MemberId) -> Self {
        Self { member: Some(member), ..Self::in_class(member.class) }
    }
}

/// Resolves names on behalf of one file, and notes what the answers depended on.
pub struct Resolver<'p> {
    pub program: &'p Program<'p>,
    /// Hashes of the simple names of the classes that were looked for, found or not, or looked into.
    pub looked_up: FxHashSet<u64>,
    pub(super) looked_into: FxHashSet<ClassId>,
    /// By the hash of a name.
    simple_names: FxHashMap<(Site, u64), Option<Ty>>,
    pub(super) methods: FxHashMap<(ClassId, u64), Candidates>,
    /// Resolves signatures. Their users depend on the declaring class, not on how its file resolves names.
    for_signatures: Option<Box<Self>>,
}

impl<'p> Resolver<'p> {
    pub fn new(program: &'p Program<'p>) -> Self {
        Self {
            program,
            looked_up: FxHashSet::default(),
            looked_into: FxHashSet::default(),
            simple_names: FxHashMap::default(),
            methods: FxHashMap::default(),
            for_signatures: None,
        }
    }

    pub fn resolve(&mut self, site: Site, written: &TypeRef) -> Ty {
        self.resolve_within(site, written, true)
    }

    /// Bounds can mention their own variable, so those inside a bound are not followed.
    fn resolve_within(&mut self, site: Site, written: &TypeRef, follows_bounds: bool) -> Ty {
        let args = |this: &mut Self| -> TypeArgs {
            written.args.iter().map(|arg| this.resolve_within(site, arg, follows_bounds)).collect()
        };
        let element = if written.name.is_empty() {
            Ty::Unknown
        } else if written.name == TypeRef::LOWER_BOUND {
            Ty::AtLeast(Arc::new(args(self).first().cloned().unwrap_or_default()))
        } else if let Some(primitive) = primitive_named(&written.name) {
            Ty::Primitive(primitive)
        } else if let Some((id, param)) = self.type_variable(site, &written.name) {
            let bound = match &param.bounds[..] {
                [] => Ty::of(self.program.known.object),
                [bound] if follows_bounds => self.resolve_within(site, bound, false),
                _ => Ty::Unknown,
            };
            Ty::Var(id, Arc::new(bound))
        } else {
            match self.class_named(site, &written.name) {
                Ty::Class(class, _) => Ty::Class(class, args(self)),
                Ty::Foreign(foreign) if !written.args.is_empty() => {
                    Ty::Foreign(Arc::new(Foreign { args: args(self), ..(*foreign).clone() }))
                }
                other => other,
            }
        };
        element.array_of(written.dims)
    }

    fn type_variable(&self, site: Site, name: &str) -> Option<(u64, &'p TypeParam)> {
        let program = self.program;
        let among = |params: &'p [TypeParam]| params.iter().find(|param| param.name == name);
        if let Some(member) = site.member
            && let Some(param) = among(&program.member(member).type_params)
        {
            return Some((variable_id(program.member_key(member), param), param));
        }
        program.enclosing(site.class?).find_map(|class| {
            let decl = program.decl(class);
            let own = among(&decl.type_params).map(|param| (variable_id(program.class_key(class), param), param));
            // A local class also sees the variables of its method; which method that is is not kept.
            own.or_else(|| {
                let outer = program.outer(class).filter(|_| decl.flags.has(Flags::LOCAL))?;
                static UNBOUNDED: std::sync::LazyLock<TypeParam> =
                    std::sync::LazyLock::new(|| TypeParam { name: Name::default(), bounds: vec![TypeRef::default()] });
                let is_variable = program.decl(outer).members.iter().any(|member| among(&member.type_params).is_some());
                is_variable.then(|| (hash_text(name), &*UNBOUNDED))
            })
        })
    }

    /// A simple or qualified class name. What cannot be found is foreign.
    pub fn class_named(&mut self, site: Site, name: &str) -> Ty {
        let (first, rest) = name.split_once('.').unwrap_or((name, ""));
        let is_package = !rest.is_empty() && first.starts_with(char::is_lowercase);
        match self.simple_name(site, first) {
            Some(found) => rest.split_terminator('.').fold(found, |outer, inner| self.inner_or_foreign(&outer, inner)),
            None if is_package => self.qualified(site.file, name),
            None => match self.unresolved(site, first) {
                found if rest.is_empty() => found,
                found => self.inner_or_foreign(&found, rest),
            },
        }
    }

    /// The class that a simple name stands for, if the sources or a single import tell.
    pub fn simple_name(&mut self, site: Site, name: &str) -> Option<Ty> {
        // Only the name of a class of this file can be a local one, which differs from member to member.
        let member = site.member.filter(|_| self.program.file(site.file).inner.contains_key(name));
        let key = (Site { member, ..site }, hash_text(name));
        if let Some(known) = self.simple_names.get(&key) {
            return known.clone();
        }
        self.looked_up.insert(key.1);
        let found = self.in_classes(site, name).map(Ty::of).or_else(|| self.in_file(site.file, name));
        self.simple_names.insert(key, found.clone());
        found
    }

    fn in_classes(&mut self, site: Site, name: &str) -> Option<ClassId> {
        let program = self.program;
        let declared = program.file(site.file).inner.get(name).map(|indexes| &indexes[..]).unwrap_or_default();
        let declared = declared.iter().map(|&index| ClassId { file: site.file, index });
        let is_local = |class: &ClassId| program.decl(*class).flags.has(Flags::LOCAL);
        // A local class is named after its member, and so are the classes beside and inside it.
        let scope = match (site.member, declared.clone().any(|class| is_local(&class))) {
            (_, false) => None,
            (Some(member), _) => {
                Some(format!("{}${}$", program.decl(member.class).binary, program.member(member).label()))
            }
            (None, _) => site.class.map(|class| program.decl(class).binary.to_string()),
        };
        let in_scope = |class: &ClassId| {
            let member = program.decl(*class).binary.strip_suffix(name).unwrap_or_default();
            let in_initializer = || !member.ends_with(")$") && program.outer(*class) == site.class;
            scope.as_ref().is_some_and(|scope| scope.starts_with(member) || in_initializer())
        };
        let local = declared.filter(is_local).find(in_scope);
        local.or_else(|| program.enclosing(site.class?).find_map(|class| self.inner_class(class, name)))
    }

    fn in_file(&mut self, file: u32, name: &str) -> Option<Ty> {
        let program = self.program;
        let outline = program.outline(file);
        for import in outline.imports.iter().filter(|import| import.alias == name) {
            let imported = self.qualified(file, &import.path);
            // A static import of a foreign name may be a field or a method.
            if !import.is_static || imported.class().is_some() || looks_like_class(name) {
                return Some(imported).filter(|ty| !(import.is_static && is_missing(ty)));
            }
        }
        if let Some(class) = program.top_level(file, &join(&outline.package, name)) {
            return Some(Ty::of(class));
        }
        for import in outline.imports.iter().filter(|import| import.alias.is_empty()) {
            let found = if import.path.is_empty() {
                JAVA_BASE_PACKAGES.iter().find_map(|package| program.top_level(file, &join(package, name)))
            } else if import.is_static || looks_like_class(last_segment(&import.path)) {
                self.qualified(file, &import.path).class().and_then(|outer| self.inner_class(outer, name))
            } else {
                program.top_level(file, &join(&import.path, name))
            };
            if found.is_some() {
                return found.map(Ty::of);
            }
        }
        let implicit =
            if outline.language == Some(Language::Groovy) { &GROOVY_PACKAGES[..] } else { &GROOVY_PACKAGES[..1] };
        implicit.iter().find_map(|package| program.top_level(file, &join(package, name))).map(Ty::of)
    }

    /// A simple name that nothing here declares comes from a wildcard import, a foreign supertype, or generated code.
    fn unresolved(&mut self, site: Site, name: &str) -> Ty {
        let program = self.program;
        let outline = program.outline(site.file);
        let mut implicit = GROOVY_PACKAGES[6..]
            .iter()
            .map(|package| join(package, name))
            .filter(|_| outline.language == Some(Language::Groovy));
        if let Some(listed) = implicit.find(|name| Effects::listed(name, "").is_some()) {
            return Ty::foreign(vec![listed], false);
        }
        let wildcards = outline.imports.iter().filter(|import| import.alias.is_empty() && !import.is_static);
        let mut names: Vec<Name> = wildcards.map(|import| join(&import.path, name)).collect();
        names.retain(|name| !super::jdk::has_package_of(name));
        // Were there a second class of that name, the compiler would refuse it.
        if let Some(known) = names.iter().find(|name| Effects::has_entry(name)) {
            return Ty::foreign(vec![known.clone()], false);
        }
        for class in site.class.into_iter().flat_map(|class| program.enclosing(class)) {
            for parent in self.parents(class).iter() {
                if let Ty::Foreign(foreign) = parent {
                    names.extend(foreign.names.iter().map(|outer| join(outer, name)));
                }
            }
        }
        match names.is_empty() {
            true => Ty::foreign(vec![join(&outline.package, name)], true),
            false => Ty::foreign(names, false),
        }
    }

    /// A name that starts with its package.
    pub fn qualified(&mut self, file: u32, name: &str) -> Ty {
        let ends = name.match_indices('.').map(|(end, _)| end).chain([name.len()]);
        for end in ends {
            let simple = last_segment(&name[..end]);
            if end == name.len() || !simple.starts_with(char::is_lowercase) {
                self.looked_up.insert(hash_text(simple));
                if let Some(class) = self.program.top_level(file, &name[..end]) {
                    let inner_names = name[end..].split('.').skip(1);
                    return inner_names.fold(Ty::of(class), |outer, inner| self.inner_or_foreign(&outer, inner));
                }
            }
        }
        Ty::foreign(vec![name.into()], false)
    }

    pub(super) fn inner_or_foreign(&mut self, outer: &Ty, name: &str) -> Ty {
        match outer {
            Ty::Class(class, _) => self.inner_class(*class, name).map(Ty::of).unwrap_or_else(|| {
                Ty::foreign(vec![join(&self.program.decl(*class).binary, name)], self.program.is_own(*class))
            }),
            Ty::Foreign(outer) => {
                Ty::foreign(outer.names.iter().map(|outer| join(outer, name)).collect(), outer.is_missing)
            }
            _ => Ty::Unknown,
        }
    }

    /// A member class of `class`, declared or inherited.
    pub(super) fn inner_class(&mut self, class: ClassId, name: &str) -> Option<ClassId> {
        let program = self.program;
        let mut queue = smallvec::SmallVec::<ClassId, 8>::from([class]);
        let mut next = 0;
        while let Some(&current) = queue.get(next) {
            next += 1;
            let found = if program.is_own(current) {
                self.looked_up.insert(program.info(current).simple_name);
                let is_member = |inner: &ClassId| {
                    let decl = program.decl(*inner);
                    let is_hidden =
                        decl.flags.has(Flags::LOCAL) || (current != class && decl.flags.has(Flags::PRIVATE));
                    decl.outer == Some(current.index) && !is_hidden
                };
                let named = program.file(current.file).inner.get(name).into_iter().flatten();
                named.map(|&index| ClassId { index, ..current }).find(is_member)
            } else if program.is_object(current) {
                None
            } else {
                super::jdk::find(&join(&program.decl(current).binary, name)).map(|row| program.jdk_class(row))
            };
            if found.is_some() {
                return found;
            }
            for parent in self.parents(current).iter().filter_map(Ty::class) {
                if !queue.contains(&parent) {
                    queue.push(parent);
                }
            }
        }
        None
    }

    pub fn signature(&mut self, member: MemberId) -> &'p Signature {
        let program = self.program;
        let cell = &program.member_table(member.class).signatures[member.index as usize];
        if let Some(signature) = cell.get() {
            return signature;
        }
        let resolver = self.for_signatures.get_or_insert_with(|| Box::new(Resolver::new(program)));
        let (site, decl) = (Site::in_member(member), program.member(member));
        let signature = Signature {
            params: decl.params.iter().map(|param| resolver.resolve(site, param)).collect(),
            result: resolver.resolve(site, &decl.ty),
            vars: decl.type_params.iter().map(|param| variable_id(program.member_key(member), param)).collect(),
        };
        cell.get_or_init(|| signature)
    }
}

/// The packages that Groovy imports by itself. Java imports the first.
const GROOVY_PACKAGES: [&str; 8] =
    ["java.lang", "java.util", "java.io", "java.net", "java.math", "java.time", "groovy.lang", "groovy.util"];

/// What `import module java.base` is searched in.
const JAVA_BASE_PACKAGES: [&str; 9] = [
    "java.util",
    "java.io",
    "java.nio.file",
    "java.time",
    "java.math",
    "java.util.function",
    "java.util.stream",
    "java.util.concurrent",
    "java.lang.reflect",
];

pub(super) fn variable_id(owner: u64, param: &TypeParam) -> u64 {
    mix(owner, hash_text(&param.name))
}

fn is_missing(ty: &Ty) -> bool {
    matches!(ty, Ty::Foreign(foreign) if foreign.is_missing)
}

pub(super) fn join(outer: &str, name: &str) -> Name {
    if outer.is_empty() { name.into() } else { [outer, ".", name].concat().into() }
}
