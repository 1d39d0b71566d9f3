//! Text that people type or read: budgets, mod ids and log lines.

use outrigger_proto::check::check_mod_id;
use outrigger_proto::v1::{Budgets, LogLevel, LogLine};

#[test]
fn typed_budgets_override_only_what_they_name() {
    let base: Budgets = "handlerCpuMs=500, memoryMb=64".parse().unwrap();
    let merged = base.overridden_by(&"memoryMb=256".parse().unwrap());
    let expected = Budgets {
        handler_cpu_ms: Some(500.0),
        memory_mb: Some(256),
        ..Default::default()
    };
    assert_eq!(merged, expected);
}

#[test]
fn a_wrong_budget_is_named() {
    for (text, expected) in [
        ("memoryMb=1", "memoryMb: must be from 16 to 16384, got 1"),
        (
            "setupMs=soon",
            r#"setupMs: must be a finite number, got "soon""#,
        ),
        (
            "memory=64",
            r#"memory: unknown field "memory"; did you mean "memoryMb"?"#,
        ),
    ] {
        assert_eq!(text.parse::<Budgets>().unwrap_err().to_string(), expected);
    }
}

#[test]
fn a_mod_id_cannot_name_another_path_or_key() {
    for id in [
        "",
        ".",
        "..",
        ".hidden",
        "a/b",
        "a\\b",
        "a\0",
        "Skills",
        &"a".repeat(65),
    ] {
        assert!(check_mod_id(id).is_err(), "{id:?}");
    }
    check_mod_id("7k.skill-radar_2").unwrap();
}

#[test]
fn a_log_line_cannot_steer_a_terminal_or_speak_for_another_mod() {
    let line = LogLine::new(
        "rogue",
        LogLevel::Info,
        "\x1b[2J\r\u{9b}\u{202e}\n[other] hello",
    );
    assert_eq!(
        line.to_string(),
        "[rogue] \\u{1b}[2J\\r\\u{9b}\\u{202e}\n[rogue] [other] hello"
    );
}

#[test]
fn a_long_log_line_is_cut_between_characters() {
    let line = LogLine::new("chatty", LogLevel::Info, "語".repeat(10_000));
    assert_eq!(line.text, "語".repeat(8192 / 3) + "…");
}
