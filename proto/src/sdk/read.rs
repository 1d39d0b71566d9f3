//! From the SDK's JSON straight to protobuf: types, names and required fields.

use std::borrow::Cow;
use std::cmp::Reverse;

use base64::prelude::{BASE64_STANDARD, Engine};
use prost::encoding::WireType;

use super::json_text::{JsonText, Next};
use super::scalar::{find_by_name, json_type, one_of, read_scalar};
use super::{ModFiles, NamedFiles, resolve_asset, unknown_name};
use crate::Contract;
use crate::check::{Refusal, given_twice};
use crate::schema::wire::{begin_field, end_field, write_key};
use crate::schema::{Cardinality, FieldSchema, Flow, Given, MessageSchema, Shape, Type};
use crate::translation::MARK;
use crate::v1::Bounds;

type Outcome<T = ()> = Result<T, Refusal>;

impl MessageSchema {
    /// Appends the message that a JSON text gives, checked and with its defaults, or nothing if
    /// it is refused. Unless it is, only `out` is allocated.
    pub fn read_json(&self, text: &str, flow: Flow, out: &mut Vec<u8>) -> Outcome {
        self.read_json_with(text, flow, None, None, out).map(drop)
    }

    /// The same, with a way to read the files that a mod names. With none, a field that is a file
    /// holds base64, like any bytes. Returns the files and the expanded size.
    pub(crate) fn read_json_with(
        &self,
        text: &str,
        flow: Flow,
        mod_files: Option<&dyn ModFiles>,
        contract: Option<&Contract>,
        out: &mut Vec<u8>,
    ) -> Outcome<(NamedFiles, usize)> {
        let start = out.len();
        let (json, files) = (JsonText::new(text), NamedFiles::default());
        let mut reader = Reader {
            json,
            flow,
            mod_files,
            contract,
            files,
            depth: 0,
            start,
            out,
        };
        let outcome = reader.message(self).and_then(|()| reader.json.finish());
        let files = reader.files;
        let check = || {
            self.check_filled(&out[start..], flow)
                .map_err(|it| files.explain(it))
        };
        let outcome = outcome.and_then(|()| check());
        let expanded_bytes = outcome.inspect_err(|_| out.truncate(start))?;
        Ok((files, expanded_bytes))
    }
}

struct Reader<'a> {
    json: JsonText<'a>,
    flow: Flow,
    mod_files: Option<&'a dyn ModFiles>,
    /// If given, an error does not suggest the variants of the kits that it lacks.
    contract: Option<&'a Contract>,
    files: NamedFiles,
    /// The messages that enclose the current value.
    depth: usize,
    /// Where the outermost message starts in `out`.
    start: usize,
    out: &'a mut Vec<u8>,
}

