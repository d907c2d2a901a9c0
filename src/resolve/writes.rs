//! Finds the writes to state that outlives a test.

use super::annotations::Applied;
use super::binder::Binder;
use super::calls::{Invocation, Via, decapitalized};
use super::names::Resolver;
use super::ty::{ClassId, MemberId, Ty};
use super::uses::{Root, Target, Value, Write, WriteStyle};
use crate::syntax::{Flags, MUTATORS, MemberKind, TypeKind, may_memoize};

/// Annotations under which one instance serves several tests.
const SHARED_BY_TESTS: [&str; 9] = [
    "Component",
    "Service",
    "Repository",
    "Controller",
    "RestController",
    "Configuration",
    "Singleton",
    "ApplicationScoped",
    "Stepwise",
];

impl Binder<'_> {
    pub(super) fn outlives_tests(&mut self, field: MemberId) -> bool {
        let (program, decl) = (self.resolver.program, self.resolver.program.member(field));
        let is_shared = || decl.annotations.iter().any(|annotation| annotation.simple_name() == "Shared");
        program.is_own(field.class)
            && !decl.flags.has(Flags::CONSTANT)
            && (decl.is_static() || is_shared() || self.serves_several_tests(field.class))
    }

    /// Whether one instance of the class may be used by several tests.
    pub fn serves_several_tests(&mut self, class: ClassId) -> bool {
        let (program, ancestry) = (self.resolver.program, self.resolver.ancestry(class));
        *program.info(class).is_shared.get_or_init(|| {
            let shares = |Applied { annotation, .. }: &Applied<'_>| {
                SHARED_BY_TESTS.contains(&annotation.simple_name())
                    || annotation.values.iter().any(|value| value.text.ends_with("PER_CLASS"))
            };
            let imports = |package| program.outline(class.file).imports.iter().any(|one| one.path.starts_with(package));
            program.decl(class).kind == TypeKind::Enum
                // TestNG runs all of a class's tests on one instance.
                || (imports("org.testng.annotations") && program.outer(class).is_none())
                || (program.sources.shares_test_instances() && imports("org.junit.jupiter"))
                || ancestry.ids().any(|ancestor| Resolver::new(program).class_annotations(ancestor).iter().any(shares))
        })
    }

    /// Whether a write here looks like filling a cache.
    pub(super) fn is_guarded(&self) -> bool {
        self.after_condition && self.site.member.is_some_and(|member| may_memoize(self.resolver.program.member(member)))
    }

    pub(super) fn write(&mut self, operands: usize, root: Option<Root>, style: WriteStyle, through: Option<MemberId>) {
        let Some((root, writer)) = root.zip(self.site.member) else { return };
        let program = self.resolver.program;
        let counts = match (root, program.member(writer).kind) {
            (Root::This, _) => program.member(writer).flags.has(Flags::MUTATES_SELF),
            // Whoever reads a field has run its owner's initialization anyway.
            (Root::Field(field), MemberKind::StaticInit) => field.class != writer.class,
            (Root::Field(field), MemberKind::InstanceInit | MemberKind::Constructor) => {
                field.class != writer.class || program.member(field).is_static()
            }
            _ => true,
        };
        if counts {
            self.note_from(operands, Target::Write(Write { root, style, through }));
        }
    }

    /// A shared collection that is put into a field can be changed through that field, where no root shows.
    pub(super) fn note_escape(&mut self, operands: usize, value: &Value) {
        let is_container = value.ty.class().is_some_and(|class| {
            !self.resolver.program.is_own(class) && self.resolver.functional_method(class).is_none()
        }) && !value.ty.args().is_empty();
        if is_container && self.is_mutable(&value.ty) && matches!(value.root, Some(Root::Field(_))) {
            self.write(operands, value.root, WriteStyle::Overwrites, None);
        }
    }

    /// Notes what a call writes, and gives the root that its result is a part of.
    pub(super) fn effects(&mut self, member: MemberId, call: &Invocation<'_>, args: &[Value]) -> Option<Root> {
        let (program, decl) = (self.resolver.program, self.resolver.program.member(member));
        if !program.is_own(member.class) || decl.flags.has(Flags::ABSTRACT) {
            if decl.ty.name == "void"
                && !program.is_own(member.class)
                && !MUTATORS.changes_receiver(call.name)
                && MUTATORS.is_called_for_effect(call.name)
                && self.is_mutable(&call.receiver.ty)
            {
                self.write(call.operands, call.receiver.root, WriteStyle::Overwrites, None);
            }
            return self.effects_by_name(call, args);
        }
        self.note_kept_result(call, args, Some(member));
        if decl.flags.has(Flags::MUTATES_SELF) {
            self.write(
                call.operands,
                call.receiver.root,
                WriteStyle::memoizing_if(decl.flags.has(Flags::MEMOIZES)),
                Some(member),
            );
        }
        for (position, arg) in args.iter().enumerate() {
            if decl.flags.has(Flags::mutates_argument(position)) && self.is_mutable(&arg.ty) {
                self.write(call.operands, arg.root, WriteStyle::Overwrites, None);
            }
        }
        let overwrites_self = decl.flags.has(Flags::MUTATES_SELF) && !decl.flags.has(Flags::MEMOIZES);
        if decl.flags.has(Flags::SETS_STATIC) || (overwrites_self && self.serves_several_tests(member.class)) {
            self.note_from(call.operands, Target::Store(member));
        }
        if decl.value.is_empty() {
            return None;
        }
        let beside = program
            .outline(member.class.file)
            .types
            .iter()
            .zip(0..)
            .map(|(_, index)| ClassId { index, ..member.class });
        let field =
            std::iter::once(member.class).chain(beside).find_map(|class| self.resolver.field(class, &decl.value));
        field.filter(|&field| self.outlives_tests(field)).map(Root::Field).or(call.receiver.root)
    }

    pub(super) fn effects_by_name(&mut self, call: &Invocation<'_>, args: &[Value]) -> Option<Root> {
        self.note_kept_result(call, args, None);
        // A field that reflection or a generated setter names can be written through it.
        if let Some(field) = self.field_named_in(call, args) {
            let root = Some(Root::Field(field));
            if MUTATORS.changes_receiver(call.name) {
                self.write(call.operands, root, WriteStyle::Overwrites, None);
            }
            return root;
        }
        let root = call.receiver.root.filter(|_| self.is_mutable(&call.receiver.ty));
        if root.is_some() && MUTATORS.changes_receiver(call.name) {
            let is_thread_local = call
                .receiver
                .ty
                .class()
                .is_some_and(|class| self.resolver.program.decl(class).name.ends_with("ThreadLocal"));
            let style = match call.name {
                "remove" if is_thread_local => WriteStyle::Clears,
                "clear" => WriteStyle::Empties,
                name => WriteStyle::memoizing_if(MUTATORS.memoizes(name) || self.is_guarded()),
            };
            self.write(call.operands, root, style, None);
        } else if call.via == Via::Exact
            && let Some(position) = MUTATORS.changed_argument(call.name)
        {
            self.write(call.operands, args.get(position).and_then(|arg| arg.root), WriteStyle::Overwrites, None);
        }
        root.filter(|_| MUTATORS.exposes_receiver(call.name))
    }

    /// `callee` is the project's own method, if it is one.
    fn note_kept_result(&mut self, call: &Invocation<'_>, args: &[Value], callee: Option<MemberId>) {
        let program = self.resolver.program;
        let is_written_here = self.functions.last().is_some_and(|latest| latest.start >= call.operands);
        let mut classes = args.iter().filter_map(|arg| arg.ty.class());
        let takes_function = is_written_here
            || (!self.functions.is_empty() && classes.any(|class| self.resolver.functional_method(class).is_some()));
        let first = if is_written_here { call.operands } else { 0 };
        let written = self.functions.iter().filter(|function| takes_function && function.start >= first).cloned();
        let is_held = |at: &usize| matches!(self.uses[*at].target, Target::Field(field) if program.member(field).flags.has(Flags::FUNCTION));
        let held = (call.operands..self.uses.len()).filter(is_held).map(|at| at..at + 1);
        let functions: Vec<_> = written.chain(held).collect();
        if functions.is_empty() {
            return;
        }
        let is_initializer =
            |member| matches!(program.member(member).kind, MemberKind::StaticInit | MemberKind::InstanceInit);
        let is_keeper = match call.receiver.ty.bound() {
            Ty::Foreign(foreign) | Ty::From(foreign) => {
                MUTATORS.keeps_results(foreign.simple_name())
                    || MUTATORS.memoizes(call.name)
                    || self.site.member.is_some_and(is_initializer)
            }
            other => other.class().is_some_and(|class| MUTATORS.keeps_results(&program.decl(class).name)),
        };
        let makes_keeper = callee.filter(|callee| !program.member(*callee).is_virtual()).is_some_and(|callee| {
            let mut members = self.resolver.ancestry(callee.class).ids().flat_map(|class| program.members(class));
            members.any(|(_, decl)| decl.flags.has(Flags::MEMOIZES))
        });
        if is_keeper || makes_keeper || MUTATORS.keeps_results(call.name) {
            functions.into_iter().for_each(|function| self.note(Target::KeptResult(function)));
        }
    }

    /// The static field in `Type.class.getField("name")`, `setField(Type.class, "name", ..)` or `Type.setName(..)`.
    fn field_named_in(&mut self, call: &Invocation<'_>, args: &[Value]) -> Option<MemberId> {
        let program = self.resolver.program;
        let literal = std::iter::once(&call.receiver).chain(args).find(|value| value.is_class_literal);
        let (class, name) = match literal {
            Some(literal) => {
                (program.class_argument(&literal.ty)?.class()?, args.iter().find_map(|arg| arg.text.clone())?)
            }
            None => (
                call.receiver.ty.class().filter(|class| program.is_own(*class))?,
                decapitalized(call.name.strip_prefix("set")?)?.into(),
            ),
        };
        self.resolver
            .field(class, &name)
            .filter(|field| program.member(*field).is_static() && self.outlives_tests(*field))
    }
}
