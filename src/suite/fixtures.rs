//! The members that a test framework uses on behalf of a test, although no code calls them.

use super::discovery::{is_from_framework, is_specification, is_test_method};
use crate::resolve::{Applied, ClassId, Effect, MemberId, Resolver, Ty};
use crate::syntax::{MemberKind, TypeKind};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fixture {
    /// Runs or is read for each test.
    Each(MemberId),
    /// Runs once for several tests, or before its test starts.
    Once(MemberId),
    /// Runs once for all classes.
    Suite(MemberId),
    /// A class whose instances the framework makes from strings or constants.
    Converted(ClassId),
    /// A library that is not understood takes part in running the class.
    Container,
}

pub(super) fn of_class(resolver: &mut Resolver<'_>, ancestors: &[ClassId]) -> Vec<Fixture> {
    let program = resolver.program;
    let mut fixtures = Vec::new();
    for &ancestor in ancestors {
        if is_specification(resolver, ancestor) {
            fixtures.extend(
                ["setup", "cleanup"].iter().flat_map(|name| program.declared(ancestor, name)).map(Fixture::Each),
            );
            fixtures.extend(
                ["setupSpec", "cleanupSpec"]
                    .iter()
                    .flat_map(|name| program.declared(ancestor, name))
                    .map(Fixture::Once),
            );
        }
        for applied in resolver.class_annotations(ancestor) {
            fixtures.extend(container(resolver, &applied));
            fixtures.extend(named_members(resolver, ancestors[0], &applied));
        }
        for (member, decl) in program.members(ancestor).filter(|(_, decl)| !decl.annotations.is_empty()) {
            if is_test_method(resolver, member) {
                continue;
            }
            for applied in resolver.member_annotations(member) {
                let (name, effects) = (applied.annotation.simple_name(), resolver.annotation_effects(&applied.ty));
                fixtures.extend(container(resolver, &applied));
                if ["BeforeSuite", "AfterSuite", "BeforeTest", "AfterTest", "BeforeGroups"].contains(&name) {
                    fixtures.push(Fixture::Suite(member));
                }
                if name != "DataProvider" && (is_from_framework(resolver, &applied) || !effects.is_inert()) {
                    let is_once = decl.is_static() || name.ends_with("All") || name.ends_with("Class");
                    fixtures.push(if is_once { Fixture::Once(member) } else { Fixture::Each(member) });
                }
            }
        }
    }
    fixtures
}

pub(super) fn of_test(resolver: &mut Resolver<'_>, class: ClassId, method: MemberId) -> Vec<Fixture> {
    let (program, decl) = (resolver.program, resolver.program.member(method));
    let mut fixtures = Vec::new();
    let mut converts = false;
    for applied in resolver.member_annotations(method) {
        let name = applied.annotation.simple_name();
        fixtures.extend(container(resolver, &applied));
        fixtures.extend(named_members(resolver, class, &applied));
        converts |= ["ValueSource", "CsvSource", "CsvFileSource"].contains(&name);
        if (name.ends_with("Source") || name == "Parameters") && applied.annotation.values.is_empty() {
            // Without a name, the provider is named after the test.
            let is_provider = |name: &str| {
                name == decl.name
                    || name.strip_prefix("parametersFor").is_some_and(|rest| rest.eq_ignore_ascii_case(&decl.name))
            };
            fixtures.extend(
                members_around(resolver, class, &is_provider)
                    .into_iter()
                    .filter(|other| *other != method)
                    .map(Fixture::Once),
            );
        }
    }
    let params = resolver.signature(method).params.iter().filter_map(Ty::class).filter(|param| program.is_own(*param));
    fixtures
        .extend(params.filter(|param| converts || program.decl(*param).kind == TypeKind::Enum).map(Fixture::Converted));
    fixtures
}

/// An unknown annotation, or a runner or extension from an unknown library.
fn container(resolver: &mut Resolver<'_>, applied: &Applied<'_>) -> Option<Fixture> {
    let takes_class = ["RunWith", "ExtendWith"].contains(&applied.annotation.simple_name());
    let named = applied.annotation.values.iter().filter(|_| takes_class);
    let mut types = vec![applied.ty.clone()];
    types.extend(named.map(|value| resolver.class_named(applied.site, &value.text)));
    types.iter().any(|ty| resolver.annotation_effects(ty).has(Effect::Exposes)).then_some(Fixture::Container)
}

/// The members that the strings of an annotation name, as in `@MethodSource("shop.Samples#carts")`.
fn named_members(resolver: &mut Resolver<'_>, class: ClassId, applied: &Applied<'_>) -> Vec<Fixture> {
    let name = applied.annotation.simple_name();
    let is_reference = |key: &str| {
        matches!(key, "dataProvider" | "method")
            || (key == "value"
                && ["MethodSource", "MethodFactory", "FieldSource", "EnabledIf", "DisabledIf", "UseDataProvider"]
                    .iter()
                    .any(|end| name.ends_with(end)))
    };
    let provider_class = applied
        .annotation
        .values
        .iter()
        .find(|value| ["dataProviderClass", "source", "location"].contains(&value.key.as_str()));
    let provider_class = provider_class.and_then(|value| resolver.class_named(applied.site, &value.text).class());
    let mut found = Vec::new();
    for value in applied.annotation.values.iter().filter(|value| is_reference(&value.key)) {
        let (owner, member) = value.text.split_once('#').unwrap_or(("", &value.text));
        let owner = match owner {
            "" => Some(provider_class.unwrap_or(class)),
            owner => resolver.qualified(applied.site.file, &owner.replace('$', ".")).class(),
        };
        // A constant or an expression may name any of them.
        let member = member.split('(').next().unwrap_or(member).trim();
        let is_named = |name: &str| !value.is_string || name == member;
        found.extend(owner.map(|owner| members_around(resolver, owner, &is_named)).unwrap_or_default());
    }
    found.into_iter().map(Fixture::Once).collect()
}

/// The members of `class`, its supertypes and the classes around it with a wanted name, or provider's name.
fn members_around(resolver: &mut Resolver<'_>, class: ClassId, is_wanted: &dyn Fn(&str) -> bool) -> Vec<MemberId> {
    let program = resolver.program;
    let classes: Vec<ClassId> = program.enclosing(class).flat_map(|class| resolver.ancestry(class).ids()).collect();
    let members = classes.into_iter().filter(|class| program.is_own(*class)).flat_map(|class| program.members(class));
    let wanted = members.filter(|(_, decl)| {
        let mut given_names = decl.annotations.iter().flat_map(|annotation| annotation.values_of("name"));
        matches!(decl.kind, MemberKind::Method | MemberKind::Field)
            && (is_wanted(&decl.name) || given_names.any(|value| is_wanted(&value.text)))
    });
    wanted.map(|(member, _)| member).filter(|member| !is_test_method(resolver, *member)).collect()
}