impl Reader<'_> {
    fn message(&mut self, schema: &MessageSchema) -> Outcome {
        // Bounds the stack, and the defaults that are written before the full check runs.
        self.depth += 1;
        schema.check_limits::<Refusal>(self.flow, self.depth, self.out.len() - self.start)?;
        let outcome = self.message_content(schema);
        self.depth -= 1;
        outcome
    }

    fn message_content(&mut self, schema: &MessageSchema) -> Outcome {
        match schema.shape {
            Shape::Object => self.object(schema, None),
            Shape::Transparent => match schema.wrapped_field() {
                // A wrapper may also be written as its message: `{"value": 1}`.
                Some(value) if self.json.peek() == Next::Object && !value.bounds.json => {
                    self.object(schema, None)
                }
                _ => self.field(&schema.fields[0]),
            },
            Shape::Untagged => {
                let field = self.untagged_field(schema)?;
                self.field(field)
            }
            Shape::Tagged => {
                let (number, variant) = self.tagged_variant(schema)?;
                let start = begin_field(number, self.out);
                self.object(variant, Some("kind"))?;
                end_field(start, self.out);
                Ok(())
            }
        }
    }

    fn object(&mut self, schema: &MessageSchema, tag: Option<&str>) -> Outcome {
        self.json.expect::<Refusal>(Next::Object, "an object")?;
        let (mut given, mut is_first, mut next_index) = (Given::default(), true, 0);
        while self
            .json
            .has_more::<Refusal>(b'}', std::mem::take(&mut is_first))?
        {
            // Properties usually come in the order of their fields.
            let (position, name) = match schema.fields.get(next_index) {
                Some(next)
                    if !next.sdk.hidden
                        && tag != Some(&next.name)
                        && self.json.strip_name(&next.name) =>
                {
                    (next_index, Cow::from(&next.name))
                }
                _ => {
                    let name = self.json.name::<Refusal>()?;
                    match self.find_field(schema, &name, tag)? {
                        Some(index) => (index, name),
                        None => continue,
                    }
                }
            };
            next_index = position + 1;
            let field = &schema.fields[position];
            if matches!(
                field.cardinality,
                Cardinality::Single | Cardinality::Optional
            ) && !given.contains(position, field)
                && let Some(number) = self.take_short_number(field)
            {
                given.insert(position, field);
                field.item.write_field(field.number, number, self.out);
                continue;
            }
            let takes_null = self.flow == Flow::ToMod || (schema.is_own && field.is_optional());
            let earlier = self.files.count();
            let outcome = if takes_null && self.json.peek() == Next::Null {
                self.json.word().map(drop)
            } else if given.insert(position, field) {
                self.field(field)
            } else {
                Err(given_twice(field))
            };
            self.placed(outcome, earlier, |it| it.within(&name))?;
        }
        for (position, field) in schema.fields.iter().enumerate() {
            if given.contains(position, field) || field.sdk.hidden {
            } else if let Some(default) = field.bounds.default {
                field.item.write_field(field.number, default, self.out);
            } else if self.flow == Flow::FromMod && field.is_required() {
                return Err(Refusal::new(&field.name, "is required, got undefined"));
            }
        }
        Ok(())
    }

    /// Returns the index of the field for the property `name`, or skips a value that has none.
    fn find_field(
        &mut self,
        schema: &MessageSchema,
        name: &str,
        tag: Option<&str>,
    ) -> Outcome<Option<usize>> {
        if tag == Some(name) {
            return self.json.skip().map(|_| None);
        }
        let fields = schema.fields.iter().enumerate();
        let names = fields
            .filter(|(_, it)| !it.sdk.hidden)
            .map(|(index, it)| (index, &*it.name));
        if let Some(index) = find_by_name(names, name, self.flow) {
            return Ok(Some(index));
        }
        if self.flow == Flow::ToMod && self.json.is_computed_property() {
            return self.json.skip_any().map(|_| None);
        }
        let known = schema.visible().map(|field| field.name.as_str());
        Err(Refusal::new(name, unknown_name("field", name, known)))
    }

    /// Looks ahead for the object's `kind`, which is nearly always its first property.
    fn tagged_variant<'s>(&self, schema: &'s MessageSchema) -> Outcome<(u32, &'s MessageSchema)> {
        let mut ahead = self.json.clone();
        ahead.expect::<Refusal>(Next::Object, "an object")?;
        let is_available = |field: &&FieldSchema| {
            let kit = &field.sdk.kit;
            kit.is_empty() || self.contract.is_none_or(|contract| contract.has_kit(kit))
        };
        let variants = schema.fields.iter().filter(is_available);
        let kinds = || one_of(variants.clone().map(|field| field.name.as_str()));
        let mut is_first = true;
        while ahead.has_more::<Refusal>(b'}', std::mem::take(&mut is_first))? {
            if ahead.name::<Refusal>()? != "kind" {
                ahead.skip_any::<Refusal>()?;
                continue;
            }
            let tag = ahead.clone().text::<()>().unwrap_or_default();
            return match schema.fields.iter().find(|field| field.name == tag) {
                Some(FieldSchema {
                    number,
                    item: Type::Message(variant),
                    ..
                }) => Ok((*number, variant)),
                _ => Err(ahead.wrong_type::<Refusal>(kinds()).within("kind")),
            };
        }
        Err(Refusal::new(
            "kind",
            format!("must be {}, got undefined", kinds()),
        ))
    }

    fn untagged_field<'s>(&mut self, schema: &'s MessageSchema) -> Outcome<&'s FieldSchema> {
        let next = self.json.peek();
        let takes = |it: &&FieldSchema| {
            json_type(&it.item).0 == next || (it.bounds.translated && next == Next::Object)
        };
        let mut candidates = schema.fields.iter().filter(takes);
        // Lists are told apart by their first item. The nearest says what is wrong with it.
        let nearest = match candidates.clone().nth(1) {
            Some(_) => candidates.min_by_key(|it| Reverse(likeness(&it.item, self.json.clone()))),
            None => candidates.next(),
        };
        nearest.ok_or_else(|| {
            let mut types: Vec<&str> = schema
                .fields
                .iter()
                .map(|it| json_type(&it.item).1)
                .collect();
            types.dedup();
            self.json.wrong_type(types.join(" or "))
        })
    }

    fn field(&mut self, field: &FieldSchema) -> Outcome {
        match &field.cardinality {
            Cardinality::Single | Cardinality::Optional => self.record(field.number, field),
            Cardinality::List => self.list(field),
            Cardinality::Map(key) => self.map(field, key),
        }
    }

    fn list(&mut self, field: &FieldSchema) -> Outcome {
        if self.json.peek() == Next::Object && self.json.is_lua_table() {
            let problem = "must be a list, got a table with a nil item or with other keys";
            return match self.json.has_more::<Refusal>(b'}', true)? {
                true => Err(Refusal::new("", problem)),
                false => Ok(()),
            };
        }
        self.json.expect::<Refusal>(Next::Array, "an array")?;
        let is_packed = field.item.wire_type() != WireType::LengthDelimited;
        let start = is_packed.then(|| begin_field(field.number, self.out));
        let mut index = 0;
        while self.json.has_more::<Refusal>(b']', index == 0)? {
            let earlier = self.files.count();
            let outcome = match is_packed {
                true => self.value(field),
                false => self.record(field.number, field),
            };
            self.placed(outcome, earlier, |it| it.at(index))?;
            index += 1;
        }
        start.inspect(|&start| end_field(start, self.out));
        Ok(())
    }

    fn map(&mut self, field: &FieldSchema, key_kind: &Type) -> Outcome {
        if let Type::Integer(_) = key_kind
            && self.json.peek() == Next::Array
            && self.json.is_lua_table()
        {
            return self.sequence_as_map(field, key_kind);
        }
        self.json.expect::<Refusal>(Next::Object, "an object")?;
        let mut is_first = true;
        while self
            .json
            .has_more::<Refusal>(b'}', std::mem::take(&mut is_first))?
        {
            let key = self.json.key::<Refusal>()?;
            let start = begin_field(field.number, self.out);
            let earlier = self.files.count();
            let outcome = self.key(key_kind, key.clone());
            let outcome = outcome.and_then(|()| self.record(2, field));
            self.placed(outcome, earlier, |it| it.within(&key.to_string()))?;
            end_field(start, self.out);
        }
        Ok(())
    }

    /// Reads a Lua table whose keys happen to be 1 to n.
    fn sequence_as_map(&mut self, field: &FieldSchema, key_kind: &Type) -> Outcome {
        let mut key = 1_u32;
        while self.json.has_more::<Refusal>(b']', key == 1)? {
            let start = begin_field(field.number, self.out);
            key_kind.write_field(1, key.into(), self.out);
            (self.record(2, field)).map_err(|error| error.within(&key.to_string()))?;
            end_field(start, self.out);
            key += 1;
        }
        Ok(())
    }

    fn key(&mut self, kind: &Type, mut key: JsonText) -> Outcome {
        if let Type::String = kind {
            let start = begin_field(1, self.out);
            key.append_text::<Refusal>(self.out)?;
            end_field(start, self.out);
            return Ok(());
        }
        let text = key.text::<Refusal>()?;
        let (mut inner, unbounded) = (JsonText::new(&text), <Bounds as Default>::default());
        write_key(1, kind.wire_type(), self.out);
        // A key is exact text, as a game's numbers are.
        let outcome = read_scalar(&mut inner, kind, &unbounded, Flow::ToMod, self.out);
        outcome.and_then(|()| inner.finish()).map_err(|_| {
            let expected = match kind {
                Type::Integer(integer) => {
                    let (min, max) = integer.range();
                    format!("an integer from {min} to {max}")
                }
                _ => json_type(kind).1.to_owned(),
            };
            Refusal::new("", format!("must be a key that is {expected}"))
        })
    }

    /// One value with its key.
    fn record(&mut self, number: u32, field: &FieldSchema) -> Outcome {
        match field.item.wire_type() {
            WireType::LengthDelimited => {
                let start = begin_field(number, self.out);
                self.value(field)?;
                end_field(start, self.out);
                Ok(())
            }
            wire_type => {
                write_key(number, wire_type, self.out);
                self.value(field)
            }
        }
    }

    fn value(&mut self, field: &FieldSchema) -> Outcome {
        match &field.item {
            Type::Message(schema) => self.message(schema)?,
            Type::String if field.bounds.translated && self.json.peek() == Next::Object => {
                self.translations()?
            }
            Type::String => {
                self.json.expect::<Refusal>(Next::Text, "a string")?;
                match self.mod_files.filter(|_| field.bounds.asset) {
                    Some(files) => {
                        let key = resolve_asset(files, field, &self.json.text::<Refusal>()?)?;
                        self.out.extend_from_slice(key.as_bytes());
                    }
                    None => self.json.append_text::<Refusal>(self.out)?,
                }
            }
            Type::Json => {
                self.json.peek();
                let text = self.json.rest();
                self.json.skip::<Refusal>()?;
                let length = text.len() - self.json.rest().len();
                self.out.extend_from_slice(&text[..length]);
            }
            Type::Bytes => match self.mod_files.filter(|_| field.bounds.file) {
                Some(mod_files) => self.file(mod_files, &field.bounds)?,
                None => self.bytes()?,
            },
            kind if let Some(number) = self.take_short_number(field) => {
                kind.write_number(number, self.out)
            }
            kind => read_scalar(&mut self.json, kind, &field.bounds, self.flow, self.out)?,
        }
        Ok(())
    }

    /// Passes the next value if it is a short number that `field` accepts. `read_scalar` reads
    /// any other, and reports the errors.
    #[inline(always)]
    fn take_short_number(&mut self, field: &FieldSchema) -> Option<f64> {
        let allowed = field.numbers.as_ref()?;
        self.json.take_short_number(|number| match field.item {
            Type::Float => allowed.contains(&f64::from(number as f32)),
            Type::Integer(_) => allowed.contains(&number) && number as i64 as f64 == number,
            _ => allowed.contains(&number),
        })
    }

    fn translations(&mut self) -> Outcome {
        let (place, mut is_first) = (self.json.clone(), true);
        while self.json.has_more::<Refusal>(b'}', is_first)? {
            is_first = false;
            let language = self.json.name::<Refusal>()?;
            let text = self.json.expect::<Refusal>(Next::Text, "a string");
            let text = text.and_then(|()| self.json.text());
            for part in [
                &language,
                &text.map_err(|refusal| refusal.within(&language))?,
            ] {
                self.out.extend_from_slice(MARK.as_bytes());
                self.out
                    .extend_from_slice(part.replace(MARK, "\u{fffd}").as_bytes());
            }
        }
        match is_first {
            true => Err(place.wrong_type("a string, or one for each of some languages")),
            false => Ok(()),
        }
    }

    /// Says where a value stands: to its refusal, and to the files read since the `earlier` ones.
    #[inline]
    fn placed(
        &mut self,
        outcome: Outcome,
        earlier: usize,
        outward: impl Fn(Refusal) -> Refusal,
    ) -> Outcome {
        if self.files.count() > earlier {
            self.files.place(earlier, &outward);
        }
        outcome.map_err(outward)
    }

    fn file(&mut self, mod_files: &dyn ModFiles, bounds: &Bounds) -> Outcome {
        self.json
            .expect::<Refusal>(Next::Text, "the path of a file in the mod's folder")?;
        let (name, most) = (self.json.text::<Refusal>()?, bounds.max_length);
        let file = self
            .files
            .read(mod_files, &name, most.unwrap_or(u32::MAX) as usize)?;
        self.out.extend(file);
        Ok(())
    }

    /// The text is unescaped into `out`, decoded behind itself, and then cut away.
    fn bytes(&mut self) -> Outcome {
        let (start, place) = (self.out.len(), self.json.clone());
        let unfit = || place.wrong_type::<Refusal>(json_type(&Type::Bytes).1);
        match self.json.peek() {
            Next::Text => self.json.append_text::<Refusal>(self.out)?,
            Next::Bytes => self.json.append_marked::<Refusal>(self.out)?,
            _ => return Err(unfit()),
        }
        let end = self.out.len();
        self.out.resize(end + (end - start), 0);
        let (text, room) = self.out[start..].split_at_mut(end - start);
        let length = BASE64_STANDARD
            .decode_slice(text, room)
            .map_err(|_| unfit())?;
        self.out.truncate(end + length);
        self.out.drain(start..end);
        Ok(())
    }
}

/// How well a value fits a type, as far as its first item and its first property show.
fn likeness(kind: &Type, mut json: JsonText) -> usize {
    match kind {
        _ if json.peek() != json_type(kind).0 => 0,
        Type::Message(list) if list.shape == Shape::Transparent => {
            let has_item = json.has_more::<()>(b']', true) == Ok(true);
            1 + usize::from(has_item) * likeness(&list.fields[0].item, json)
        }
        Type::Message(object) => {
            let key = json.has_more::<()>(b'}', true).and_then(|_| json.name());
            let key = key.unwrap_or_default();
            let shared = |name: &str| {
                name.bytes()
                    .zip(key.bytes())
                    .take_while(|(a, b)| a == b)
                    .count()
            };
            1 + object
                .visible()
                .map(|field| shared(&field.name))
                .max()
                .unwrap_or(0)
        }
        _ => 1,
    }
}
