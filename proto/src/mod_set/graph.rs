//! Sorts a directed graph and finds its cycles. Node `n` must come after each node in `edges[n]`.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// A message names at most this many nodes of a cycle.
const MAX_NAMED_NODES: usize = 8;

/// Sorts topologically, always taking the available node with the lowest rank. A node that is in a
/// cycle, or after one, is left out.
pub fn sort_topologically<R: Ord>(
    edges: &[Vec<usize>],
    get_rank: impl Fn(usize) -> R,
) -> Vec<usize> {
    let mut successors = vec![Vec::new(); edges.len()];
    for (node, predecessors) in edges.iter().enumerate() {
        (predecessors.iter()).for_each(|&it| successors[it].push(node));
    }
    let to_entry = |node| Reverse((get_rank(node), node));
    let mut pending_counts = Vec::from_iter(edges.iter().map(Vec::len));
    let roots = (0..edges.len()).filter(|&node| pending_counts[node] == 0);
    let (mut available, mut sorted) = (BinaryHeap::from_iter(roots.map(to_entry)), Vec::new());
    while let Some(Reverse((_, node))) = available.pop() {
        sorted.push(node);
        for &successor in &successors[node] {
            pending_counts[successor] -= 1;
            available.extend((pending_counts[successor] == 0).then(|| to_entry(successor)));
        }
    }
    sorted
}

/// Returns disjoint cycles, without whose nodes the graph has none. The search starts at each of
/// `roots` in turn, and takes linear time.
pub fn find_cycles(edges: &[Vec<usize>], roots: impl Iterator<Item = usize>) -> Vec<Vec<usize>> {
    #[derive(Clone, Copy)]
    enum Visit {
        New,
        OnPath(usize),
        Done,
    }
    let mut visits = vec![Visit::New; edges.len()];
    let mut unvisited_edges = Vec::from_iter(edges.iter().map(|it| it.iter().copied()));
    let (mut roots, mut path, mut cycles) = (roots.fuse(), Vec::<usize>::new(), Vec::new());
    loop {
        let next = match path.last() {
            Some(&node) => unvisited_edges[node].next(),
            None => roots.next(),
        };
        match next.map(|node| (node, visits[node])) {
            Some((node, Visit::New)) => {
                visits[node] = Visit::OnPath(path.len());
                path.push(node);
            }
            Some((_, Visit::OnPath(depth))) => {
                let cycle = path.split_off(depth);
                cycle.iter().for_each(|&it| visits[it] = Visit::Done);
                cycles.push(cycle);
            }
            Some((_, Visit::Done)) => {}
            None => match path.pop() {
                Some(node) => visits[node] = Visit::Done,
                None => return cycles,
            },
        }
    }
}

/// Formats a cycle as `a -> b -> a`.
pub fn format_cycle<'a>(cycle: &[usize], get_id: impl Fn(usize) -> &'a str) -> String {
    let mut ids = Vec::from_iter(cycle.iter().take(MAX_NAMED_NODES).map(|&it| get_id(it)));
    ids.extend((cycle.len() > MAX_NAMED_NODES).then_some("..."));
    ids.push(get_id(cycle[0]));
    ids.join(" -> ")
}
