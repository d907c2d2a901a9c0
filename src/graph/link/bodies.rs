//! The edges of one member: from its header, and from each statement of its body.

use super::{Linker, text};
use crate::graph::node::{Ability, Edge, EdgeKind, Key, Kind, Label};
use crate::resolve::{Effect, Effects, MemberId, Root, Target, Use, Write};
use crate::syntax::{Body, Declaration, Flags, MemberKind, hash_text, mix};

impl Linker<'_> {
    pub(super) fn member(&mut self, member: MemberId, body: &Body, declaration: &mut Declaration) {
        let (decl, key) = (self.program.member(member), self.member_key(member));
        let bound = self.binder.bind_member(member, body);
        (self.from, self.binding) = (key, 0);
        bound.header.iter().for_each(|used| self.use_edges(&used.target, None, Some(member)));
        declaration.binding = self.binding;
        declaration.statements.iter_mut().for_each(|statement| statement.binding = 0);

        let mut starts = Vec::with_capacity(bound.body.len() + 1);
        let unkept = self.unkept_classes(&bound.body);
        for (used, at) in bound.body.iter().zip(0..) {
            starts.push(self.links.edges.len());
            let statement = used.statement_in(declaration);
            let binding = match statement {
                Some(index) => &mut declaration.statements[index as usize].binding,
                None => &mut declaration.binding,
            };
            self.binding = *binding;
            match (&used.target, unkept.iter().find(|(position, _)| *position == at)) {
                (target, Some(&(_, is_named))) => self.unkept_class_edges(target, statement, is_named),
                // Filling a field is not reading it.
                (Target::Field(field), _) if decl.flags.has(Flags::STORES) => self.bind_member(*field),
                // Its readers have the text themselves, unless they know it only by its name.
                (Target::Text(literal), _) if decl.kind == MemberKind::Field && !decl.value.is_empty() => {
                    self.label = Label::USES;
                    let known_by_name =
                        [Key::named(Kind::Named, &decl.name), self.class_key(Kind::Fields, member.class)];
                    text::literal_keys(literal, &mut |to| {
                        known_by_name.iter().for_each(|guard| self.reach_if(to, *guard))
                    });
                }
                (target, None) => self.use_edges(target, statement, None),
            }

            self.joined_text_edges(used, &bound.body[used.operands as usize..at as usize]);
            *binding = self.binding;
        }
        starts.push(self.links.edges.len());
        self.root_edges(&bound.body, &starts, declaration, !decl.annotations.is_empty());
        self.kept_result_edges(&bound.body, &starts, declaration);
        self.bean_edges(member, &bound.body);
        if decl.kind == MemberKind::StaticInit && !self.is_groovy {
            self.literal_edges(body, &bound.body, declaration);
        }

        let class = |kind| self.class_key(kind, member.class);
        let (init, live) = (class(Kind::Init), class(Kind::Live));
        let reads_constants_only = || {
            bound.body.iter().all(|used| match used.target {
                Target::Field(field) => {
                    self.program.member(field).flags.has(Flags::CONSTANT) || !self.program.is_own(field.class)
                }
                Target::AnyField(_) | Target::Library(_) => false,
                _ => true,
            })
        };
        if decl.flags.has(Flags::MEMOIZES) {
            let filled = Edge::guarded(key, key.with(Kind::Write), live.with(Kind::Shared));
            self.links.edges.push(Edge { label: Label::new(EdgeKind::Inherits, Some(0)), ..filled });
        }
        if self.is_groovy {
            self.edge(key, Ability::RunsGroovy);
        }
        match decl.kind {
            // A trait has no constructor to run them.
            MemberKind::InstanceInit if self.program.decl(member.class).is_interface() => self.edge(live, key),
            MemberKind::Constructor => {
                self.edge(key, init);
                self.edge(key, live);
                if let Some((fields, _)) =
                    self.program.members(member.class).find(|(_, decl)| decl.kind == MemberKind::InstanceInit)
                {
                    self.labelled_edge(key, self.member_key(fields), EdgeKind::Calls, None);
                }
            }
            MemberKind::StaticInit => self.edge(init, key),
            MemberKind::Field if decl.flags.has(Flags::CONSTANT) && reads_constants_only() => {}
            MemberKind::Field | MemberKind::Method if decl.is_static() => self.edge(key, init),
            _ => {}
        }
        if decl.kind == MemberKind::Field && decl.is_static() {
            // An initializer that has no effect of its own still initializes the classes that it reads.
            for used in &bound.body {
                if let Target::Field(field) = used.target
                    && self.program.is_own(field.class)
                    && !self.program.member(field).flags.has(Flags::CONSTANT)
                {
                    self.edge(init, self.class_key(Kind::Init, field.class));
                }
            }
        }
    }

    /// Words that a builder or a joiner puts together may be the start of a package's or a folder's name.
    fn joined_text_edges(&mut self, used: &Use, operands: &[Use]) {
        if !matches!(&used.target, Target::Library(call) if ["append", "concat", "join"].contains(&call.name.as_str()))
        {
            return;
        }
        let texts = operands.iter().filter_map(|operand| {
            if let Target::Text(text) = &operand.target { Some(text.trim_matches(['.', '/'])) } else { None }
        });
        let words: Vec<&str> = texts.filter(|word| !word.is_empty()).collect();
        if (2..8).contains(&words.len()) && words.iter().all(|word| !word.contains(' ')) {
            for separator in [".", "/"] {
                text::pattern_keys(&[Some((words.join(separator) + separator).into()), None], &mut |key| {
                    self.reach(key)
                });
            }
        }
    }

    /// The positions of the class literals and `getClass` calls whose result is not kept, and whether it is asked for its name.
    fn unkept_classes(&self, uses: &[Use]) -> Vec<(u32, bool)> {
        let mut unkept = Vec::new();
        for used in uses {
            match &used.target {
                Target::ClassCompared(at) => unkept.push((*at, false)),
                Target::Library(call)
                    if call.args.iter().chain([&call.receiver]).any(|value| value.class_use.is_some()) =>
                {
                    let effects = self.call_effects(call);
                    if effects.has(Effect::Inspects) {
                        let classes = call.args.iter().chain([&call.receiver]).filter_map(|value| value.class_use);
                        unkept.extend(classes.map(|at| (at, effects.has(Effect::Names))));
                    }
                }
                _ => {}
            }
        }
        unkept
    }

    fn unkept_class_edges(&mut self, target: &Target, statement: Option<u32>, is_named: bool) {
        self.label = Label::new(EdgeKind::Uses, statement);
        match target {
            Target::ClassLiteral(class) if is_named => {
                self.reach(text::class_name_key(&self.program.decl(*class).binary))
            }
            Target::ClassLiteral(class) => self.reach(self.class_key(Kind::Type, *class)),
            Target::Library(call) if is_named => self.class_of_edges(&call.receiver.ty, Ability::LoadsClasses.into()),
            Target::Library(_) => {}
            other => self.use_edges(other, statement, None),
        }
    }

    /// `annotated` is the member on whose header the use is.
    pub(super) fn use_edges(&mut self, target: &Target, statement: Option<u32>, annotated: Option<MemberId>) {
        let program = self.program;
        self.label = Label::new(EdgeKind::Uses, statement);
        match target {
            Target::Call(member) => {
                self.label = Label::new(EdgeKind::Calls, statement);
                self.bind_member(*member);
                self.reach(self.member_key(*member));
            }
            Target::Dispatch { method, receiver, on_this } => {
                self.label = Label::new(EdgeKind::Calls, statement);
                self.bind_member(*method);
                self.dispatch_edges(*method, *receiver, *on_this);
            }
            Target::AnyMethod { name, .. } | Target::AnyField(name) => {
                self.label = Label::new(EdgeKind::Calls, statement);
                self.bind(hash_text(name));
                self.reach(Key::named(Kind::Named, name));
            }
            Target::Field(field) if program.is_own(field.class) => {
                self.bind_member(*field);
                self.reach(self.member_key(*field));
            }
            Target::Field(field) => {
                self.bind(program.member_key(*field));
                self.state_reads(Effects::of(&program.decl(field.class).binary, &program.member(*field).name), None);
            }
            // A callee that starts to change its argument changes what this statement writes.
            Target::Write(Write { root: Root::Field(field), .. }) | Target::Initialized(field) => {
                self.bind_member(*field)
            }
            Target::Undeclared(class) => {
                self.bind(program.class_key(*class));
                self.reach(self.class_key(Kind::Generated, *class));
            }
            Target::Mention(ty) => {
                self.bind_type(ty);
                // A lambda is an instance that no constructor makes.
                for class in self.own_classes(ty) {
                    if self.resolver().functional_method(class).is_some() && self.has_default_methods(class) {
                        self.reach(self.class_key(Kind::Live, class));
                    }
                }
            }
            Target::ClassLiteral(class) => self.reach(self.class_key(Kind::Class, *class)),
            Target::Supplied { class, by } => {
                let is_mock = Effects::of_foreign(by, "").has(Effect::Mocks);
                self.reach(self.class_key(if is_mock { Kind::Mocked } else { Kind::Live }, *class));
            }
            Target::Annotation { ty, args } => self.annotation_edges(ty, args, annotated),
            Target::Library(call) => self.library_edges(call),
            Target::Dynamic(name) => self.dynamic_edges(name),
            Target::Overloads { receiver, name } => self.reach(self.overloads_key(*receiver, name)),
            Target::Coerced(class) => {
                [Kind::Constructors, Kind::Properties, Kind::Live]
                    .into_iter()
                    .for_each(|kind| self.reach(self.class_key(kind, *class)));
            }
            Target::Text(literal) => {
                text::literal_keys(literal, &mut |key| self.reach(key));
                text::source_keys(literal, &mut |key| self.reach_if(key, Ability::Evaluates));
            }
            Target::Pattern(parts) => {
                text::pattern_keys(parts, &mut |key| self.reach(key));
                parts
                    .iter()
                    .flatten()
                    .for_each(|part| text::source_keys(part, &mut |key| self.reach_if(key, Ability::Evaluates)));
            }
            Target::Local { .. }
            | Target::Write(_)
            | Target::ClassCompared(_)
            | Target::Store(_)
            | Target::KeptResult(_)
            | Target::MetaclassEdit(_) => {}
        }
    }

    /// The type counts too: a mock's default answer and the caller's arithmetic both depend on it.
    fn bind_member(&mut self, member: MemberId) {
        let ty = &self.program.member(member).ty;
        self.bind(mix(self.program.member_key(member), hash_text(ty.simple_name()) ^ u64::from(ty.dims)));
    }

    pub(super) fn gain(&mut self, abilities: &[Ability]) {
        abilities.iter().for_each(|ability| self.reach(*ability));
    }
}
