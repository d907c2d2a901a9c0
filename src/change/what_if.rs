//! The changes that editing some lines would make.

use std::ops::RangeInclusive;
use std::sync::Arc;

use super::declarations::{body_kind, change, header_kind, spots};
use super::{Change, Side, Spot, Version};
use crate::syntax::{Declaration, DeclarationKind};

/// Lines outside every declaration, such as imports, can rebind anything in the file.
pub fn at_lines(file: &Arc<Version>, lines: &RangeInclusive<u32>) -> Vec<Change> {
    let overlaps = |first: u32, last: u32| first <= *lines.end() && *lines.start() <= last;
    let before_types = file.shape.declarations.first().is_some_and(|first| *lines.start() < first.first_line);
    let mut changes = Vec::new();
    for spot in spots(std::slice::from_ref(file)) {
        let declaration = spot.declaration();
        let is_initializer = matches!(declaration.kind, DeclarationKind::StaticInit | DeclarationKind::InstanceInit);
        let header_end = declaration.statements.first().map_or(declaration.last_line, |body| body.first_line);
        if before_types || (!is_initializer && overlaps(declaration.first_line, header_end)) {
            let located = change(header_kind(declaration), &spot, (declaration.first_line, header_end));
            changes.push(Change { new: Some(spot.clone()), ..located });
        }
        if before_types || declaration.statements.is_empty() || !overlaps(declaration.first_line, declaration.last_line)
        {
            continue;
        }
        let mut places = Vec::new();
        innermost(declaration, 0, lines, &mut places);
        // Between statements, anything could be inserted.
        if places.is_empty() && !is_initializer {
            places.push(0);
        }
        for place in places {
            let side =
                Side { edited: place..place + 1 + declaration.statements[place as usize].nested, places: vec![place] };
            let spot = Spot { side, ..spot.clone() };
            changes.push(Change {
                is_in_body: true,
                new: Some(spot.clone()),
                ..change(body_kind(declaration), &spot, spot.lines())
            });
        }
    }
    changes
}

/// Adds the statements of `block` that have one of `lines` to themselves, and searches the others.
fn innermost(declaration: &Declaration, block: usize, lines: &RangeInclusive<u32>, places: &mut Vec<u32>) {
    for index in declaration.children(block) {
        let statement = &declaration.statements[index];
        let mut touched = statement.first_line.max(*lines.start())..=statement.last_line.min(*lines.end());
        let nested = || {
            declaration
                .children(index)
                .flat_map(|block| declaration.children(block))
                .map(|inner| &declaration.statements[inner])
        };
        let is_nested = |line: u32| {
            line != statement.first_line && nested().any(|inner| (inner.first_line..=inner.last_line).contains(&line))
        };
        if touched.is_empty() {
            continue;
        }
        if touched.all(is_nested) {
            declaration.children(index).for_each(|block| innermost(declaration, block, lines, places));
        } else {
            places.push(index as u32);
        }
    }
}
