//! Links the rules of one name, so that they share one set of registers and one pass over the
//! message.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::fields::{FieldRef, get_range};
use super::program::{Instruction, MAX_COST_PER_NAME, Rule};
use crate::contract::Entry;
use crate::schema::{Cardinality, Type};
use crate::v1::{RuleOperation, rule_parameter::Value};

/// An index into the evaluator's registers. [`MAX_COST_PER_NAME`] keeps a chain within its range.
pub(super) type Register = u16;
/// It always holds 0.
const ZERO: Register = 0;
/// Up to this many items, a linear search is faster than a binary one.
const MAX_SCANNED_ITEMS: usize = 8;

/// The rules of one name in load order, with their current parameters.
#[derive(Debug)]
pub struct RuleChain {
    pub(super) rules: Vec<LinkedRule>,
    /// The fields that any rule reads or writes, and the messages that contain them.
    pub(super) inputs: Vec<Input>,
    pub(super) roots: InputIndexes,
    /// The index of each input that a rule searches with `includes`.
    pub(super) lists: Vec<usize>,
    /// The constants, the parameters, and the fields' values in an empty message.
    pub(super) initial_registers: Vec<f64>,
    /// Every string that the rules or the enums contain. An index is that string's id.
    pub(super) strings: Vec<Box<str>>,
}

/// The indexes of one message's inputs, sorted by field number.
#[derive(Debug, Default)]
pub(super) struct InputIndexes(Vec<(u32, usize)>);

#[derive(Debug)]
pub(super) struct Input {
    pub field: FieldRef,
    /// Copied from `field`, which is three pointers away.
    pub number: u32,
    pub item: Type,
    pub is_list: bool,
    /// For a list, its length.
    pub value: Register,
    pub is_null: Register,
    /// Empty unless the field is a message.
    pub children: InputIndexes,
    /// Its index in [`RuleChain::lists`].
    pub list_index: Option<usize>,
    /// What an assigned number is clamped to.
    pub range: (f64, f64),
}

#[derive(Debug)]
pub(super) struct LinkedRule {
    pub steps: Vec<Step>,
    pub assignments: Vec<Assignment>,
    pub throws: Register,
}

#[derive(Debug)]
pub(super) struct Step {
    pub operation: RuleOperation,
    pub target: Register,
    /// For `Includes`, the first is an index in [`RuleChain::lists`].
    pub operands: [Register; 3],
}

#[derive(Debug)]
pub(super) struct Assignment {
    pub input_index: usize,
    pub value: Register,
    pub unless: Register,
}

impl InputIndexes {
    #[inline]
    pub fn get(&self, number: u32) -> Option<usize> {
        if self.0.len() <= MAX_SCANNED_ITEMS {
            return self.0.iter().find(|it| it.0 == number).map(|it| it.1);
        }
        let position = self.0.binary_search_by_key(&number, |it| it.0).ok()?;
        Some(self.0[position].1)
    }

    fn get_or_insert(&mut self, number: u32, index: usize) -> usize {
        self.get(number).unwrap_or_else(|| {
            let position = self.0.partition_point(|it| it.0 < number);
            self.0.insert(position, (number, index));
            index
        })
    }
}

impl RuleChain {
    /// Links `rules`, which must all be rules of `entry`.
    ///
    /// # Panics
    /// If they cost more than [`MAX_COST_PER_NAME`] together.
    pub fn new(entry: &Arc<Entry>, rules: Vec<Rule>) -> Self {
        let cost: usize = rules.iter().map(Rule::get_cost).sum();
        assert!(
            cost <= MAX_COST_PER_NAME,
            "the rules of {} cost {cost}",
            entry.name()
        );
        let mut chain = Self {
            rules: Vec::new(),
            inputs: Vec::new(),
            roots: InputIndexes::default(),
            lists: Vec::new(),
            initial_registers: vec![0.0],
            strings: collect_strings(&rules),
        };
        chain.rules = rules.iter().map(|rule| chain.link_rule(rule)).collect();
        chain
    }

    /// Comparing lengths first makes a long `text` as quick to look up as a short one.
    #[inline]
    pub(super) fn find_string_id(&self, text: impl AsRef<[u8]>) -> Option<f64> {
        let (text, strings) = (text.as_ref(), &self.strings);
        let index = if strings.len() <= MAX_SCANNED_ITEMS {
            strings.iter().position(|it| it.as_bytes() == text)
        } else {
            let key = (text.len(), text);
            (strings.binary_search_by(|it| (it.len(), it.as_bytes()).cmp(&key))).ok()
        };
        // The conversion from `u32` is one instruction, and from `usize` several.
        index.map(|index| f64::from(index as u32))
    }

