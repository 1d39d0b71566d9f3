//! A plan's schematic: what is counted, what a player sees of it, and what is refused.

use std::collections::HashMap;
use std::io::Write;

use fastnbt::{LongArray, Value, nbt};
use flate2::Compression;
use flate2::write::GzEncoder;
use outrigger_host::v1;
use outrigger_progression::{Catalogue, Error, LOCAL_PLAYER, Report, parse_catalogue};
use serde_json::json;

use crate::fixture::{Game, OPERATOR, item};

/// Blocks are named in the file's order, x first and y last, with spaces between.
fn region([x, y, z]: [i32; 3], size: [i32; 3], blocks: &str) -> Value {
    let mut palette = vec!["air"];
    let states = Vec::from_iter(blocks.split(' ').map(|block| {
        palette.extend((!palette.contains(&block)).then_some(block));
        palette.iter().position(|it| *it == block).unwrap()
    }));
    let bits = (2..).find(|bits| palette.len() <= 1 << bits).unwrap();
    let mut longs = vec![0; (states.len() * bits).div_ceil(64)];
    for bit in 0..states.len() * bits {
        longs[bit / 64] |= ((states[bit / bits] >> (bit % bits)) as i64 & 1) << (bit % 64);
    }
    let state =
        |name| nbt!({ "Name": format!("minecraft:{name}"), "Properties": { "lit": "true" } });
    nbt!({
        "Position": { "x": x, "y": y, "z": z },
        "Size": { "x": size[0], "y": size[1], "z": size[2] },
        "BlockStatePalette": Vec::from_iter(palette.iter().map(state)),
        "BlockStates": LongArray::new(longs),
    })
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut file = GzEncoder::new(Vec::new(), Compression::fast());
    file.write_all(bytes).unwrap();
    file.finish().unwrap()
}

fn file(regions: impl IntoIterator<Item = Value>) -> Vec<u8> {
    let regions = (0..).map(|at: u32| format!("r{at}")).zip(regions);
    let root = nbt!({ "Version": 6, "Regions": regions.collect::<HashMap<_, _>>() });
    gzip(&fastnbt::to_bytes(&root).unwrap())
}

fn declaration(file: &[u8]) -> v1::CatalogueDeclaration {
    let entry = |(id, block)| json!({ "id": id, "category": "c", "name": id, "block": block });
    let entries = [("stone", "minecraft:stone"), ("gold", "Gold_Block")].map(entry);
    let plans = json!([{ "id": "hut", "name": "Hut" }]);
    let catalogue =
        json!({ "categories": [{ "id": "c", "name": "C" }], "entries": entries, "plans": plans });
    let mut declared = parse_catalogue(&catalogue.to_string()).unwrap();
    declared.plans[0].schematic = Some(file.to_vec());
    declared
}

fn game(file: &[u8]) -> Game {
    let (game, catalogue) = (Game::new(), Catalogue::new(&declaration(file)).unwrap());
    (game
        .progression
        .install("isle", "Isle", catalogue.into(), &[]))
    .unwrap();
    game.progression.set_operator(LOCAL_PLAYER, true).unwrap();
    game
}

/// A stone floor with a roof over its west end, and a region that extends backwards beside it.
fn hut(roof: &str) -> Vec<u8> {
    let main = format!("stone stone stone stone {roof} air glass cave_air");
    file([
        region([0, 0, 0], [2, 2, 2], &main),
        region([3, 0, 1], [-1, -1, -2], &format!("stone {roof}")),
    ])
}

fn materials(game: &Game, view: i32) -> String {
    let plan = game.player.get_plan(&v1::CodexItemRequest {
        view,
        ..item("hut")
    });
    let all = plan.unwrap().plan.unwrap().materials.into_iter();
    Vec::from_iter(all.map(|it| format!("{} {}", it.count, it.name))).join(", ")
}

#[test]
fn a_player_sees_discovered_materials_and_an_operator_all() {
    let game = game(&hut("gold_block"));
    assert_eq!(
        game.player.get_plan(&item("hut")),
        game.player.get_plan(&item("none"))
    );
    assert_eq!(
        materials(&game, OPERATOR),
        "5 stone, 2 gold, 1 minecraft:glass"
    );
    game.each(Report::GivePlan, "hut");
    assert_eq!(
        (materials(&game, 0), game.codex().discovered),
        (String::new(), 0)
    );
    game.discover("gold");
    assert_eq!(materials(&game, 0), "2 gold");
    let plans = game.player.list_plans(&Default::default()).unwrap().plans;
    assert_eq!(plans[0].size, Some(v1::PlanSize { x: 4, y: 2, z: 2 }));
}

#[test]
fn in_the_picture_an_undiscovered_block_is_air() {
    let [gilded, open] = ["gold_block", "air"].map(|roof| game(&hut(roof)));
    let picture = |game: &Game| game.player.get_plan_picture(&item("hut"));
    assert_eq!(picture(&gilded), Err(Error::NotFound("plan")));
    for game in [&gilded, &open] {
        game.each(Report::GivePlan, "hut");
        game.discover("stone");
    }
    assert_eq!(picture(&gilded), picture(&open));
    gilded.discover("gold");
    let picture = picture(&gilded).unwrap();
    assert_eq!(
        (picture.columns, picture.cells),
        (4, vec![2, 1, 0, 1, 1, 1, 0, 2])
    );
    assert_eq!(picture.heights, [1, 0, 0, 0, 0, 0, 0, 0]);
}

