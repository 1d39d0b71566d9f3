//! Seeded property tests of the queues and the token bucket.

use std::time::{Duration, Instant};

use fastrand::Rng;
use outrigger_proto::flow::{BoundedQueue, Dequeued, DropPolicy, FairQueue, Load, TokenBucket};

const SEED_COUNT: u64 = 100;
const SOFT_LIMIT: Load = Load::new(8, 400);
const HARD_LIMIT: Load = Load::new(24, 1200);
const MAX_ITEM_BYTES: usize = 100;
const KEY_COUNT: u32 = 3;

/// Pushes and pops at random. Returns the policy of each accepted item, and all that was popped.
/// An item is its index among the accepted ones.
fn run_bounded_queue(seed: u64) -> (Vec<DropPolicy>, Vec<Dequeued<usize>>) {
    let mut rng = Rng::with_seed(seed);
    let mut queue = BoundedQueue::new(SOFT_LIMIT, HARD_LIMIT);
    let (mut accepted, mut popped) = (Vec::new(), Vec::new());
    let pop_percent = rng.u32(5..60);
    for _ in 0..1000 {
        if rng.u32(..100) < pop_percent {
            popped.extend(queue.pop());
            continue;
        }
        let policy = match rng.u32(..10) {
            0 => DropPolicy::Required,
            1..5 => DropPolicy::Droppable,
            _ => DropPolicy::KeepLatest(rng.u32(..KEY_COUNT)),
        };
        let must_reject = queue.load().reaches(HARD_LIMIT) && policy == DropPolicy::Required;
        let load = Load::new(1, rng.usize(..=MAX_ITEM_BYTES));
        let result = queue.push(accepted.len(), load, policy);
        assert_eq!(result.is_err(), must_reject, "seed {seed}");
        accepted.extend(result.ok().map(|()| policy));
        let excess = 1 + KEY_COUNT as usize;
        assert!(queue.load().count <= HARD_LIMIT.count + excess);
        assert!(queue.load().bytes <= HARD_LIMIT.bytes + excess * MAX_ITEM_BYTES);
    }
    popped.extend(std::iter::from_fn(|| queue.pop()));
    assert_eq!(queue.load(), Load::default());
    let item_count = popped.iter().filter(|it| matches!(it, Dequeued::Item(_)));
    let dropped_count = accepted.len() - item_count.count();
    assert_eq!(queue.dropped_count(), dropped_count as u64);
    (accepted, popped)
}

#[test]
fn gaps_mark_exactly_the_dropped_items_and_cover_no_required_item() {
    let mut gap_count = 0;
    for seed in 0..SEED_COUNT {
        let (accepted, popped) = run_bounded_queue(seed);
        let mut next_index = 0;
        for element in popped {
            match element {
                Dequeued::Item(index) => {
                    assert_eq!(index, next_index, "seed {seed}");
                    next_index += 1;
                }
                Dequeued::Gap(count) => {
                    let dropped = &accepted[next_index..][..count as usize];
                    assert!(count > 0 && !dropped.contains(&DropPolicy::Required));
                    next_index += dropped.len();
                    gap_count += 1;
                }
            }
        }
        assert_eq!(next_index, accepted.len(), "seed {seed}");
    }
    assert!(gap_count > SEED_COUNT);
}

#[test]
fn the_latest_value_of_each_key_precedes_every_required_item_and_the_end() {
    for seed in 0..SEED_COUNT {
        let (accepted, popped) = run_bounded_queue(seed);
        let required = (0..accepted.len()).filter(|&it| accepted[it] == DropPolicy::Required);
        for end in required.chain([accepted.len()]) {
            for key in (0..KEY_COUNT).map(DropPolicy::KeepLatest) {
                let latest = accepted[..end].iter().rposition(|policy| *policy == key);
                let is_delivered = latest.is_none_or(|it| popped.contains(&Dequeued::Item(it)));
                assert!(is_delivered, "seed {seed}: item {latest:?} is lost");
            }
        }
    }
}

