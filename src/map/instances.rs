//! Finds the classes whose instances pass from one actor to another, wherever they are kept meanwhile.

use roaring::{MultiOps, RoaringBitmap};

use crate::graph::Key;
use crate::syntax::{DeclarationKind, Outline, Shape};

/// Who made and who used the instances of one class.
pub(super) struct Instances {
    pub class: Key,
    pub constructors: Vec<Key>,
    pub creators: RoaringBitmap,
    /// The actors that ran an instance's method but no constructor.
    pub borrowers: RoaringBitmap,
}

/// `actors` are by declaration and statement.
pub(super) fn instances(outline: &Outline, shape: &Shape, actors: &[Vec<Option<RoaringBitmap>>]) -> Vec<Instances> {
    let entrants = |at: usize| actors[at].first()?.as_ref();
    let types = (0..shape.declarations.len()).filter(|at| shape.declarations[*at].kind == DeclarationKind::Type);
    let of_type = |(own, decl): (usize, &crate::syntax::TypeDecl)| {
        let of_kind = |kind| {
            let members = decl.members.iter().zip(own + 1..).filter(|(member, _)| !member.is_static());
            members.map(|(_, at)| at).filter(move |at| shape.declarations[*at].kind == kind)
        };
        let creators = of_kind(DeclarationKind::Constructor).filter_map(entrants).union();
        Instances {
            class: Key::of(&shape.declarations[own]),
            constructors: of_kind(DeclarationKind::Constructor).map(|at| Key::of(&shape.declarations[at])).collect(),
            borrowers: of_kind(DeclarationKind::Method).filter_map(entrants).union() - &creators,
            creators,
        }
    };
    types.zip(&outline.types).map(of_type).filter(|instances| !instances.creators.is_empty()).collect()
}
