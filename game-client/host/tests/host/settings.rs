//! The player's choices: what they change, and that they last.

use outrigger_host::{Change, Store, read_leaderboard, read_settings, write_settings};

use crate::rig::*;

pub fn declarations() -> Vec<v1::Call> {
    vec![
        call(
            "judgements.register",
            json!({ "id": "strict", "name": "Strict", "tiers": [{ "name": "Hit", "window": 20, "weight": 1 }] }),
        ),
        call(
            "gameplay.register",
            json!({ "id": "flip", "name": "Flip", "operations": [{ "kind": "mirror" }] }),
        ),
        call(
            "scrollSpeed.register",
            json!({ "id": "cmod", "name": "C", "default": 2, "points": [{ "setting": 1, "travelMs": 1200 }, { "setting": 4, "travelMs": 300 }] }),
        ),
        call(
            "settings.register",
            json!({ "options": [{ "kind": "number", "id": "size", "label": "Size", "default": 3, "min": 1, "max": 5 }] }),
        ),
    ]
}

fn rig_with_modifiers() -> Rig {
    Rig::with(&["a"], Default::default(), |it| it.modifiers(Vec::new()))
}

fn option(id: &str, number: f64) -> v1::ModUpdate {
    let value = v1::OptionValue {
        value: Some(v1::option_value::Value::Number(number)),
    };
    v1::ModUpdate {
        mod_id: "a".to_owned(),
        options: [(id.to_owned(), value)].into(),
        ..Default::default()
    }
}

#[test]
fn a_mods_judgement_reranks_and_is_remembered_while_it_is_away() {
    let mut rig = rig_with_modifiers();
    rig.commit("a", 1, declarations());
    rig.control.select(1, None).unwrap();
    let ranks_under = |rig: &Rig, best: f64| {
        rig.until(|now| {
            now.leaderboard
                .as_ref()
                .is_some_and(|page| page.entries[0].accuracy == best)
        })
    };
    rig.set(json!({ "judgement": "a/strict" })).unwrap();
    ranks_under(&rig, 92.0);
    rig.call("a", 1, call("leaderboard.query", json!({ "chartId": 1 })));
    assert_eq!(rig.delivery().2["judgement"], "Strict");

    rig.heard();
    rig.say(ToGame::Withdraw("a".into()));
    let away = ranks_under(&rig, 96.0);
    assert_eq!(away.state.settings.as_ref().unwrap().judgement, "a/strict");
    assert!(matches!(rig.event(), Event::SettingsChanged(it) if it.judgement == "osu-v1"));
    rig.commit("a", 2, declarations());
    ranks_under(&rig, 92.0);
}

#[test]
fn a_mods_modifier_and_scale_reach_the_rules() {
    let mut rig = rig_with_modifiers();
    rig.commit("a", 1, declarations());
    rig.set(json!({ "modifier": "a/flip", "scrollSpeed": "a/cmod" }))
        .unwrap();
    let rules = &rig.control.snapshot().rules;
    assert_eq!(
        (
            rules.modifier.as_ref().unwrap().name(),
            rules.travel_ms.round()
        ),
        ("Flip", 600.0)
    );
    rig.set(json!({ "scrollSetting": 3 })).unwrap();
    assert_eq!(rig.control.snapshot().rules.travel_ms.round(), 400.0);

    rig.say(ToGame::Withdraw("a".into()));
    let rules = &rig.sync().rules;
    assert_eq!((&rules.modifier, rules.travel_ms.round()), (&None, 750.0));
}

#[test]
fn a_new_rate_selects_the_chart_again_without_sending_its_notes() {
    let mut rig = Rig::new(&[]);
    rig.control.select(1, None).unwrap();
    assert_eq!(rig.heard(), ["chart 1", "chart.selected"]);
    rig.set(json!({ "rate": 1.5 })).unwrap();
    assert_eq!(rig.heard(), ["settings.changed", "chart.selected"]);
    rig.control.select(2, Some(2.0)).unwrap();
    assert_eq!(
        rig.heard(),
        ["settings.changed", "chart 2", "chart.selected"]
    );
}

