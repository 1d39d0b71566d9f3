//! Compiles functions, and evaluates them as a game does.

mod differential;

use std::collections::BTreeMap;
use std::sync::LazyLock;

use outrigger_proto::Contract;
use outrigger_proto::rule::{Evaluator, Rule, RuleChain};
use outrigger_proto::schema::Flow;
use outrigger_proto::v1::{self, rule_parameter};
use serde_json::{Value, json};

use super::{CompileError, MAX_OPENING_BRACKETS, MAX_SOURCE_BYTES, compile_rule};

static CONTRACT: LazyLock<Contract> = LazyLock::new(|| {
    let source = include_str!("../../../../proto/tests/contract/games/combat.proto");
    Contract::from_sources(&[("combat.proto", source)]).unwrap()
});

fn compile_chain(source: &str) -> Result<RuleChain, CompileError> {
    let parameters = [
        ("factor", rule_parameter::Value::Number(2.5)),
        ("enabled", rule_parameter::Value::Flag(true)),
        ("tag", rule_parameter::Value::Text("ice".into())),
    ];
    let parameters = BTreeMap::from(
        parameters.map(|(name, value)| (name.to_owned(), v1::RuleParameter { value: Some(value) })),
    );
    let entry = CONTRACT.rules().named("hit").unwrap();
    let declaration = v1::RuleDeclaration {
        name: "hit".into(),
        index: 0,
        program: Some(compile_rule(entry, source, &parameters)?),
        parameters,
    };
    Ok(RuleChain::new(
        entry,
        vec![Rule::new(&CONTRACT, &declaration).unwrap()],
    ))
}

/// The message with all of its fields, as a mod sees it.
fn normalize_message(message: &Value) -> Value {
    let entry = CONTRACT.rules().named("hit").unwrap();
    let payload = entry
        .read_json(&message.to_string(), Flow::ToMod)
        .unwrap()
        .payload;
    entry.payload.json_value(&payload, Flow::ToMod)
}

/// `None` if the rule is skipped.
fn apply_chain(evaluator: &mut Evaluator, chain: &RuleChain, message: &Value) -> Option<Value> {
    let entry = CONTRACT.rules().named("hit").unwrap();
    let payload = entry
        .read_json(&message.to_string(), Flow::ToMod)
        .unwrap()
        .payload;
    let (mut output, mut is_skipped) = (Vec::new(), false);
    evaluator
        .apply(chain, &payload, |_| is_skipped = true)
        .write_message(&mut output);
    (!is_skipped).then(|| entry.payload.json_value(&output, Flow::ToMod))
}

#[test]
fn results_are_fitted_to_their_fields() {
    let message = json!({ "kind": "fire", "amount": 10, "ratio": 0.1 });
    for (source, field, expected) in [
        (
            "(hit, { factor }) => ({ amount: hit.amount * factor })",
            "amount",
            json!(25.0),
        ),
        (
            "function double(hit) { return { ...hit, amount: hit.amount * 2 }; }",
            "amount",
            json!(20.0),
        ),
        ("() => ({ stacks: -3.9 })", "stacks", json!(-3)),
        ("() => ({ stacks: 1e300 })", "stacks", json!(100)),
        ("() => ({ ratio: 0 })", "ratio", json!(1e-45)),
        (
            "({ ratio }) => ({ critical: ratio === 0.1 })",
            "critical",
            json!(true),
        ),
        ("(hit) => ({ element: hit.kind })", "element", json!("fire")),
        (
            "(hit) => ({ amount: void 0, kind: `ice` })",
            "amount",
            json!(10.0),
        ),
    ] {
        let result = apply_chain(
            &mut Evaluator::new(),
            &compile_chain(source).unwrap(),
            &message,
        );
        assert_eq!(result.expect(source)[field], expected, "{source}");
    }
}

#[test]
fn an_error_names_the_construct_and_its_offset() {
    for (source, construct, expected) in [
        ("(hit) => { for (;;) {} }", "for", "cannot use a loop; "),
        (
            "(hit) => ({ amount: hit.amount * factor })",
            "factor",
            "the captured variable factor; pass",
        ),
        (
            "(hit) => ({ amount: scale(hit) })",
            "scale",
            "a call of scale",
        ),
        (
            "(hit) => ({ amount: Math.random() })",
            "Math",
            "Math.random",
        ),
        ("(hit) => ({ amount: 2 ** 3 })", "2", "the operator **"),
        (
            "(hit) => { hit.amount = 1; }",
            "hit.amount",
            "an assignment",
        ),
        (
            "(hit) => ({ amount: hit.amout })",
            "amout",
            r#"did you mean "amount"?"#,
        ),
        (
            "(hit, p) => ({ amount: p.other })",
            "other",
            r#"unknown parameter "other""#,
        ),
        (
            "(hit) => ({ tags: 1 })",
            "tags",
            r#"unknown writable field "tags""#,
        ),
        (
            "(hit) => ({ amount: hit.kind })",
            "amount",
            "must be a number, got a string",
        ),
        (
            "(hit) => ({ kind: hit.kind + 1 })",
            "hit.kind",
            "a string as a number",
        ),
        ("(hit) => hit.amount", "hit.amount", "must return an object"),
        (
            "(hit) => { { const a = hit.amount, hit = 1; } }",
            "hit.amount",
            "before its declaration",
        ),
        ("async (hit) => ({})", "async", "not async"),
        ("function () { [native code] }", "function", "or bound"),
    ] {
        let error = compile_chain(source).expect_err(source);
        assert!(error.message.contains(expected), "{source}: {error}");
        assert_eq!(Some(error.offset), source.find(construct), "{source}");
    }
}

#[test]
fn no_source_overflows_the_stack() {
    let brackets = "(".repeat(MAX_OPENING_BRACKETS - 1);
    for unit in [
        "!", "- ", "a=>", "new ", "a?1:", "a=", "1**", "1+", "(", "`${", "a?",
    ] {
        let repeated = unit.repeat((MAX_SOURCE_BYTES - brackets.len() - 8) / unit.len());
        assert!(compile_chain(&format!("a=>{brackets}{repeated}1")).is_err());
        assert!(compile_chain(&format!("a=>{repeated}1")).is_err());
    }
    let terms = Vec::from_iter((0..200).map(|term| format!("a.amount % {term}"))).join("+");
    let error = compile_chain(&format!("a=>({{amount:{terms}}})")).unwrap_err();
    assert!(error.message.contains("may cost at most"), "{error}");
}
