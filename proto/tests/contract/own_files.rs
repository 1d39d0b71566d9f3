//! A game's own contract as a file: what loads, and what is refused by file, line and remedy.

use outrigger_proto::{Contract, v1};

use crate::samples::farm;

const HEAD: &str = "syntax = \"proto3\";\npackage arena;\nimport \"outrigger/v1/options.proto\";\n";
const GAME: &str = "option (outrigger.v1.game) = { id: \"arena\", version: \"1.0.0\" };\n";

fn compile(text: &str) -> Result<Contract, String> {
    Contract::from_sources(&[("arena.proto", text)]).map_err(|error| error.to_string())
}

/// A contract whose sixth line is `fields`, inside the oneof of `group`.
fn with_entries(group: &str, fields: &str) -> String {
    let fields = fields.replace("SDK", "(outrigger.v1.sdk)");
    format!("{HEAD}{GAME}message A {{}} message {group} {{ oneof it {{\n{fields}\n}} }}")
}

/// A contract whose sixth line is `types`, of which `A` is an event.
fn with_types(types: &str) -> String {
    let events = "message Events { oneof it { A a = 1000 [(outrigger.v1.sdk).name = \"a\"]; } }";
    let types = types.replace("BOUNDS", "(outrigger.v1.bounds)");
    format!("{HEAD}{GAME}{events}\n{types}")
}

