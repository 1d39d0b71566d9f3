//! Validates an encoded message against its schema, in one pass over its bytes.
//!
//! The pass rejects unknown fields and a field that occurs in two places, so no decoder can find
//! more in the bytes than was checked. A game's message that fails is normalized and checked again.

use std::borrow::Cow;

use bytes::Bytes;

use super::bounds::{broken, check_bytes, check_count, check_float};
use super::refusal::Failure;
use super::{Refusal, check_integer, check_number, check_text};
use crate::Contract;
use crate::limits::JSON_DEPTH;
use crate::schema::wire::{self, Item, Raw};
use crate::schema::{
    BuiltIn, Cardinality, FieldSchema, Flow, Given, MAX_EXPANDED_BYTES, MAX_VALUE_DEPTH,
    MessageSchema, Shape, Type,
};
use crate::sdk::JsonText;

/// The message with its defaults filled in, if it keeps every bound.
pub fn checked<M: BuiltIn>(message: &M) -> Result<M, Refusal> {
    let encoded = message.encode_to_vec().into();
    Ok(M::decode(
        MessageSchema::of::<M>().check(encoded, Flow::FromMod)?,
    )?)
}

impl MessageSchema {
    /// The message with its defaults filled in, if it keeps every bound.
    pub fn check(&self, encoded: Bytes, flow: Flow) -> Result<Bytes, Refusal> {
        Ok(self.check_and_measure(encoded, flow)?.0)
    }

    /// As [`check`](Self::check), and also returns the [expanded size](Self::expanded_size).
    pub fn check_and_measure(&self, encoded: Bytes, flow: Flow) -> Result<(Bytes, usize), Refusal> {
        let mut checker = Checker::new(flow);
        let checked = match checker.run_and_fill(self, &encoded)? {
            Cow::Owned(rewritten) => rewritten.into(),
            Cow::Borrowed(_) => encoded,
        };
        Ok((checked, checker.expanded_bytes))
    }

    /// As [`check`](Self::check), for borrowed bytes.
    pub fn check_slice<'a>(&self, encoded: &'a [u8], flow: Flow) -> Result<Cow<'a, [u8]>, Refusal> {
        match self.has_only_valid_scalars(encoded, flow) {
            true => Ok(encoded.into()),
            false => Checker::new(flow).run_and_fill(self, encoded),
        }
    }

    /// Checks a game's message in any encoding that protobuf's parsers accept. Returns `encoded`,
    /// or its normal form in `scratch`. Only `scratch` and an error are allocated.
    #[inline]
    pub fn accept_bytes<'a>(
        &self,
        encoded: &'a [u8],
        scratch: &'a mut Vec<u8>,
    ) -> Result<&'a [u8], Refusal> {
        if self.is_valid(encoded, Flow::ToMod) {
            return Ok(encoded);
        }
        let normalized = self.normalize(encoded, scratch).unwrap_or(encoded);
        Checker::new(Flow::ToMod).run(self, normalized)?;
        Ok(normalized)
    }

    /// Whether it is in normal form and keeps every bound. Allocates nothing.
    #[inline]
    pub fn is_valid(&self, encoded: &[u8], flow: Flow) -> bool {
        self.has_only_valid_scalars(encoded, flow)
            || Checker::new(flow).start::<()>(self, encoded).is_ok()
    }

    /// Whether the table of scalars alone proves the message valid, as it does for most events.
    /// No limit on size applies to a game's message, and this type may lack any of its fields.
    #[inline(always)]
    fn has_only_valid_scalars(&self, encoded: &[u8], flow: Flow) -> bool {
        flow == Flow::ToMod
            && self.shape == Shape::Object
            && self.missed.is_empty()
            && self.scalar_checks.skip_valid(encoded, &mut 0).is_empty()
    }

    /// The approximate bytes that a mod's checked message takes in the game, as JSON or as
    /// structs. Fields that were left out count too.
    pub fn expanded_size(&self, encoded: &[u8]) -> usize {
        let mut checker = Checker::new(Flow::FromMod);
        let _ = checker.start::<()>(self, encoded);
        checker.expanded_bytes
    }

    /// Checks a message that already has its defaults, and returns its expanded size.
    pub(crate) fn check_filled(&self, encoded: &[u8], flow: Flow) -> Result<usize, Refusal> {
        let mut checker = Checker::new(flow);
        checker.run(self, encoded)?;
        Ok(checker.expanded_bytes)
    }

    /// Checks the limits on a whole value, on reaching a message of this type at `depth`.
    #[inline]
    pub(crate) fn check_limits<F: Failure>(
        &self,
        flow: Flow,
        depth: usize,
        expanded_bytes: usize,
    ) -> Result<(), F> {
        if depth > MAX_VALUE_DEPTH {
            return Err(too_deep());
        }
        // Outrigger's own messages have a bound on each list instead.
        if expanded_bytes > MAX_EXPANDED_BYTES && self.is_own && flow == Flow::FromMod {
            return Err(F::because(|| {
                format!(
                    "expands the message to over {MAX_EXPANDED_BYTES} bytes, counting omitted fields; send fewer items"
                )
            }));
        }
        Ok(())
    }
}

