//! Writes the result of `outrigger_poll_bytes`, whose fields the header lists.

use outrigger_host::Polled;
use prost::encoding::{WireType, encode_key, encode_varint, encoded_len_varint, string, uint64};

/// Every singular field is written, in the order of its number, so a decoder can rely on that.
pub fn encode_polled(output: &mut Vec<u8>, polled: &Polled) {
    match polled {
        Polled::Call(call) => {
            encode_bytes(1, call.name().as_bytes(), output);
            string::encode(2, &call.mod_id, output);
            uint64::encode(3, &call.request.unwrap_or(0), output);
            encode_bytes(4, call.argument.bytes(), output);
        }
        Polled::Answers(result) => {
            uint64::encode(5, &result.ticket, output);
            for answer in &result.answers {
                let value = answer.value.bytes();
                let value_length = 1 + encoded_len_varint(value.len() as u64) + value.len();
                let length = string::encoded_len(1, &answer.mod_id) + value_length;
                encode_header(6, length, output);
                string::encode(1, &answer.mod_id, output);
                encode_bytes(2, value, output);
            }
            string::encode_repeated(7, &result.missed, output);
        }
    }
}

fn encode_header(number: u32, length: usize, output: &mut Vec<u8>) {
    encode_key(number, WireType::LengthDelimited, output);
    encode_varint(length as u64, output);
}

fn encode_bytes(number: u32, bytes: &[u8], output: &mut Vec<u8>) {
    encode_header(number, bytes.len(), output);
    output.extend_from_slice(bytes);
}
