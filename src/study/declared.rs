//! Finds the declarations behind the graph's nodes.

use rustc_hash::FxHashMap;

use crate::graph::{Graph, Key, Kind};
use crate::resolve::{ClassId, MemberId, Program};

pub struct Declared<'p> {
    program: &'p Program<'p>,
    graph: &'p Graph<'p>,
    files: roaring::RoaringBitmap,
    found: FxHashMap<Key, (ClassId, Option<MemberId>)>,
}

impl<'p> Declared<'p> {
    /// `program` is that of the graph's tree.
    pub fn new(program: &'p Program<'p>, graph: &'p Graph<'p>) -> Self {
        Self { program, graph, files: Default::default(), found: FxHashMap::default() }
    }

    /// The class, and the member unless the node is an aspect of the class. `None` for what the head does not have.
    pub fn of(&mut self, key: Key) -> Option<(ClassId, Option<MemberId>)> {
        let key = key.declaration()?;
        let (file, _) = self.graph.home(key).filter(|(file, _)| self.graph.tree.has(*file))?;
        if self.files.insert(file) {
            for class in classes(self.program, file) {
                self.found.insert(class_node(self.program, class), (class, None));
                let members = self.program.members(class).map(|(member, _)| member);
                self.found.extend(members.map(|member| (member_node(self.program, member), (class, Some(member)))));
            }
        }
        self.found.get(&key).copied()
    }
}

pub fn classes(program: &Program<'_>, file: u32) -> impl Iterator<Item = ClassId> + use<> {
    (0..program.outline(file).types.len() as u32).map(move |index| ClassId { file, index })
}

pub fn class_node(program: &Program<'_>, class: ClassId) -> Key {
    Key::new(Kind::Type, program.class_key(class))
}

pub fn member_node(program: &Program<'_>, member: MemberId) -> Key {
    Key::new(Kind::Member, program.member_key(member))
}