impl Contract {
    /// Refuses a checked message that uses a field of a kit which the game lacks.
    pub(super) fn check_kits(&self, schema: &MessageSchema, encoded: &[u8]) -> Result<(), Refusal> {
        let mut checker = Checker::new(Flow::FromMod);
        checker.game = Some(self);
        checker.run(schema, encoded)
    }
}

struct Checker<'a> {
    flow: Flow,
    game: Option<&'a Contract>,
    lacks_defaults: bool,
    /// The messages and map entries that enclose the current value.
    depth: usize,
    expanded_bytes: usize,
}

impl Checker<'_> {
    fn new(flow: Flow) -> Self {
        Self {
            flow,
            game: None,
            lacks_defaults: false,
            depth: 0,
            expanded_bytes: 0,
        }
    }

    fn run_and_fill<'a>(
        &mut self,
        schema: &MessageSchema,
        encoded: &'a [u8],
    ) -> Result<Cow<'a, [u8]>, Refusal> {
        let mut checked = Cow::Borrowed(encoded);
        if self.start::<()>(schema, encoded).is_err() {
            if self.flow == Flow::ToMod
                && let Some(normalized) = schema.normalize(encoded, &mut Vec::new())
            {
                checked = normalized.to_vec().into();
            }
            self.start::<Refusal>(schema, &checked)?;
        }
        if self.lacks_defaults {
            let mut filled = Vec::with_capacity(checked.len() * 2);
            fill_defaults(schema, &checked, &mut filled);
            checked = filled.into();
        }
        Ok(checked)
    }

    /// The pass that formats no error is faster, so it runs first.
    fn run(&mut self, schema: &MessageSchema, bytes: &[u8]) -> Result<(), Refusal> {
        (self.start::<()>(schema, bytes)).or_else(|()| self.start(schema, bytes))
    }

    #[inline]
    fn start<F: Failure>(&mut self, schema: &MessageSchema, bytes: &[u8]) -> Result<(), F> {
        (self.depth, self.expanded_bytes) = (0, bytes.len());
        self.add_size(schema.empty_size.bytes());
        self.message(schema, bytes)?;
        schema.check_limits(self.flow, 0, self.expanded_bytes)
    }

    #[inline]
    fn add_size(&mut self, bytes: usize) {
        self.expanded_bytes = self.expanded_bytes.saturating_add(bytes);
    }

    #[inline]
    fn inner_message<F: Failure>(
        &mut self,
        field: &FieldSchema,
        schema: &MessageSchema,
        bytes: &[u8],
    ) -> Result<(), F> {
        // The size of a non-optional message is already part of its parent's.
        if !matches!(field.cardinality, Cardinality::Single) {
            self.add_size(schema.empty_size.bytes());
        }
        self.message(schema, bytes)
    }

    fn message<F: Failure>(&mut self, schema: &MessageSchema, mut bytes: &[u8]) -> Result<(), F> {
        // An empty `google.protobuf.Value` is null.
        if bytes.is_empty()
            && !schema.is_own
            && matches!(schema.shape, Shape::Tagged | Shape::Untagged)
        {
            return Err(F::because(|| "is required, got nothing".into()));
        }
        self.depth += 1;
        schema.check_limits(self.flow, self.depth, self.expanded_bytes)?;
        let mut given = Given::default();
        loop {
            bytes = (schema.scalar_checks).skip_valid(bytes, given.get_first_word_mut());
            if bytes.is_empty() {
                break;
            }
            bytes = self.check_record(schema, bytes, &mut given)?;
        }
        for &position in &schema.missed {
            let field = &schema.fields[position];
            if !given.contains(position, field) {
                let outcome = self.absent::<F>(field);
                outcome.map_err(|failure| add_field_to_path(schema, field, failure))?;
            }
        }
        self.depth -= 1;
        Ok(())
    }

    /// Checks the first record of `bytes`, or all the records of a list or a map, and returns the
    /// bytes that follow. Not inlined, so that the loop over scalars stays in registers.
    #[inline(never)]
    fn check_record<'b, F: Failure>(
        &mut self,
        schema: &MessageSchema,
        mut bytes: &'b [u8],
        given: &mut Given,
    ) -> Result<&'b [u8], F> {
        let from = bytes;
        let (number, raw) = wire::next_record(&mut bytes).ok_or_else(damaged)?;
        let position = schema.position(number).ok_or_else(|| {
            F::because(|| format!("has field {number}, which {} lacks", schema.name))
        })?;
        let field = &schema.fields[position];
        let (name, kit) = (&field.name, &field.sdk.kit);
        let outcome: Result<(), F> = match (self.game, &field.cardinality) {
            _ if !given.insert(position, field) => Err(given_twice(field)),
            (Some(game), _) if !kit.is_empty() && !game.has_kit(kit) => Err(F::because(|| {
                format!(
                    "{name:?} needs the {kit} kit, which {} lacks",
                    game.info().title()
                )
            })),
            (_, Cardinality::Single | Cardinality::Optional) => self.value(field, raw),
            _ => {
                bytes = from;
                let (_, run) = wire::next_run(&mut bytes).ok_or_else(damaged)?;
                self.several(field, run)
            }
        };
        outcome.map_err(|failure| add_field_to_path(schema, field, failure))?;
        Ok(bytes)
    }

    #[inline(always)]
    fn value<F: Failure>(&mut self, field: &FieldSchema, raw: Raw) -> Result<(), F> {
        let kind = &field.item;
        match (&field.numbers, kind, raw) {
            (Some(allowed), ..)
                if kind
                    .read_number(raw)
                    .is_some_and(|it| allowed.contains(&it)) =>
            {
                Ok(())
            }
            (_, Type::Message(inner), Raw::Bytes(bytes)) => self.inner_message(field, inner, bytes),
            _ => self.item(field, kind, kind.read(raw).ok_or_else(damaged)?),
        }
    }

    #[inline(never)]
    fn absent<F: Failure>(&mut self, field: &FieldSchema) -> Result<(), F> {
        match field.cardinality {
            Cardinality::Single if field.sdk.hidden => Ok(()),
            Cardinality::Single => self.item(field, &field.item, field.item.zero()),
            Cardinality::Optional => {
                self.lacks_defaults |= field.bounds.default.is_some();
                Ok(())
            }
            _ => self.several(field, &[]),
        }
    }

    /// Checks all the records of a list or a map.
    fn several<F: Failure>(&mut self, field: &FieldSchema, run: &[u8]) -> Result<(), F> {
        let kind = &field.item;
        match &field.cardinality {
            Cardinality::Map(key_kind) => {
                let mut entries = wire::entries(key_kind, kind, run);
                check_count(&field.bounds, entries.clone())?;
                self.depth += 1;
                let outcome = entries.try_for_each(|entry| {
                    let (key, value) = entry.ok_or_else(damaged)?;
                    if self.depth > MAX_VALUE_DEPTH {
                        return Err(too_deep());
                    }
                    self.add_size(key_kind.slot_bytes() + kind.slot_bytes());
                    let outcome = match (key_kind, key) {
                        (_, Item::Text(text)) => self.text(field, text),
                        (Type::Integer(integer), Item::Integer(number)) => {
                            check_integer(&Default::default(), *integer, number)
                        }
                        _ => Ok(()),
                    };
                    let outcome = outcome.and_then(|()| self.item(field, kind, value));
                    outcome.map_err(|failure: F| failure.within(key.as_key()))
                });
                self.depth -= 1;
                outcome
            }
            _ => {
                if let Some(count) = count_of_good_numbers(field, run) {
                    self.add_size(count * kind.slot_bytes());
                    return check_count(&field.bounds, 0..count);
                }
                let items = wire::items(kind, run);
                check_count(&field.bounds, items.clone())?;
                items.enumerate().try_for_each(|(index, item)| {
                    self.add_size(kind.slot_bytes());
                    let outcome = self.item(field, kind, item.ok_or_else(damaged)?);
                    outcome.map_err(|failure: F| failure.at(index))
                })
            }
        }
    }

    #[inline]
    fn item<F: Failure>(&mut self, field: &FieldSchema, kind: &Type, item: Item) -> Result<(), F> {
        let bounds = &field.bounds;
        match (item, kind) {
            (Item::Double(number), _) => check_number(bounds, number),
            (Item::Float(number), _) => check_float(bounds, number),
            (Item::Integer(number), Type::Integer(integer)) => {
                check_integer(bounds, *integer, number)
            }
            (Item::Text(text), Type::Json) => {
                check_text(bounds, text).and_then(|()| check_json(text))
            }
            (Item::Text(text), _) => self.text(field, text),
            (Item::Bytes(bytes), _) => check_bytes(bounds, bytes),
            (Item::Enum(_, 0), _) if self.flow == Flow::ToMod => Ok(()),
            (Item::Enum(values, number), _) => {
                let name = values.name_of(number);
                self.add_size(
                    name.ok_or_else(|| broken::<F>("one of its named values", number))?
                        .len(),
                );
                Ok(())
            }
            (Item::Message(schema, bytes), _) => self.inner_message(field, schema, bytes),
            _ => Ok(()),
        }
    }

    #[inline]
    fn text<F: Failure>(&mut self, field: &FieldSchema, text: &str) -> Result<(), F> {
        if self.flow == Flow::FromMod {
            // JSON escapes a control character in up to six bytes.
            self.add_size(5 * text.bytes().filter(|&byte| byte < b' ').count());
        }
        check_text(&field.bounds, text)
    }
}

