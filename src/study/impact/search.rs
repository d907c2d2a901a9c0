//! Walks the graph backward from the changes, through production code.
//!
//! In production any class may be live, so guards are ignored. Reflection would then lead everywhere; of it, only
//! what binds and renders data is followed.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::entries::{has_role, is_role};
use crate::graph::{Arrow, Graph, Key, Kind};
use crate::layout::Role;
use crate::resolve::{ClassId, MemberId, Resolver, property_name};
use crate::study::declared::{Declared, class_node, member_node};
use crate::syntax::{Flags, MemberDecl, MemberKind};

/// How a node leads to a change.
#[derive(Clone, Copy)]
pub struct Lead {
    /// A position among the comparison's changes.
    pub change: usize,
    /// The next node on the way; `None` at the change itself.
    pub next: Option<Key>,
    pub arrow: Option<Arrow>,
    /// What the step to `next` is, unless a plain use.
    pub via: &'static str,
    /// Whether the whole way consists of calls and uses that are written in the code.
    pub is_direct: bool,
}

pub struct Search<'p> {
    pub resolver: Resolver<'p>,
    pub declared: Declared<'p>,
    graph: &'p Graph<'p>,
    pub leads: FxHashMap<Key, Lead>,
    /// The members that were found, nearest first.
    pub members: Vec<(Key, MemberId)>,
    /// Members of filters, advice and the like, which may take part in any request.
    pub global: Vec<Key>,
    /// Direct leads are exhausted first, so that a node's lead is direct if any is.
    queues: [VecDeque<(Key, Lead)>; 2],
}

const DATA: &str = "data that a library binds, stores or renders";

fn is_property(decl: &MemberDecl) -> bool {
    let arity = usize::from(decl.name.starts_with("set"));
    let is_accessor = property_name(&decl.name).is_some() && decl.params.len() == arity;
    !decl.is_static() && (decl.kind == MemberKind::Field || (is_accessor && !decl.flags.has(Flags::ABSTRACT)))
}

impl<'p> Search<'p> {
    pub fn new(resolver: Resolver<'p>, graph: &'p Graph<'p>) -> Self {
        Self {
            declared: Declared::new(resolver.program, graph),
            resolver,
            graph,
            leads: FxHashMap::default(),
            members: Vec::new(),
            global: Vec::new(),
            queues: Default::default(),
        }
    }

    pub fn start(&mut self, key: Key, change: usize, is_direct: bool) {
        self.queues[usize::from(!is_direct)]
            .push_back((key, Lead { change, next: None, arrow: None, via: "", is_direct }));
    }

    /// Ends after `limit` nodes, and then gives the change whose leads were being followed.
    pub fn run(&mut self, limit: usize) -> Option<usize> {
        while let Some((key, lead)) = self.queues.iter_mut().find_map(VecDeque::pop_front) {
            if self.leads.contains_key(&key) {
                continue;
            } else if self.leads.len() >= limit {
                return Some(lead.change);
            }
            self.leads.insert(key, lead);
            let declared = self.declared.of(key);
            match declared {
                Some((_, Some(member))) if key.kind() == Kind::Member => self.member(key, member),
                Some((class, None)) if key.kind() == Kind::Type => {
                    self.add(key.with(Kind::Exposed), key, None, "", false);
                    self.whole_class(key, class, "its class");
                }
                _ => {}
            }
            for arrow in self.graph.incoming(key).filter(|arrow| arrow.edge.label.kind().is_followed()) {
                self.follow(arrow, declared.map(|(class, _)| class));
            }
        }
        None
    }

    fn add(&mut self, key: Key, next: Key, arrow: Option<Arrow>, via: &'static str, is_direct: bool) {
        if !self.leads.contains_key(&key) {
            let ahead = self.leads[&next];
            let lead = Lead { next: Some(next), arrow, via, is_direct: is_direct && ahead.is_direct, ..ahead };
            self.queues[usize::from(!lead.is_direct)].push_back((key, lead));
        }
    }