#[test]
fn a_refused_update_names_its_cause_and_changes_nothing() {
    let mut rig = Rig::new(&["a"]);
    let before = rig.commit("a", 1, declarations());
    let update_mod = |update| {
        rig.control
            .update_mod(update)
            .map_err(|error| error.to_string())
    };
    let cases = [
        (
            rig.set(json!({ "theme": "dark", "judgement": "osu-v3" })),
            "unknown judgement \"osu-v3\"",
        ),
        (
            rig.set(json!({ "calculator": "etterna" })),
            "unknown calculator",
        ),
        (
            rig.set(json!({ "scrollSetting": 41 })),
            "scrollSetting: must be from 1 to 40, got 41",
        ),
        (
            rig.control
                .select(1, Some(f64::NAN))
                .map_err(|error| error.to_string()),
            "rate: must be from 0.5 to 3",
        ),
        (
            rig.control
                .select(99, None)
                .map_err(|error| error.to_string()),
            "unknown chart 99",
        ),
        (
            update_mod(v1::ModUpdate {
                enabled: Some(false),
                ..option("size", 6.0)
            }),
            "options.size: must be from 1 to 5, got 6",
        ),
        (update_mod(option("sise", 2.0)), "unknown option \"sise\""),
        (update_mod(enable("b", false)), "unknown mod \"b\""),
    ];
    for (outcome, words) in cases {
        assert!(
            outcome.as_ref().is_err_and(|error| error.contains(words)),
            "{outcome:?} lacks {words:?}"
        );
    }
    assert_eq!(rig.sync().state, before.state);
}

#[test]
fn settings_and_records_survive_a_crash() {
    let mut rig = Rig::new(&["a", "b"]);
    rig.commit("a", 1, declarations());
    rig.set(json!({ "rate": 1.25, "language": "fr" })).unwrap();
    for update in [
        option("size", 5.0),
        grant_stage("a", true),
        enable("b", false),
    ] {
        rig.control.update_mod(update).unwrap();
    }
    let mut next = Rig::with(&["a", "b"], rig.disk.after_crash(), |builder| builder);
    let state = &next.commit("a", 1, declarations()).state;
    assert_eq!(
        (&state.settings, &state.mods),
        (&rig.sync().state.settings, &rig.sync().state.mods)
    );
    assert_eq!(state.mods[0].values, option("size", 5.0).options);
    assert!(next.hello.records[0].permissions["stage"] && next.hello.records[1].disabled);
}

#[test]
fn disabling_withdraws_at_once_whoever_asks() {
    let mut rig = Rig::new(&["a"]);
    rig.commit("a", 1, vec![tab("t", 0)]);
    rig.say(ToGame::SetEnabled(v1::SetEnabledRequest {
        mod_id: "a".into(),
        enabled: false,
    }));
    assert!(matches!(rig.next(), FromGame::Record(record) if record.disabled));
    assert_eq!(
        keys(&rig.commit("a", 2, vec![tab("t", 0)])),
        [""; 0],
        "a commit that was on its way is dropped"
    );
    rig.control.update_mod(enable("a", true)).unwrap();
    assert!(matches!(rig.next(), FromGame::Record(record) if !record.disabled));
    assert_eq!(keys(&rig.commit("a", 3, vec![tab("t", 0)])), ["a/t"]);
}

#[test]
fn a_tool_with_no_host_gets_the_ranking_that_the_game_gives() {
    let (library, disk) = (Charts::default(), Disk::default());
    let update = v1::SettingsUpdate {
        judgement: Some("wife3-j4".into()),
        ..Default::default()
    };
    write_settings(&library, &disk, &update).unwrap();
    let rig = Rig::with(&[], disk.after_crash(), |builder| builder);
    let mut names = Vec::new();
    for judgement in ["", "quaver"] {
        let query = v1::RankingQuery {
            chart_id: 1,
            judgement: judgement.into(),
            ..Default::default()
        };
        let offline = read_leaderboard(&library, &disk, &query).unwrap();
        assert_eq!(
            (offline.entries.len(), &offline),
            (20, &rig.control.leaderboard(&query).unwrap())
        );
        names.push(offline.judgement);
    }
    assert_eq!(
        names,
        ["wife3-j4", "quaver"].map(|key| rig.control.judgement(key).unwrap().name().to_owned())
    );
}

#[test]
fn a_newer_or_damaged_store_is_refused_by_name() {
    for (key, value, words) in [
        ("host/format", &b"2"[..], "have format 2"),
        ("host/mod/a", b"\xff", "host/mod/a is damaged"),
    ] {
        let disk = Disk::default();
        disk.write(vec![Change {
            key: key.into(),
            value: Some(value.into()),
        }])
        .unwrap();
        let error = read_settings(&disk).unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
    }
}
