//! Resolves annotations, and unfolds composed ones.

use super::libraries::Effects;
use super::names::{Resolver, Site};
use super::ty::{ClassId, MemberId, Ty};
use crate::syntax::Annotation;

/// An annotation on a declaration, written there or on one of its annotations.
pub struct Applied<'p> {
    pub annotation: &'p Annotation,
    pub ty: Ty,
    /// Where it is written, for the names in its values.
    pub site: Site,
}

impl<'p> Resolver<'p> {
    pub fn class_annotations(&mut self, class: ClassId) -> Vec<Applied<'p>> {
        self.unfold(Site::in_class(class), &self.program.decl(class).annotations)
    }

    pub fn member_annotations(&mut self, member: MemberId) -> Vec<Applied<'p>> {
        self.unfold(Site::in_class(member.class), &self.program.member(member).annotations)
    }

    fn unfold(&mut self, site: Site, written: &'p [Annotation]) -> Vec<Applied<'p>> {
        let mut apply = |site, annotation: &'p Annotation| Applied {
            annotation,
            ty: self.class_named(site, &annotation.name),
            site,
        };
        let mut applied: Vec<Applied<'p>> = written.iter().map(|annotation| apply(site, annotation)).collect();
        let mut next = 0;
        while let Some(current) = applied.get(next) {
            let is_new = !applied[..next].iter().any(|earlier| earlier.ty == current.ty);
            next += 1;
            if let Some(class) = current.ty.class().filter(|&class| is_new && self.program.is_own(class)) {
                for annotation in &self.program.decl(class).annotations {
                    let site = Site::in_class(class);
                    applied.push(Applied { annotation, ty: self.class_named(site, &annotation.name), site });
                }
            }
        }
        applied
    }

    /// Whether the class's qualified name starts with `prefix`, or may.
    pub fn is_named(&self, ty: &Ty, prefix: &str) -> bool {
        match ty {
            Ty::Class(class, _) => self.program.decl(*class).binary.starts_with(prefix),
            Ty::Foreign(foreign) => foreign.names.iter().any(|name| name.starts_with(prefix)),
            _ => false,
        }
    }

    /// What an annotation of that type makes libraries do. One with source here means nothing to them.
    pub fn annotation_effects(&self, ty: &Ty) -> Effects {
        match ty {
            Ty::Foreign(foreign) => Effects::of_foreign(foreign, ""),
            Ty::Class(class, _) if !self.program.is_own(*class) => Effects::of(&self.program.decl(*class).binary, ""),
            _ => Effects::default(),
        }
    }
}
