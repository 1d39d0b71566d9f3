//! Tables, plots, pictures, buttons, and texts in several languages.

use base64::prelude::{BASE64_STANDARD, Engine};
use outrigger_proto::check::{Declarations, LiveValues};
use outrigger_proto::translation::in_language;
use outrigger_proto::v1::call::Call;
use outrigger_proto::v1::{self, live_value};
use outrigger_proto_rhythm::RhythmDeclarations;
use serde_json::{Value, json};

use crate::samples::{argument, checked_call, create_caller, panel, tab, with};

fn declare(declared: &mut Declarations, name: &str, argument: &Value) -> Result<(), String> {
    let call = checked_call(name, argument).map_err(|refusal| refusal.to_string())?;
    let accepted = declared.accept_in_setup(&create_caller(), &call);
    accepted.map_err(|refusal| refusal.to_string())
}

fn refusal(panel: Value) -> String {
    declare(&mut Declarations::default(), "tabs.register", &tab(panel)).unwrap_err()
}

fn update(key: &str, value: Value) -> Result<v1::ValueUpdate, String> {
    let call = checked_call("values.set", &json!({ "key": key, "value": value }));
    match call.map_err(|refusal| refusal.to_string())?.built_in() {
        Some(Call::ValuesSet(update)) => Ok(update),
        other => panic!("{other:?}"),
    }
}

fn png(width: u32, height: u32) -> Vec<u8> {
    let mut file = Vec::new();
    let mut writer = png::Encoder::new(&mut file, width, height)
        .write_header()
        .unwrap();
    let pixels: Vec<u8> = (0..width * height).map(|at| (at * at) as u8).collect();
    writer.write_image_data(&pixels).unwrap();
    writer.finish().unwrap();
    file
}

fn webp(width: u32, height: u32) -> Vec<u8> {
    let mut file = Vec::new();
    let pixels: Vec<u8> = (0..width * height).map(|at| (at * at) as u8).collect();
    let encoder = image_webp::WebPEncoder::new(&mut file);
    encoder
        .encode(&pixels, width, height, image_webp::ColorType::L8)
        .unwrap();
    file
}

fn image(file: &[u8]) -> Value {
    json!({ "kind": "image", "alt": "A picture", "file": BASE64_STANDARD.encode(file) })
}

