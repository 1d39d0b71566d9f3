//! Merging content, patches, assets, and the generated schemas and types for them.

use std::sync::LazyLock;

use outrigger_proto::check::{Caller, CheckedCall, Declarations};
use outrigger_proto::content::{ContentSource, merge};
use outrigger_proto::schema::Flow;
use outrigger_proto::sdk::ModFiles;
use outrigger_proto::v1::ConflictKind;
use outrigger_proto::{Contract, v1};
use serde_json::{Value, json};

const SOURCE: &str = r#"syntax = "proto3";
import "outrigger/v1/options.proto";
option (outrigger.v1.game) = { id: "forge", version: "1.0.0", permissions: [{ id: "items", label: "Items" }] };
message Calls { oneof call {
  Item item = 1000 [(outrigger.v1.sdk) = {name: "items.register", setup_only: true, key: "item_id", permission: "items"}];
} }
message Rules { oneof rule { Stats hit = 1000 [(outrigger.v1.sdk) = {name: "hit", writable: ["max_damage"]}]; } }
message Item {
  string item_id = 1;
  Stats stats = 2;
  // Shown in the inventory.
  optional string icon = 3 [(outrigger.v1.bounds).asset = true];
  repeated string tags = 4;
  map<string, uint32> costs = 5;
  oneof effect { uint32 heal = 6; uint32 burn = 7; }
  Rarity rarity = 8;
}
message Stats { uint32 max_damage = 1 [(outrigger.v1.bounds).max = 999]; float weight = 2; }
enum Rarity { RARITY_UNSPECIFIED = 0; RARITY_RARE = 1; }"#;
const NAME: &str = "items.register";

static CONTRACT: LazyLock<Contract> =
    LazyLock::new(|| Contract::from_sources(&[("forge.proto", SOURCE)]).unwrap());

struct FakeFiles;

impl ModFiles for FakeFiles {
    fn read_file(&self, _: &str, _: usize) -> Result<Vec<u8>, String> {
        Err("does not exist".into())
    }

    fn get_asset_key(&self, path: &str, _: bool) -> Result<String, String> {
        match path {
            "axe.png" => Ok("pack/1234.png".into()),
            _ => Err("does not exist".into()),
        }
    }
}

/// A source, and its entries' payloads.
struct Source(ContentSource, Vec<bytes::Bytes>);

fn build_source(mod_id: &str, entries: &[Value], patches: &[Value]) -> Source {
    let declaration = CONTRACT.calls().get(NAME).unwrap();
    let mut source = Source(ContentSource::new(mod_id), Vec::new());
    for entry in entries {
        let payload = declaration
            .read_json(&entry.to_string(), Flow::ToMod)
            .unwrap()
            .payload;
        source.0.push_entry(declaration, payload.clone());
        source.1.push(payload);
    }
    for patch in patches {
        let patch = v1::ContentPatch {
            name: NAME.into(),
            patch: patch.to_string(),
        };
        source.0.push_patch(&CONTRACT, &patch).unwrap();
    }
    source
}

fn merge_to_json(sources: &[Source]) -> (Vec<Value>, Vec<v1::Conflict>) {
    let merged = merge(&Vec::from_iter(sources.iter().map(|it| &it.0)), |_, _| true);
    let schema = &CONTRACT.calls().get(NAME).unwrap().payload;
    let entries = merged.entries.iter().map(|entry| {
        let original = &sources[entry.source_index].1[entry.entry_index];
        let mut value =
            schema.json_value(entry.patched.as_ref().unwrap_or(original), Flow::FromMod);
        value["patchedBy"] = json!(entry.patched_by);
        value
    });
    (entries.collect(), merged.conflicts)
}

