//! Validates a compiled rule, which may come from a hostile sidecar.

use std::collections::BTreeMap;
use std::mem::discriminant;
use std::sync::Arc;

use super::fields::{FieldRef, ValueType, get_value_type};
use super::operations::get_operand_count;
use crate::contract::Entry;
use crate::schema::{Cardinality, MessageSchema, Type};
use crate::sdk::unknown_name;
use crate::v1::{self, RuleOperation, rule_parameter::Value};
use crate::{Contract, Refusal};

/// The most that all mods' rules of one name may [cost](Rule::get_cost) together.
pub const MAX_COST_PER_NAME: usize = 16_384;
const MAX_COST_PER_RULE: usize = 1024;
const MAX_PARAMETERS: usize = 32;
/// The most levels of nested fields that a rule may read.
pub const MAX_PATH_LENGTH: usize = 8;
/// The most characters in a string constant or parameter, or in a string that a rule assigns.
pub const MAX_TEXT_LENGTH: usize = 128;

/// A valid program with its current parameters. Cheap to clone.
#[derive(Clone, Debug)]
pub struct Rule {
    entry: Arc<Entry>,
    pub(super) program: Arc<Program>,
    pub(super) parameters: Arc<BTreeMap<String, Value>>,
}

/// Every index in it refers to an existing instruction, and an operand to an earlier one.
#[derive(Debug)]
pub(super) struct Program {
    pub instructions: Vec<Instruction>,
    pub outputs: Vec<Output>,
    pub throws: Option<usize>,
    cost: usize,
}

#[derive(Debug)]
pub(super) enum Instruction {
    Constant(Value),
    Parameter(String),
    Field(Vec<FieldRef>),
    IsNull(Vec<FieldRef>),
    Includes { list: Vec<FieldRef>, item: usize },
    Compute(RuleOperation, Vec<usize>),
}

#[derive(Debug)]
pub(super) struct Output {
    pub field: FieldRef,
    pub value: usize,
    pub unless: usize,
}

impl Rule {
    /// Validates a declaration, including the bounds of its fields.
    pub fn new(contract: &Contract, declaration: &v1::RuleDeclaration) -> Result<Self, Refusal> {
        let entry = Arc::clone(contract.rules().named(&declaration.name)?);
        if declaration.parameters.len() > MAX_PARAMETERS {
            let count = declaration.parameters.len();
            let message = format!("must have at most {MAX_PARAMETERS} entries, got {count}");
            return Err(Refusal::new("parameters", message));
        }
        let parameters = (declaration.parameters.iter())
            .map(|(name, parameter)| Ok((name.clone(), check_parameter(name, parameter)?)))
            .collect::<Result<BTreeMap<_, _>, Refusal>>()?;
        let program = (declaration.program.as_ref())
            .ok_or_else(|| Refusal::new("program", "is required, got nothing"))?;
        let program = Program::validate(&entry, program)?;
        for instruction in &program.instructions {
            if let Instruction::Parameter(name) = instruction {
                find_parameter(&parameters, name)?;
            }
        }
        Ok(Self {
            entry,
            program: Arc::new(program),
            parameters: Arc::new(parameters),
        })
    }

    /// The contract's entry for the rule's name.
    pub fn entry(&self) -> &Arc<Entry> {
        &self.entry
    }

    /// A bound on the time of one evaluation, where an addition costs 1.
    pub fn get_cost(&self) -> usize {
        self.program.cost
    }

    /// The same rule with new values for some parameters, each of the type that it had.
    pub fn with_parameters(&self, update: &v1::RuleUpdate) -> Result<Self, Refusal> {
        let mut rule = self.clone();
        for (name, parameter) in &update.parameters {
            let previous = find_parameter(&self.parameters, name)?;
            let value = check_parameter(name, parameter)?;
            if discriminant(&value) != discriminant(previous) {
                return Err(Refusal::new(
                    name,
                    "must have the type that it was declared with",
                ));
            }
            Arc::make_mut(&mut rule.parameters).insert(name.clone(), value);
        }
        Ok(rule)
    }
}

/// Validates `program` but for its parameters, and returns its [cost](Rule::get_cost).
pub fn get_program_cost(entry: &Entry, program: &v1::RuleProgram) -> Result<usize, Refusal> {
    Ok(Program::validate(entry, program)?.cost)
}

fn find_parameter<'a>(
    parameters: &'a BTreeMap<String, Value>,
    name: &str,
) -> Result<&'a Value, Refusal> {
    let known = parameters.keys().map(String::as_str);
    (parameters.get(name)).ok_or_else(|| Refusal::new("", unknown_name("parameter", name, known)))
}

fn check_parameter(name: &str, parameter: &v1::RuleParameter) -> Result<Value, Refusal> {
    let value = (parameter.value.as_ref()).filter(|it| is_valid_value(it) && is_short(name));
    value.cloned().ok_or_else(|| {
        let text = format!("a string of at most {MAX_TEXT_LENGTH} characters");
        Refusal::new(
            name,
            format!("must be a finite number, a boolean or {text}"),
        )
    })
}

fn is_valid_value(value: &Value) -> bool {
    match value {
        Value::Flag(_) => true,
        Value::Number(number) => number.is_finite(),
        Value::Text(text) => is_short(text),
    }
}

#[inline]
pub(super) fn is_short(text: &str) -> bool {
    text.len() <= MAX_TEXT_LENGTH || text.chars().nth(MAX_TEXT_LENGTH).is_none()
}

