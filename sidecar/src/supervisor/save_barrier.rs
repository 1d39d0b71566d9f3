//! One mod's part in a `save_barrier`.

use outrigger_proto::v1::SaveBarrierAck;
use outrigger_proto::v1::sidecar_message::Message;

use super::link::Link;

/// Shared by the mod's inboxes. Dropping it sends the ack, which therefore comes when a worker has
/// reached it, or when no worker will.
pub struct SaveBarrier {
    pub link: Link,
    pub ack: SaveBarrierAck,
}

impl Drop for SaveBarrier {
    fn drop(&mut self) {
        let ack = std::mem::take(&mut self.ack);
        self.link.send(Message::SaveBarrierAck(ack));
    }
}