#[test]
fn a_wide_plan_is_drawn_smaller_and_indexes_may_span_longs() {
    let blocks = ["stone", "a", "b", "c", "gold_block"].repeat(200).join(" ");
    let game = game(&file([region([-7, 3, 9], [1000, 1, 1], &blocks)]));
    assert!(materials(&game, OPERATOR).ends_with("200 gold, 200 stone"));
    let request = v1::CodexItemRequest {
        view: OPERATOR,
        ..item("hut")
    };
    let picture = game.player.get_plan_picture(&request).unwrap();
    assert_eq!((picture.columns, picture.cells.len()), (125, 125));
}

#[test]
fn the_file_needs_the_plan_and_every_material_that_can_be_discovered() {
    let file = hut("gold_block");
    let game = game(&file);
    let download = |view| {
        game.player.download_plan(&v1::CodexItemRequest {
            view,
            ..item("hut")
        })
    };
    game.discover("stone");
    assert_eq!(download(0), Err(Error::NotFound("plan")));
    game.each(Report::GivePlan, "hut");
    assert_eq!(
        [0, OPERATOR].map(download),
        [const { Err(Error::PlanIncomplete) }; 2]
    );
    game.discover("gold");
    let given = download(0).unwrap();
    assert_eq!(
        (given.name.as_str(), given.content),
        ("hut.litematic", file)
    );
}

#[test]
fn a_damaged_or_enormous_schematic_is_refused_with_its_cause() {
    let whole = hut("air");
    let in_root = |tag: u8, payload: &[u8]| gzip(&[&[10, 0, 0, tag, 0, 0], payload, &[0]].concat());
    let Value::Compound(mut stray) = region([0; 3], [3, 1, 1], "a b c") else {
        unreachable!()
    };
    stray.insert("BlockStatePalette".into(), nbt!([{ "Name": "air" }]));
    let kinds = Vec::from_iter((0..5000).map(|at| format!("b{at}"))).join(" ");
    let faults = [
        (Vec::new(), "must be a Litematica file"),
        (b"not a schematic".to_vec(), "its gzip is damaged"),
        (whole[..whole.len() - 9].to_vec(), "its gzip is damaged"),
        (gzip(&[10, 0, 0, 0]), "missing field `Regions`"),
        (file([]), "must have a region"),
        (
            in_root(9, &[9, 0, 0, 0, 1].repeat(200_000)),
            "nested over 512",
        ),
        (in_root(9, &[0, 0, 0, 0, 9]), "list of type 'end'"),
        (
            in_root(12, &[0x7f, 0xff, 0xff, 0xff]),
            "its NBT does not fit",
        ),
        (
            file([region([0; 3], [999_999; 3], "stone")]),
            "\"r0\" it has fewer blocks",
        ),
        (
            file([region([i32::MIN; 3], [i32::MIN; 3], "stone")]),
            "at most 1000000 blocks a side",
        ),
        (file([Value::Compound(stray)]), "not in its palette"),
        (
            file([region([0; 3], [5000, 1, 1], &kinds)]),
            "at most 4096 kinds",
        ),
        (gzip(&[0; 1 << 20]).repeat(500), "at most 64 MiB"),
    ];
    for (file, cause) in faults {
        let refusal = Catalogue::new(&declaration(&file)).unwrap_err();
        assert_eq!(refusal.path, "plans[0].schematic");
        assert!(refusal.problem.contains(cause), "{refusal}");
    }
}

#[test]
fn no_damage_to_a_schematics_nbt_panics() {
    let nbt = nbt!({ "Regions": { "r": region([1, 2, 3], [2, -1, 2], "stone air a b") }, "More": [[1, 2]] });
    let (nbt, mut random) = (
        fastnbt::to_bytes(&nbt).unwrap(),
        fastrand::Rng::with_seed(1),
    );
    let mut accepted = 0;
    for _ in 0..1000 {
        let mut damaged = nbt.clone();
        damaged[random.usize(..nbt.len())] = [0, 0x80, 0xff, random.u8(..13)][random.usize(..4)];
        let file = gzip(&damaged);
        if let Ok(catalogue) = Catalogue::new(&declaration(&file)) {
            let schematic = catalogue.schematic(0).unwrap();
            schematic.top_view(&file, &Vec::from_iter(0..schematic.materials.len()));
            accepted += 1;
        }
    }
    assert!((1..1000).contains(&accepted));
}

#[test]
fn a_plan_has_materials_or_a_schematic_and_a_block_has_one_entry() {
    let refused = |edit: fn(&mut v1::CatalogueDeclaration)| {
        let mut declared = declaration(&hut("air"));
        edit(&mut declared);
        Catalogue::new(&declared).unwrap_err().path
    };
    assert_eq!(
        refused(|it| it.plans[0].schematic = None),
        "plans[0].materials"
    );
    let both = |it: &mut v1::CatalogueDeclaration| {
        it.plans[0].materials = vec![v1::Quantity {
            entry: "gold".into(),
            count: None,
        }];
    };
    assert_eq!(refused(both), "plans[0].materials");
    assert_eq!(
        refused(|it| it.entries[1].block = Some("stone".into())),
        "entries[1].block"
    );
}
