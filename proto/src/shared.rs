//! A message that is cheap to clone.

use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use bytes::{Buf, BufMut};
use prost::encoding::{DecodeContext, WireType};
use prost::{DecodeError, Message};

/// A copy-on-write `T`, which encodes as a `T` does. A resolved table or plot is one, so that a
/// snapshot shares it with the previous snapshot for as long as it is unchanged.
#[derive(Clone, Debug, Default)]
pub struct Shared<T>(Arc<T>);

impl<T> From<T> for Shared<T> {
    fn from(value: T) -> Self {
        Self(Arc::new(value))
    }
}

impl<T> Deref for Shared<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T: Clone> DerefMut for Shared<T> {
    fn deref_mut(&mut self) -> &mut T {
        Arc::make_mut(&mut self.0)
    }
}

impl<T: PartialEq> PartialEq for Shared<T> {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || self.0 == other.0
    }
}

impl<T: Message + Clone> Message for Shared<T> {
    fn encode_raw(&self, buffer: &mut impl BufMut) {
        T::encode_raw(self, buffer);
    }

    fn merge_field(
        &mut self,
        number: u32,
        wire_type: WireType,
        buffer: &mut impl Buf,
        context: DecodeContext,
    ) -> Result<(), DecodeError> {
        T::merge_field(self, number, wire_type, buffer, context)
    }

    fn encoded_len(&self) -> usize {
        T::encoded_len(self)
    }

    fn clear(&mut self) {
        T::clear(self);
    }
}
