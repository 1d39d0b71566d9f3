//! Flow control that the game and the sidecar share: a bounded queue, a fair queue and a token
//! bucket. None of them locks, blocks or reads a clock.

mod bounded_queue;
mod fair_queue;
mod gap;
mod token_bucket;

pub use self::bounded_queue::{BoundedQueue, Dequeued, DropPolicy, Load, QueueFull};
pub use self::fair_queue::FairQueue;
pub use self::gap::Gap;
pub use self::token_bucket::TokenBucket;
