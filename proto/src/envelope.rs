//! An event, a call or a hook as the core moves it: a field number and bytes.

use bytes::{Buf, BufMut, Bytes};
use prost::encoding::{self, DecodeContext, WireType};
use prost::{DecodeError, Message};

use crate::schema::wire::{Raw, next_record};
use crate::v1;

/// The one field of an `Event`, a `Call` or a `Hook`. It stands for those three in generated
/// messages, because their prost types would drop the fields that a game adds.
///
/// A game's own `Events`, `Calls` and `Hooks` messages have the same encoding.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Envelope {
    /// Which one it is. Zero when it is empty.
    pub number: u32,
    /// The encoded payload.
    pub payload: Bytes,
}

impl Envelope {
    /// The field that a message's oneof holds.
    pub fn of(message: &impl Message) -> Self {
        let encoded = Bytes::from(message.encode_to_vec());
        Self::split(&encoded).map_or_else(Self::default, |(number, payload)| Self {
            number,
            payload: encoded.slice_ref(payload),
        })
    }

    /// The number and payload of an encoded envelope. Allocates nothing.
    #[inline]
    pub fn split(mut encoded: &[u8]) -> Option<(u32, &[u8])> {
        match next_record(&mut encoded)? {
            (number, Raw::Bytes(payload)) if encoded.is_empty() => Some((number, payload)),
            _ => None,
        }
    }

    /// The message whose oneof holds this field.
    pub fn open<M: Message + Default>(&self) -> Result<M, DecodeError> {
        let mut length = [0; 10];
        let length_bytes = encoding::encoded_len_varint(self.payload.len() as u64);
        encoding::encode_varint(self.payload.len() as u64, &mut &mut length[..]);
        let mut field = (&length[..length_bytes]).chain(&self.payload[..]);
        let (mut message, context) = (M::default(), DecodeContext::default());
        message.merge_field(self.number, WireType::LengthDelimited, &mut field, context)?;
        Ok(message)
    }

    /// The event, if it is one of Outrigger's.
    pub fn event(&self) -> Option<v1::event::Event> {
        self.open::<v1::Event>().ok()?.event
    }

    /// The call, if it is one of Outrigger's.
    pub fn call(&self) -> Option<v1::call::Call> {
        self.open::<v1::Call>().ok()?.call
    }
}

impl Message for Envelope {
    fn encode_raw(&self, buffer: &mut impl BufMut) {
        if self.number != 0 {
            encoding::bytes::encode(self.number, &self.payload, buffer);
        }
    }

    fn merge_field(
        &mut self,
        number: u32,
        wire_type: WireType,
        buffer: &mut impl Buf,
        context: DecodeContext,
    ) -> Result<(), DecodeError> {
        self.number = number;
        encoding::bytes::merge(wire_type, &mut self.payload, buffer, context)
    }

    fn encoded_len(&self) -> usize {
        match self.number {
            0 => 0,
            number => encoding::bytes::encoded_len(number, &self.payload),
        }
    }

    fn clear(&mut self) {
        *self = Self::default();
    }
}

impl From<v1::Event> for Envelope {
    fn from(event: v1::Event) -> Self {
        Self::of(&event)
    }
}

impl From<v1::event::Event> for Envelope {
    fn from(event: v1::event::Event) -> Self {
        v1::Event::from(event).into()
    }
}

impl From<v1::Call> for Envelope {
    fn from(call: v1::Call) -> Self {
        Self::of(&call)
    }
}

impl From<v1::call::Call> for Envelope {
    fn from(call: v1::call::Call) -> Self {
        v1::Call { call: Some(call) }.into()
    }
}