#[test]
fn a_list_is_told_by_its_first_item_and_held_to_its_own_bounds() {
    let kind = |value| update("k", value).unwrap().value.unwrap().value.unwrap();
    let (point, row) = (
        json!({ "y": -1, "x": 2 }),
        json!({ "cells": [1, "a", { "fr": "b" }] }),
    );
    assert!(matches!(
        kind(json!(vec![1; 20_000])),
        live_value::Value::Series(_)
    ));
    assert!(matches!(
        kind(json!(vec![&point; 20_000])),
        live_value::Value::Points(_)
    ));
    assert!(matches!(
        kind(json!(vec![&row; 100])),
        live_value::Value::Rows(_)
    ));
    for (value, expected) in [
        (
            json!(vec![&point; 20_001]),
            "value: must have at most 20000 items",
        ),
        (json!(vec![&row; 101]), "value: must have at most 100 items"),
        (json!([point, { "x": 1 }]), "value[1].y: is required"),
        (
            json!([{ "cells": vec![0; 13] }]),
            "value[0].cells: must have 1 to 12 items",
        ),
        (
            json!([{ "cells": [null] }]),
            "value[0].cells[0]: must be a finite number or a string",
        ),
        (json!([{ "cell": [1] }]), r#"did you mean "cells"?"#),
    ] {
        let problem = update("k", value).unwrap_err();
        assert!(problem.contains(expected), "{problem}");
    }
}

#[test]
fn long_lists_share_a_quota_that_clearing_gives_back() {
    let mut values = LiveValues::default();
    let mut long = update("k", json!(vec![json!({ "x": 0, "y": 0 }); 20_000])).unwrap();
    let mut set = |key: usize, is_set: bool| {
        long.key = key.to_string();
        let value = long.value.clone().filter(|_| is_set);
        values.set(v1::ValueUpdate {
            key: long.key.clone(),
            value,
        })
    };
    (0..13).for_each(|key| set(key, true).unwrap());
    assert!(set(13, true).unwrap_err().problem.contains("4194304 bytes"));
    set(0, true).unwrap();
    set(0, false).unwrap();
    set(13, true).unwrap();
}

#[test]
fn plots_and_buttons_keep_the_rules_that_span_their_fields() {
    let series = json!({ "label": "Hits", "value": "hits" });
    let plot =
        json!({ "kind": "plot", "title": "Plot", "style": "line", "series": vec![series; 4] });
    let button = json!({ "id": "go", "label": "Go" });
    for (panel, expected) in [
        (
            with(plot.clone(), "y", json!({ "min": 1, "max": 1 })),
            "y.max: must be above min",
        ),
        (
            with(plot.clone(), "binWidth", 1),
            "binWidth: is for the style histogram",
        ),
        (
            json!({ "kind": "buttons", "buttons": vec![&button; 2] }),
            "buttons[1].id: must be unique",
        ),
        (
            json!({ "kind": "buttons", "buttons": vec![&button; 9] }),
            "must have 1 to 8 items",
        ),
    ] {
        let problem = refusal(panel);
        assert!(problem.contains(expected), "{problem}");
    }
    let mut declared = Declarations::default();
    let four = with(tab(plot.clone()), "panels", vec![plot.clone(); 4]);
    declare(&mut declared, "tabs.register", &four).unwrap();
    let more = with(argument("tabs.extend"), "panels[0]", plot);
    let problem = declare(&mut declared, "tabs.extend", &more).unwrap_err();
    assert!(
        problem.contains("at most 16 tables and series"),
        "{problem}"
    );
}

#[test]
fn a_picture_must_decode_and_keep_within_its_size() {
    for encode in [png, webp] {
        let (mut declared, file) = (Declarations::default(), encode(40, 30));
        declare(&mut declared, "tabs.register", &tab(image(&file))).unwrap();
        let Some(v1::panel::Kind::Image(panel)) = declared.panels().next() else {
            panic!("no picture");
        };
        let known = declared.images.of(panel).unwrap();
        assert_eq!(
            (known.width, known.height, &known.data[..]),
            (40, 30, &file[..])
        );

        assert!(refusal(image(&encode(2049, 1))).contains("2048 pixels, got 2049 by 1"));
        for length in 0..file.len() * 3 / 4 {
            assert!(
                refusal(image(&file[..length])).starts_with("panels[0].file: "),
                "{length}"
            );
        }
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..300 {
            let mut damaged = file.clone();
            damaged[random.usize(..file.len())] = random.u8(..);
            if let Err(problem) = declare(
                &mut Declarations::default(),
                "tabs.register",
                &tab(image(&damaged)),
            ) {
                assert!(problem.starts_with("panels[0].file: "), "{problem}");
            }
        }
    }
    assert!(refusal(image(b"<svg/>")).contains("must be a PNG or a WebP"));
    assert!(refusal(image(&vec![0; (1 << 20) + 1])).contains("at most 1048576 bytes"));

    let mut declared = Declarations::default();
    let eight: Vec<_> = (1..=8).map(|width| image(&png(width, 1))).collect();
    declare(
        &mut declared,
        "tabs.register",
        &with(tab(json!(0)), "panels", eight),
    )
    .unwrap();
    let extension = |width| with(argument("tabs.extend"), "panels[0]", image(&png(width, 1)));
    declare(&mut declared, "tabs.extend", &extension(8)).unwrap();
    assert!(
        declare(&mut declared, "tabs.extend", &extension(9))
            .unwrap_err()
            .contains("at most 8")
    );
}

#[test]
fn each_language_of_a_text_keeps_its_bounds() {
    for (text, expected) in [
        (
            json!({ "en": "a", "fr": "é".repeat(281) }),
            "text.fr: must be 1 to 280 characters",
        ),
        (json!({ "en": "" }), "text.en: must be 1 to 280 characters"),
        (json!({ "en": 1 }), "text.en: must be a string"),
        (
            json!({ "English": "a" }),
            "text: each key must be a language",
        ),
        (json!({}), "text: must be a string, or one for each"),
    ] {
        let problem = refusal(with(panel("text"), "text", text));
        assert!(problem.contains(expected), "{problem}");
    }
    let many = (0..33).map(|at| (format!("en-{at}"), json!("a"))).collect();
    assert!(
        refusal(with(panel("text"), "text", Value::Object(many))).contains("at most 32 languages")
    );
}

#[test]
fn the_nearest_language_is_shown_or_else_the_first() {
    let text = json!({ "fr": "fr", "pt-BR": "br", "pt": "pt", "zh-Hans": "\u{ffff}en\u{ffff}" });
    let Some(live_value::Value::Text(text)) = update("k", text).unwrap().value.unwrap().value
    else {
        panic!("no text");
    };
    let shown =
        ["en", "", "pt", "PT-br", "pt_PT", "zh"].map(|language| in_language(&text, language));
    assert_eq!(shown, ["fr", "fr", "pt", "br", "br", "\u{fffd}en\u{fffd}"]);
}

#[test]
fn declarations_are_translated_whole() {
    let both = json!({ "en": "Welcome", "fr": "Bonjour" });
    let mut declared = Declarations::default();
    for (name, path) in [
        ("ratings.register", "panels[0].title"),
        ("tabs.register", "title"),
        ("tabs.extend", "panels[0].text"),
        ("judgements.register", "tiers[0].name"),
        ("gameplay.register", "name"),
        ("scrollSpeed.register", "name"),
        ("library.filters.register", "name"),
        ("settings.register", "options[1].label"),
    ] {
        declare(
            &mut declared,
            name,
            &with(argument(name), path, both.clone()),
        )
        .unwrap();
    }
    let french = declared.in_language(&create_caller(), "fr");
    let count = |it: &Declarations, word| {
        let core = (&it.tabs, &it.extensions, &it.options);
        let all = format!("{core:?} {:?}", RhythmDeclarations::get(it));
        all.matches(word).count()
    };
    assert!(count(&declared, "\"Welcome\"") >= 8 && count(&declared, "Bonjour") == 0);
    assert_eq!(
        (count(&french, "\"Bonjour\""), count(&french, "Welcome")),
        (count(&declared, "Welcome"), 0)
    );
}
