//! The edges of calls into libraries and of their annotations, as the library table describes them.

use itertools::Itertools;

use super::dispatch::request_key;
use super::{Linker, text};
use crate::graph::node::{Ability, Key, Kind};
use crate::resolve::{Effect, Effects, LibraryCall, MemberId, Owner, Ty, Value};
use crate::syntax::{Import, Local, MemberKind, accessor_name, hash_text};

const ABILITIES: [(Effect, &[Ability]); 18] = [
    (Effect::Statics, &[Ability::ReflectsStatics]),
    (Effect::Fields, &[Ability::ReflectsStatics]),
    (Effect::Spells, &[Ability::NamesCode]),
    (Effect::Types, &[Ability::ReflectsTypes]),
    (Effect::Finds, &[Ability::FindsFiles]),
    (Effect::Evaluates, &[Ability::Evaluates]),
    (Effect::Extends, &[Ability::ExtendsTypes]),
    (
        Effect::Exposes,
        &[
            Ability::UsesUnknownLibrary,
            Ability::UsesLibrary,
            Ability::ReadsFiles,
            Ability::FindsFiles,
            Ability::LoadsServices,
        ],
    ),
    (Effect::Loads, &[Ability::LoadsClasses]),
    (Effect::Services, &[Ability::LoadsServices]),
    (Effect::Serializes, &[Ability::Serializes]),
    (Effect::Proxies, &[Ability::MakesProxies]),
    (Effect::Reads, &[Ability::ReadsFiles, Ability::FindsFiles]),
    (Effect::Lists, &[Ability::ListsFolders, Ability::SearchesPackages]),
    (Effect::Scans, &[Ability::Scans, Ability::LoadsClasses, Ability::SearchesPackages]),
    (Effect::Real, &[Ability::CallsRealMethods]),
    (Effect::Suites, &[Ability::RunsTests, Ability::SearchesPackages]),
    (Effect::Package, &[Ability::AsksPackage]),
];

/// Each kind of reflection, with the view that it takes of a known class and the ability that it needs otherwise.
const REFLECTION: [(Effect, Option<Kind>, Ability); 5] = [
    (Effect::Methods, Some(Kind::Methods), Ability::ReflectsMethods),
    (Effect::Fields, Some(Kind::Fields), Ability::ReflectsFields),
    (Effect::Constructors, Some(Kind::Constructors), Ability::ReflectsConstructors),
    (Effect::Headers, Some(Kind::Header), Ability::ReflectsHeaders),
    (Effect::Nested, None, Ability::ReflectsNested),
];

