//! Decides which mods may start, and in which order they load. The sidecar runs it to start and
//! stop workers. The game runs it on the same list, so that a player's change applies in one step.

pub mod graph;
mod publisher;

use std::collections::{HashMap, VecDeque};

use self::graph::{find_cycles, format_cycle, sort_topologically};
use crate::v1::{
    BlockReason, Fault, FaultKind, ModBlock, ModInfo, ModRecord, ModRelation, ModState,
    RelationKind,
};

/// What the player and the game have chosen for all mods.
#[derive(Clone, Debug, Default)]
pub struct Policy {
    /// The player's order, as mod ids.
    pub load_order: Vec<String>,
    /// If not empty, only mods that one of these keys signed may start.
    pub trusted_keys: Vec<String>,
}

impl Policy {
    /// Whether the game runs mods that `key` signed. The empty key stands for no signature.
    pub fn is_trusted(&self, key: &str) -> bool {
        self.trusted_keys.is_empty() || self.trusted_keys.iter().any(|it| it == key)
    }
}

/// Sorts `mods` into load order and sets the `block` of each. Mods that neither a relation nor the
/// player orders go by id, so the result does not depend on the order of `mods`.
pub fn resolve<'a>(
    mods: &mut Vec<ModInfo>,
    policy: &Policy,
    get_record: impl Fn(&str) -> Option<&'a ModRecord>,
) {
    mods.sort_by(|a, b| a.id.cmp(&b.id));
    let records = Vec::from_iter(mods.iter().map(|info| get_record(&info.id)));
    let mut resolver = Resolver::new(mods, &records);
    resolver.add_blocks(|resolver, index| {
        let mut relations = mods[index].relations.iter();
        publisher::find_block(&mods[index], records[index], policy)
            .or_else(|| relations.find_map(|it| resolver.check_relation(it)))
    });
    resolver.block_cycles();
    let (order, blocks) = (resolver.sort(&policy.load_order), resolver.blocks);
    let mut unsorted = Vec::from_iter(mods.drain(..).zip(blocks).map(Some));
    for (mut info, block) in order.into_iter().filter_map(|index| unsorted[index].take()) {
        set_block(&mut info, block);
        mods.push(info);
    }
}

/// Sets `info.block`, and the state and the fault that show it. A mod that cannot be loaded keeps
/// its own.
pub fn set_block(info: &mut ModInfo, block: Option<ModBlock>) {
    match (&block, info.state()) {
        (_, ModState::Failed) => {}
        (Some(block), _) => {
            info.set_state(ModState::Blocked);
            info.fault = Some(Fault {
                kind: FaultKind::Manifest.into(),
                message: format!("{} is not started: it {}", info.id, block.message),
                ..Fault::default()
            });
        }
        (None, ModState::Blocked) => {
            info.set_state(ModState::Starting);
            info.fault = None;
        }
        (None, _) => {}
    }
    info.block = block;
}

/// `mods` is sorted by id, and each `Vec` is indexed like it.
struct Resolver<'a> {
    mods: &'a [ModInfo],
    indexes: HashMap<&'a str, usize>,
    is_enabled: Vec<bool>,
    dependents: Vec<Vec<(usize, &'a ModRelation)>>,
    blocks: Vec<Option<ModBlock>>,
}

impl<'a> Resolver<'a> {
    fn new(mods: &'a [ModInfo], records: &[Option<&ModRecord>]) -> Self {
        let indexes = HashMap::from_iter(mods.iter().map(|it| it.id.as_str()).zip(0..));
        let mut dependents = vec![Vec::new(); mods.len()];
        for (index, info) in mods.iter().enumerate() {
            for relation in &info.relations {
                let other: Option<&usize> = indexes.get(relation.mod_id.as_str());
                if let (RelationKind::Dependency, Some(&other)) = (relation.kind(), other) {
                    dependents[other].push((index, relation));
                }
            }
        }
        let is_enabled = |record: &Option<&ModRecord>| record.is_none_or(|it| !it.disabled);
        Self {
            mods,
            indexes,
            is_enabled: records.iter().map(is_enabled).collect(),
            dependents,
            blocks: vec![None; mods.len()],
        }
    }

    fn is_active(&self, index: usize) -> bool {
        self.is_enabled[index] && self.blocks[index].is_none()
    }

