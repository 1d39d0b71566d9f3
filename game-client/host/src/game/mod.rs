//! The game thread's handle, and the bridge's end of each ring that connects the two.

mod calls;
mod hooks;
mod queries;
mod retained;
mod ring;
mod sender;
mod thread;

pub use self::calls::CallQueue;
pub use self::hooks::Hooks;
pub use self::queries::OpenQueries;
pub use self::retained::RetainedEvents;
pub use self::ring::{Attachment, FrameMetadata, MessageKind, RingReader, create_ring};
pub use self::sender::{Body, Unsent};
pub use self::thread::{GameThread, Inbound};
