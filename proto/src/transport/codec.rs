//! The codec of the generated clients and servers.

use std::marker::PhantomData;

use bytes::Buf;
use prost::Message;
use tonic::Status;
use tonic::codec::{self, DecodeBuf};
use tonic_prost::ProstEncoder;

/// As tonic's `ProstCodec`, but it decodes from `Bytes`, which shares the same memory. Each read of
/// a `DecodeBuf` is a function call, which makes a long list of numbers several times slower.
#[derive(Debug, Default)]
pub struct Codec<Sent, Received>(PhantomData<(Sent, Received)>);

impl<Sent, Received> codec::Codec for Codec<Sent, Received>
where
    Sent: Message + Send + 'static,
    Received: Message + Default + Send + 'static,
{
    type Encode = Sent;
    type Decode = Received;
    type Encoder = ProstEncoder<Sent>;
    type Decoder = Self;

    fn encoder(&mut self) -> Self::Encoder {
        ProstEncoder::default()
    }

    fn decoder(&mut self) -> Self {
        Self(PhantomData)
    }
}

impl<Sent, Received: Message + Default> codec::Decoder for Codec<Sent, Received> {
    type Item = Received;
    type Error = Status;

    fn decode(&mut self, buffer: &mut DecodeBuf<'_>) -> Result<Option<Received>, Status> {
        let message = Received::decode(buffer.copy_to_bytes(buffer.remaining()));
        let to_status = |error: prost::DecodeError| Status::internal(error.to_string());
        message.map(Some).map_err(to_status)
    }
}