impl Linker<'_> {
    /// What the reflecting libraries that the file imports may do with an object.
    pub(super) fn imported_effects(&mut self, locals: &[Local]) -> Effects {
        let (file, outline) = (self.file, self.program.outline(self.file));
        let effects_of = |import: &Import| {
            let is_own =
                |path: &str| crate::resolve::Resolver::new(self.program).qualified(file, path).class().is_some();
            let shares_root = import.path.split('.').take(2).eq(outline.package.split('.').take(2));
            let owner = import.path.rsplit_once('.').filter(|_| import.is_static).map(|(owner, _)| owner);
            let supplies_own_class = || {
                let members = outline.types.iter().flat_map(|decl| &decl.members);
                let declared = members.flat_map(|member| member.params.iter().chain([&member.ty]));
                let mut types = declared.chain(locals.iter().map(|local| &local.ty)).map(|ty| &ty.name).unique();
                types.any(|name| is_own(&format!("{}.{name}", import.path)))
            };
            let is_of_project = || {
                is_own(&import.path)
                    || owner.is_some_and(is_own)
                    || (import.alias.is_empty() && (shares_root || supplies_own_class()))
            };
            let effects = Effects::of(&import.path, "");
            let reflects = effects.has(Effect::Exposes) && !is_of_project();
            reflects.then(|| if effects.has(Effect::Statics) { Effects::EXPOSES } else { Effects::MANAGES })
        };
        let mut all = Effects::default();
        for effects in outline.imports.iter().filter_map(effects_of) {
            all = all | effects;
            if all == Effects::EXPOSES {
                break;
            }
        }
        all
    }

    pub(super) fn call_effects(&self, call: &LibraryCall) -> Effects {
        let added = if self.is_groovy { Effects::of_gdk(&call.name) } else { Effects::default() };
        added
            | match &call.owner {
                Owner::Jdk(class) => {
                    // The receiver may be a subclass that the table lists, such as `ObjectOutputStream`.
                    let receiver = call
                        .receiver
                        .ty
                        .class()
                        .filter(|receiver| receiver != class && !self.program.is_own(*receiver));
                    let effects = |class| Effects::of(&self.program.decl(class).binary, &call.name);
                    receiver.map(effects).unwrap_or_default() | effects(*class)
                }
                Owner::Foreign(foreign) => Effects::of_foreign(foreign, &call.name),
                Owner::After(foreign) => Effects::of_foreign(foreign, &call.name) | Effects::of_any(&call.name),
                Owner::Unknown => self.imported_effects | Effects::of_any(&call.name),
            }
    }

    pub(super) fn library_edges(&mut self, call: &LibraryCall) {
        match &call.owner {
            Owner::Jdk(class) => self.bind(self.program.class_key(*class)),
            Owner::Foreign(foreign) => {
                foreign.names.iter().for_each(|name| self.bind(hash_text(name)));
                if !foreign
                    .names
                    .iter()
                    .all(|name| ["java", "org.junit", "junit."].iter().any(|start| name.starts_with(start)))
                {
                    self.reach(Ability::UsesLibrary);
                }
                if foreign.is_missing {
                    self.generated_class_edges(foreign.simple_name());
                }
            }
            _ => {}
        }
        // Which of a library's overloads is called depends on the arguments' types.
        call.args.iter().for_each(|arg| self.bind_type(&arg.ty));
        let effects = self.call_effects(call);
        if Effects::is_on_request(&call.name) {
            self.reach(request_key(&call.name));
        }
        if effects.has(Effect::Compares) {
            self.reach(request_key("compareTo"));
        }
        if effects.has(Effect::GetsClass) {
            self.class_of_edges(if call.name == "getClass" { &call.receiver.ty } else { &Ty::Unknown }, Key::ALWAYS);
        }
        if effects.is_inert() {
            return;
        }
        self.gain_abilities(effects);
        self.reflection_edges(effects, call);
        self.state_reads(effects, call.args.first());
        call.args.iter().for_each(|arg| self.hand_over(effects, arg, Key::ALWAYS));
        if effects.has(Effect::Exposes) {
            call.receiver.ty.args().iter().for_each(|arg| self.expose(arg, Key::ALWAYS));
        }
        if effects.has(Effect::Reads) || effects.has(Effect::Finds) || effects.has(Effect::Exposes) {
            let segments: Vec<&str> = call.args.iter().map_while(|arg| arg.text.as_deref()).collect();
            if !segments.is_empty() {
                text::opened_keys(&segments.join("/"), &mut |key| self.reach(key));
            }
        }
    }

    /// What extending a library's class lets the library do.
    pub(super) fn inherit_abilities(&mut self, effects: Effects) {
        self.gain_abilities(effects);
        if effects.has(Effect::GetsClass) {
            self.reach(Ability::GetsClass);
        }
        if effects.has(Effect::Compares) {
            self.reach(request_key("compareTo"));
        }
    }

    /// Asking an object of that static type for its class.
    pub(super) fn class_of_edges(&mut self, ty: &Ty, guard: Key) {
        match ty.class().filter(|class| self.program.is_own(*class)) {
            Some(class) => self.reach_if(self.class_key(Kind::ClassOfInstance, class), guard),
            None => self.reach_if(Ability::GetsClass.into(), guard),
        }
    }

    pub(super) fn gain_abilities(&mut self, effects: Effects) {
        ABILITIES.iter().filter(|(effect, _)| effects.has(*effect)).for_each(|(_, abilities)| self.gain(abilities));
    }

    /// A class that a generator writes usually extends or calls the one that it is named after.
    fn generated_class_edges(&mut self, name: &str) {
        self.gain(&[Ability::Scans, Ability::UsesGenerated, Ability::ExposesAnything]);
        let mut cuts: Vec<usize> =
            name.match_indices(|c: char| c.is_uppercase() || c == '_').map(|(at, _)| at).collect();
        cuts.push(name.len());
        for (position, &start) in cuts.iter().enumerate() {
            cuts[position + 1..].iter().for_each(|&end| self.reach(Key::named(Kind::Word, &name[start..end])));
        }
    }

    fn reflection_edges(&mut self, effects: Effects, call: &LibraryCall) {
        if let Some(name) = call.args.first().and_then(|arg| arg.text.as_ref()).filter(|_| effects.has(Effect::ByName))
        {
            if call.name.ends_with("Property") {
                ["get", "is", "set"].iter().for_each(|verb| self.reach(Key::lookup(&accessor_name(verb, name))));
            }
            return text::member_keys(name).into_iter().for_each(|key| self.reach(key));
        }
        let subject = self.program.class_argument(&call.receiver.ty).filter(|_| call.receiver.is_class_literal);
        for (_, view, ability) in REFLECTION.into_iter().filter(|(effect, ..)| effects.has(*effect)) {
            match subject.zip(view) {
                Some((subject, view)) => {
                    self.own_classes(subject).into_iter().for_each(|class| self.reach(self.class_key(view, class)))
                }
                None => self.reach(ability),
            }
        }
    }

    fn hand_over(&mut self, effects: Effects, arg: &Value, guard: Key) {
        let class = self.program.class_argument(&arg.ty);
        if effects.has(Effect::Exposes) {
            self.expose(&arg.ty, guard);
        } else if let Some(class) = class.filter(|_| effects.has(Effect::Instantiates) && arg.is_class_literal) {
            self.expose(class, Key::ALWAYS);
        } else if effects.has(Effect::Mocks) {
            for mocked in class.map(|class| self.own_classes(class)).unwrap_or_default() {
                self.reach(self.class_key(Kind::Mocked, mocked));
            }
            if effects.has(Effect::Real) || (class.is_some() && !arg.is_class_literal) {
                self.reach(Ability::MakesProxies);
            }
        }
    }

    fn expose(&mut self, ty: &Ty, guard: Key) {
        let program = self.program;
        ty.for_each_part(&mut |part| match part {
            Ty::Class(class, _) if program.is_own(*class) => {
                self.reach_if(self.class_key(Kind::Exposed, *class), guard)
            }
            Ty::Class(class, args)
                if program.is_object(*class) || (args.is_empty() && !program.decl(*class).type_params.is_empty()) =>
            {
                self.reach_if(Ability::ExposesAnything.into(), guard);
            }
            Ty::Unknown => self.reach_if(Ability::ExposesAnything.into(), guard),
            _ => {}
        });
    }

    /// `annotated` is the member that carries the annotation, if it is not on a class.
    pub(super) fn annotation_edges(&mut self, ty: &Ty, args: &[Value], annotated: Option<MemberId>) {
        self.bind_type(ty);
        if let Some(class) = ty.class().filter(|class| self.program.is_own(*class)) {
            self.reach(self.class_key(Kind::Class, class));
            // A framework's own tests use its annotations for what the table says about them.
            if Effects::listed(&self.program.decl(class).binary, "").is_some_and(|effects| effects.has(Effect::Package))
            {
                self.reach(text::package_key(&self.program.outline(self.file).package));
                self.reach(Ability::AsksPackage);
            }
            return;
        }
        let effects = self.binder.resolver.annotation_effects(ty);
        // An annotation acts only once some library reads it; a test's fixture makes sure of that.
        let guard = Ability::UsesUnknownLibrary.into();
        if effects.has(Effect::Exposes) {
            args.iter().filter(|arg| arg.is_class_literal).for_each(|arg| self.hand_over(effects, arg, guard));
            if effects.has(Effect::Statics) {
                self.reach_if(Ability::ReflectsStatics.into(), guard);
            }
            if effects.has(Effect::Scans) {
                self.reach_if(Ability::Scans.into(), guard);
                // Such an annotation can make beans of plain classes.
                let literals = args.iter().filter(|arg| arg.is_class_literal);
                for class in literals.flat_map(|arg| self.own_classes(&arg.ty)).collect::<Vec<_>>() {
                    self.shared_instance_edges(self.from, class);
                }
            }
        } else {
            self.gain_abilities(effects);
            args.iter().for_each(|arg| self.hand_over(effects, arg, guard));
        }
        if effects.has(Effect::Suites) {
            args.iter().filter_map(|arg| arg.text.as_ref()).for_each(|package| self.reach(text::package_key(package)));
        }
        let Some(member) = annotated else { return };
        let signature = self.resolver().signature(member);
        let is_field = self.program.member(member).kind == MemberKind::Field;
        for declared in signature.params.iter().chain(is_field.then_some(&signature.result)) {
            for class in self.own_classes(declared) {
                if effects.has(Effect::Exposes) {
                    self.reach_if(self.class_key(Kind::Exposed, class), guard);
                } else if effects.has(Effect::Mocks) {
                    self.reach(self.class_key(Kind::Mocked, class));
                }
            }
        }
    }
}
