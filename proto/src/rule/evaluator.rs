//! Applies a chain of rules to a message, without allocating.

use std::fmt;
use std::ops::Range;

use prost::encoding::{DecodeContext, WireType};
use prost::{DecodeError, Message};

use super::chain::{Assignment, Input, InputIndexes, LinkedRule, Register, RuleChain};
use super::fields::{fit_number, widen_float};
use super::operations::{compute, is_truthy};
use super::program::{MAX_COST_PER_NAME, MAX_TEXT_LENGTH, is_short};
use crate::check::check_text;
use crate::limits::FIELDS_PER_MESSAGE;
use crate::schema::Type;
use crate::schema::wire::{self, Item};
use crate::v1::RuleOperation;

/// One for each `Register`, so that indexing needs no bounds check.
const REGISTER_COUNT: usize = 1 << Register::BITS;
/// The most items in all the lists of one message that rules search. A rule that searches a list
/// beyond this is skipped.
const MAX_SEARCHED_ITEMS: usize = 1 << 16;
/// Each input costs at least 4.
const MAX_INPUTS: usize = MAX_COST_PER_NAME / 4;

/// All the scratch memory for applying any [`RuleChain`].
pub struct Evaluator {
    registers: Box<[f64; REGISTER_COUNT]>,
    /// The payload's strings that are not among the chain's. Their ids follow the chain's.
    string_spans: Vec<Range<usize>>,
    /// By index in the chain's lists.
    lists: Vec<SearchedList>,
    /// The sorted items of each searched list in turn.
    list_items: Vec<f64>,
    /// The current rule's assignments, as input indexes and values.
    pending: Vec<(usize, f64)>,
    /// The indexes of the inputs that any rule has changed.
    changed: Vec<usize>,
}

#[derive(Clone, Default)]
struct SearchedList {
    /// Its records in the payload.
    span: Range<usize>,
    /// Its range in `list_items`, unless it did not fit.
    items: Option<Range<usize>>,
}

/// The result of [`Evaluator::apply`].
#[derive(Clone, Copy, Debug)]
pub struct Applied<'a> {
    evaluator: &'a Evaluator,
    chain: &'a RuleChain,
    payload: &'a [u8],
}

impl Evaluator {
    /// Reserves about 1.3 MB, of which a typical chain touches a few pages.
    pub fn new() -> Self {
        let registers = vec![0.0; REGISTER_COUNT].into_boxed_slice();
        Self {
            registers: registers.try_into().expect("the length is REGISTER_COUNT"),
            string_spans: Vec::with_capacity(MAX_INPUTS),
            lists: Vec::with_capacity(MAX_INPUTS),
            list_items: Vec::with_capacity(MAX_SEARCHED_ITEMS),
            pending: Vec::with_capacity(FIELDS_PER_MESSAGE),
            changed: Vec::with_capacity(FIELDS_PER_MESSAGE),
        }
    }

