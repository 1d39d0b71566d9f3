//! The evaluator stays safe and within bounds, whatever program a sidecar sends.

use std::sync::Arc;

use fastrand::Rng;
use outrigger_proto::Contract;
use outrigger_proto::rule::{Evaluator, MAX_COST_PER_NAME, Rule, RuleChain};
use outrigger_proto::schema::Flow;
use outrigger_proto::v1::{self, RuleOperation, rule_parameter};
use serde_json::{Value, json};

fn load_contract() -> Contract {
    Contract::from_sources(&[("combat.proto", include_str!("games/combat.proto"))]).unwrap()
}

fn create_instruction(operation: RuleOperation, operands: &[u32]) -> v1::RuleInstruction {
    v1::RuleInstruction {
        operation: operation.into(),
        operands: operands.to_vec(),
        ..Default::default()
    }
}

fn create_number(number: f64) -> v1::RuleInstruction {
    v1::RuleInstruction {
        number: Some(number),
        ..create_instruction(RuleOperation::Number, &[])
    }
}

fn create_declaration(program: v1::RuleProgram) -> v1::RuleDeclaration {
    let value = Some(rule_parameter::Value::Text("ice".into()));
    v1::RuleDeclaration {
        name: "hit".into(),
        program: Some(program),
        parameters: [("fire".to_owned(), v1::RuleParameter { value })].into(),
        ..Default::default()
    }
}

/// Assigns the last of `instructions`, which follow a constant 0, to `field`.
fn create_assignment(field: u32, instructions: &[v1::RuleInstruction]) -> v1::RuleDeclaration {
    create_declaration(v1::RuleProgram {
        instructions: [&[create_number(0.0)], instructions].concat(),
        outputs: vec![v1::RuleOutput {
            field,
            value: instructions.len() as u32,
            unless: 0,
        }],
        throws: None,
    })
}

/// Mostly well formed, so that many pass validation and reach the evaluator.
fn generate_program(rng: &mut Rng) -> v1::RuleProgram {
    let count = rng.u32(1..12);
    let generate_index = |rng: &mut Rng, end: u32| match rng.u8(..60) {
        0 => rng.u32(..),
        _ => rng.u32(..end.max(1)),
    };
    let instructions = Vec::from_iter((0..count).map(|index| {
        let operation = if index == 0 {
            rng.i32(1..6)
        } else {
            rng.i32(0..29)
        };
        let operands = match operation {
            4 | 5 if rng.bool() => vec![rng.u32(1..13)],
            4 | 5 => vec![8, rng.u32(1..4)],
            7 => Vec::from_iter((0..3).map(|_| generate_index(rng, index))),
            6 | 9..=16 | 18 | 19 => Vec::from_iter((0..2).map(|_| generate_index(rng, index))),
            _ => vec![generate_index(rng, index)],
        };
        let numbers = [
            0.0,
            -0.0,
            1.0,
            2.0,
            3.0,
            -7.5,
            1e-320,
            1e30,
            f64::MAX,
            f64::NAN,
        ];
        v1::RuleInstruction {
            operation,
            operands,
            number: rng.choice(numbers),
            text: rng
                .choice(["fire", "fire", "", "longer than its bound"])
                .map(String::from),
        }
    }));
    let outputs = Vec::from_iter((0..rng.u8(1..3)).map(|_| v1::RuleOutput {
        field: rng.u32(1..9),
        value: generate_index(rng, count),
        unless: generate_index(rng, count),
    }));
    let throws = (rng.u8(..8) == 0).then(|| generate_index(rng, count));
    v1::RuleProgram {
        instructions,
        outputs,
        throws,
    }
}

/// Returns the result and the indexes of the skipped rules.
fn apply_rules(contract: &Contract, rules: Vec<Rule>, message: &Value) -> (Value, Vec<usize>) {
    let entry = contract.rules().named("hit").unwrap();
    let payload = entry
        .read_json(&message.to_string(), Flow::ToMod)
        .unwrap()
        .payload;
    let (chain, mut evaluator) = (RuleChain::new(entry, rules), Evaluator::new());
    let (mut output, mut skipped) = (
        Vec::with_capacity(payload.len() + 1024),
        Vec::with_capacity(4096),
    );
    let allocations = allocation_counter::measure(|| {
        let applied = evaluator.apply(&chain, &payload, |index| skipped.push(index));
        applied.write_message(&mut output);
    });
    assert_eq!(allocations.count_total, 0);
    assert!(entry.payload.is_valid(&output, Flow::ToMod), "{chain:?}");
    (entry.payload.json_value(&output, Flow::ToMod), skipped)
}

