//! The one vocabulary onto which `queries/` maps each grammar.

use std::sync::LazyLock;

use serde::de::IntoDeserializer;
use serde::de::value::{Error, StrDeserializer};
use serde::{Deserialize, Serialize};

/// A language whose sources are parsed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Language {
    Java,
    Groovy,
}

impl Language {
    pub fn of(path: &str) -> Option<Self> {
        match path.rsplit_once('.')?.1 {
            "java" => Some(Self::Java),
            "groovy" => Some(Self::Groovy),
            _ => None,
        }
    }

    pub fn grammar(self) -> tree_sitter::Language {
        match self {
            Self::Java => tree_sitter_java_orchard::LANGUAGE.into(),
            Self::Groovy => tree_sitter_groovy::LANGUAGE.into(),
        }
    }

    fn query(self) -> &'static str {
        match self {
            Self::Java => include_str!("../../queries/java.scm"),
            Self::Groovy => include_str!("../../queries/groovy.scm"),
        }
    }

    pub(super) fn vocabulary(self) -> &'static Vocabulary {
        static JAVA: LazyLock<Vocabulary> = LazyLock::new(|| Vocabulary::new(Language::Java));
        static GROOVY: LazyLock<Vocabulary> = LazyLock::new(|| Vocabulary::new(Language::Groovy));
        match self {
            Self::Java => &JAVA,
            Self::Groovy => &GROOVY,
        }
    }
}

/// What a syntax node means, whatever its grammar calls it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
#[rustfmt::skip]
pub(super) enum Role {
    /// A named node that no query lists.
    Other,
    /// A keyword or an operator.
    Token,
    /// Brackets and separators, whose meaning the tree's structure already shows.
    Punctuation,
    /// Stands for statements or members that are parsed apart. No finished tree has one.
    Hole,
    Comment, Package, Import, Module, Asterisk,
    Class, Interface, Enum, Record, AnnotationType, Members, Superclass, Interfaces, TypeList, TypeParameters, Throws,
    Method, Constructor, Field, EnumConstant, StaticBlock, Declarator, Variable, Resource, SpreadParameter,
    Modifiers, Annotation, AnnotationPair,
    TypeName, ScopedType, GenericType, ArrayType, WrappedType, UnionType, TypeArguments, Dimensions,
    Block, Local, Branch, ForEach, Labeled, Scope, Finally, Switch, SwitchArm, SwitchLabel, Return, Throw, Jump,
    Transparent,
    Identifier, QualifiedName, This, Super, FieldAccess, Call, ConstructorCall, New, NewArray, Elements, Index, Cast,
    TypeTest, Pattern, ClassLiteral, Lambda, MethodReference, Assignment, Update, Binary, Unary, Conditional,
    String, Character, Integer, Decimal, Boolean, Null,
    Trait, Closure, Interpolation, List, Map, Entry, Spread, Destructuring,
}

impl Role {
    pub fn declares_type(self) -> bool {
        matches!(self, Self::Class | Self::Interface | Self::Enum | Self::Record | Self::AnnotationType | Self::Trait)
    }

    pub fn is_type(self) -> bool {
        use Role::{ArrayType, GenericType, ScopedType, TypeName, UnionType, WrappedType};
        matches!(self, TypeName | ScopedType | GenericType | ArrayType | WrappedType | UnionType)
    }
}

/// The field under which a node hangs from its parent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
#[rustfmt::skip]
pub(super) enum Slot {
    None,
    Name, Type, Body, Value, Object, Field, Arguments, Parameters, Key, Element, Constructor,
    Left, Right, Operator, Condition, Consequence, Alternative, Init, Update, Alias, Index,
}

pub(super) struct Vocabulary {
    roles: Vec<Role>,
    slots: Vec<Slot>,
    /// Hashes of the kinds' names. Unlike their ids, these survive a new release of the grammar.
    kinds: Vec<u64>,
}

impl Vocabulary {
    /// Reads the query as a table. Compiling and running it would cost half as much again as parsing.
    fn new(language: Language) -> Self {
        let grammar = language.grammar();
        let listed: rustc_hash::FxHashMap<&str, Role> = [Language::Java, language]
            .into_iter()
            .flat_map(|language| language.query().lines())
            .filter_map(|line| line.strip_prefix('(')?.split_once(") @"))
            .map(|(kind, role)| (kind, by_name(role).expect("queries use known roles")))
            .collect();
        let name = |id: u16| grammar.node_kind_for_id(id).unwrap_or_default();
        let role = |id: u16| match name(id) {
            kind if grammar.node_kind_is_named(id) => listed.get(kind).copied().unwrap_or(Role::Other),
            "(" | ")" | "{" | "}" | "," | ";" | "." => Role::Punctuation,
            _ => Role::Token,
        };
        let ids = 0..grammar.node_kind_count() as u16;
        Self {
            roles: ids.clone().map(role).collect(),
            kinds: ids.map(|id| super::hash_text(name(id))).collect(),
            slots: (0..=grammar.field_count() as u16)
                .map(|id| grammar.field_name_for_id(id).and_then(by_name).unwrap_or(Slot::None))
                .collect(),
        }
    }

    pub fn role(&self, kind: u16) -> Role {
        self.roles.get(usize::from(kind)).copied().unwrap_or(Role::Other)
    }

    pub fn kind_hash(&self, kind: u16) -> u64 {
        self.kinds.get(usize::from(kind)).copied().unwrap_or(0)
    }

    pub fn slot(&self, field: Option<std::num::NonZeroU16>) -> Slot {
        self.slots[field.map_or(0, |id| usize::from(id.get()))]
    }
}

/// The variant of a plain enum that a table names.
pub(crate) fn by_name<'a, T: Deserialize<'a>>(name: &'a str) -> Option<T> {
    let deserializer: StrDeserializer<'_, Error> = name.into_deserializer();
    T::deserialize(deserializer).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_pattern_names_a_kind_of_its_grammar() {
        for language in [Language::Java, Language::Groovy] {
            tree_sitter::Query::new(&language.grammar(), language.query()).unwrap();
        }
    }
}