    fn follow(&mut self, arrow: Arrow, class: Option<ClassId>) {
        let (from, to, tree) = (arrow.edge.from, arrow.edge.to, self.graph.tree);
        if arrow.file.is_some_and(|file| tree.place(file).role == Role::Source { is_test: true }) {
            return;
        }
        let (via, is_direct) = match (from.kind(), to.kind()) {
            (Kind::Member, Kind::Member | Kind::Slot | Kind::Init | Kind::Generated | Kind::Text) => ("", true),
            (Kind::Member, Kind::Live | Kind::Named | Kind::Exposed | Kind::Literals) => ("", true),
            (Kind::Member, Kind::Write | Kind::RootWrite | Kind::Callers | Kind::State) => ("shared state", false),
            (Kind::Slot, Kind::Member) => ("a virtual call", true),
            (Kind::Init, Kind::Member | Kind::Init) => ("class initialization", false),
            (Kind::Generated, Kind::Member) => ("a generated member", false),
            (Kind::Named, Kind::Member) => ("a call on a value of unknown type", false),
            (Kind::Live, Kind::Member | Kind::Live) => ("a callback from a library", false),
            (Kind::Text, Kind::File | Kind::FileName) => ("a string", true),
            (Kind::Exposed, Kind::Exposed) if arrow.edge.guard == Key::ALWAYS => {
                return class.into_iter().for_each(|class| self.holder(from, to, class));
            }
            _ => return,
        };
        self.add(from, to, Some(arrow), via, is_direct);
    }

    fn member(&mut self, key: Key, member: MemberId) {
        let (program, class) = (self.resolver.program, member.class);
        if self.graph.tree.place(class.file).role == (Role::Source { is_test: true }) {
            return;
        }
        self.members.push((key, member));
        let decl = program.member(member);
        let (annotations, of_class) =
            (self.resolver.member_annotations(member), self.resolver.class_annotations(class));
        let is_constructor = matches!(decl.kind, MemberKind::Constructor | MemberKind::InstanceInit);
        let is_bean = has_role(&of_class, "bean");
        let supers = &program.decl(class).supers;
        if has_role(&of_class, "global") || supers.iter().any(|parent| is_role(parent.simple_name(), "global")) {
            self.global.push(key);
        }
        if is_bean && (is_constructor || has_role(&annotations, "setup")) {
            self.whole_class(key, class, "the creation of its bean");
        } else if !is_bean && self.leads[&key].is_direct && is_property(decl) {
            self.add(class_node(program, class).with(Kind::Exposed), key, None, DATA, false);
        }
        let is_handler = |annotations: &[_]| has_role(annotations, "spring");
        if decl.kind == MemberKind::Method && has_role(&annotations, "class") && !is_handler(&annotations) {
            for (other, _) in program.members(class) {
                if is_handler(&self.resolver.member_annotations(other)) {
                    self.add(member_node(program, other), key, None, "a method that runs with each request", true);
                }
            }
        }
    }

    fn whole_class(&mut self, key: Key, class: ClassId, via: &'static str) {
        let program = self.resolver.program;
        program.members(class).for_each(|(member, _)| self.add(member_node(program, member), key, None, via, false));
    }

    /// Goes from a class whose instances are data to the class `from`, which names it in a signature or extends it.
    fn holder(&mut self, from: Key, to: Key, data: ClassId) {
        let Some((holder, _)) = self.declared.of(from) else { return };
        let program = self.resolver.program;
        let mut is_data = self.resolver.ancestry(holder).contains(data);
        for (member, decl) in program.members(holder) {
            let (signature, mut names_it) = (self.resolver.signature(member), false);
            for ty in signature.params.iter().chain([&signature.result]) {
                ty.for_each_part(&mut |part| names_it |= part.class() == Some(data));
            }
            is_data |= names_it && is_property(decl);
            let annotations = if names_it { self.resolver.member_annotations(member) } else { continue };
            // Frameworks make the arguments of handlers, render their results, and implement repositories.
            let is_handler = ["spring", "jaxrs", "listener", "class"].iter().any(|role| has_role(&annotations, role));
            if is_handler || (decl.flags.has(Flags::ABSTRACT) && self.resolver.ancestry(holder).is_open()) {
                self.add(member_node(program, member), to, None, "", false);
            }
        }
        if is_data {
            self.add(from, to, None, "", false);
        }
    }

    /// The class and those subclasses that inherit or implement the method.
    pub fn owners(&mut self, method: MemberId) -> Vec<ClassId> {
        let program = self.resolver.program;
        let (mut owners, mut next) = (vec![method.class], 0);
        while let Some(&class) = owners.get(next) {
            next += 1;
            let below = self.graph.incoming(class_node(program, class).with(Kind::Mocked));
            for arrow in below.filter(|arrow| arrow.edge.from.kind() == Kind::Mocked) {
                let Some((heir, _)) = self.declared.of(arrow.edge.from) else { continue };
                let inherits = !owners.contains(&heir)
                    && crate::study::diff::is_production(self.graph.tree, heir.file)
                    && (program.member(method).flags.has(Flags::ABSTRACT)
                        || self.resolver.methods(heir, &program.member(method).name).contains(&method));
                owners.extend(inherits.then_some(heir));
            }
        }
        owners
    }
}