#[test]
fn hostile_programs_are_refused_or_give_a_valid_message() {
    let (contract, mut rng) = (load_contract(), Rng::with_seed(25));
    let message = json!({
        "kind": "acid", "amount": 3, "element": "ice", "ratio": 0.1234567, "tags": ["fire", "acid"],
        "rolls": [3, 1], "target": { "armor": -2, "name": "a name over the bound", "weaknesses": ["fire"] },
    });
    let (original, _) = apply_rules(&contract, Vec::new(), &message);
    let (mut refused_count, mut changed_count, mut skipped_count) = (0, 0, 0);
    for _ in 0..1000 {
        let rules =
            (0..20).map(|_| Rule::new(&contract, &create_declaration(generate_program(&mut rng))));
        let rules = Vec::from_iter(rules.flatten());
        refused_count += 20 - rules.len();
        let (result, skipped) = apply_rules(&contract, rules, &message);
        for name in ["target", "tags", "rolls", "level"] {
            assert_eq!(result[name], original[name]);
        }
        changed_count += usize::from(result != original);
        skipped_count += skipped.len();
    }
    let counts = [refused_count, changed_count, skipped_count];
    assert!(counts.iter().all(|&count| count > 100), "{counts:?}");
}

#[test]
fn each_kind_of_malformed_program_is_refused() {
    let contract = load_contract();
    let one = [create_number(1.0)];
    for (declaration, expected) in [
        (create_assignment(8, &one), "outputs[0]: is malformed"),
        (
            create_assignment(2, &[create_number(f64::INFINITY)]),
            "instructions[1]",
        ),
        (
            create_assignment(2, &[create_instruction(RuleOperation::Abs, &[1])]),
            "instructions[1]",
        ),
        (
            create_assignment(2, &[create_instruction(RuleOperation::Add, &[0])]),
            "instructions[1]",
        ),
        (
            create_assignment(2, &[create_instruction(RuleOperation::Field, &[2, 1])]),
            "instructions[1]",
        ),
        (
            create_assignment(2, &[create_instruction(RuleOperation::Field, &[])]),
            "instructions[1]",
        ),
        (
            create_assignment(2, &[create_instruction(RuleOperation::Includes, &[0, 0])]),
            "instructions[1]",
        ),
        (
            create_assignment(2, &vec![one[0].clone(); 1024]),
            "may cost at most 1024",
        ),
    ] {
        let error = Rule::new(&contract, &declaration).unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
fn an_update_must_keep_each_parameters_name_and_type() {
    let rule = Rule::new(&load_contract(), &create_assignment(2, &[])).unwrap();
    let get_error = |name: &str| {
        let value = Some(rule_parameter::Value::Number(1.0));
        let parameters = [(name.to_owned(), v1::RuleParameter { value })].into();
        rule.with_parameters(&v1::RuleUpdate {
            index: 0,
            parameters,
        })
        .unwrap_err()
        .to_string()
    };
    assert_eq!(
        get_error("fire"),
        "fire: must have the type that it was declared with"
    );
    assert!(get_error("fir").starts_with(r#"unknown parameter "fir""#));
}

#[test]
fn the_longest_chain_runs_and_only_a_search_of_too_long_a_list_is_skipped() {
    let contract = load_contract();
    let create_rule = |field, instructions: &[_]| {
        Rule::new(&contract, &create_assignment(field, instructions)).unwrap()
    };
    let read_field = |number| create_instruction(RuleOperation::Field, &[number]);
    let search = create_rule(
        3,
        &[
            read_field(10),
            create_instruction(RuleOperation::Includes, &[1, 0]),
        ],
    );
    let increment = create_rule(
        2,
        &[
            read_field(2),
            create_number(1.0),
            create_instruction(RuleOperation::Add, &[1, 2]),
        ],
    );
    assert!(Arc::ptr_eq(search.entry(), increment.entry()));
    let count = (MAX_COST_PER_NAME - search.get_cost()) / increment.get_cost();
    let rules = [vec![search], vec![increment; count]].concat();
    for (item_count, expected_skipped) in [(65_536, vec![]), (65_537, vec![0])] {
        let message = json!({ "rolls": Vec::from_iter((0..item_count).rev()) });
        let (result, skipped) = apply_rules(&contract, rules.clone(), &message);
        assert_eq!(result["critical"], expected_skipped.is_empty());
        assert_eq!(
            (result["amount"].as_f64(), skipped),
            (Some(count as f64), expected_skipped)
        );
    }
}
