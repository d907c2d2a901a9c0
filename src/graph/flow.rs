//! The fixpoint that finds which tests reach which nodes, with sets of tests as bitsets.
//!
//! Tests are taken [`LANES`] at a time. That keeps a node's set in two cache lines, leaves most of the graph
//! untouched for most batches, and lets batches run in parallel.

use petgraph::Directed;
use petgraph::algo::TarjanScc;
use petgraph::csr::Csr;
use petgraph::visit::DfsPostOrder;
use rayon::prelude::*;
use roaring::RoaringBitmap;

pub const LANES: u32 = 1024;
const WORDS: usize = LANES as usize / 64;
pub type Bits = [u64; WORDS];
pub const NONE: u32 = u32::MAX;

/// Lanes that reach both `from` and `guard` reach `to`. The guard may be [`NONE`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rule {
    pub from: u32,
    pub to: u32,
    pub guard: u32,
}

/// Lists of items by a dense key.
struct Buckets<T> {
    starts: Vec<u32>,
    items: Vec<T>,
}

impl<T: Copy + Default> Buckets<T> {
    fn new(keys: usize, pairs: impl Iterator<Item = (u32, T)> + Clone) -> Self {
        let mut starts = vec![0u32; keys + 2];
        pairs.clone().for_each(|(key, _)| starts[key as usize + 2] += 1);
        (1..starts.len()).for_each(|at| starts[at] += starts[at - 1]);
        let mut items = vec![T::default(); starts[keys + 1] as usize];
        for (key, item) in pairs {
            let next = &mut starts[key as usize + 1];
            items[*next as usize] = item;
            *next += 1;
        }
        Self { starts, items }
    }

    #[inline(always)]
    fn of(&self, key: u32) -> &[T] {
        &self.items[self.starts[key as usize] as usize..self.starts[key as usize + 1] as usize]
    }
}

/// Positions of `keys` in ascending order of key, and where each key's run starts.
pub(super) fn order_by(key_count: usize, keys: impl Iterator<Item = u32> + Clone) -> (Vec<u32>, Vec<u32>) {
    let Buckets { mut starts, items } = Buckets::new(key_count, keys.zip(0u32..));
    starts.pop();
    (items, starts)
}

/// Each rule under both of its inputs, as its target and its other input.
fn triggers(node_count: usize, rules: &[Rule]) -> Buckets<(u32, u32)> {
    let by_guard = rules.iter().filter(|rule| rule.guard != NONE).map(|rule| (rule.guard, (rule.to, rule.from)));
    Buckets::new(node_count, rules.iter().map(|rule| (rule.from, (rule.to, rule.guard))).chain(by_guard))
}

/// The rules that can fire, with nodes that always have the same lanes merged into one group.
pub struct Network {
    /// Each node's group, or [`NONE`] if nothing reaches it. Groups are numbered in the direction of flow.
    pub groups: Vec<u32>,
    group_count: usize,
    triggers: Buckets<(u32, u32)>,
}

impl Network {
    pub fn new(node_count: usize, rules: Vec<Rule>, starts: impl Iterator<Item = u32>) -> Self {
        let all = triggers(node_count, &rules);
        // Nodes are renumbered as they are found, which drops the unreachable and puts neighbours together.
        let (mut found, mut numbers) = (Vec::new(), vec![NONE; node_count]);
        let roots: Vec<u32> = starts.collect();
        let mut stack = roots.clone();
        while let Some(node) = stack.pop() {
            if numbers[node as usize] == NONE {
                numbers[node as usize] = found.len() as u32;
                found.push(node);
                let fires = |&&(to, other): &&(u32, u32)| {
                    numbers[to as usize] == NONE && (other == NONE || numbers[other as usize] != NONE)
                };
                stack.extend(all.of(node).iter().filter(fires).map(|(to, _)| to));
            }
        }
        drop(all);
        let live = renumbered(rules, &numbers);
        let mut components = vec![0; found.len()];
        let mut count = 0;
        let unguarded = live.iter().filter(|rule| rule.guard == NONE).map(|rule| (rule.from, rule.to));
        TarjanScc::new().run(&csr(found.len(), unguarded), |component| {
            component.iter().for_each(|&node| components[node as usize] = count);
            count += 1;
        });
        let merged = renumbered(live, &components);
        let (chains, count) =
            chains(count, &merged, roots.iter().map(|root| components[numbers[*root as usize] as usize]));
        components.iter_mut().for_each(|component| *component = chains[*component as usize]);
        let merged = renumbered(merged, &chains);
        let ranks = flow_order(count as usize, &merged);
        let group = |number: &u32| if *number == NONE { NONE } else { ranks[components[*number as usize] as usize] };
        Self {
            groups: numbers.iter().map(group).collect(),
            group_count: count as usize,
            triggers: triggers(count as usize, &renumbered(merged, &ranks)),
        }
    }

