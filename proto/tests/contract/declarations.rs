//! The rules that span a mod's calls, and who may make which.

use outrigger_proto::Refusal;
use outrigger_proto::check::{Caller, Declarations};
use outrigger_proto::v1::ModKind;
use serde_json::{Value, json};

use crate::samples::{argument, checked_call, create_caller, panel, tab, with};

/// Each function that adds to a list, and how long the list may grow.
const LISTS: [(&str, usize); 6] = [
    ("tabs.register", 4),
    ("ratings.register", 16),
    ("judgements.register", 16),
    ("gameplay.register", 16),
    ("scrollSpeed.register", 16),
    ("library.filters.register", 16),
];

struct Setup {
    caller: Caller,
    declared: Declarations,
}

impl Default for Setup {
    fn default() -> Self {
        Self {
            caller: create_caller(),
            declared: Declarations::default(),
        }
    }
}

impl Setup {
    fn call(&mut self, name: &str, argument: &Value) -> Result<(), Refusal> {
        let call = checked_call(name, argument)?;
        self.declared.accept_in_setup(&self.caller, &call)
    }

    fn refusal(&mut self, name: &str, argument: &Value) -> String {
        let before = format!("{:?}", self.declared);
        let refusal = self.call(name, argument).expect_err(name);
        assert_eq!(
            format!("{:?}", self.declared),
            before,
            "a refused {name} changed something"
        );
        refusal.to_string()
    }
}

#[test]
fn a_mod_declares_a_bounded_number_of_each_kind() {
    for (name, most) in LISTS.into_iter().chain([("tabs.extend", 4)]) {
        let numbered = |number: usize| match name {
            "tabs.extend" => argument(name),
            _ => with(argument(name), "id", format!("n{number}")),
        };
        let mut setup = Setup::default();
        (0..most).for_each(|number| setup.call(name, &numbered(number)).unwrap());
        let expected = format!(
            "a mod may declare at most {most} of these, got {}",
            most + 1
        );
        assert_eq!(setup.refusal(name, &numbered(most)), expected);
    }
}

#[test]
fn an_id_is_declared_once() {
    for (name, _) in LISTS {
        let mut setup = Setup::default();
        setup.call(name, &argument(name)).unwrap();
        let message = setup.refusal(name, &argument(name));
        assert!(
            message.starts_with("id: must be unique, got the duplicate"),
            "{message}"
        );
    }
}

#[test]
fn declarations_are_legal_in_setup_only() {
    let names = LISTS.map(|(name, _)| name);
    for name in names.iter().chain(&["tabs.extend", "settings.register"]) {
        let call = checked_call(name, &argument(name)).unwrap();
        let outcome = Declarations::default().accept_in_handler(&Caller::default(), &call);
        assert_eq!(outcome.unwrap_err().to_string(), "is legal in setup only");
    }
}

#[test]
fn skins_and_map_scripts_get_no_leaderboard_and_no_tabs() {
    for (kind, word) in [(ModKind::Skin, "skin"), (ModKind::MapScript, "map-script")] {
        let mut setup = Setup::default();
        setup.caller.kind = kind;
        for name in ["leaderboard.query", "tabs.register", "tabs.extend"] {
            let message = setup.refusal(name, &argument(name));
            assert!(
                message.starts_with(&format!("is not open to a {word};")),
                "{message}"
            );
        }
        setup.call("storage.set", &argument("storage.set")).unwrap();
    }
}

#[test]
fn drawing_needs_the_permission_in_the_manifest() {
    let (mut setup, drawing) = (Setup::default(), argument("stage.draw"));
    assert_eq!(
        setup.refusal("stage.draw", &drawing),
        r#"needs "permissions": ["stage"] in mod.json"#
    );
    setup.caller.permissions.push("stage".into());
    setup.call("stage.draw", &drawing).unwrap();
}

#[test]
fn a_column_belongs_to_a_rating_registered_earlier() {
    let path = "panels[0].fields[0].source";
    let showing = |column| {
        let source = json!({ "kind": "column", "rating": "peak", "column": column });
        with(tab(panel("metrics")), path, source)
    };
    let mut setup = Setup::default();
    let message = setup.refusal("tabs.register", &showing("overall"));
    assert!(
        message.starts_with(&format!("{path}.rating: must be a rating that this mod")),
        "{message}"
    );

    setup
        .call("ratings.register", &argument("ratings.register"))
        .unwrap();
    assert_eq!(
        setup.refusal("tabs.register", &showing("overal")),
        format!(r#"{path}.column: unknown column "overal"; did you mean "overall"?"#)
    );
    setup.call("tabs.register", &showing("overall")).unwrap();
}

#[test]
fn fields_that_contradict_each_other_are_refused() {
    let plays = json!({ "kind": "leaderboard", "stat": "plays" });
    let curve = with(panel("timeline"), "series[0].source", plays.clone());
    #[rustfmt::skip]
    let cases = [
        ("tabs.register", "panels[0]", curve, "panels[0].series[0].source: must be a value, or the chart metric"),
        ("ratings.register", "panels[0]", panel("text"), "panels[0].kind: must be one of metrics, bars, radar, timeline"),
        ("ratings.register", "calculator", json!("osu"), r#"columns[0].id: unknown column of this calculator "overall""#),
        ("ratings.backfill", "id", json!("peak"), "id: must be a rating that this mod registered earlier"),
        ("library.filters.register", "all[0].source", plays, "all[0].source.kind: must be chart or column"),
        ("scrollSpeed.register", "default", json!(11), "default: must be from 1 to 10, got 11"),
        ("scrollSpeed.register", "points[1].setting", json!(1), "points[1].setting: must be above the point before it, 1, got 1"),
        ("settings.register", "options[1].default", json!(4), "options[1].default: must be from 1 to 3, got 4"),
        ("settings.register", "options[2].default", json!("c"), r#"options[2].default: must be one of a, b, got "c""#),
        ("settings.register", "options[3].id", json!("on"), r#"options[3].id: must be unique, got the duplicate "on""#),
        ("judgements.register", "tiers[0].window", json!(1001), "tiers[0].window: must be from 0.1 to 1000, got 1001"),
        ("gameplay.register", "operations[0].columns", json!([0, 0]), "operations[0].columns"),
    ];
    for (name, path, value, expected) in cases {
        let message = Setup::default().refusal(name, &with(argument(name), path, value));
        assert!(message.starts_with(expected), "{name}: {message}");
    }
}

#[test]
fn an_extension_names_one_of_the_games_tabs() {
    let extending = |tab| with(argument("tabs.extend"), "tab", tab);
    let mut setup = Setup::default();
    for tab in ["info", "leaderboard", "mods"] {
        setup.call("tabs.extend", &extending(tab)).unwrap();
    }
    let numbers = setup.declared.extensions.iter().map(|it| it.tab);
    assert_eq!(
        numbers.collect::<Vec<_>>(),
        [1, 2, 3],
        "as protocol 1 has them"
    );
    assert_eq!(
        setup.refusal("tabs.extend", &extending("other")),
        r#"tab: unknown tab "other"; expected one of info, leaderboard, mods"#
    );
}