/// Paths follow the JSON, where only an object's fields have names.
fn add_field_to_path<F: Failure>(schema: &MessageSchema, field: &FieldSchema, failure: F) -> F {
    match schema.shape {
        Shape::Object => failure.within(&field.name),
        _ => failure,
    }
}

/// Whether leaving it out breaks no bound and calls for no default, whichever way it travels.
pub(crate) fn may_be_absent(field: &FieldSchema) -> bool {
    [Flow::FromMod, Flow::ToMod].into_iter().all(|flow| {
        let mut checker = Checker::new(flow);
        checker.absent::<()>(field).is_ok() && !checker.lacks_defaults
    })
}

/// Its length, if it is one packed list of numbers that are all within their bounds.
fn count_of_good_numbers(field: &FieldSchema, mut run: &[u8]) -> Option<usize> {
    let allowed = field.numbers.as_ref()?;
    match wire::next_record(&mut run)? {
        (_, Raw::Bytes(packed)) if run.is_empty() => {
            wire::count_within(&field.item, packed, allowed)
        }
        _ => None,
    }
}

/// Checks that `text` is one JSON value, nested at most [`JSON_DEPTH`] levels deep.
pub fn check_json_value(text: &str) -> Result<(), Refusal> {
    check_json(text)
}

fn check_json<F: Failure>(text: &str) -> Result<(), F> {
    let mut json = JsonText::new(text);
    let depth = json.skip()?;
    json.finish()?;
    match depth > JSON_DEPTH {
        true => Err(broken(
            format_args!("at most {JSON_DEPTH} levels deep"),
            depth,
        )),
        false => Ok(()),
    }
}