    /// Solves each batch of lanes. `start` places a batch's lanes, and `finish` reads its result.
    pub fn solve<R: Send>(
        &self,
        lane_count: u32,
        start: impl Fn(u32, &mut Batch) + Sync,
        finish: impl Fn(&Batch) -> R + Sync,
    ) -> Vec<R> {
        let batches = lane_count.div_ceil(LANES);
        let next = std::sync::atomic::AtomicU32::new(0);
        let take = || Some(next.fetch_add(1, std::sync::atomic::Ordering::Relaxed)).filter(|index| *index < batches);
        let workers = (rayon::current_num_threads() as u32).min(batches);
        let work = |_| {
            let mut batch = Batch::new(self.group_count);
            let solve = |index: u32| {
                batch.clear();
                start(index * LANES, &mut batch);
                self.propagate(&mut batch);
                (index, finish(&batch))
            };
            std::iter::from_fn(take).map(solve).collect::<Vec<_>>()
        };
        let mut results: Vec<(u32, R)> = (0..workers).into_par_iter().flat_map_iter(work).collect();
        results.sort_by_key(|(index, _)| *index);
        results.into_iter().map(|(_, result)| result).collect()
    }

    fn propagate(&self, batch: &mut Batch) {
        #[cfg(target_arch = "x86_64")]
        if is_x86_feature_detected!("avx2") {
            #[target_feature(enable = "avx2")]
            fn with_avx2(network: &Network, batch: &mut Batch) {
                network.sweep(batch);
            }
            // SAFETY: the processor has just been found to have the feature.
            return unsafe { with_avx2(self, batch) };
        }
        self.sweep(batch);
    }

    #[inline(always)]
    fn sweep(&self, batch: &mut Batch) {
        while batch.pending.iter().any(|word| *word != 0) {
            for word in 0..batch.pending.len() {
                while batch.pending[word] != 0 {
                    let group = word as u32 * 64 + batch.pending[word].trailing_zeros();
                    batch.pending[word] &= batch.pending[word] - 1;
                    let bits = batch.sets[group as usize];
                    for &(to, other) in self.triggers.of(group) {
                        if other == NONE {
                            batch.add(to, &bits);
                        } else if batch.is_reached(other) {
                            let guard = batch.sets[other as usize];
                            batch.add_common(to, &bits, &guard);
                        }
                    }
                }
            }
        }
    }
}

/// The rules among nodes that have a new number, without loops and repeats.
fn renumbered(mut rules: Vec<Rule>, numbers: &[u32]) -> Vec<Rule> {
    let renumber = |rule: &Rule| {
        let number = |node: u32| Some(numbers[node as usize]).filter(|number| *number != NONE);
        let (from, to) = (number(rule.from)?, number(rule.to)?);
        let guard = if rule.guard == NONE { NONE } else { number(rule.guard)? };
        (from != to && guard != to).then_some(Rule { from, to, guard: if guard == from { NONE } else { guard } })
    };
    rules.retain_mut(|rule| renumber(rule).map(|renumbered| *rule = renumbered).is_some());
    rules.par_sort_unstable_by_key(|rule| ((u64::from(rule.from) << 32) | u64::from(rule.to), rule.guard));
    rules.dedup();
    rules
}

/// Merges each node into the one that is its only source, since they are reached by the same lanes. Gives the new
/// numbers and their count. Unguarded rules must lead from higher numbers to lower, as Tarjan's algorithm leaves them.
fn chains(node_count: u32, rules: &[Rule], starts: impl Iterator<Item = u32>) -> (Vec<u32>, u32) {
    let sources = Buckets::new(
        node_count as usize,
        rules.iter().map(|rule| (rule.to, if rule.guard == NONE { rule.from } else { NONE })),
    );
    let mut is_start = vec![false; node_count as usize];
    starts.for_each(|start| is_start[start as usize] = true);
    let (mut numbers, mut count) = (vec![NONE; node_count as usize], 0);
    for node in (0..node_count).rev() {
        let mut merged = sources.of(node).iter().map(|source| numbers.get(*source as usize).copied().unwrap_or(NONE));
        let only = merged
            .next()
            .filter(|first| *first != NONE && !is_start[node as usize] && merged.all(|other| other == *first));
        numbers[node as usize] = only.unwrap_or(count);
        count += u32::from(only.is_none());
    }
    (numbers, count)
}

/// `edges` must be sorted.
fn csr(node_count: usize, edges: impl Iterator<Item = (u32, u32)>) -> Csr<(), (), Directed> {
    let mut edges: Vec<(u32, u32)> = edges.collect();
    edges.dedup();
    let mut graph = Csr::from_sorted_edges(&edges).expect("the rules are sorted");
    while graph.node_count() < node_count {
        graph.add_node(());
    }
    graph
}

/// Ranks the nodes so that as few rules as possible lead backwards, since each of those costs another sweep.
fn flow_order(node_count: usize, rules: &[Rule]) -> Vec<u32> {
    let graph = csr(node_count, rules.iter().map(|rule| (rule.from, rule.to)));
    let (mut ranks, mut next) = (vec![NONE; node_count], node_count as u32);
    let mut search = DfsPostOrder::empty(&graph);
    for root in 0..node_count as u32 {
        search.move_to(root);
        while let Some(node) = search.next(&graph) {
            next -= 1;
            ranks[node as usize] = next;
        }
    }
    ranks
}

