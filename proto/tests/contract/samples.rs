//! Legal arguments, and a way to change one field of them.

use std::sync::LazyLock;

use outrigger_proto::check::{Caller, CheckedCall};
use outrigger_proto::{Contract, Refusal};
use outrigger_proto_progression::ProgressionDeclarations;
use outrigger_proto_rhythm::RhythmDeclarations;
use serde_json::{Value, json};

/// A game with a contract of its own, and no kit.
pub fn farm() -> Contract {
    const PATH: &str = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/tests/contract/games/farm.proto"
    );
    static FARM: LazyLock<Contract> = LazyLock::new(|| Contract::load(PATH).unwrap());
    FARM.clone()
}

/// A mod in a game with no contract, and so with both kits.
pub fn create_caller() -> Caller {
    let mut caller = Caller::default();
    (caller.checks).register::<RhythmDeclarations>("rhythm");
    (caller.checks).register::<ProgressionDeclarations>("progression");
    caller
}

/// A call in a game with no contract.
pub fn checked_call(name: &str, argument: &Value) -> Result<CheckedCall, Refusal> {
    CheckedCall::from_json(Contract::built_in(), name, &argument.to_string())
}

/// A legal argument of the function `call`.
pub fn argument(call: &str) -> Value {
    match call {
        "leaderboard.query" => json!({ "chartId": 1 }),
        "tabs.register" => tab(panel("text")),
        "tabs.extend" => {
            json!({ "tab": "info", "slot": "top", "order": 0, "panels": [panel("text")] })
        }
        "values.set" => json!({ "key": "k", "value": [1] }),
        "metron.performance" => json!({ "chartId": 1, "calculator": "osu", "accuracy": 99 }),
        "ratings.register" => json!({
            "id": "peak", "name": "Peak", "panels": [panel("metrics")],
            "columns": [{ "id": "overall", "label": "Overall" }],
        }),
        "ratings.backfill" => json!({ "id": "peak" }),
        "judgements.register" => json!({
            "id": "tight", "name": "Tight", "tiers": [{ "name": "Hit", "window": 50, "weight": 1 }],
        }),
        "gameplay.register" => json!({
            "id": "swap", "name": "Swap", "operations": [{ "kind": "permute", "columns": [1, 0] }],
        }),
        "scrollSpeed.register" => json!({
            "id": "linear", "name": "Linear", "default": 5,
            "points": [{ "setting": 1, "travelMs": 2000 }, { "setting": 10, "travelMs": 200 }],
        }),
        "library.filters.register" => json!({
            "id": "four", "name": "4K",
            "all": [{ "source": { "kind": "chart", "metric": "keys" }, "op": "eq", "value": 4 }],
        }),
        "stage.draw" => json!({ "shapes": [
            { "kind": "rect", "x": 0, "y": 0, "width": 1, "height": 1 },
            { "kind": "line", "x1": 0, "y1": 0, "x2": 1, "y2": 1 },
            { "kind": "text", "x": 0.5, "y": 0.5, "text": "Go" },
        ] }),
        "storage.set" => json!({ "key": "k", "value": 1 }),
        "settings.register" => json!({ "options": [
            { "kind": "toggle", "id": "on", "label": "On", "default": true },
            { "kind": "number", "id": "size", "label": "Size", "default": 2, "min": 1, "max": 3 },
            { "kind": "choice", "id": "side", "label": "Side", "default": "a", "choices": ["a", "b"] },
            { "kind": "text", "id": "note", "label": "Note", "default": "" },
        ] }),
        _ => panic!("no sample of {call}"),
    }
}

/// A tab with this one panel.
pub fn tab(panel: Value) -> Value {
    json!({ "id": "main", "title": "Main", "order": 0, "panels": [panel] })
}

/// A legal panel of this kind.
pub fn panel(kind: &str) -> Value {
    let field = json!({ "label": "Notes", "source": { "kind": "chart", "metric": "notes" } });
    let mut panel = match kind {
        "metrics" => json!({ "fields": [field] }),
        "bars" | "radar" => json!({ "max": 10, "fields": [field, field, field] }),
        "timeline" => json!({ "series": [field] }),
        "leaderboard" => json!({ "limit": 5 }),
        _ => json!({ "text": "Hello" }),
    };
    panel["kind"] = kind.into();
    panel["title"] = "Title".into();
    panel
}

/// The field at a path such as `panels[0].title`, made if it is absent.
pub fn field<'a>(argument: &'a mut Value, path: &str) -> &'a mut Value {
    let steps = path.split(['.', '[', ']']).filter(|step| !step.is_empty());
    steps.fold(argument, |value, step| match step.parse::<usize>() {
        Ok(index) => &mut value[index],
        Err(_) => &mut value[step],
    })
}

/// The argument with `value` at `path`.
pub fn with(mut argument: Value, path: &str, value: impl Into<Value>) -> Value {
    *field(&mut argument, path) = value.into();
    argument
}