fn too_deep<F: Failure>() -> F {
    F::because(|| format!("must be nested at most {MAX_VALUE_DEPTH} protobuf levels deep"))
}

fn damaged<F: Failure>() -> F {
    F::because(|| "is not encoded as the contract says".into())
}

pub(crate) fn given_twice<F: Failure>(field: &FieldSchema) -> F {
    F::because(|| match field.descriptor.containing_oneof() {
        Some(oneof) if field.oneof.is_some() => {
            let members: Vec<_> = oneof.fields().map(|it| it.json_name().to_owned()).collect();
            format!("only one of {} may be given", members.join(", "))
        }
        _ => "is given twice".into(),
    })
}

/// Copies a checked message, and gives each absent field its default.
fn fill_defaults(schema: &MessageSchema, mut bytes: &[u8], out: &mut Vec<u8>) {
    let mut given = Given::default();
    let mut before = bytes;
    while let Some((number, raw)) = wire::next_record(&mut bytes) {
        let record = &before[..before.len() - bytes.len()];
        before = bytes;
        let Some(position) = schema.position(number) else {
            continue;
        };
        let field = &schema.fields[position];
        given.insert(position, field);
        match (&field.item, raw) {
            (Type::Message(inner), Raw::Bytes(bytes)) => fill_inner(field, inner, bytes, out),
            _ => out.extend_from_slice(record),
        }
    }
    for &position in &schema.missed {
        let field = &schema.fields[position];
        match (&field.cardinality, &field.item, field.bounds.default) {
            _ if given.contains(position, field) => {}
            (Cardinality::Optional, item, Some(default)) => {
                item.write_field(field.number, default, out)
            }
            (Cardinality::Single, Type::Message(inner), _) => fill_inner(field, inner, &[], out),
            _ => {}
        }
    }
}

fn fill_inner(field: &FieldSchema, inner: &MessageSchema, mut bytes: &[u8], out: &mut Vec<u8>) {
    let start = wire::begin_field(field.number, out);
    if matches!(field.cardinality, Cardinality::Map(_)) {
        let (mut before, mut value) = (bytes, &[][..]);
        while let Some(record) = wire::next_record(&mut bytes) {
            match record {
                (2, Raw::Bytes(given)) => value = given,
                _ => out.extend_from_slice(&before[..before.len() - bytes.len()]),
            }
            before = bytes;
        }
        let value_start = wire::begin_field(2, out);
        fill_defaults(inner, value, out);
        wire::end_field(value_start, out);
    } else {
        fill_defaults(inner, bytes, out);
    }
    wire::end_field(start, out);
}
