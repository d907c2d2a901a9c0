//! All classes of one tree, decoded and resolved only as far as they are asked for.

use std::sync::OnceLock;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::hierarchy::Ancestry;
use super::ty::{self, ClassId, MemberId, Ty};
use super::{jdk, lookups};
use crate::syntax::{MemberDecl, Name, Outline, Primitive, TypeDecl, hash_text, member_id};

/// The files of one tree, numbered from 0.
pub trait Sources: Sync {
    fn file_count(&self) -> usize;
    fn outline(&self, file: u32) -> Outline;
    /// The top-level classes with that [`TypeDecl::id`].
    fn classes_named(&self, key: u64) -> SmallVec<ClassId, 2>;
    /// How near `used` is on the class path of `user`; lower is nearer, and the path breaks ties.
    fn distance(&self, user: u32, used: u32) -> (u32, &str);
    /// Whether the project's settings make the tests of a class share one instance of it.
    fn shares_test_instances(&self) -> bool;
}

pub struct Program<'s> {
    pub(super) sources: &'s dyn Sources,
    source_count: u32,
    /// The sources, then the rows of the JDK table.
    files: Vec<OnceLock<Box<FileInfo>>>,
    pub(super) known: KnownClasses,
}

pub(super) struct KnownClasses {
    pub object: ClassId,
    pub string: ClassId,
    pub class: ClassId,
    pub iterable: ClassId,
    pub wrappers: Vec<(ClassId, Primitive)>,
}

pub(super) struct FileInfo {
    pub outline: Outline,
    pub classes: Vec<ClassInfo>,
    /// Named inner classes, by name.
    pub inner: FxHashMap<Name, SmallVec<u32, 1>>,
}

pub(super) struct ClassInfo {
    pub id: u64,
    /// A hash of its simple name, under which files note that they depend on it.
    pub simple_name: u64,
    pub parents: OnceLock<Vec<Ty>>,
    pub ancestry: OnceLock<Ancestry>,
    pub members: OnceLock<MemberTable>,
    pub functional_method: OnceLock<Option<MemberId>>,
    pub is_shared: OnceLock<bool>,
}

pub(super) struct MemberTable {
    /// Hashes of the names, each with a position, sorted.
    by_name: Vec<(u64, u32)>,
    selectors: Vec<u64>,
    pub signatures: Vec<OnceLock<Signature>>,
}

pub struct Signature {
    pub params: Vec<Ty>,
    /// A field's type or a method's result.
    pub result: Ty,
    /// The member's own type variables.
    pub(super) vars: SmallVec<u64, 2>,
}

impl Drop for Program<'_> {
    /// A whole project's declarations are a million small allocations.
    fn drop(&mut self) {
        let decoded: Vec<_> = self.files.iter_mut().filter_map(OnceLock::take).collect();
        decoded.into_par_iter().with_min_len(256).for_each(drop);
    }
}

impl<'s> Program<'s> {
    pub fn new(sources: &'s dyn Sources) -> Self {
        let source_count = sources.file_count() as u32;
        let known = |name| ClassId { file: source_count + jdk::find(name).expect("in the JDK table") as u32, index: 0 };
        Self {
            sources,
            source_count,
            files: std::iter::repeat_with(OnceLock::new).take(sources.file_count() + jdk::class_count()).collect(),
            known: KnownClasses {
                object: known("java.lang.Object"),
                string: known("java.lang.String"),
                class: known("java.lang.Class"),
                iterable: known("java.lang.Iterable"),
                wrappers: ty::wrappers().map(|(name, primitive)| (known(name), primitive)).collect(),
            },
        }
    }

    pub(super) fn file(&self, file: u32) -> &FileInfo {
        self.files[file as usize].get_or_init(|| {
            let outline = match file.checked_sub(self.source_count) {
                Some(row) => jdk::outline(row as usize),
                None => self.sources.outline(file),
            };
            let mut inner: FxHashMap<Name, SmallVec<u32, 1>> = FxHashMap::default();
            for (index, decl) in outline.types.iter().enumerate().filter(|(_, decl)| !decl.name.is_empty()) {
                inner.entry(decl.name.clone()).or_default().push(index as u32);
            }
            let class = |decl: &TypeDecl| ClassInfo {
                id: decl.id(),
                simple_name: hash_text(&decl.name),
                parents: OnceLock::new(),
                ancestry: OnceLock::new(),
                members: OnceLock::new(),
                functional_method: OnceLock::new(),
                is_shared: OnceLock::new(),
            };
            Box::new(FileInfo { classes: outline.types.iter().map(class).collect(), inner, outline })
        })
    }

    pub fn outline(&self, file: u32) -> &Outline {
        &self.file(file).outline
    }

