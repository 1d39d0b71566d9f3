//! The files of a new mod.

use outrigger_proto::Contract;

use crate::mods::MANIFEST_FILE;

/// In these, `my-mod` and `My Mod` stand for the mod's id and name.
const MANIFEST: &str = include_str!("../../../sdk-ts/template/mod.json");
const RHYTHM: [&str; 2] = [
    include_str!("../../../sdk-ts/template/main.ts"),
    include_str!("../../../sdk-ts/template/main.test.ts"),
];
/// `$EVENT` stands for one of the game's events, and `$SAMPLE` for a payload of it.
const OWN_GAME: [&str; 2] = [
    include_str!("../../../sdk-ts/template/own-game/main.ts.txt"),
    include_str!("../../../sdk-ts/template/own-game/main.test.ts.txt"),
];

/// Each file's name and text.
pub fn files(id: &str, contract: &Contract) -> [(&'static str, String); 3] {
    let mut manifest = MANIFEST.replace("my-mod", id).replace("My Mod", &title(id));
    let info = contract.info();
    if !info.id.is_empty() {
        let release = info.version.split(['-', '+']).next().unwrap_or_default();
        let game = format!(
            r#""game": {{ "id": "{}", "version": "^{release}" }}"#,
            info.id
        );
        manifest = manifest.replace("\"description\"", &format!("{game},\n  \"description\""));
    }
    let own_event = contract.events().iter().find(|event| event.is_own());
    let [main, test] = if own_event.is_none() && contract.has_kit("rhythm") {
        RHYTHM.map(String::from)
    } else {
        let name = own_event.map_or("settings.changed", |event| event.name());
        let sample = own_event.map_or("{}".into(), |event| event.payload.sample().to_string());
        manifest = manifest.replace(
            "Shows who leads on the selected chart",
            &format!("Counts each {name}"),
        );
        OWN_GAME.map(|text| text.replace("$EVENT", name).replace("$SAMPLE", &sample))
    };
    [
        (MANIFEST_FILE, manifest),
        ("main.ts", main),
        ("main.test.ts", test),
    ]
}

/// "hit-error" gives "Hit Error". An id is ASCII.
fn title(id: &str) -> String {
    let words = id.split(['-', '_', '.']).filter(|word| !word.is_empty());
    let words: Vec<_> = words
        .map(|word| word[..1].to_uppercase() + &word[1..])
        .collect();
    words.join(" ")
}