/// The sets of one batch of lanes, by group.
pub struct Batch {
    sets: Vec<Bits>,
    reached: Vec<u64>,
    pending: Vec<u64>,
}

impl Batch {
    fn new(group_count: usize) -> Self {
        let words = vec![0; group_count.div_ceil(64)];
        Self { sets: vec![Bits::default(); group_count], reached: words.clone(), pending: words }
    }

    fn clear(&mut self) {
        for group in ones(&self.reached) {
            self.sets[group as usize] = Bits::default();
        }
        self.reached.fill(0);
    }

    #[inline(always)]
    fn is_reached(&self, group: u32) -> bool {
        self.reached[group as usize / 64] & (1 << (group % 64)) != 0
    }

    #[inline(always)]
    pub fn add(&mut self, group: u32, bits: &Bits) {
        self.add_common(group, bits, &[u64::MAX; WORDS]);
    }

    #[inline(always)]
    fn add_common(&mut self, group: u32, first: &Bits, second: &Bits) {
        let set = &mut self.sets[group as usize];
        let mut added = 0;
        for at in 0..WORDS {
            let more = first[at] & second[at];
            added |= more & !set[at];
            set[at] |= more;
        }
        if added != 0 {
            self.pending[group as usize / 64] |= 1 << (group % 64);
            self.reached[group as usize / 64] |= 1 << (group % 64);
        }
    }

    /// The groups that some lane reaches, in order.
    pub fn reached(&self) -> impl Iterator<Item = (u32, &Bits)> {
        ones(&self.reached).map(|group| (group, &self.sets[group as usize]))
    }
}

pub fn ones(words: &[u64]) -> impl Iterator<Item = u32> + '_ {
    words.iter().zip((0..).step_by(64)).flat_map(|(&word, first): (&u64, u32)| {
        let rests = std::iter::successors(Some(word).filter(|word| *word != 0), |rest| {
            Some(rest & (rest - 1)).filter(|rest| *rest != 0)
        });
        rests.map(move |rest| first + rest.trailing_zeros())
    })
}

/// The bits of those `lanes` that belong to one batch.
pub fn bits_of(lanes: impl Iterator<Item = u32>) -> Bits {
    let mut bits = Bits::default();
    lanes.for_each(|lane| bits[(lane % LANES / 64) as usize] |= 1 << (lane % 64));
    bits
}

/// Joins batches, given in order with their first lanes.
pub fn joined<'a>(batches: impl Iterator<Item = (u32, &'a Bits)>) -> RoaringBitmap {
    let lanes = batches.flat_map(|(first, bits)| ones(bits).map(move |lane| first + lane));
    RoaringBitmap::from_sorted_iter(lanes).expect("batches come in order")
}

/// The lanes that reach each of the `wanted` nodes.
pub fn solve(
    node_count: usize,
    rules: Vec<Rule>,
    starts: &[(u32, RoaringBitmap)],
    wanted: &[u32],
) -> Vec<RoaringBitmap> {
    let network = Network::new(node_count, rules, starts.iter().map(|(node, _)| *node));
    let lane_count = starts.iter().filter_map(|(_, lanes)| lanes.max()).max().map_or(0, |last| last + 1);
    let start = |first: u32, batch: &mut Batch| {
        for (node, lanes) in starts {
            batch.add(network.groups[*node as usize], &bits_of(lanes.range(first..first + LANES)));
        }
    };
    let read = |batch: &Batch| -> Vec<(u32, Bits)> {
        let groups = wanted.iter().map(|node| network.groups[*node as usize]).zip(0..);
        groups
            .filter(|(group, _)| *group != NONE && batch.is_reached(*group))
            .map(|(group, at)| (at, batch.sets[group as usize]))
            .collect()
    };
    let batches = network.solve(lane_count, start, read);
    let join = |at: u32| {
        let own = batches.iter().zip((0..).step_by(LANES as usize));
        joined(
            own.filter_map(|(sets, first)| Some((first, &sets[sets.binary_search_by_key(&at, |(at, _)| *at).ok()?].1))),
        )
    };
    (0..wanted.len() as u32).into_par_iter().map(join).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_guard_opens_an_edge_only_for_its_own_lanes() {
        let rule = |from, to, guard| Rule { from, to, guard };
        // 2 and 3 form a cycle, and 4 is behind a guard that only lane 1100 gains, late.
        let rules =
            [rule(0, 2, NONE), rule(1, 2, NONE), rule(2, 3, NONE), rule(3, 2, NONE), rule(1, 5, 3), rule(3, 4, 5)];
        let starts = [(0, RoaringBitmap::from([1, 1099])), (1, RoaringBitmap::from([1100]))];
        let reached = solve(7, rules.to_vec(), &starts, &[3, 4, 6]);
        assert_eq!(reached, [RoaringBitmap::from([1, 1099, 1100]), RoaringBitmap::from([1100]), RoaringBitmap::new()]);
    }
}