    pub fn decl(&self, class: ClassId) -> &TypeDecl {
        &self.outline(class.file).types[class.index as usize]
    }

    pub fn member(&self, member: MemberId) -> &MemberDecl {
        &self.decl(member.class).members[member.index as usize]
    }

    pub fn members(&self, class: ClassId) -> impl Iterator<Item = (MemberId, &MemberDecl)> {
        self.note_all_members(class);
        (0..).map(move |index| MemberId { class, index }).zip(&self.decl(class).members)
    }

    pub(super) fn note_all_members(&self, class: ClassId) {
        if self.is_own(class) {
            lookups::note(lookups::all_members_of(self.info(class).simple_name));
        }
    }

    pub(super) fn info(&self, class: ClassId) -> &ClassInfo {
        &self.file(class.file).classes[class.index as usize]
    }

    pub(super) fn member_table(&self, class: ClassId) -> &MemberTable {
        self.info(class).members.get_or_init(|| {
            let members = &self.decl(class).members;
            let mut by_name: Vec<_> = members.iter().map(|member| hash_text(&member.name)).zip(0..).collect();
            by_name.sort_unstable();
            MemberTable {
                by_name,
                selectors: members.iter().map(MemberDecl::selector).collect(),
                signatures: members.iter().map(|_| OnceLock::new()).collect(),
            }
        })
    }

    /// The members that `class` itself declares under `name`.
    pub fn declared(&self, class: ClassId, name: &str) -> impl Iterator<Item = MemberId> + use<'_> {
        let (by_name, name) = (&self.member_table(class).by_name, hash_text(name));
        if self.is_own(class) {
            lookups::note(lookups::members_named(name));
        }
        let from = by_name[by_name.partition_point(|(other, _)| *other < name)..].iter();
        from.take_while(move |(other, _)| *other == name).map(move |&(_, index)| MemberId { class, index })
    }

    /// The id of the class's entry in its file's shape.
    pub fn class_key(&self, class: ClassId) -> u64 {
        self.info(class).id
    }

    /// The id of the member's entry in its file's shape.
    pub fn member_key(&self, member: MemberId) -> u64 {
        member_id(self.class_key(member.class), self.selector(member))
    }

    pub fn selector(&self, member: MemberId) -> u64 {
        self.member_table(member.class).selectors[member.index as usize]
    }

    /// Whether the class has source in the repository.
    pub fn is_own(&self, class: ClassId) -> bool {
        class.file < self.source_count
    }

    pub fn outer(&self, class: ClassId) -> Option<ClassId> {
        self.decl(class).outer.map(|index| ClassId { index, ..class })
    }

    /// `class` and the classes around it, innermost first.
    pub fn enclosing(&self, class: ClassId) -> impl Iterator<Item = ClassId> {
        std::iter::successors(Some(class), |&class| self.outer(class))
    }

    /// The top-level class of that name which `user` sees.
    pub(super) fn top_level(&self, user: u32, qualified: &str) -> Option<ClassId> {
        let own =
            if user < self.source_count { self.sources.classes_named(hash_text(qualified)) } else { SmallVec::new() };
        let nearest = match own[..] {
            [only] => Some(only),
            _ => own.into_iter().min_by_key(|class| self.sources.distance(user, class.file)),
        };
        nearest.or_else(|| {
            let row = jdk::find(qualified).filter(|&row| user >= self.source_count || jdk::is_public(row))?;
            Some(self.jdk_class(row))
        })
    }

    pub(super) fn jdk_class(&self, row: usize) -> ClassId {
        ClassId { file: self.source_count + row as u32, index: 0 }
    }

    pub fn string(&self) -> Ty {
        Ty::of(self.known.string)
    }

    pub fn is_object(&self, class: ClassId) -> bool {
        class == self.known.object
    }

    /// `T`, for a `Class<T>`.
    pub fn class_argument<'t>(&self, ty: &'t Ty) -> Option<&'t Ty> {
        (ty.class() == Some(self.known.class)).then(|| ty.args().first().unwrap_or(&Ty::Unknown))
    }

    pub(super) fn boxed(&self, ty: Ty) -> Ty {
        match ty {
            Ty::Primitive(primitive) => Ty::of(self.known.wrappers[primitive as usize].0),
            other => other,
        }
    }

    pub(super) fn unboxed(&self, ty: &Ty) -> Option<Primitive> {
        match ty.bound() {
            Ty::Primitive(primitive) => Some(*primitive),
            Ty::Class(class, _) => {
                self.known.wrappers.iter().find(|(wrapper, _)| wrapper == class).map(|found| found.1)
            }
            _ => None,
        }
    }
}