#[test]
fn conditional_removal_releases_the_load_and_stops_at_a_gap() {
    let mut queue = BoundedQueue::new(SOFT_LIMIT, HARD_LIMIT);
    for item in 0..4 {
        (queue.push(item, Load::new(1, 10), DropPolicy::Required)).unwrap();
        queue.push_gap(u64::from(item == 2));
    }
    queue.retain(|&item| item != 1);
    assert_eq!(queue.pop_item_if(|&item| item == 2), None);
    let popped = Vec::from_iter(std::iter::from_fn(|| queue.pop_item_if(|_| true)));
    assert_eq!((popped, queue.load()), (vec![0, 2], Load::new(1, 10)));
}

#[test]
fn backlogged_keys_get_equal_cost_and_keep_their_order() {
    for seed in 0..SEED_COUNT {
        let (mut rng, mut queue) = (Rng::with_seed(seed), FairQueue::default());
        let max_costs = [(); 4].map(|()| rng.u64(1..1000));
        (0..4 * 300).for_each(|index: usize| queue.push(index / 300, index % 300));
        let (mut costs, mut counts) = ([0; 4], [0; 4]);
        for _ in 0..300 {
            let (key, index) = queue.pop().unwrap();
            assert_eq!(index, counts[key], "seed {seed}");
            let cost = rng.u64(1..=max_costs[key]);
            queue.charge(&key, cost);
            (costs[key], counts[key]) = (costs[key] + cost, index + 1);
            let spread = costs.iter().max().unwrap() - costs.iter().min().unwrap();
            assert!(spread <= *max_costs.iter().max().unwrap(), "seed {seed}");
        }
    }
}

#[test]
fn an_idle_or_skipped_key_is_served_at_once_but_has_no_credit() {
    let mut queue = FairQueue::default();
    "aaaaaaaabbb".chars().for_each(|key| queue.push(key, ()));
    let serve = |queue: &mut FairQueue<char, ()>, count: usize, skipped: char| -> String {
        let keys = std::iter::from_fn(|| {
            let (key, ()) = queue.pop_where(|key, ()| *key != skipped)?;
            queue.charge(&key, 10);
            Some(key)
        });
        keys.take(count).collect()
    };
    assert_eq!(serve(&mut queue, 4, 'b'), "aaaa");
    "ccc".chars().for_each(|key| queue.push(key, ()));
    assert_eq!(serve(&mut queue, 8, ' '), "bcabcabc");
    assert_eq!((queue.count_items(&'a'), queue.remove(&'a').len()), (2, 2));
    assert!(queue.is_empty());
}

#[test]
fn a_bucket_grants_its_capacity_and_then_its_rate() {
    for seed in 0..SEED_COUNT {
        let (mut rng, start) = (Rng::with_seed(seed), Instant::now());
        let rate = f64::from(rng.u32(1..100));
        let mut bucket = TokenBucket::new(rate, 5.0 * rate);
        let (mut elapsed, mut granted) = (Duration::ZERO, 0.0);
        for _ in 0..100 {
            while bucket.try_acquire(1.0, start + elapsed) {
                granted += 1.0;
            }
            assert!(!bucket.try_acquire(1.0, start), "the clock went back");
            let expected = rate * (5.0 + elapsed.as_secs_f64());
            assert!((-1e-6..1.0 + 1e-6).contains(&(expected - granted)));
            elapsed += Duration::from_millis(rng.u64(..2000));
        }
        let balance = bucket.refill(start + elapsed + Duration::from_secs(60));
        assert_eq!(balance, 5.0 * rate);
    }
}

#[test]
fn debt_is_repaid_at_the_rate_and_is_capped() {
    let (start, seconds) = (Instant::now(), Duration::from_secs);
    let mut bucket = TokenBucket::new(0.5, 1.0).with_max_delay(seconds(10));
    assert_eq!(bucket.charge(1.0, start), Duration::ZERO);
    assert_eq!(bucket.charge(2.0, start), seconds(4));
    assert_eq!(bucket.charge(0.0, start + seconds(3)), seconds(1));
    assert_eq!(bucket.charge(99.0, start + seconds(3)), seconds(10));
}
