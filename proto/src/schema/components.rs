//! The strongly connected components of a graph, by Kosaraju's algorithm without recursion.

/// Groups the nodes that reach each other. A group comes after every group that it reaches.
pub(super) fn find_components(edges: &[Vec<usize>]) -> Vec<Vec<usize>> {
    let mut reversed = vec![Vec::new(); edges.len()];
    for (node, targets) in edges.iter().enumerate() {
        targets
            .iter()
            .for_each(|&target| reversed[target].push(node));
    }
    let finish_order = search_depth_first(&reversed, 0..edges.len()).concat();
    search_depth_first(edges, finish_order.into_iter().rev())
}

/// Returns, for each root that is not yet visited, the nodes newly reached from it in postorder.
fn search_depth_first(edges: &[Vec<usize>], roots: impl Iterator<Item = usize>) -> Vec<Vec<usize>> {
    let mut is_visited = vec![false; edges.len()];
    let mut visit = |node: usize| {
        let is_new = !std::mem::replace(&mut is_visited[node], true);
        is_new.then(|| (node, edges[node].iter()))
    };
    let trees = roots.filter_map(|root| {
        let (mut stack, mut tree) = (vec![visit(root)?], Vec::new());
        while let Some((node, targets)) = stack.last_mut() {
            match targets.next() {
                Some(&target) => stack.extend(visit(target)),
                None => {
                    tree.push(*node);
                    stack.pop();
                }
            }
        }
        Some(tree)
    });
    trees.collect()
}