    /// Applies each rule of `chain` in turn to `payload`, which must have passed its schema's
    /// check. `on_skipped` receives the index of each rule whose result was invalid.
    pub fn apply<'a>(
        &'a mut self,
        chain: &'a RuleChain,
        payload: &'a [u8],
        mut on_skipped: impl FnMut(usize),
    ) -> Applied<'a> {
        self.load_message(chain, payload);
        for (index, rule) in chain.rules.iter().enumerate() {
            if self.run_rule(chain, payload, rule).is_none() {
                on_skipped(index);
            }
        }
        Applied {
            evaluator: self,
            chain,
            payload,
        }
    }

    #[inline]
    fn get(&self, register: Register) -> f64 {
        self.registers[usize::from(register)]
    }

    #[inline]
    fn set_input(&mut self, input: &Input, value: Option<f64>) {
        self.registers[usize::from(input.value)] = value.unwrap_or_default();
        self.registers[usize::from(input.is_null)] = value.is_none().into();
    }

    #[inline]
    fn load_message(&mut self, chain: &RuleChain, payload: &[u8]) {
        self.registers[..chain.initial_registers.len()].copy_from_slice(&chain.initial_registers);
        self.string_spans.clear();
        self.changed.clear();
        match chain.lists.is_empty() {
            true => self.load_fields(chain, payload, &chain.roots, payload),
            false => self.load_fields_and_items(chain, payload),
        }
    }

    fn load_fields_and_items(&mut self, chain: &RuleChain, payload: &[u8]) {
        self.list_items.clear();
        self.lists.clear();
        (self.lists).resize(chain.lists.len(), SearchedList::default());
        self.load_fields(chain, payload, &chain.roots, payload);
        // Last, since an item may equal a string of the message.
        for (list_index, &input_index) in chain.lists.iter().enumerate() {
            self.load_items(chain, payload, &chain.inputs[input_index], list_index);
        }
    }

    fn load_fields(
        &mut self,
        chain: &RuleChain,
        payload: &[u8],
        inputs: &InputIndexes,
        mut rest: &[u8],
    ) {
        while let Some(after) = self.load_field(chain, payload, inputs, rest) {
            rest = after;
        }
    }

    /// Loads the field that `records` starts with, and returns the bytes after it. The check has
    /// matched each wire type to its field's type, so this dispatches only on the latter.
    #[inline(always)]
    fn load_field<'a>(
        &mut self,
        chain: &RuleChain,
        payload: &[u8],
        inputs: &InputIndexes,
        records: &'a [u8],
    ) -> Option<&'a [u8]> {
        let mut rest = records;
        let key = wire::next_varint(&mut rest)?;
        let Some(input) = inputs.get((key >> 3) as u32).map(|it| &chain.inputs[it]) else {
            return wire::next_raw(key & 7, &mut rest).map(|_| rest);
        };
        let value = match &input.item {
            _ if input.is_list => return Some(self.load_list(payload, input, records)),
            Type::Double => Some(f64::from_le_bytes(wire::next_array(&mut rest)?)),
            Type::Float => Some(widen_float(f32::from_le_bytes(wire::next_array(
                &mut rest,
            )?))),
            Type::Bool => Some((wire::next_varint(&mut rest)? != 0).into()),
            Type::Enum(names) => {
                let name = names.name_of(wire::next_varint(&mut rest)? as i32);
                name.and_then(|name| chain.find_string_id(name))
            }
            // The check has found it to be UTF-8.
            Type::String | Type::Json => {
                Some(self.intern_string(chain, payload, wire::next_bytes(&mut rest)?))
            }
            Type::Message(_) => {
                self.load_fields(
                    chain,
                    payload,
                    &input.children,
                    wire::next_bytes(&mut rest)?,
                );
                Some(0.0)
            }
            item => item.read_number(wire::next_raw(key & 7, &mut rest)?),
        };
        self.set_input(input, value);
        Some(rest)
    }

    /// Loads the length of the list that `records` starts with, and returns the bytes after it.
    #[inline(never)]
    fn load_list<'a>(&mut self, payload: &[u8], input: &Input, mut records: &'a [u8]) -> &'a [u8] {
        let (_, run) = wire::next_run(&mut records).expect("a record was just read");
        if let Some(list_index) = input.list_index {
            self.lists[list_index].span = get_span(payload, run);
        }
        self.set_input(input, Some(wire::items(&input.item, run).count() as f64));
        records
    }

    fn load_items(&mut self, chain: &RuleChain, payload: &[u8], input: &Input, list_index: usize) {
        let start = self.list_items.len();
        if start + self.get(input.value) as usize > MAX_SEARCHED_ITEMS {
            return;
        }
        let run = &payload[self.lists[list_index].span.clone()];
        for item in wire::items(&input.item, run).flatten() {
            // A string with no id equals nothing that a rule can name. Adding 0 turns -0 into 0.
            let value = self.convert_item(chain, payload, item);
            self.list_items.extend(value.map(|it| it + 0.0));
        }
        self.list_items[start..].sort_unstable_by(f64::total_cmp);
        self.lists[list_index].items = Some(start..self.list_items.len());
    }

    #[inline(always)]
    fn convert_item(&self, chain: &RuleChain, payload: &[u8], item: Item) -> Option<f64> {
        match item {
            Item::Double(number) => Some(number),
            Item::Float(number) => Some(widen_float(number)),
            Item::Integer(number) => Some(number as i64 as f64),
            Item::Bool(flag) => Some(flag.into()),
            Item::Enum(names, number) => chain.find_string_id(names.name_of(number)?),
            Item::Text(text) => self.find_string_id(chain, payload, text.as_bytes()),
            _ => None,
        }
    }

    #[inline]
    fn find_string_id(&self, chain: &RuleChain, payload: &[u8], text: &[u8]) -> Option<f64> {
        chain.find_string_id(text).or_else(|| {
            let mut spans = self.string_spans.iter();
            let index = spans.position(|span| payload[span.clone()] == *text)?;
            Some((chain.strings.len() + index) as f64)
        })
    }

    #[inline]
    fn intern_string(&mut self, chain: &RuleChain, payload: &[u8], text: &[u8]) -> f64 {
        self.find_string_id(chain, payload, text)
            .unwrap_or_else(|| {
                self.string_spans.push(get_span(payload, text));
                f64::from((chain.strings.len() + self.string_spans.len() - 1) as u32)
            })
    }

    /// `None` if `id` is no string's, or that string is too long to assign.
    fn find_string<'a>(&self, chain: &'a RuleChain, payload: &'a [u8], id: f64) -> Option<&'a str> {
        let index = Some(id as usize).filter(|&index| index as f64 == id)?;
        let Some(span_index) = index.checked_sub(chain.strings.len()) else {
            return Some(&chain.strings[index]);
        };
        let span = self
            .string_spans
            .get(span_index)
            .filter(|it| it.len() <= 4 * MAX_TEXT_LENGTH)?;
        str::from_utf8(&payload[span.clone()])
            .ok()
            .filter(|text| is_short(text))
    }

    /// Makes all of the rule's assignments, or returns `None` and makes none.
    #[inline]
    fn run_rule(&mut self, chain: &RuleChain, payload: &[u8], rule: &LinkedRule) -> Option<()> {
        for step in &rule.steps {
            let operands = step.operands.map(|register| self.get(register));
            self.registers[usize::from(step.target)] = match step.operation {
                RuleOperation::Includes => self.search_list(step.operands[0], operands[1])?.into(),
                operation => compute(operation, operands),
            };
        }
        if is_truthy(self.get(rule.throws)) {
            return None;
        }
        let [assignment] = &rule.assignments[..] else {
            return self.assign_atomically(chain, payload, &rule.assignments);
        };
        let input = &chain.inputs[assignment.input_index];
        if let Some(value) = self.get_new_value(input, assignment) {
            let value = self.fit_value(chain, payload, input, value)?;
            self.assign(input, assignment.input_index, value);
        }
        Some(())
    }

    /// Returns `None` if the list has too many items to search.
    #[inline(never)]
    fn search_list(&self, list_index: Register, item: f64) -> Option<bool> {
        let range = self.lists[usize::from(list_index)].items.clone()?;
        let index = self.list_items[range].binary_search_by(|it| it.total_cmp(&(item + 0.0)));
        Some(index.is_ok())
    }

    /// Reads and validates every value before it assigns any.
    fn assign_atomically(
        &mut self,
        chain: &RuleChain,
        payload: &[u8],
        assignments: &[Assignment],
    ) -> Option<()> {
        self.pending.clear();
        for assignment in assignments {
            let input = &chain.inputs[assignment.input_index];
            if let Some(value) = self.get_new_value(input, assignment) {
                let value = self.fit_value(chain, payload, input, value)?;
                self.pending.push((assignment.input_index, value));
            }
        }
        while let Some((input_index, value)) = self.pending.pop() {
            self.assign(&chain.inputs[input_index], input_index, value);
        }
        Some(())
    }

    #[inline(always)]
    fn assign(&mut self, input: &Input, input_index: usize, value: f64) {
        self.set_input(input, Some(value));
        // `contains` is unrolled for long slices, and most rules change one field.
        if self.changed.last() != Some(&input_index) && !self.changed.contains(&input_index) {
            self.changed.push(input_index);
        }
    }

    /// Returns `None` if `assignment` leaves `input` as it is.
    #[inline(always)]
    fn get_new_value(&self, input: &Input, assignment: &Assignment) -> Option<f64> {
        let value = self.get(assignment.value);
        let is_unchanged = is_truthy(self.get(assignment.unless))
            || (self.get(input.value).to_bits() == value.to_bits()
                && !is_truthy(self.get(input.is_null)));
        (!is_unchanged).then_some(value)
    }

    /// `value` as the field stores it, or `None` if the field cannot hold it.
    #[inline(always)]
    fn fit_value(
        &self,
        chain: &RuleChain,
        payload: &[u8],
        input: &Input,
        value: f64,
    ) -> Option<f64> {
        match &input.item {
            Type::Bool => Some(is_truthy(value).into()),
            Type::String => (self.is_valid_string(chain, payload, input, value)).then_some(value),
            Type::Enum(_) => (self.find_enum_number(chain, payload, input, value)).map(|_| value),
            item => (value.is_finite()).then(|| fit_number(item, input.range, value)),
        }
    }

    fn is_valid_string(&self, chain: &RuleChain, payload: &[u8], input: &Input, id: f64) -> bool {
        let text = self.find_string(chain, payload, id);
        text.is_some_and(|text| check_text::<()>(&input.field.bounds, text).is_ok())
    }

    fn find_enum_number(
        &self,
        chain: &RuleChain,
        payload: &[u8],
        input: &Input,
        id: f64,
    ) -> Option<i32> {
        let Type::Enum(names) = &input.item else {
            return None;
        };
        let name = self.find_string(chain, payload, id)?;
        (names.values.iter()).find_map(|(number, it)| (it == name).then_some(*number))
    }
}

