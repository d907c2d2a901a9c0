//! Which classes and methods are tests under JUnit 3 to 6 and TestNG.

use smol_str::format_smolstr;

use super::fixtures::{self, Fixture};
use crate::resolve::{Applied, ClassId, Effect, MemberId, Program, Resolver, Ty};
use crate::syntax::{Flags, Language, MemberKind, Name, TypeKind};

/// Besides these, any library's annotation whose name ends in `Test` marks a test.
const TEST_ANNOTATIONS: [&str; 5] = ["TestFactory", "TestTemplate", "Theory", "Property", "Example"];
const TEST_PACKAGES: [&str; 3] = ["org.junit.", "org.testng.", "net.jqwik."];

pub struct TestClass {
    pub tests: Vec<Test>,
    /// What runs around each of its tests.
    pub fixtures: Vec<Fixture>,
    /// Whether a launcher finds it. Others run only when a suite that is built in code adds them.
    pub is_found: bool,
    /// `@Nested` classes, declared or inherited, whose tests run inside an instance of this class.
    pub nested: Vec<ClassId>,
}

pub struct Test {
    /// Empty for a class that is run as a whole: a suite, or a class that is not parsed.
    pub name: Name,
    pub method: Option<MemberId>,
    /// Data providers and conditions that its annotations name.
    pub providers: Vec<Fixture>,
    /// The tests, as `Class#method`, and the groups that must run before it.
    pub needs: Vec<Name>,
    pub groups: Vec<Name>,
}

pub(super) fn is_from_framework(resolver: &Resolver<'_>, applied: &Applied<'_>) -> bool {
    TEST_PACKAGES.iter().any(|package| resolver.is_named(&applied.ty, package))
}

fn marks_test(resolver: &Resolver<'_>, applied: &Applied<'_>) -> bool {
    let name = applied.annotation.simple_name();
    let is_lifecycle = name.starts_with("Before") || name.starts_with("After");
    match is_from_framework(resolver, applied) {
        true => TEST_ANNOTATIONS.contains(&name) || (name.ends_with("Test") && !is_lifecycle),
        false => {
            name.ends_with("Test") && !is_lifecycle && !name.contains("For") && matches!(applied.ty, Ty::Foreign(_))
        }
    }
}

fn is_junit3(resolver: &mut Resolver<'_>, class: ClassId) -> bool {
    let ancestry = resolver.ancestry(class);
    ancestry
        .foreign
        .iter()
        .any(|foreign| foreign.simple_name().ends_with("TestCase") || foreign.simple_name().ends_with("Test"))
        || ancestry.ids().any(|ancestor| resolver.program.decl(ancestor).binary == "junit.framework.TestCase")
}

/// A foreign supertype of a Groovy class may well extend Spock's `Specification`.
pub(super) fn is_specification(resolver: &mut Resolver<'_>, class: ClassId) -> bool {
    let (program, ancestry) = (resolver.program, resolver.ancestry(class));
    program.outline(class.file).language == Some(Language::Groovy)
        && (ancestry.is_open()
            || ancestry.ids().any(|ancestor| program.decl(ancestor).binary == "spock.lang.Specification"))
}

/// Whether the method is a test in its own class or in those that inherit it.
pub fn is_test_method(resolver: &mut Resolver<'_>, method: MemberId) -> bool {
    is_test_in(resolver, method.class, method)
}

fn is_test_in(resolver: &mut Resolver<'_>, class: ClassId, method: MemberId) -> bool {
    let decl = resolver.program.member(method);
    if decl.kind != MemberKind::Method {
        return false;
    }
    if decl.flags.has(Flags::HAS_BLOCKS) && !decl.is_static() && is_specification(resolver, class) {
        return true;
    }
    let annotations = resolver.member_annotations(method);
    if annotations.iter().any(|applied| marks_test(resolver, applied)) {
        return true;
    }
    if !decl.flags.has(Flags::PUBLIC) || decl.is_static() {
        return false;
    }
    if decl.name.starts_with("test") && decl.params.is_empty() && is_junit3(resolver, class) {
        return true;
    }
    // TestNG's annotation on a class covers its public methods.
    let is_plain = !annotations.iter().any(|applied| is_from_framework(resolver, applied));
    let marks_class =
        |applied: &Applied<'_>, resolver: &Resolver<'_>| resolver.is_named(&applied.ty, "org.testng.annotations.Test");
    let mut ancestors = resolver.ancestry(method.class).ids();
    is_plain
        && decl.ty.name == "void"
        && ancestors
            .any(|ancestor| resolver.class_annotations(ancestor).iter().any(|applied| marks_class(applied, resolver)))
}

fn has_annotation(resolver: &mut Resolver<'_>, class: ClassId, name: &str) -> bool {
    resolver.class_annotations(class).iter().any(|applied| applied.annotation.simple_name() == name)
}

