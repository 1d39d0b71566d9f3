use std::time::Duration;

use prost::Message;

use super::*;

fn ask(rig: &mut Rig, deadline: Duration) -> u64 {
    let ticket = rig.game.ask::<Enemy>(&any(SPLIT, 8), deadline).unwrap();
    rig.game.end_frame();
    ticket
}

fn wait_until_asked(rig: &mut Rig, ticket: u64) {
    rig.expect(|it| matches!(it, FromGame::Hook(asked) if asked.ticket == ticket).then_some(()));
}

fn answer(rig: &Rig, ticket: u64, mod_id: &str, health: u32, last: bool) {
    rig.say(ToGame::HookAnswer(v1::HookAnswer {
        ticket,
        worker: Some(worker(mod_id, 1)),
        value: Some(gull(health).encode_to_vec().into()),
        last,
    }));
}

fn result(rig: &mut Rig, ticket: u64) -> Vec<String> {
    let Polled::Answers(result) = next_polled(rig) else {
        panic!("a result comes next")
    };
    assert_eq!(result.ticket, ticket);
    let answers = result.answers.iter();
    let health = |it: &outrigger_host::HookAnswer| it.value.get::<Enemy>().unwrap().health;
    answers
        .map(|it| format!("{} {}", it.mod_id, health(it)))
        .collect()
}

#[test]
fn a_result_has_the_valid_answers_in_load_order() {
    let mut rig = arena(&["a", "b", "c"]);
    let ticket = ask(&mut rig, DEADLINE);
    wait_until_asked(&mut rig, ticket);
    answer(&rig, ticket, "c", 3, false);
    answer(&rig, ticket, "b", 101, false);
    answer(&rig, ticket, "a", 1, true);
    assert_eq!(result(&mut rig, ticket), ["a 1", "c 3"]);
}

#[test]
fn there_is_one_result_when_the_deadline_passes_or_the_sidecar_dies() {
    let mut rig = arena(&["a"]);
    let late = ask(&mut rig, Duration::from_millis(20));
    assert_eq!(result(&mut rig, late), [""; 0]);
    answer(&rig, late, "a", 1, true);

    let ticket = ask(&mut rig, DEADLINE);
    wait_until_asked(&mut rig, ticket);
    answer(&rig, ticket, "a", 2, false);
    let broken = Err(tonic::Status::internal("gone"));
    rig.link.to_game.send(broken).unwrap();
    assert_eq!(result(&mut rig, ticket), ["a 2"]);
    assert!(rig.game.poll().is_none());
}
