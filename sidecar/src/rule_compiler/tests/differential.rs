//! Random functions give the same results as they do in Deno.

use std::process::Command;
use std::{env, fs};

use fastrand::Rng;
use outrigger_proto::rule::Evaluator;
use serde_json::{Value, json};

use super::{apply_chain, compile_chain, normalize_message};

/// Calls each function, and applies the documented rules for its result.
const ORACLE: &str = r#"
const parameters = { factor: 2.5, enabled: true, tag: "ice" };
function apply(rule, message) {
  let changes;
  try { changes = rule(message, parameters) ?? {}; } catch { return null; }
  const result = { ...message };
  for (const [name, value] of Object.entries(changes)) {
    if (value === null || value === undefined) continue;
    if (typeof value === "number" && !Number.isFinite(value)) return null;
    if (name === "kind" && value.length > 8) return null;
    if (name === "element" && !["fire", "ice"].includes(value)) return null;
    result[name] = name === "stacks" ? Math.trunc(Math.min(100, Math.max(-5, value))) + 0 : value;
  }
  return result;
}
const results = rules.map((rule) => messages.map((message) => apply(rule, message)));
// JSON.stringify would write -0 as 0.
console.log(JSON.stringify(results, (_, value) => Object.is(value, -0) ? JSON.rawJSON("-0.0") : value));
"#;

/// The productions of each symbol, which is `$` and a letter. The first group of each has no
/// recursion. `$N` and `$B` may be nullish, and `$A` is any value.
const GRAMMAR: [(char, &[&str], &[&str]); 6] = [
    (
        'N',
        &[
            "hit.amount",
            "hit.stacks",
            "hit.bonus",
            "hit.ratio",
            "hit.level",
            "hit.target?.armor",
            "hit.tags.length",
            "p.factor",
            "0",
            "0.5",
            "2.5",
            "3",
            "-0",
            "1e308",
            "null",
            "undefined",
            "Math.PI",
        ],
        &[
            "($N + $N)",
            "($N - $N)",
            "($N * $N)",
            "($N / $N)",
            "($N % $N)",
            "(- $N)",
            "(+ $B)",
            "($N ?? $N)",
            "($N || $N)",
            "($N && $N)",
            "($A ? $N : $N)",
            "(hit.target ? hit.target.armor : $N)",
            "($A ? hit.target.armor : $N)",
            "Math.min($N, $N, $N)",
            "Math.max($N, $N)",
            "Math.round($N)",
            "Math.floor($N)",
            "Math.ceil($N)",
            "Math.trunc($N)",
            "Math.abs($N)",
            "Math.sqrt($N)",
            "Math.fround($N)",
            "Math.sign(1 / $N)",
        ],
    ),
    (
        'B',
        &[
            "hit.critical",
            "p.enabled",
            "true",
            "false",
            "hit.rolls.includes(hit.amount)",
            "hit.tags.includes(hit.kind)",
            "hit.tags.includes(p.tag)",
            "hit.target?.weaknesses.includes(hit.element)",
        ],
        &[
            "($N < $N)",
            "($N <= $N)",
            "($N > $N)",
            "($N >= $N)",
            "($N === $N)",
            "($N != $N)",
            "($S === $S)",
            "($S !== $S)",
            "($B == $B)",
            "($A == null)",
            "($A === undefined)",
            "(!$A)",
            "($B && $B)",
            "($B || $B)",
            "($B ?? $B)",
            "(hit.target && hit.target.armor > $N)",
            "[$N, $N].includes($N)",
            "[$S, $S].includes($S)",
            "hit.rolls.includes($N * 1)",
        ],
    ),
    (
        'S',
        &[
            "hit.kind",
            "hit.element",
            "hit.target?.name",
            "p.tag",
            "'fire'",
            "'acid'",
            "''",
        ],
        &["($A ? $S : $S)", "($S || $S)", "($S ?? $S)", "($S && $S)"],
    ),
    (
        'A',
        &["hit.target", "hit.tags", "hit.bonus"],
        &["$N", "$B", "$B", "$S", "($A && $A)", "($A || $A)"],
    ),
    (
        'R',
        &["({})", "({ amount: 1 })", "undefined"],
        &[
            "({ amount: $N })",
            "({ amount: $N, critical: $B })",
            "({ stacks: $N, bonus: $N })",
            "({ kind: $S })",
            "({ element: $S })",
            "($A ? $R : $R)",
            "(hit.target && $R)",
        ],
    ),
    (
        'F',
        &[],
        &[
            "$R",
            "{ if ($A) return $R; return $R; }",
            "{ const x = $N; if ($B) { const x = $N; if (x) return { amount: x }; } else if ($A) return $R; else return; return { bonus: x }; }",
            "{ const { amount, target } = hit; if (!target) return $R; if ($B) return { stacks: amount - target.armor }; }",
        ],
    ),
];