    /// Blocks each active mod for which `find_block` returns a block, and then its dependents.
    fn add_blocks(&mut self, mut find_block: impl FnMut(&Self, usize) -> Option<ModBlock>) {
        let mut queue = VecDeque::new();
        for index in 0..self.mods.len() {
            if self.is_active(index)
                && let Some(block) = find_block(self, index)
            {
                queue.push_back((index, format!("{} {}", self.mods[index].id, block.message)));
                self.blocks[index] = Some(block);
            }
        }
        while let Some((index, root_cause)) = queue.pop_front() {
            for &(dependent, relation) in &self.dependents[index] {
                if self.is_active(dependent) {
                    let cause = format!("which is not started, because {root_cause}");
                    let block = create_block(BlockReason::DependencyBlocked, relation, &cause);
                    self.blocks[dependent] = Some(block);
                    queue.push_back((dependent, root_cause.clone()));
                }
            }
        }
    }

    fn check_relation(&self, relation: &ModRelation) -> Option<ModBlock> {
        use RelationKind::{Conflict, Dependency, OptionalDependency};
        let other = self.indexes.get(relation.mod_id.as_str());
        let other = other.map(|&it| (self.is_enabled[it], self.mods[it].version.as_str()));
        let (reason, cause) = match (relation.kind(), other) {
            (Dependency, None) => (
                BlockReason::DependencyMissing,
                "which is missing; install it".to_owned(),
            ),
            (Dependency, Some((false, _))) => (
                BlockReason::DependencyDisabled,
                "which is disabled; enable it".to_owned(),
            ),
            // Its manifest is unusable, which the sidecar reports as the dependent's fault.
            (_, Some((_, ""))) => return None,
            (Dependency | OptionalDependency, Some((true, version))) if !relation.is_in_range => (
                BlockReason::DependencyVersion,
                format!("but {version} is installed; install a version that fits"),
            ),
            (Conflict, Some((true, version))) if relation.is_in_range => (
                BlockReason::Conflict,
                format!("and {version} is enabled; disable one of the two mods"),
            ),
            _ => return None,
        };
        Some(create_block(reason, relation, &cause))
    }

    fn block_cycles(&mut self) {
        let edges = self.list_edges();
        let mut blocks = HashMap::new();
        let roots = 0..self.mods.len();
        for cycle in find_cycles(&edges, roots.filter(|&it| self.is_active(it))) {
            let path = format_cycle(&cycle, |index| &self.mods[index].id);
            for (&index, &next) in cycle.iter().zip(cycle.iter().cycle().skip(1)) {
                let block = ModBlock {
                    reason: BlockReason::Cycle.into(),
                    message: format!(
                        "is in a cycle of mods that each load after the next, {path}; disable one of them"
                    ),
                    other_mod_id: self.mods[next].id.clone(),
                };
                blocks.insert(index, block);
            }
        }
        self.add_blocks(|_, index| blocks.remove(&index));
    }

    /// An active mod has no edge to an inactive one, so a disabled mod changes no player's mod set.
    fn list_edges(&self) -> Vec<Vec<usize>> {
        let list_predecessors = |(index, info): (usize, &ModInfo)| {
            (info.relations.iter())
                .filter(|relation| relation.kind() != RelationKind::Conflict)
                .filter_map(|relation| self.indexes.get(relation.mod_id.as_str()).copied())
                .filter(|&other| self.is_active(other) || !self.is_active(index))
                .collect()
        };
        self.mods
            .iter()
            .enumerate()
            .map(list_predecessors)
            .collect()
    }

    fn sort(&self, load_order: &[String]) -> Vec<usize> {
        let mut ranks = vec![usize::MAX; self.mods.len()];
        for (rank, id) in load_order.iter().enumerate() {
            if let Some(&index) = self.indexes.get(id.as_str()) {
                ranks[index] = rank;
            }
        }
        // Only inactive mods can be in a cycle now. They are sorted by rank alone.
        let mut edges = self.list_edges();
        for index in find_cycles(&edges, 0..self.mods.len()).concat() {
            edges[index].clear();
        }
        sort_topologically(&edges, |index| ranks[index])
    }
}

fn create_block(reason: BlockReason, relation: &ModRelation, cause: &str) -> ModBlock {
    let verb = match relation.kind() {
        RelationKind::Conflict => "conflicts with",
        RelationKind::OptionalDependency => "works only with",
        _ => "needs",
    };
    ModBlock {
        reason: reason.into(),
        message: format!("{verb} {} {}, {cause}", relation.mod_id, relation.range),
        other_mod_id: relation.mod_id.clone(),
    }
}
