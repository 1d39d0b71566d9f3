//! Version ranges, and the resolver that the game and the sidecar share.

use std::collections::HashMap;

use outrigger_proto::mod_set::{Policy, resolve};
use outrigger_proto::v1::{BlockReason, ModInfo, ModRecord, ModRelation, RelationKind};
use outrigger_proto::version::{VersionRange, parse_version};

fn create_info(
    index: usize,
    relations: impl IntoIterator<Item = (RelationKind, usize)>,
) -> ModInfo {
    let to_relation = |(kind, other): (RelationKind, usize)| ModRelation {
        kind: kind.into(),
        mod_id: format!("m{other:06}"),
        range: "*".to_owned(),
        is_in_range: true,
    };
    ModInfo {
        id: format!("m{index:06}"),
        version: "1.0.0".to_owned(),
        relations: relations.into_iter().map(to_relation).collect(),
        ..ModInfo::default()
    }
}

#[test]
fn a_range_is_read_as_npm_reads_it_with_prereleases_included() {
    for (range, inside, outside) in [
        (
            "^7 || ^8",
            "7.0.0 8.9.0 8.0.0-rc.1",
            "6.9.9 9.0.0 9.0.0-rc.1",
        ),
        ("8.0.0 - 9.0.0", "8.0.0 9.0.0 8.5.0-beta", "7.9.9 9.0.1"),
        ("1 - 2.3", "1.0.0 2.3.9", "0.9.0 2.4.0"),
        ("*", "0.0.0-alpha 3.0.0-beta 3.0.0+7", ""),
        ("^1.2.0", "1.2.0 1.3.0-beta", "1.2.0-beta 2.0.0-beta"),
        (">=1.2 <2", "1.2.0-beta 1.9.9", "1.1.9 2.0.0-beta"),
        (" >= 1.2.0, < 2.0.0", "1.5.0", "1.1.9 2.0.0"),
        (">=1.2,<2", "1.5.0", "1.1.9 2.0.0"),
        ("1.2", "1.2.0 1.2.9", "1.3.0"),
        ("1.2.3", "1.2.3", "1.2.4"),
        ("~1.2.3 || 3.x", "1.2.9 3.4.0", "1.3.0 4.0.0"),
        ("^0.2", "0.2.5", "0.3.0"),
    ] {
        let parsed: VersionRange = range.parse().unwrap();
        for (versions, expected) in [(inside, true), (outside, false)] {
            for version in versions.split_whitespace() {
                let is_match = parsed.matches(&parse_version(version).unwrap());
                assert_eq!(is_match, expected, "{version} in {range}");
            }
        }
    }
    for range in [
        "one",
        "^1 or ^2",
        "^1 || latest",
        ">=",
        "1.2.3.4",
        "1 -",
        "^1 | ^2",
        "=>1",
    ] {
        assert!(range.parse::<VersionRange>().is_err(), "{range}");
    }
    for version in [
        "1.0",
        "v1.0.0",
        "01.0.0",
        "1.0.0beta",
        "1.0.0 x",
        "1.0.0+a/b",
        "1.0.0-",
        "1.0.0+",
    ] {
        assert_eq!(parse_version(version), None, "{version}");
    }
}

#[test]
fn every_active_mod_has_its_relations_met_whatever_the_order_of_the_list() {
    use RelationKind::{Conflict, Dependency, LoadAfter, OptionalDependency};
    for seed in 0..300 {
        let mut random = fastrand::Rng::with_seed(seed);
        let kinds = [
            Dependency,
            OptionalDependency,
            Conflict,
            LoadAfter,
            LoadAfter,
        ];
        let mut mods = Vec::from_iter((0..12).map(|index| {
            let relations =
                (0..random.usize(..3)).map(|_| (kinds[random.usize(..5)], random.usize(..13)));
            create_info(index, relations)
        }));
        let to_record = |info: &ModInfo| {
            let disabled = random.usize(..5) == 0;
            (
                info.id.clone(),
                ModRecord {
                    disabled,
                    ..ModRecord::default()
                },
            )
        };
        let records: HashMap<_, _> = mods.iter().map(to_record).collect();
        let mut load_order = Vec::from_iter(mods.iter().map(|it| it.id.clone()));
        random.shuffle(&mut load_order);
        load_order.truncate(6);
        let policy = Policy {
            load_order,
            ..Policy::default()
        };
        resolve(&mut mods, &policy, |id| records.get(id));

        // The game resolves the sidecar's list again, and must get the same one from any order.
        let mut resolved_again = mods.clone();
        random.shuffle(&mut resolved_again);
        resolve(&mut resolved_again, &policy, |id| records.get(id));
        assert_eq!(
            (resolved_again.len(), &resolved_again),
            (12, &mods),
            "seed {seed}"
        );

        mods.retain(|info| info.block.is_none() && !records[&info.id].disabled);
        for (index, info) in mods.iter().enumerate() {
            for relation in &info.relations {
                let other = mods.iter().position(|it| it.id == relation.mod_id);
                let is_met = match relation.kind() {
                    Dependency => other.is_some_and(|other| other < index),
                    Conflict => other.is_none(),
                    _ => other.is_none_or(|other| other < index),
                };
                assert!(is_met, "seed {seed}: {} has {relation:?}", info.id);
            }
        }
    }
}

/// Recursion would overflow the stack here, and a message that named every mod would take 1 GB.
#[test]
fn a_chain_and_a_cycle_of_10000_mods_are_resolved() {
    const COUNT: usize = 10_000;
    let create_link = |index| create_info(index, [(RelationKind::Dependency, (index + 1) % COUNT)]);
    let mut cycle = Vec::from_iter((0..COUNT).map(create_link));
    let mut chain = cycle.clone();
    chain[COUNT - 1].relations.clear();
    resolve(&mut chain, &Policy::default(), |_| None);
    assert!(chain.is_sorted_by(|a, b| a.id > b.id && a.block.is_none()));
    resolve(&mut cycle, &Policy::default(), |_| None);
    let blocks = cycle.iter().flat_map(|info| &info.block);
    let cyclic = blocks.filter(|it| it.reason() == BlockReason::Cycle && it.message.len() < 200);
    assert_eq!(cyclic.count(), COUNT);
}
