//! A contract's choice of kits: what reflection describes, and kits from imported files.

use outrigger_proto::Contract;
use prost_reflect::DescriptorPool;

const GAME: &str = r#"syntax = "proto3";
package farm;
import "outrigger/v1/options.proto";
import "tide.proto";
option (outrigger.v1.game) = { id: "farm", version: "1.0.0", kits: ["tide"] };
message Events { oneof event { Events.Dawn dawn = 1000 [(outrigger.v1.sdk).name = "dawn"]; } message Dawn {} }"#;
const TIDE: &str = r#"syntax = "proto3";
package tide;
import "outrigger/v1/options.proto";
message Events { oneof event { Level rose = 2000 [(outrigger.v1.sdk).name = "tide.rose"]; } }
message Level {}"#;

fn compile_contract(game: &str, kit: &str) -> Result<Contract, String> {
    Contract::from_sources(&[("farm.proto", game), ("tide.proto", kit)])
        .map_err(|it| it.to_string())
}

fn describe_kits(kits: &[&str]) -> DescriptorPool {
    let kits = kits.iter().map(ToString::to_string).collect();
    let contract = Contract::default()
        .amended(|info| info.kits = kits)
        .unwrap();
    DescriptorPool::decode(contract.reflection().as_slice()).unwrap()
}

#[test]
fn reflection_describes_only_the_chosen_kits() {
    for kits in [
        &[][..],
        &["rhythm"],
        &["progression"],
        &["rhythm", "progression"],
    ] {
        let pool = describe_kits(kits);
        for (kit, name) in [
            ("rhythm", "ChartsPage"),
            ("rhythm", "ImportRequest"),
            ("progression", "CodexPage"),
        ] {
            let message = pool.get_message_by_name(&format!("outrigger.v1.{name}"));
            assert_eq!(
                message.is_some(),
                kits.contains(&kit),
                "{name} with {kits:?}"
            );
        }
        let game = pool.get_service_by_name("outrigger.v1.Game").unwrap();
        assert_eq!(
            game.methods().any(|it| it.name() == "Select"),
            kits.contains(&"rhythm")
        );
    }
}

#[test]
fn pruning_preserves_the_comment_and_the_oneof_of_each_field() {
    let (pruned, complete) = (
        describe_kits(&[]),
        describe_kits(&["rhythm", "progression"]),
    );
    let describe_field = |field: prost_reflect::FieldDescriptor| {
        let file = field.parent_file();
        let comments = file.file_descriptor_proto().source_code_info.iter();
        let mut locations = comments.flat_map(|it| &it.location);
        let location = locations.find(|it| it.path == field.path());
        let oneof = field.containing_oneof().map(|it| it.name().to_owned());
        (location.and_then(|it| it.leading_comments.clone()), oneof)
    };
    let mut comment_count = 0;
    for message in pruned
        .all_messages()
        .filter(|it| it.package_name() == "outrigger.v1")
    {
        let original = complete.get_message_by_name(message.full_name()).unwrap();
        for field in message.fields() {
            let expected = describe_field(original.get_field(field.number()).unwrap());
            comment_count += usize::from(expected.0.is_some());
            assert_eq!(describe_field(field), expected, "{}", message.name());
        }
    }
    assert!(comment_count > 100, "{comment_count}");
}

#[test]
fn an_imported_package_is_a_kit() {
    let contract = Contract::from_wire(&compile_contract(GAME, TIDE).unwrap().to_wire()).unwrap();
    let get_kit = |name| contract.events().get(name).unwrap().sdk.kit.as_str();
    assert_eq!((get_kit("tide.rose"), get_kit("dawn")), ("tide", ""));
}

#[test]
fn a_kit_that_is_missing_unlisted_or_in_conflict_is_an_error() {
    for (game, kit, expected) in [
        (
            GAME.replace(r#"["tide"]"#, r#"["tides"]"#),
            TIDE.to_owned(),
            r#"unknown kit "tides"; did you mean "tide"?"#,
        ),
        (
            GAME.replace(r#"["tide"]"#, "[]"),
            TIDE.to_owned(),
            r#"add "tide" to the game's kits"#,
        ),
        (
            GAME.to_owned(),
            TIDE.replace("2000", "1000"),
            r#"has number 1000, which "tide.rose" has too"#,
        ),
        (
            GAME.to_owned(),
            TIDE.replace("tide.rose", "dawn"),
            r#"has the same name, "dawn""#,
        ),
    ] {
        let error = compile_contract(&game, &kit).unwrap_err();
        assert!(error.contains(expected), "{error}");
    }
}