impl Program {
    fn validate(entry: &Entry, wire: &v1::RuleProgram) -> Result<Self, Refusal> {
        let malformed = |list: &str, index| Refusal::new("", "is malformed").at(index).within(list);
        let count = wire.instructions.len();
        let mut program = Self {
            instructions: Vec::new(),
            outputs: Vec::new(),
            throws: (wire.throws.map(|index| check_index(index, count)))
                .map(|index| index.ok_or_else(|| Refusal::new("throws", "is out of range")))
                .transpose()?,
            // Even an empty rule takes time.
            cost: 4,
        };
        for (index, instruction) in wire.instructions.iter().enumerate() {
            let instruction = (program.validate_instruction(&entry.payload, instruction))
                .ok_or_else(|| malformed("instructions", index))?;
            program.add_cost(instruction.get_cost())?;
            program.instructions.push(instruction);
        }
        for (index, output) in wire.outputs.iter().enumerate() {
            let output = (program.validate_output(entry, output))
                .ok_or_else(|| malformed("outputs", index))?;
            program.add_cost(output.get_cost())?;
            program.outputs.push(output);
        }
        Ok(program)
    }

    fn add_cost(&mut self, cost: usize) -> Result<(), Refusal> {
        self.cost += cost;
        if self.cost > MAX_COST_PER_RULE {
            let message = format!(
                "a rule may cost at most {MAX_COST_PER_RULE} operations; simplify it or split it"
            );
            return Err(Refusal::new("", message));
        }
        Ok(())
    }

    fn validate_instruction(
        &self,
        message: &Arc<MessageSchema>,
        wire: &v1::RuleInstruction,
    ) -> Option<Instruction> {
        let create_constant =
            |value| is_valid_value(&value).then_some(Instruction::Constant(value));
        let operation = wire.operation();
        match operation {
            RuleOperation::Number => return create_constant(Value::Number(wire.number?)),
            RuleOperation::Text => return create_constant(Value::Text(wire.text.clone()?)),
            RuleOperation::Parameter => return wire.text.clone().map(Instruction::Parameter),
            RuleOperation::Field => {
                return resolve_path(message, &wire.operands).map(Instruction::Field);
            }
            RuleOperation::IsNull => {
                return resolve_path(message, &wire.operands).map(Instruction::IsNull);
            }
            _ if get_operand_count(operation)? != wire.operands.len() => return None,
            _ => {}
        }
        let operands = wire
            .operands
            .iter()
            .map(|&it| check_index(it, self.instructions.len()));
        let operands: Vec<usize> = operands.collect::<Option<_>>()?;
        if operation != RuleOperation::Includes {
            return Some(Instruction::Compute(operation, operands));
        }
        let Instruction::Field(list) = &self.instructions[operands[0]] else {
            return None;
        };
        let field = list.last()?;
        get_value_type(&field.item)?;
        matches!(field.cardinality, Cardinality::List).then(|| Instruction::Includes {
            list: list.clone(),
            item: operands[1],
        })
    }

    fn validate_output(&self, entry: &Entry, wire: &v1::RuleOutput) -> Option<Output> {
        let field = FieldRef::find(&entry.payload, wire.field)?;
        let is_repeated = self.outputs.iter().any(|it| it.field.number == wire.field);
        if is_repeated || !entry.is_writable(&field) {
            return None;
        }
        Some(Output {
            field,
            value: check_index(wire.value, self.instructions.len())?,
            unless: check_index(wire.unless, self.instructions.len())?,
        })
    }
}

impl Entry {
    /// Whether a rule may assign to this field of the entry's message.
    pub fn is_writable(&self, field: &crate::schema::FieldSchema) -> bool {
        let is_named = |name: &String| *name == field.name || name == field.descriptor.name();
        self.sdk.writable.iter().any(is_named)
            && matches!(
                field.cardinality,
                Cardinality::Single | Cardinality::Optional
            )
            && field.oneof.is_none()
            && get_value_type(&field.item).is_some()
    }
}

impl Instruction {
    /// At least the number of registers that it adds to a chain.
    fn get_cost(&self) -> usize {
        match self {
            Self::Field(path) | Self::IsNull(path) => 4 * path.len(),
            Self::Includes { .. } => 16,
            // It takes a step for each bit by which the exponents differ.
            Self::Compute(RuleOperation::Remainder, _) => 64,
            _ => 1,
        }
    }
}

impl Output {
    fn get_cost(&self) -> usize {
        match &self.field.item {
            Type::Enum(names) => 16 + names.values.len() / 4,
            Type::Float => 32,
            item if get_value_type(item) == Some(ValueType::String) => 64,
            _ => 4,
        }
    }
}

fn check_index(index: u32, count: usize) -> Option<usize> {
    Some(index as usize).filter(|&index| index < count)
}

/// Every field but the last must be a singular message.
fn resolve_path(root: &Arc<MessageSchema>, numbers: &[u32]) -> Option<Vec<FieldRef>> {
    let (mut path, mut message) = (Vec::new(), Some(Arc::clone(root)));
    for &number in numbers.iter().take(MAX_PATH_LENGTH + 1) {
        let field = FieldRef::find(&message?, number)?;
        message = match (&field.cardinality, &field.item) {
            (Cardinality::Map(_), _) => return None,
            (Cardinality::List, _) => None,
            (_, Type::Message(inner)) => Some(Arc::clone(inner)),
            (_, item) => get_value_type(item).map(|_| None)?,
        };
        path.push(field);
    }
    (1..=MAX_PATH_LENGTH).contains(&path.len()).then_some(path)
}
