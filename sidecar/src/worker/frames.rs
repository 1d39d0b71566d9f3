//! The pipe protocol: a 32-bit length, a kind, then that many bytes.
//!
//! It runs in lockstep. The sidecar writes only to start a dispatch or to answer a call or a request,
//! so neither side ever writes while the other does, and a full pipe cannot deadlock them.

use bytes::{Buf, Bytes, BytesMut};
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use super::fault::Cause;
use crate::os::{InputPipe, OutputPipe};

const HEADER_BYTES: usize = 5;
const BUFFER_BYTES: usize = 16 << 10;
/// A call up to this size is read past and refused. A longer one can only be forged.
const SKIPPED_BYTES: usize = 256 << 20;

#[derive(Clone, Copy, Debug)]
pub enum ToWorker {
    Load = 1,
    Setup,
    Events,
    Answers,
    Hook,
    Timer,
    Job,
    Reply,
    Refusal,
    Service,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FromWorker {
    Call,
    Request,
    Log,
    Enter,
    Done,
    Thrown,
    /// A call that waits for no answer.
    Post,
    /// The worker's own reading of the clock.
    Clock,
    Timer,
    Unregister,
    /// The stack that set the timer which is about to run.
    Origin,
    /// The answer to a hook.
    Answer,
    JsonAnswer,
    /// As `Post`, but the worker awaits a reply.
    EncodedCall,
    /// A message for another mod. The worker awaits a reply.
    Service,
}

pub struct Frame {
    pub kind: FromWorker,
    /// The bytes, or only their number for a `Call` that is over the limit.
    pub payload: Result<Bytes, usize>,
}

/// How long a dispatch's handlers took, as the worker measured it.
pub struct Report {
    pub slowest_id: u32,
    pub slowest_ms: f64,
    /// For each run, 4 × log2(1 + microseconds).
    pub buckets: Bytes,
}

impl Report {
    pub fn decode(mut payload: Bytes) -> Result<Self, Cause> {
        let slowest_id = payload.try_get_u32_le()?;
        let slowest_ms = payload.try_get_f32_le()?.into();
        // The final line feed only makes the engine write the whole output at once.
        payload.truncate(payload.len().saturating_sub(1));
        Ok(Self {
            slowest_id,
            slowest_ms,
            buckets: payload,
        })
    }
}

impl From<bytes::TryGetError> for Cause {
    fn from(_: bytes::TryGetError) -> Self {
        Self::protocol("sent a frame that is too short for its kind")
    }
}

pub struct FrameWriter(Option<InputPipe>);

impl FrameWriter {
    pub fn new(pipe: InputPipe) -> Self {
        Self(Some(pipe))
    }

    /// The worker exits when it next reads.
    pub fn close(&mut self) {
        self.0 = None;
    }

    /// Uses a vectored write, so `body` is not copied.
    pub async fn send(&mut self, kind: ToWorker, header: &[u8], body: &[u8]) -> Result<(), Cause> {
        let [a, b, c, d] = ((header.len() + body.len()) as u32).to_le_bytes();
        let prefix = [a, b, c, d, kind as u8];
        let mut frame = Buf::chain(&prefix[..], header).chain(body);
        let pipe = self.0.as_mut().ok_or_else(Cause::closed)?;
        (pipe.write_all_buf(&mut frame).await).map_err(|_| Cause::closed())
    }
}

pub struct FrameReader {
    pipe: OutputPipe,
    buffer: BytesMut,
}

impl FrameReader {
    pub fn new(pipe: OutputPipe) -> Self {
        Self {
            pipe,
            buffer: BytesMut::new(),
        }
    }

    /// Whether [`next`](Self::next) would not have to wait.
    pub fn has_frame(&self) -> bool {
        let length = self
            .buffer
            .first_chunk()
            .map(|it| u32::from_le_bytes(*it) as usize);
        length.is_some_and(|length| self.buffer.len() >= HEADER_BYTES + length)
    }

    /// Cancelling it loses nothing while no byte of the frame has come.
    pub async fn next(&mut self, limit: usize) -> Result<Frame, Cause> {
        use FromWorker::*;
        self.fill(HEADER_BYTES).await?;
        let (length, code) = (self.buffer.get_u32_le() as usize, self.buffer.get_u8());
        let kind = [
            Call,
            Request,
            Log,
            Enter,
            Done,
            Thrown,
            Post,
            Clock,
            Timer,
            Unregister,
            Origin,
            Answer,
            JsonAnswer,
            EncodedCall,
            Service,
        ]
        .get(usize::from(code).wrapping_sub(1));
        let kind =
            *kind.ok_or_else(|| Cause::protocol(format!("sent a frame of unknown kind {code}")))?;
        if length > limit {
            if kind == Call && limit > 0 && length <= SKIPPED_BYTES {
                self.skip(length).await?;
                return Ok(Frame {
                    kind,
                    payload: Err(length),
                });
            }
            return Err(Cause::protocol(format!(
                "sent a frame of {length} bytes, over the limit of {limit}"
            )));
        }
        self.fill(length).await?;
        let payload = self.buffer.split_to(length).freeze();
        if length > BUFFER_BYTES {
            // Lets the large allocation go with the payload.
            self.buffer = self.buffer[..].into();
        }
        Ok(Frame {
            kind,
            payload: Ok(payload),
        })
    }

    async fn fill(&mut self, bytes: usize) -> Result<(), Cause> {
        while self.buffer.len() < bytes {
            self.buffer
                .reserve(bytes.max(BUFFER_BYTES) - self.buffer.len());
            if self.pipe.read_buf(&mut self.buffer).await.unwrap_or(0) == 0 {
                return Err(Cause::closed());
            }
        }
        Ok(())
    }

    async fn skip(&mut self, mut bytes: usize) -> Result<(), Cause> {
        while bytes > 0 {
            self.fill(1).await?;
            let skipped = bytes.min(self.buffer.len());
            self.buffer.advance(skipped);
            bytes -= skipped;
        }
        Ok(())
    }
}