fn expand_template(template: &str, depth: u32, rng: &mut Rng) -> String {
    let mut parts = template.split('$');
    let mut source = parts.next().unwrap().to_owned();
    for part in parts {
        let (_, leaves, branches) = GRAMMAR.iter().find(|it| part.starts_with(it.0)).unwrap();
        let is_leaf = depth == 0 || (depth < 3 && rng.u8(..3) == 0);
        let production = rng
            .choice(if is_leaf { *leaves } else { *branches })
            .unwrap();
        source += &expand_template(production, depth.saturating_sub(1), rng);
        source += &part[1..];
    }
    source
}

fn generate_message(rng: &mut Rng) -> Value {
    let numbers = [
        0.0,
        0.5,
        -0.5,
        2.5,
        -2.5,
        3.0,
        0.499_999_999_999_999_94,
        1e17,
    ];
    let strings = ["", "fire", "ice", "acid", "bolt"];
    let target = json!({
        "armor": rng.i32(-3..4),
        "name": rng.choice(["bolt", "fire", "over the bound"]),
        "weaknesses": rng.choice([&[][..], &["ice", "fire"], &["ice"]]),
    });
    normalize_message(&json!({
        "kind": rng.choice(strings),
        "amount": rng.choice(numbers),
        "critical": rng.bool(),
        "stacks": rng.i32(-5..10),
        "element": rng.choice([None, Some("fire"), Some("ice")]),
        "ratio": rng.choice([None, Some(0.1), Some(1.234_567), Some(3.0)]),
        "bonus": rng.choice(numbers).filter(|_| rng.bool()),
        "target": rng.bool().then_some(target),
        "tags": Vec::from_iter(strings.into_iter().filter(|_| rng.bool())),
        "rolls": Vec::from_iter(numbers.into_iter().filter(|_| rng.bool())),
        "level": rng.choice([None, Some(0), Some(7)]),
    }))
}

fn run_deno(script: &str) -> Vec<Vec<Option<Value>>> {
    let test_executable = env::current_exe().unwrap();
    let mut candidates =
        (test_executable.ancestors()).map(|it| it.join(format!("deno{}", env::consts::EXE_SUFFIX)));
    let deno = candidates
        .find(|it| it.is_file())
        .expect("deno is missing: run `make binaries`");
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("oracle.js");
    fs::write(&path, script).unwrap();
    let mut command = Command::new(deno);
    command
        .env("DENO_DIR", directory.path())
        .env("DENO_NO_UPDATE_CHECK", "1");
    let output = command
        .args(["run", "--no-config"])
        .arg(path)
        .output()
        .unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    serde_json::from_slice(&output.stdout).unwrap()
}

#[test]
fn random_functions_give_what_deno_gives() {
    let mut rng = Rng::with_seed(25);
    let messages = Vec::from_iter((0..10).map(|_| generate_message(&mut rng)));
    let sources = Vec::from_iter((0..1000).map(|_| expand_template("(hit, p) => $F", 5, &mut rng)));
    let script = format!(
        "const messages = {};\nconst rules = [{}];{ORACLE}",
        json!(messages),
        sources.join(",\n")
    );
    let (mut evaluator, mut changed_count, mut skipped_count) = (Evaluator::new(), 0, 0);
    for (source, expected) in sources.iter().zip(run_deno(&script)) {
        let chain = match compile_chain(source) {
            Err(error) if error.message.contains("may cost at most") => continue,
            chain => chain.expect(source),
        };
        for (message, expected) in messages.iter().zip(expected) {
            let actual = apply_chain(&mut evaluator, &chain, message);
            assert_eq!(
                actual,
                expected.as_ref().map(normalize_message),
                "{source}\n{message}"
            );
            changed_count += usize::from(actual.as_ref().is_some_and(|it| it != message));
            skipped_count += usize::from(actual.is_none());
        }
    }
    assert!(
        changed_count > 3000 && skipped_count > 300,
        "{changed_count} changed, {skipped_count} skipped"
    );
}
