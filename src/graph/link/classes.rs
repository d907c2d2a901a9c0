//! The edges between the aspects of one class: creation, initialization, reflection, serialization, exposure.

use super::signatures::Signature;
use super::{Linker, text};
use crate::graph::node::{Ability, EdgeKind, Key, Kind, Label};
use crate::resolve::{Applied, ClassId, Effect, Effects, MemberId, Site, Target, Ty, property_name};
use crate::suite::is_test_method;
use crate::syntax::{Body, Declaration, Flags, MUTATORS, MemberKind, TypeKind, mix};

const SERIALIZATION_HOOKS: [&str; 5] = ["readObject", "writeObject", "readResolve", "writeReplace", "readObjectNoData"];

/// The ability that opens each reflective view.
const VIEWS: [(Kind, Ability); 4] = [
    (Kind::Methods, Ability::ReflectsMethods),
    (Kind::Fields, Ability::ReflectsFields),
    (Kind::Constructors, Ability::ReflectsConstructors),
    (Kind::Header, Ability::ReflectsHeaders),
];

impl Linker<'_> {
    /// `bodies` and `declarations` have the class's own entry and then its members'.
    pub(super) fn class(&mut self, class: ClassId, bodies: &[Body], declarations: &mut [Declaration]) {
        let (program, own) = (self.program, self.class_key(Kind::Type, class));
        let header = self.binder.bind_class(class, &bodies[0]).header;
        (self.from, self.binding) = (own, 0);
        header.iter().for_each(|used| match &used.target {
            Target::Mention(ty) => self.bind_type(ty),
            target => self.use_edges(target, None, None),
        });
        declarations[0].binding = self.binding;

        let annotations = self.resolver().class_annotations(class);
        let mut effects = self.effects_of(&annotations);
        if effects.has(Effect::Once) {
            self.labelled_edge(own.with(Kind::Generated), own.with(Kind::Constructors), EdgeKind::Inherits, None);
        }
        // The order of such a specification's features is a part of what each of them does.
        if annotations.iter().any(|applied| applied.annotation.simple_name() == "Stepwise") {
            declarations[0].binding =
                declarations.iter().fold(declarations[0].binding, |hash, declaration| mix(hash, declaration.id));
        }
        for ((member, _), (body, declaration)) in
            program.members(class).zip(bodies[1..].iter().zip(&mut declarations[1..]))
        {
            self.member(member, body, declaration);
            effects = effects | self.reflective_edges(member);
        }
        self.aspect_edges(class);
        self.supertype_edges(class);
        self.override_edges(class);
        self.name_edges(class);
        self.processor_edges(class);
        self.class_property_edges(class);
        self.test_edges(class);
        if effects.has(Effect::Exposes) {
            self.labelled_edge(Ability::Scans.into(), own.with(Kind::Exposed), EdgeKind::Prepares, None);
        }
        if effects.has(Effect::Generates) || effects.has(Effect::Exposes) {
            self.generated_edges(class, effects.has(Effect::Generates), declarations);
        }
        let decl = program.decl(class);
        if !decl.name.is_empty() {
            self.summary.signatures.push(Signature::of(decl, declarations));
        }
    }

    fn effects_of(&self, annotations: &[Applied<'_>]) -> Effects {
        let each = annotations.iter().map(|applied| self.binder.resolver.annotation_effects(&applied.ty));
        each.fold(Effects::default(), |all, one| all | one)
    }

    fn aspect_edges(&mut self, class: ClassId) {
        let (decl, own) = (self.program.decl(class), self.class_key(Kind::Type, class));
        let [init, live, object, exposed, serialized, mocked] =
            [Kind::Init, Kind::Live, Kind::Class, Kind::Exposed, Kind::Serialized, Kind::Mocked]
                .map(|kind| own.with(kind));
        for (from, to) in [(live, own), (object, own), (init, own), (exposed, live), (exposed, init), (exposed, object)]
        {
            self.edge(from, to);
        }
        self.edge_if(live, object, Ability::GetsClass);
        self.edge_if(live, object, own.with(Kind::ClassOfInstance));
        self.edge_if(live, exposed, Ability::ExposesAnything);
        for (view, ability) in VIEWS {
            self.edge_if(object, own.with(view), ability);
            self.edge(exposed, own.with(view));
        }
        self.edge_if(object, exposed, Ability::ExposesAnything);
        self.edge_if(
            object,
            init,
            if decl.kind == TypeKind::Enum { Key::ALWAYS } else { Ability::LoadsClasses.into() },
        );
        if !decl.name.is_empty() {
            self.edge(mocked, init);
            self.edge_if(mocked, live, Ability::CallsRealMethods);
        }
        if self.is_serializable(class) {
            self.edge_if(live, serialized, Ability::Serializes);
            // A stream can be forged from the class's descriptor, without any instance.
            self.edge_if(object, serialized, Ability::Serializes);
            if self.program.declared(class, "serialVersionUID").next().is_none() {
                self.edge_if(object, own.with(Kind::SerialVersion), Ability::Serializes);
            }
            self.edge(serialized, live);
            self.edge(serialized, init);
            self.edge(serialized, own.with(Kind::Fields));
        }
        match decl.kind {
            TypeKind::Interface => self.edge_if(object, live, Ability::MakesProxies),
            // Whoever sees the annotation sees its defaults.
            TypeKind::Annotation => self.edge(own, own.with(Kind::Methods)),
            TypeKind::Opaque => [own.with(Kind::Generated), own].into_iter().for_each(|from| self.edge(from, exposed)),
            _ => {}
        }
        if let Some(outer) = self.program.outer(class).filter(|_| !decl.flags.has(Flags::LOCAL)) {
            self.edge_if(self.class_key(Kind::Class, outer), object, Ability::ReflectsNested);
            self.edge_if(object, self.class_key(Kind::Class, outer), Ability::ReflectsNested);
            // Containers look for configuration, and mappers for builders, among the nested classes.
            if !decl.annotations.is_empty() && decl.flags.has(Flags::STATIC) {
                self.edge(self.class_key(Kind::Exposed, outer), exposed);
            }
        }
    }

    fn is_serializable(&mut self, class: ClassId) -> bool {
        let (program, ancestry) = (self.program, self.resolver().ancestry(class));
        ancestry.is_open() || ancestry.ids().any(|ancestor| program.decl(ancestor).binary == "java.io.Serializable")
    }

    fn supertype_edges(&mut self, class: ClassId) {
        let (program, own) = (self.program, self.class_key(Kind::Type, class));
        let exposed = own.with(Kind::Exposed);
        for written in &program.decl(class).supers {
            let parent = self.resolver().resolve(Site::in_class(class), written);
            for argument in parent.args().iter().flat_map(|arg| self.own_classes(arg)).collect::<Vec<_>>() {
                self.edge(exposed, self.class_key(Kind::Exposed, argument));
                self.edge_if(own.with(Kind::Class), self.class_key(Kind::Class, argument), Ability::ReflectsHeaders);
            }
        }
        for parent in self.resolver().parents(class).iter() {
            match parent {
                Ty::Class(parent, _) if program.is_own(*parent) => self.parent_edges(class, *parent),
                Ty::Class(parent, _) => {
                    let effects = Effects::of(&program.decl(*parent).binary, "");
                    (self.from, self.label) = (own.with(Kind::Live), Label::USES);
                    self.inherit_abilities(effects);
                }
                Ty::Foreign(foreign) => {
                    let effects = Effects::of_foreign(foreign, "");
                    // The library holds every instance as one of its own, and does to it what it does to those.
                    (self.from, self.label) = (own.with(Kind::Live), Label::USES);
                    self.inherit_abilities(effects);
                    if effects.has(Effect::Exposes) {
                        self.reach(exposed);
                        self.labelled_edge(Ability::Scans.into(), exposed, EdgeKind::Prepares, None);
                    }
                }
                _ => {}
            }
        }
        // A compiler's own repository declares the types that the table lists.
        let ancestry = self.resolver().ancestry(class);
        let listed = ancestry
            .ids()
            .filter(|ancestor| program.is_own(*ancestor))
            .filter_map(|ancestor| Effects::listed(&program.decl(ancestor).binary, ""));
        let inherited = listed
            .chain(ancestry.foreign.iter().map(|foreign| Effects::of_foreign(foreign, "")))
            .fold(Effects::default(), |all, one| all | one);
        // A cache's loader or a thread-local's initial value runs under one test, and the others get its result.
        let of_jdk = ancestry.ids().filter(|ancestor| !program.is_own(*ancestor)).map(|id| &*program.decl(id).name);
        if of_jdk
            .chain(ancestry.foreign.iter().map(|foreign| foreign.simple_name()))
            .any(|name| MUTATORS.keeps_results(name))
        {
            self.labelled_edge(own.with(Kind::Live), own.with(Kind::Live), EdgeKind::Inherits, None);
        }
        if inherited.has(Effect::Evaluates) {
            self.edge(own.with(Kind::Live), Ability::Evaluates);
        }
        if program.decl(class).is_concrete() && inherited.has(Effect::Builds) {
            self.edge(Ability::Builds.into(), own.with(Kind::BuildTool));
            self.edge(own.with(Kind::BuildTool), exposed);
        }
    }

    fn parent_edges(&mut self, class: ClassId, parent: ClassId) {
        let (own, above) = (self.class_key(Kind::Type, class), self.class_key(Kind::Type, parent));
        for kind in [Kind::Live, Kind::Class, Kind::Init, Kind::Methods, Kind::Exposed, Kind::Mocked] {
            self.edge(own.with(kind), above.with(kind));
        }
        self.edge_if(above.with(Kind::Exposed), own.with(Kind::Exposed), own.with(Kind::Live));
        self.edge_if(above.with(Kind::ClassOfInstance), own.with(Kind::ClassOfInstance), own.with(Kind::Live));
        if self.program.decl(parent).is_interface() {
            return;
        }
        self.edge(own.with(Kind::Fields), above.with(Kind::Fields));
        if self.is_serializable(class) {
            // Deserialization runs the constructor of the first class that is not serializable.
            let reached = if self.is_serializable(parent) { Kind::Serialized } else { Kind::Constructors };
            self.edge(own.with(Kind::Serialized), above.with(reached));
        }
    }

    /// How a member is reached without being named in code. Gives the effects of its annotations.
    fn reflective_edges(&mut self, member: MemberId) -> Effects {
        let (decl, key) = (self.program.member(member), self.member_key(member));
        let own = self.class_key(Kind::Type, member.class);
        let view = match decl.kind {
            MemberKind::Method if is_test_method(self.resolver(), member) => {
                // Reflection calls no tests, but it sees the annotations of one that it asks for by name.
                self.edge_if(Key::named(Kind::Named, &decl.name), key, own);
                return Effects::default();
            }
            MemberKind::Method => Kind::Methods,
            MemberKind::Field => Kind::Fields,
            MemberKind::Constructor => Kind::Constructors,
            MemberKind::StaticInit | MemberKind::InstanceInit => return Effects::default(),
        };
        // Containers and mappers pass over such a field. Serialization has two of its own.
        let is_hidden = view == Kind::Fields
            && decl.is_static()
            && decl.flags.has(Flags::PRIVATE)
            && decl.annotations.is_empty()
            && !decl.name.starts_with("serial");
        self.edge_if(own.with(view), key, if is_hidden { Ability::ReflectsStatics.into() } else { Key::ALWAYS });
        // `Method.invoke` dispatches as a call does.
        if decl.is_virtual() && !self.program.decl(member.class).flags.has(Flags::FINAL) {
            self.edge(own.with(view), self.slot(member.class, member));
        }
        self.property_edges(member);
        if decl.kind != MemberKind::Constructor {
            self.edge_if(Key::named(Kind::Named, &decl.name), key, own);
        }
        let signature = self.resolver().signature(member);
        for class in
            signature.params.iter().chain([&signature.result]).flat_map(|ty| self.own_classes(ty)).collect::<Vec<_>>()
        {
            if class != member.class {
                self.edge(own.with(Kind::Exposed), self.class_key(Kind::Exposed, class));
                self.edge_if(own.with(view), self.class_key(Kind::Class, class), Ability::ReflectsTypes);
            }
        }
        let is_externalizable = decl.kind == MemberKind::Constructor
            && self.program.declared(member.class, "readExternal").next().is_some();
        if SERIALIZATION_HOOKS.contains(&decl.name.as_str()) || is_externalizable {
            self.edge(own.with(Kind::Serialized), key);
        }
        // A mock that is a subclass cannot replace a final method.
        if decl.is_virtual() && decl.flags.has(Flags::FINAL) {
            self.edge(own.with(Kind::Mocked), key);
        }
        let annotations = self.resolver().member_annotations(member);
        let effects = self.effects_of(&annotations);
        if effects.has(Effect::Once) {
            self.labelled_edge(key, key, EdgeKind::Inherits, None);
        }
        if effects.has(Effect::Exposes) {
            self.edge_if(own, key, Ability::UsesUnknownLibrary);
        }
        effects
    }

    /// Members without source are made from the fields, in order, and call the getters and annotated members.
    fn generated_edges(&mut self, class: ClassId, is_certain: bool, declarations: &mut [Declaration]) {
        let own = self.class_key(Kind::Type, class);
        let generated = own.with(Kind::Generated);
        self.edge(generated, own.with(Kind::Fields));
        self.edge(generated, own.with(Kind::Constructors));
        self.edge(generated, own.with(Kind::Init));
        for ((member, decl), index) in self.program.members(class).zip(1..) {
            if decl.kind == MemberKind::Method && (!decl.annotations.is_empty() || property_name(&decl.name).is_some())
            {
                self.edge(generated, self.member_key(member));
            }
            if is_certain && decl.kind == MemberKind::Field && !decl.is_static() {
                declarations[0].binding =
                    mix(declarations[0].binding, mix(declarations[index].id, declarations[index].header));
            }
        }
        if is_certain {
            self.edge(own.with(Kind::Live), generated);
        }
    }

    /// An annotation of the project's that is not kept until run time is there for a processor.
    fn processor_edges(&mut self, class: ClassId) {
        let (program, decl) = (self.program, self.program.decl(class));
        let is_kept = |annotation: ClassId| {
            program
                .decl(annotation)
                .annotations
                .iter()
                .flat_map(|meta| &meta.values)
                .any(|value| value.text.ends_with("RUNTIME"))
        };
        for written in decl.annotations.iter().chain(decl.members.iter().flat_map(|member| &member.annotations)) {
            let ty = self.resolver().class_named(Site::in_class(class), &written.name);
            if ty.class().is_some_and(|annotation| program.is_own(annotation) && !is_kept(annotation)) {
                return self.edge(Ability::UsesGenerated.into(), self.class_key(Kind::Exposed, class));
            }
        }
    }

    /// How strings and text that is not parsed can name the class.
    fn name_edges(&mut self, class: ClassId) {
        let (decl, own) = (self.program.decl(class), self.class_key(Kind::Type, class));
        if decl.flags.has(Flags::LOCAL) {
            return;
        }
        for constant in decl
            .members
            .iter()
            .filter(|member| decl.kind == TypeKind::Enum && member.is_static() && member.ty.name == decl.name)
        {
            self.edge_if(own, text::spelled_key(&constant.name), Ability::NamesCode);
        }
        let package = &self.program.outline(self.file).package;
        self.links.edges.extend(text::class_edges(own, &decl.binary, &decl.name, package));
    }
}