impl Default for Evaluator {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Evaluator {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Evaluator").finish_non_exhaustive()
    }
}

impl Applied<'_> {
    /// Sets the fields that changed in the member `number` of the oneof in `message`.
    #[inline]
    pub fn merge_into(
        &self,
        message: &mut impl Message,
        number: u32,
        scratch: &mut Vec<u8>,
    ) -> Result<(), DecodeError> {
        if self.evaluator.changed.is_empty() {
            return Ok(());
        }
        scratch.clear();
        // `merge_field` reads from the field's length, so the key is left out.
        scratch.push(0);
        self.write_changes(scratch);
        wire::end_field(1, scratch);
        let (mut field, context) = (&scratch[..], DecodeContext::default());
        message.merge_field(number, WireType::LengthDelimited, &mut field, context)
    }

    /// Appends a record for each field that changed, even if it is now zero.
    #[inline]
    fn write_changes(&self, output: &mut Vec<u8>) {
        let Self {
            evaluator,
            chain,
            payload,
        } = *self;
        for input in self.iter_changed() {
            let value = evaluator.get(input.value);
            match &input.item {
                Type::String => {
                    let text = evaluator
                        .find_string(chain, payload, value)
                        .unwrap_or_default();
                    wire::write_bytes_field(input.number, text.as_bytes(), output);
                }
                item @ Type::Enum(_) => {
                    let number = evaluator.find_enum_number(chain, payload, input, value);
                    item.write_field(input.number, number.unwrap_or_default().into(), output);
                }
                item => item.write_field(input.number, value, output),
            }
        }
    }

    /// Appends the whole message, with each field once.
    pub fn write_message(&self, output: &mut Vec<u8>) {
        let mut rest = self.payload;
        while let Some((number, run)) = wire::next_run(&mut rest) {
            if self.iter_changed().all(|input| input.number != number) {
                output.extend_from_slice(run);
            }
        }
        self.write_changes(output);
    }

    fn iter_changed(&self) -> impl Iterator<Item = &Input> {
        (self.evaluator.changed.iter()).map(|&index| &self.chain.inputs[index])
    }
}

/// The range of `part`, which must be a subslice of `payload`.
fn get_span(payload: &[u8], part: &[u8]) -> Range<usize> {
    let start = part.as_ptr().addr().saturating_sub(payload.as_ptr().addr());
    start..start + part.len()
}
