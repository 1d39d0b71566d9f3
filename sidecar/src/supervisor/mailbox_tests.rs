//! The mailbox's limits, on a clock that the tests supply.

use super::*;

const GENERATION: u64 = 1;

fn create_mailbox() -> Arc<Mailbox> {
    let budgets = outrigger_proto::check::checked(&Budgets::default()).unwrap();
    Mailboxes::default().get_or_create("bank", &budgets)
}

fn create_message(kind: ServiceKind, sender_id: &str, name: impl ToString) -> QueuedMessage {
    QueuedMessage {
        message: ServiceMessage {
            kind: kind.into(),
            peer: sender_id.to_owned(),
            name: name.to_string(),
            ..ServiceMessage::default()
        },
        caller_generation: GENERATION,
        deadline: None,
    }
}

fn pop_names(mailbox: &Mailbox, now: Instant) -> Vec<String> {
    std::iter::from_fn(|| Some(mailbox.pop(GENERATION, now)?.name)).collect()
}

#[test]
fn senders_are_served_in_turn_and_one_over_its_share_waits_but_for_its_replies() {
    let (mailbox, now) = (create_mailbox(), Instant::now());
    let push = |kind, sender_id, name| mailbox.push(create_message(kind, sender_id, name), now);
    for (sender_id, name) in [("a", "a1"), ("a", "a2"), ("a", "a3"), ("b", "b1")] {
        push(ServiceKind::Request, sender_id, name).unwrap();
    }
    assert_eq!(pop_names(&mailbox, now), ["a1", "b1", "a2", "a3"]);

    // Each is a second's worth: a quarter of a core, and half of `callsPerSecond`.
    mailbox.charge("a", 250.0, 10_000, now);
    push(ServiceKind::Request, "a", "a4").unwrap();
    push(ServiceKind::Response, "a", "reply").unwrap();
    push(ServiceKind::Request, "b", "b2").unwrap();
    let after_ms = |ms| now + Duration::from_millis(ms);
    assert_eq!(pop_names(&mailbox, after_ms(990)), ["b2", "reply"]);
    assert_eq!(pop_names(&mailbox, after_ms(1010)), ["a4"]);
}

#[test]
fn a_full_queue_drops_its_oldest_publications_and_unsettled_handlers_are_limited() {
    let (mailbox, now) = (create_mailbox(), Instant::now());
    let push = |index| mailbox.push(create_message(ServiceKind::Publication, "a", index), now);
    let errors = Vec::from_iter((0..MAX_QUEUED_COUNT + 10).filter_map(|index| push(index).err()));
    assert_eq!(errors, [PushError::StartedDropping]);
    let request = create_message(ServiceKind::Request, "a", "late");
    assert_eq!(mailbox.push(request, now), Err(PushError::QueueFull));

    let first = mailbox.pop(GENERATION, now).unwrap();
    assert_eq!(first.name, "10");
    assert_eq!(pop_names(&mailbox, now).len(), MAX_IN_FLIGHT - 1);
    assert!(mailbox.complete(&first).is_some() && mailbox.complete(&first).is_none());
    assert_eq!(pop_names(&mailbox, now).len(), 1);
    let expired_at = now + MIN_IN_FLIGHT_TIMEOUT;
    assert_eq!(pop_names(&mailbox, expired_at).len(), MAX_IN_FLIGHT);
}

#[test]
fn suspensions_grow_and_a_request_past_its_deadline_is_not_delivered() {
    let (mailbox, now) = (create_mailbox(), Instant::now());
    let request = QueuedMessage {
        deadline: Some(now + Duration::from_secs(20)),
        ..create_message(ServiceKind::Request, "a", "deposit")
    };
    mailbox.push(request.clone(), now).unwrap();
    let suspend = || mailbox.suspend("a", now);
    let suspensions = [suspend(), suspend()].map(|(time, queued)| (time.as_secs(), queued.len()));
    assert_eq!(suspensions, [(2, 1), (10, 0)]);
    let after_seconds = |seconds| now + Duration::from_secs(seconds);
    assert!(mailbox.push(request.clone(), after_seconds(9)).is_err());
    mailbox.push(request, after_seconds(10)).unwrap();
    assert!(mailbox.pop(GENERATION, after_seconds(20)).is_none());
    assert!(mailbox.take_queued().is_empty());
}