#[test]
fn a_bad_contract_is_refused_with_its_line_and_remedy() {
    let nested = (0..40).map(|n| format!("message M{n} {{ M{} m = 1; }}", n + 1));
    let doubling = (0..20).map(|n| format!("message M{n} {{ M{0} a = 1; M{0} b = 2; }}", n + 1));
    let chain =
        |links: String, last| format!("message A {{ M0 m = 1; }} {links} message M{last} {{}}");
    let wide: String = (1..=257).map(|n| format!("bool f{n} = {n};")).collect();
    #[rustfmt::skip]
    let cases = [
        (with_types("message A { int32 a = 1 }"), 6, "expected ';'"),
        (with_types("message A { Missing a = 1; }"), 6, "'Missing' is not defined"),
        (with_types("message A { int32 a = 1; int32 b = 1; }"), 6, "already used"),
        (with_types("import \"absent.proto\"; message A {}"), 6, "put it beside the contract"),
        (with_types("import \"../up.proto\"; message A {}"), 6, "invalid"),
        (with_types("import \"outrigger/v1/events.proto\"; message A {}"), 6, "only outrigger/v1/options.proto"),
        (with_types("message A { string a = 1 [BOUNDS.max = 3]; }"), 6, "min, max and above are for numbers; remove it"),
        (with_types("message A { int32 a = 1 [BOUNDS = {min: 3, max: 2}]; }"), 6, "lower bound above its upper"),
        (with_types("message A { uint32 a = 1 [BOUNDS.default = -1]; }"), 6, "has a default that must be from 0"),
        (with_types("message A { int32 a = 1 [BOUNDS.mx = 3]; }"), 6, "mx"),
        (with_types("message A { int32 a = 1 [json_name = \"a-b\"]; }"), 6, "give it a json_name"),
        (with_types("message A { E e = 1; } enum E { E_ONE = 0; ONE = 1; }"), 6, "rename one"),
        (with_types("message A {} message Event { A a = 1 [(outrigger.v1.sdk).name = \"b\"]; }"), 6, "called Events, Calls, Hooks or Rules"),
        (with_types(&chain(nested.collect(), 40)), 6, "over 32 levels deep; flatten them"),
        (with_types(&chain(doubling.collect(), 20)), 6, "mark its inner messages optional"),
        (with_types(&format!("message A {{ {wide} }}")), 6, "over 256 fields; split it"),
        (with_types(&"message A {".repeat(50_000)), 6, "over 32 levels deep"),
        (with_types(&format!("// {}", "x".repeat(1 << 20))), 1, "1048576 bytes"),
        (with_entries("Events", r#"A a = 3 [SDK.name = "a"];"#), 6, "use 1000 or more"),
        (with_entries("Events", r#"int32 a = 1000 [SDK.name = "a"];"#), 6, "put its value in a message"),
        (with_entries("Events", "A a = 1000;"), 6, "needs a name"),
        (with_entries("Events", r#"A a = 1000 [SDK.name = "a b"];"#), 6, "needs a name"),
        (with_entries("Events", r#"} A a = 1000 [SDK.name = "a"]; oneof c { A b = 1001;"#).replace("oneof it {\n}", "\n"), 6, "in one oneof"),
        (with_entries("Events", r#"A a = 1000 [SDK.name = "a"]; A b = 1001 [SDK.name = "a"];"#), 6, "same name, \"a\", as field a"),
        (with_entries("Events", r#"A a = 1000 [SDK.name = "storage.saved"];"#), 6, "Outrigger's \"storage.saved\"; rename it"),
        (with_entries("Events", r#"A storage_saved = 1000 [SDK.name = "a"];"#), 6, "rename the field"),
        (with_entries("Events", r#"A a = 1000 [SDK = {name: "a", answer: "A"}];"#), 6, "answer, which has no meaning"),
        (with_entries("Events", r#"A a = 1000 [SDK = {name: "a", ends: "b"}];"#), 6, "no retained event"),
        (with_entries("Calls", r#"A a = 1000 [SDK.name = "a"]; A b = 1001 [SDK.name = "a.b"];"#), 6, "cannot hold others"),
        (with_entries("Calls", r#"A a = 1000 [SDK.name = "then"];"#), 6, "rename it"),
        (with_entries("Calls", r#"A a = 1000 [SDK = {name: "a", droppable: true}];"#), 6, "droppable, which has no meaning"),
        (with_entries("Calls", r#"A a = 1000 [SDK = {name: "a", setup_only: true, answer: "A"}];"#), 6, "beside answer"),
        (with_entries("Calls", r#"A a = 1000 [SDK = {name: "a", permission: "camera"}];"#), 6, "to the game's permissions"),
        (with_entries("Calls", r#"A a = 1000 [SDK = {name: "a", answer: "arena.AA"}];"#), 6, "did you mean \"arena.A\"?"),
        (with_entries("Hooks", r#"A a = 1000 [SDK.name = "a"];"#), 6, "a hook with no answer"),
        (with_entries("Calls", r#"A a = 1000 [SDK = {name: "a", key: "id"}];"#), 6, "without setup_only"),
        (with_entries("Calls", r#"A a = 1000 [SDK = {name: "a", setup_only: true, key: "id"}];"#), 6, "key option with an unknown field"),
        (with_entries("Calls", r#"B b = 1000 [SDK = {name: "a", setup_only: true, key: "id"}];"#) + "message B { int32 id = 1; }", 6, "name a string field"),
        (with_entries("Rules", r#"A a = 1000 [SDK.name = "a"];"#), 6, "add writable"),
        (with_entries("Rules", r#"B b = 1000 [SDK = {name: "a", writable: ["a"]}];"#) + "message B { A a = 1; }", 6, "can set only a single"),
        (with_entries("Hooks", r#"A a = 1000 [SDK = {name: "a", answer: "A", budget_ms: 60001}];"#), 6, "use at most 60000"),
        (with_entries("Events", r#"A a = 1000 [SDK = {name: "a", budget_ms: 5}];"#), 6, "budget_ms, which has no meaning"),
        (with_types("message A { bytes a = 1 [BOUNDS.asset = true]; }"), 6, "asset is for strings"),
        (HEAD.to_owned(), 1, "add option (outrigger.v1.game)"),
        (String::new(), 1, "add option (outrigger.v1.game)"),
        (format!("syntax = \"proto3\";\n{GAME}"), 2, "import \"outrigger/v1/options.proto\""),
        (with_types("message A { optional group B = 1 {} }").replace("proto3", "proto2"), 6, "use a nested message"),
        (with_types("message A {}").replace("syntax = \"proto3\"", "edition = \"2023\""), 1, "replace this line with syntax = \"proto3\""),
        (with_types("message A {}").replace("package arena", "package outrigger.v1"), 2, "name the package after the game"),
        (with_types("message A {}").replace("id: \"arena\"", "id: \"My Game\""), 4, "id: must be 1 to 64 lower-case"),
        (with_types("message A {}").replace("1.0.0", "1.0"), 4, "must be like \"1.2.0\""),
        (with_types("message A {}").replace("id:", "kits: [\"rythm\"], id:"), 4, "did you mean \"rhythm\"?"),
        (with_types("message A {}").replace("id:", "tabs: [\"a\", \"a\"], id:"), 4, "is there already"),
    ];
    let wrong: Vec<String> = (cases.iter())
        .filter_map(|(text, line, expected)| {
            let error = compile(text)
                .err()
                .unwrap_or_else(|| "it was accepted".into());
            let is_right =
                error.starts_with(&format!("arena.proto:{line}:")) && error.contains(expected);
            (!is_right).then(|| format!("expected {expected:?} on line {line}, got: {error}"))
        })
        .collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn a_contract_loads_as_editors_save_it() {
    let clean = with_types("// It isn't {{{ closed\nmessage A { string a = 1 [json_name = 'b']; }");
    for ending in ["\r\n", "\r"] {
        let saved = format!("\u{feff}{}", clean.replace('\n', ending));
        assert_eq!(compile(&saved).unwrap(), compile(&clean).unwrap());
    }
    let missing = Contract::load("absent.proto").unwrap_err().to_string();
    assert!(missing.starts_with("absent.proto: "), "{missing}");
}

#[test]
fn no_damage_to_a_contract_panics() {
    let (whole, mut random) = (farm().to_wire(), fastrand::Rng::with_seed(13));
    let words: Vec<&str> = whole.files[0].text.split(' ').collect();
    let accepted = (0..150).filter(|_| {
        let (mut wire, mut changed) = (whole.clone(), words.clone());
        changed[random.usize(..words.len())] = words[random.usize(..words.len())];
        wire.files[0].text = changed.join(" ");
        let contract = Contract::from_wire(&wire);
        contract.is_ok_and(|it| !it.typescript().is_empty() && !it.reflection().is_empty())
    });
    assert!((1..150).contains(&accepted.count()));
}

#[test]
fn a_game_has_the_core_its_kits_and_its_own() {
    let contract = Contract::from_wire(&farm().to_wire()).unwrap();
    assert_eq!(contract, farm());
    assert!(contract.calls().get("storage.set").is_some());
    assert!(contract.events().get("play.start").unwrap().is_own());
    assert_eq!(Vec::from_iter(contract.permissions()), ["stage", "weather"]);
    assert_eq!(
        contract
            .calls()
            .named("progression.award")
            .unwrap_err()
            .to_string(),
        "the call \"progression.award\" needs the progression kit, which farm 2.1.0 lacks"
    );
    let choose = |kit: &'static str| move |info: &mut v1::GameInfo| info.kits.push(kit.into());
    let wider = contract.amended(choose("progression")).unwrap();
    assert!(wider.calls().get("progression.award").is_some());
    let clash = contract.amended(choose("rhythm")).unwrap_err().to_string();
    assert!(clash.contains("Outrigger's \"play.start\""), "{clash}");
}

#[test]
fn reflection_shows_the_games_fields_on_outriggers_messages() {
    let pool = prost_reflect::DescriptorPool::decode(farm().reflection().as_slice()).unwrap();
    let field = |message: &str, name| {
        let message = pool.get_message_by_name(&format!("outrigger.v1.{message}"));
        Some(message?.get_field_by_name(name)?.number())
    };
    assert_eq!(field("Event", "play_start"), Some(1001));
    assert_eq!(field("Event", "storage_saved"), Some(12));
    assert_eq!(field("Event", "hit"), None);
    assert_eq!(field("Call", "rain"), Some(1001));
    assert_eq!(field("Hook", "price"), Some(1000));
    let has_option = |message: &str, name, option: &str| {
        let message = pool.get_message_by_name(&format!("outrigger.v1.{message}"));
        let options = message.unwrap().get_field_by_name(name).unwrap().options();
        let option = pool.get_extension_by_name(&format!("outrigger.v1.{option}"));
        options.has_extension(&option.unwrap())
    };
    assert!(has_option("Call", "rain", "sdk"));
    assert!(has_option("SettingsUpdate", "language", "bounds"));
    assert_eq!(field("RankingQuery", "limit"), None);
}

#[test]
fn the_games_types_carry_its_comments_and_bounds() {
    let types = farm().typescript();
    for text in [
        "/** Every type at once. */\n  \"everything\": Everything;",
        "   * Litres a second.\n   * Bounds: from 0 to 0.1.",
        "readonly echo: (argument: EverythingInput) => Promise<Everything>;",
        "\"crop.price\": { argument: Crop; answer: BasketInput };",
        "export { $class as class };",
        "  season: SeasonName | null;",
        "export type Tabs = \"barn\";",
    ] {
        assert!(types.contains(text), "{text}\n{types}");
    }
}
