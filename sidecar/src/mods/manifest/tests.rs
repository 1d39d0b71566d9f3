use super::*;

const CLEAN: &str = r#"{ "id": "skills", "name": "Skills", "version": "1.0.0", "apiVersion": 1 }"#;

fn parse(text: &str) -> Result<Manifest, LoadError> {
    Manifest::parse(text, Some(Contract::built_in()))
}

fn with(extra: &str) -> String {
    CLEAN.replace(" }", &format!(",\n{extra} }}"))
}

#[test]
fn a_manifest_loads_as_editors_save_it() {
    let saved = format!(
        "\u{feff}// mine\r\n\r\n{}\r\n",
        with("/* default */ \"kind\": \"Mod\",")
    );
    let text = saved.trim_start_matches('\u{feff}').to_owned();
    assert_eq!(
        parse(&saved),
        Ok(Manifest {
            text,
            ..parse(CLEAN).unwrap()
        })
    );
}

#[test]
fn the_schema_has_the_same_keys_kinds_and_permissions() {
    use serde_json::{Value, json};
    let schema: Value = serde_json::from_str(crate::mods::MANIFEST_SCHEMA).unwrap();
    let properties = &schema["properties"];
    let keys: Vec<_> = properties.as_object().unwrap().keys().collect();
    assert_eq!(keys, [&REQUIRED_KEYS[..], &OPTIONAL_KEYS].concat());
    assert_eq!(schema["required"], json!(REQUIRED_KEYS));
    assert_eq!(
        properties["kind"]["enum"],
        json!(KINDS.map(|(name, _)| name))
    );
    assert_eq!(
        properties["permissions"]["items"]["enum"],
        json!(Vec::from_iter(Contract::built_in().permissions()))
    );
    assert_eq!(
        properties["apiVersion"]["const"].as_f64(),
        Some(API_VERSION)
    );
}

#[test]
fn a_manifest_is_held_to_its_game() {
    let arena = Contract::default().amended(|info| {
        (info.id, info.version) = ("arena".into(), "1.2.0-beta".into());
        let (id, label) = ("shakeCamera".into(), "Shake".into());
        info.permissions
            .push(outrigger_proto::v1::Permission { id, label });
    });
    let in_arena = |extra: &str| {
        let manifest = Manifest::parse(&with(extra), arena.as_ref().ok());
        manifest.map_or_else(|problem| problem.text, |it| it.permissions.join(" "))
    };
    let cases = [
        (
            r#""permissions": ["SHAKECAMERA"], "game": { "id": "Arena", "version": "^1.2" }"#,
            "shakeCamera",
        ),
        (
            r#""permissions": ["rain"], "game": { "id": "farm" }"#,
            r#"game: the mod is for the game "farm", and this is arena 1.2.0-beta"#,
        ),
        (
            r#""game": { "id": "arena", "version": "^2" }"#,
            "game: the mod needs arena ^2, and this is arena 1.2.0-beta",
        ),
        (
            r#""permissions": ["rain"]"#,
            r#"permissions: unknown permission "rain"; expected one of stage, shakeCamera"#,
        ),
        (r#""game": "arena""#, "game: must be an object such as"),
    ];
    for (extra, expected) in cases {
        assert!(in_arena(extra).starts_with(expected), "{}", in_arena(extra));
    }
}

#[test]
fn a_problem_names_its_place_and_remedy() {
    let cases = [
        (
            with("\"permisions\": []"),
            "2:1: unknown key \"permisions\"; did you mean \"permissions\"?",
        ),
        (
            with("\"kind\": \"skinn\""),
            "2:9: kind: unknown kind \"skinn\"; did you mean \"skin\"?",
        ),
        (with("\"id\": \"other\""), "2:1: id: is given twice"),
        (
            with("\"dependencies\": { \"a\": \"one\" }"),
            "a: \"one\" is no version range",
        ),
        (
            with(r#""conflicts": { "a": "^1 or ^2" }"#),
            "conflicts: a: \"^1 or ^2\" is no version range",
        ),
        (
            with(r#""optionalDependencies": { "a": "^1", "A": "^2" }"#),
            "optionalDependencies: a: is given twice",
        ),
        (with(r#""loadAfter": "a""#), "loadAfter: must be a list"),
        (
            with(r#""loadAfter": ["skills"]"#),
            "loadAfter: names \"skills\", which is this mod",
        ),
        (
            with(&format!(
                "\"loadAfter\": {:?}",
                Vec::from_iter((0..257).map(|index| format!("m{index}")))
            )),
            "at most 256 ids together",
        ),
        (
            with("\"future\": 1").replace(": 1,", ": 2,"),
            "apiVersion: must be the number 1, got 2",
        ),
        (
            CLEAN.replace("1.0.0", "1.0"),
            "version: must be like \"1.0.0\", got \"1.0\"",
        ),
        (
            CLEAN.replace("\"name\": \"Skills\",", ""),
            "1:1: name: is required",
        ),
        (
            CLEAN.replace("skills", "My Mod"),
            "1:9: id: must be 1 to 64 lower-case",
        ),
        (
            with(r#""description": { "French": "Oui" }"#),
            "description: each key must be a language",
        ),
        (
            with(r#""description": { "fr": 1 }"#),
            "description: fr must be a string",
        ),
        (
            with(r#""author": ["me"]"#),
            "author: must be a string of 0 to 128",
        ),
        (with("\"main\" \"a.ts\""), "mod.json:2:"),
        ("[".repeat(60_000), "mod.json:1:"),
        (String::new(), "must be an object"),
    ];
    for (text, expected) in cases {
        let problem = parse(&text).unwrap_err().to_string();
        assert!(problem.contains(expected), "{problem}");
    }
}