#[test]
fn patches_merge_field_by_field_after_all_entries() {
    let axe = json!({ "itemId": "axe", "stats": { "maxDamage": 5, "weight": 0.1 }, "icon": "a",
        "tags": ["old"], "costs": { "gold": 1, "wood": 2 }, "heal": 3 });
    let first = json!({ "itemId": "axe", "stats": { "maxDamage": 9 }, "icon": null, "burn": 1 });
    let second = json!({ "itemId": "axe", "tags": ["new"], "costs": { "gold": null, "iron": 4 } });
    let sources = [
        build_source("a", &[], &[first]),
        build_source("b", &[axe], &[second]),
    ];
    let expected = json!({ "itemId": "axe", "stats": { "maxDamage": 9, "weight": 0.1 }, "tags": ["new"],
        "costs": { "wood": 2, "iron": 4 }, "burn": 1, "rarity": null, "patchedBy": [0, 1] });
    assert_eq!(merge_to_json(&sources), (vec![expected], vec![]));
}

#[test]
fn conflicts_name_their_mods_and_the_later_mod_wins() {
    let item = |id: &str| json!({ "itemId": id, "rarity": "rare" });
    let damage = |id: &str, damage: u32| json!({ "itemId": id, "stats": { "maxDamage": damage } });
    let removal = json!({ "itemId": "bow", "$remove": true });
    let (entries, conflicts) = merge_to_json(&[
        build_source("", &[item("axe"), item("bow")], &[]),
        build_source("a", &[item("axe")], &[damage("axe", 1), removal]),
        build_source(
            "b",
            &[],
            &[damage("axe", 2), damage("bow", 2), damage("cat", 2)],
        ),
        build_source(
            "c",
            &[],
            &[
                damage("axe", 1000),
                json!({ "itemId": "axe", "rarity": null }),
            ],
        ),
    ]);
    assert_eq!(entries.len(), 1);
    assert_eq!(
        json!([entries[0]["stats"]["maxDamage"], entries[0]["patchedBy"]]),
        json!([2, [1, 2]])
    );
    let actual = conflicts.iter().map(|it| {
        (
            it.kind(),
            it.key.as_str(),
            it.field.as_str(),
            it.mods.join(","),
        )
    });
    let expected = [
        (ConflictKind::DuplicateKey, "axe", "", ",a"),
        (ConflictKind::PatchedTwice, "axe", "stats.maxDamage", "a,b"),
        (ConflictKind::MissingTarget, "bow", "", "a,b"),
        (ConflictKind::MissingTarget, "cat", "", "b"),
        (ConflictKind::SkippedPatch, "axe", "", "c"),
        (ConflictKind::SkippedPatch, "axe", "", "c"),
    ];
    assert_eq!(
        Vec::from_iter(actual),
        expected.map(|(kind, key, field, mods)| (kind, key, field, mods.to_owned()))
    );
    assert!(
        conflicts[4]
            .message
            .ends_with("stats.maxDamage: must be at most 999, got 1000")
    );
}

#[test]
fn a_mod_that_exhausts_its_patch_budget_affects_no_other() {
    // Each control character counts as six bytes, so a few patches reach the limit.
    let large = json!({ "itemId": "axe", "tags": ["\u{1}".repeat(1 << 20)] });
    let small = json!({ "itemId": "bow" });
    let invalid = json!({ "itemId": "axe", "stats": { "maxDamage": -1 } });
    let (entries, conflicts) = merge_to_json(&[
        build_source("", &[large, small], &[]),
        build_source("greedy", &[], &vec![invalid; 2000]),
        build_source("modest", &[], &[json!({ "itemId": "bow", "heal": 1 })]),
    ]);
    assert_eq!(conflicts.len(), 1000);
    assert!(
        conflicts[20].message.contains("already rewritten"),
        "{}",
        conflicts[20].message
    );
    assert_eq!(entries[1]["heal"], 1);
}