/// `None` for a class without tests of its own or in nested classes.
pub fn test_class(resolver: &mut Resolver<'_>, class: ClassId) -> Option<TestClass> {
    let (program, decl) = (resolver.program, resolver.program.decl(class));
    let whole =
        |method| Test { name: Name::default(), method, providers: Vec::new(), needs: Vec::new(), groups: Vec::new() };
    if decl.kind == TypeKind::Opaque {
        let class = TestClass { tests: vec![whole(None)], fixtures: Vec::new(), is_found: true, nested: Vec::new() };
        return (!decl.annotations.is_empty()).then_some(class);
    }
    let ancestry = resolver.ancestry(class);
    let ancestors: Vec<ClassId> = ancestry.ids().filter(|ancestor| program.is_own(*ancestor)).collect();
    let mut tests = if decl.is_concrete() { methods(resolver, class, &ancestors) } else { Vec::new() };
    let suite_method = program.declared(class, "suite").find(|method| {
        let decl = program.member(*method);
        decl.is_static() && decl.params.is_empty() && decl.ty.simple_name().starts_with("Test")
    });
    let inherits_unknown_tests = ancestry.has_opaque
        && decl.is_concrete()
        && ancestors.iter().any(|id| program.decl(*id).kind == TypeKind::Opaque && is_named_as_test(&decl.name));
    if suite_method.is_some() || inherits_unknown_tests || runs_other_tests(resolver, class, tests.is_empty()) {
        tests.push(whole(suite_method));
    }
    let mut nested = Vec::new();
    for &ancestor in ancestors.iter().filter(|_| decl.is_concrete()) {
        let inner = program.outline(ancestor.file).types.iter().zip(0..);
        let inner = inner.filter(|(inner, _)| inner.outer == Some(ancestor.index) && !inner.annotations.is_empty());
        nested.extend(
            inner
                .map(|(_, index)| ClassId { index, ..ancestor })
                .filter(|inner| has_annotation(resolver, *inner, "Nested")),
        );
    }
    if tests.is_empty() && nested.is_empty() {
        return None;
    }
    let is_inner = decl.outer.is_some() && !decl.flags.has(Flags::STATIC);
    let is_nested = is_inner && ancestors.iter().any(|ancestor| has_annotation(resolver, *ancestor, "Nested"));
    let is_hidden = program.enclosing(class).any(|class| program.decl(class).flags.has(Flags::LOCAL | Flags::PRIVATE));
    let fixtures = fixtures::of_class(resolver, &ancestors);
    Some(TestClass { tests, fixtures, is_found: !is_hidden && (!is_inner || is_nested), nested })
}

fn is_named_as_test(name: &str) -> bool {
    name.starts_with("Test") || ["Test", "Tests", "TestCase", "Spec", "IT"].iter().any(|end| name.ends_with(end))
}

/// A suite, or a class whose tests a runner that is not understood supplies.
fn runs_other_tests(resolver: &mut Resolver<'_>, class: ClassId, has_no_tests: bool) -> bool {
    let decl = resolver.program.decl(class);
    let is_runner = |applied: &Applied<'_>| {
        applied.annotation.simple_name() == "RunWith"
            && !applied.annotation.values.iter().any(|value| value.text.ends_with("Enclosed"))
    };
    decl.kind == TypeKind::Class
        && resolver.class_annotations(class).iter().any(|applied| {
            resolver.annotation_effects(&applied.ty).has(Effect::Suites)
                || (has_no_tests && decl.is_concrete() && is_runner(applied))
        })
}

fn methods(resolver: &mut Resolver<'_>, class: ClassId, ancestors: &[ClassId]) -> Vec<Test> {
    let program = resolver.program;
    let mut tests: Vec<Test> = Vec::new();
    for &ancestor in ancestors {
        for (method, decl) in program.members(ancestor) {
            if !is_test_in(resolver, class, method) {
                continue;
            }
            // An override without the annotation is still a test, except under Jupiter.
            let candidates = resolver.methods(class, &decl.name);
            let runs = candidates
                .into_iter()
                .find(|other| *other == method || resolver.has_same_parameters(class, *other, method));
            let is_jupiter = |resolver: &mut Resolver<'_>| {
                resolver
                    .member_annotations(method)
                    .iter()
                    .any(|applied| resolver.is_named(&applied.ty, "org.junit.jupiter"))
            };
            // A feature is never overridden: it is compiled under a name of its own.
            let runs = if decl.flags.has(Flags::HAS_BLOCKS)
                && decl.annotations.iter().all(|annotation| annotation.simple_name() != "Test")
            {
                Some(method)
            } else {
                runs
            };
            let Some(runs) = runs.filter(|runs| *runs == method || !is_jupiter(resolver)) else { continue };
            if ancestor == class || !tests.iter().any(|test| test.method == Some(runs)) {
                let (providers, needs) =
                    (fixtures::of_test(resolver, class, method), prerequisites(program, class, method));
                let groups = settings(program, method, "groups").cloned().collect();
                tests.push(Test { name: decl.name.clone(), method: Some(runs), providers, needs, groups });
            }
        }
    }
    if ancestors.iter().any(|ancestor| has_annotation(resolver, *ancestor, "Stepwise")) {
        let steps: Vec<Name> =
            tests.iter().map(|test| format_smolstr!("{}#{}", program.decl(class).binary, test.name)).collect();
        tests.iter_mut().for_each(|test| test.needs.clone_from(&steps));
    }
    tests
}

/// TestNG's `dependsOnMethods` and `dependsOnGroups`.
fn prerequisites(program: &Program<'_>, class: ClassId, method: MemberId) -> Vec<Name> {
    let test = |name: &Name| {
        let (owner, method) = name.rsplit_once('.').unwrap_or((&program.decl(class).binary, name));
        format_smolstr!("{owner}#{method}")
    };
    settings(program, method, "dependsOnMethods")
        .map(test)
        .chain(settings(program, method, "dependsOnGroups").cloned())
        .collect()
}

/// The values under `key` in the annotations of a method and of its class.
fn settings<'p>(program: &'p Program<'_>, method: MemberId, key: &'p str) -> impl Iterator<Item = &'p Name> {
    let annotations = program.member(method).annotations.iter().chain(&program.decl(method.class).annotations);
    annotations.flat_map(move |annotation| annotation.values_of(key)).map(|value| &value.text)
}