    fn link_rule(&mut self, rule: &Rule) -> LinkedRule {
        let (mut registers, mut steps) = (Vec::<Register>::new(), Vec::new());
        for instruction in &rule.program.instructions {
            let mut add_step = |chain: &mut Self, operation, operands| {
                let target = chain.allocate_register(0.0);
                steps.push(Step {
                    operation,
                    target,
                    operands,
                });
                target
            };
            let register = match instruction {
                Instruction::Constant(value) => self.link_constant(value),
                Instruction::Parameter(name) => self.link_constant(&rule.parameters[name]),
                Instruction::Field(path) => self.link_input(path).1.value,
                Instruction::IsNull(path) => self.link_input(path).1.is_null,
                Instruction::Includes { list, item } => {
                    let operands = [self.link_list(list), registers[*item], ZERO];
                    add_step(self, RuleOperation::Includes, operands)
                }
                Instruction::Compute(operation, indexes) => {
                    let operands =
                        [0, 1, 2].map(|it| indexes.get(it).map_or(ZERO, |&it| registers[it]));
                    add_step(self, *operation, operands)
                }
            };
            registers.push(register);
        }
        let assignments = rule.program.outputs.iter().map(|output| Assignment {
            input_index: self.link_input(std::slice::from_ref(&output.field)).0,
            value: registers[output.value],
            unless: registers[output.unless],
        });
        LinkedRule {
            steps,
            assignments: assignments.collect(),
            throws: rule.program.throws.map_or(ZERO, |index| registers[index]),
        }
    }

    fn link_constant(&mut self, value: &Value) -> Register {
        self.allocate_register(match value {
            Value::Flag(flag) => f64::from(*flag),
            Value::Number(number) => *number,
            Value::Text(text) => self.find_string_id(text).unwrap_or_default(),
        })
    }

    fn link_list(&mut self, path: &[FieldRef]) -> Register {
        let (input_index, _) = self.link_input(path);
        let list_index = self.inputs[input_index].list_index.get_or_insert_with(|| {
            self.lists.push(input_index);
            self.lists.len() - 1
        });
        *list_index as Register
    }

    /// Finds or adds the input at `path`, and returns it with its index.
    fn link_input(&mut self, path: &[FieldRef]) -> (usize, &Input) {
        let mut parent: Option<usize> = None;
        for field in path {
            let next_index = self.inputs.len();
            let siblings = parent.map_or(&mut self.roots, |it| &mut self.inputs[it].children);
            let index = siblings.get_or_insert(field.number, next_index);
            if index == next_index {
                self.add_input(field);
            }
            parent = Some(index);
        }
        let index = parent.expect("a path is never empty");
        (index, &self.inputs[index])
    }

    fn add_input(&mut self, field: &FieldRef) {
        let unset_value = match (&field.cardinality, &field.item) {
            _ if field.bounds.default.is_some() => field.bounds.default,
            (Cardinality::Optional, _) => None,
            (Cardinality::Single, Type::Enum(names)) => {
                names.name_of(0).and_then(|name| self.find_string_id(name))
            }
            _ => Some(0.0),
        };
        let input = Input {
            field: field.clone(),
            number: field.number,
            item: field.item.clone(),
            is_list: matches!(field.cardinality, Cardinality::List),
            value: self.allocate_register(unset_value.unwrap_or_default()),
            is_null: self.allocate_register(unset_value.is_none().into()),
            children: InputIndexes::default(),
            list_index: None,
            range: get_range(field),
        };
        self.inputs.push(input);
    }

    fn allocate_register(&mut self, initial_value: f64) -> Register {
        self.initial_registers.push(initial_value);
        (self.initial_registers.len() - 1) as Register
    }
}

/// Sorted by length and then by content, so the empty string has id 0 and is falsy.
fn collect_strings(rules: &[Rule]) -> Vec<Box<str>> {
    let (mut strings, mut enums) = (BTreeSet::from([(0, "")]), BTreeMap::new());
    for rule in rules {
        let mut values = Vec::new();
        let mut fields = Vec::from_iter(rule.program.outputs.iter().map(|it| &it.field));
        for instruction in &rule.program.instructions {
            match instruction {
                Instruction::Constant(value) => values.push(value),
                Instruction::Parameter(name) => values.push(&rule.parameters[name]),
                Instruction::Field(path) | Instruction::IsNull(path) => fields.extend(path.last()),
                _ => {}
            }
        }
        for value in values {
            if let Value::Text(text) = value {
                strings.insert((text.len(), text.as_str()));
            }
        }
        for field in fields {
            if let Type::Enum(names) = &field.item {
                enums.insert(Arc::as_ptr(names), names);
            }
        }
    }
    let names = enums.into_values().flat_map(|names| &names.values);
    strings.extend(names.map(|(_, name)| (name.len(), name.as_str())));
    strings.into_iter().map(|(_, text)| text.into()).collect()
}