#[test]
fn patches_are_checked_and_their_assets_resolved() {
    let read_patch = |name: &str, patch: Value| {
        let argument = json!({ "name": name, "patch": patch }).to_string();
        CheckedCall::from_mod(&CONTRACT, "content.patch", &argument, &FakeFiles)
    };
    for (name, patch, expected) in [
        ("storage.set", json!({}), "it has no key option"),
        (NAME, json!([]), "must be a JSON object"),
        (NAME, json!({ "heal": 1 }), "itemId: must be the key"),
        (
            NAME,
            json!({ "itemId": "a", "stats": { "wieght": 1 } }),
            "stats.wieght: unknown field",
        ),
        (
            NAME,
            json!({ "itemId": "a", "icon": "bow.png" }),
            "icon: \"bow.png\" does not exist",
        ),
        (
            NAME,
            json!({ "itemId": "a", "$remove": 1 }),
            "$remove: must be true or false",
        ),
    ] {
        let error = read_patch(name, patch).unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
    }
    let call = read_patch(NAME, json!({ "itemId": "a", "icon": "axe.png" })).unwrap();
    let (_, argument) = CONTRACT.call_to_json(call.envelope()).unwrap();
    assert_eq!(argument["patch"]["icon"], "pack/1234.png");

    let mut caller = Caller {
        contract: CONTRACT.clone(),
        ..Caller::default()
    };
    let error = Declarations::default()
        .accept_in_setup(&caller, &call)
        .unwrap_err();
    assert!(
        error.problem.contains("\"permissions\": [\"items\"]"),
        "{error}"
    );
    caller.permissions.push("items".into());
    Declarations::default()
        .accept_in_setup(&caller, &call)
        .unwrap();
}

#[test]
fn an_entry_carries_its_asset_as_a_key() {
    let entry = json!({ "itemId": "a", "stats": { "maxDamage": 1, "weight": 1 }, "rarity": "rare", "icon": "axe.png" });
    let call = CheckedCall::from_mod(&CONTRACT, NAME, &entry.to_string(), &FakeFiles).unwrap();
    assert_eq!(
        CONTRACT.call_to_json(call.envelope()).unwrap().1["icon"],
        "pack/1234.png"
    );
}

#[test]
fn schemas_and_types_describe_content_and_rules() {
    let (whole, partial) = (
        CONTRACT.content_json_schema(NAME),
        CONTRACT.patch_json_schema(NAME),
    );
    let entry = &whole["definitions"]["entry"];
    assert_eq!(entry["required"], json!(["itemId", "stats", "rarity"]));
    assert_eq!(
        entry["properties"]["icon"]["description"],
        "Shown in the inventory."
    );
    assert_eq!(
        whole["definitions"]["Stats.Whole"]["properties"]["maxDamage"]["maximum"],
        999.0
    );
    assert_eq!(
        partial["definitions"]["entry"]["required"],
        json!(["itemId"])
    );
    assert_eq!(
        partial["definitions"]["Stats.Partial"]["required"],
        json!([])
    );

    let types = CONTRACT.typescript();
    assert!(
        types.contains(r#""hit": { argument: Stats; writable: "maxDamage" };"#),
        "{types}"
    );
    assert!(
        types.contains("$Patch<Item> & { itemId: string; $remove?: boolean }"),
        "{types}"
    );
}

#[test]
fn a_data_message_may_be_called_rules() {
    let source = SOURCE.replace("message Rules {", "message Rules { bool hardcore = 1; } //");
    let contract = Contract::from_sources(&[("forge.proto", &source)]).unwrap();
    assert_eq!(contract.rules().iter().len(), 0);
}

#[test]
fn writing_json_allocates_nothing() {
    let source = build_source(
        "",
        &[json!({ "stats": { "weight": 0.1 }, "costs": { "gold": 1 } })],
        &[],
    );
    let (schema, mut output) = (
        &CONTRACT.calls().get(NAME).unwrap().payload,
        Vec::with_capacity(1024),
    );
    let allocations = allocation_counter::measure(|| {
        serde_json::to_writer(&mut output, &schema.json(&source.1[0], Flow::ToMod)).unwrap();
    });
    assert_eq!(allocations.count_total, 0);
    assert!(
        String::from_utf8(output)
            .unwrap()
            .contains(r#""weight":0.1}"#)
    );
}
