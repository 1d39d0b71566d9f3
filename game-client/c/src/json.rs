//! Joins JSON texts that are already written, and allocates nothing but its output.

use outrigger_host::Payload;

/// Writes `items` between `brackets`, separated by commas.
pub fn write_joined<T>(
    output: &mut Vec<u8>,
    [open, close]: [u8; 2],
    items: impl IntoIterator<Item = T>,
    mut write_item: impl FnMut(&mut Vec<u8>, T),
) {
    output.push(open);
    for (index, item) in items.into_iter().enumerate() {
        output.extend((index > 0).then_some(b','));
        write_item(output, item);
    }
    output.push(close);
}

/// Writes `{"mod": ID, "value": {...}` without its closing brace. A mod's id needs no escapes.
pub fn write_mod_and_value(output: &mut Vec<u8>, mod_id: &str, value: &Payload) {
    for piece in [r#"{"mod":""#, mod_id, r#"","value":"#, get_json(value)] {
        output.extend(piece.as_bytes());
    }
}

pub fn write_ids(output: &mut Vec<u8>, mod_ids: &[String]) {
    write_joined(output, *b"[]", mod_ids, |output, id| {
        serde_json::to_writer(output, id).expect("writing to a Vec succeeds");
    });
}

pub fn get_json(payload: &Payload) -> &str {
    payload.json().expect("the host was asked for JSON")
}
