//! Collects instructions. It shares equal ones, folds constant conditions and drops unused ones.

use std::collections::HashMap;

use outrigger_proto::v1::{RuleInstruction, RuleOperation, RuleOutput, RuleProgram};
use prost::Message;

/// The index of an instruction.
pub type Index = u32;

pub const ZERO: Index = 0;
pub const ONE: Index = 1;
pub const TWO: Index = 2;

pub struct ProgramBuilder {
    instructions: Vec<RuleInstruction>,
    /// By the instruction's encoding.
    indexes: HashMap<Vec<u8>, Index>,
}

impl ProgramBuilder {
    pub fn new() -> Self {
        let mut builder = Self {
            instructions: Vec::new(),
            indexes: HashMap::new(),
        };
        for index in [ZERO, ONE, TWO] {
            builder.emit_number(index.into());
        }
        builder
    }

    /// `number` must be finite.
    pub fn emit_number(&mut self, number: f64) -> Index {
        self.insert(RuleInstruction {
            operation: RuleOperation::Number.into(),
            number: Some(number),
            ..Default::default()
        })
    }

    pub fn emit_text(&mut self, operation: RuleOperation, text: &str) -> Index {
        self.insert(RuleInstruction {
            operation: operation.into(),
            text: Some(text.to_owned()),
            ..Default::default()
        })
    }

    pub fn emit(&mut self, operation: RuleOperation, operands: &[u32]) -> Index {
        match (operation, operands) {
            (RuleOperation::Select, &[ZERO, _, result] | &[ONE | TWO, result, _]) => result,
            (RuleOperation::Select, &[_, left, right]) if left == right => left,
            (RuleOperation::Not, &[ZERO]) => ONE,
            (RuleOperation::Not, &[ONE | TWO]) => ZERO,
            _ => self.insert(RuleInstruction {
                operation: operation.into(),
                operands: operands.to_vec(),
                ..Default::default()
            }),
        }
    }

    pub fn select(&mut self, condition: Index, if_truthy: Index, if_falsy: Index) -> Index {
        self.emit(RuleOperation::Select, &[condition, if_truthy, if_falsy])
    }

    pub fn not(&mut self, value: Index) -> Index {
        self.emit(RuleOperation::Not, &[value])
    }

    /// `right` if `left` is truthy, or else 0.
    pub fn and(&mut self, left: Index, right: Index) -> Index {
        self.select(left, right, ZERO)
    }

    /// 1 if `left` is truthy, or else `right`.
    pub fn or(&mut self, left: Index, right: Index) -> Index {
        self.select(left, ONE, right)
    }

    pub fn finish(self, mut outputs: Vec<RuleOutput>, throws: Index) -> RuleProgram {
        let mut throws = Some(throws).filter(|&index| index != ZERO);
        let roots = outputs
            .iter_mut()
            .flat_map(|it| [&mut it.value, &mut it.unless]);
        let roots = Vec::from_iter(roots.chain(&mut throws));
        let mut instructions = self.instructions;

        let mut is_used = vec![false; instructions.len()];
        roots
            .iter()
            .for_each(|root| is_used[**root as usize] = true);
        for (index, instruction) in instructions.iter_mut().enumerate().rev() {
            if is_used[index] {
                (get_operands(instruction).iter()).for_each(|&it| is_used[it as usize] = true);
            }
        }

        let (mut used, mut new_indexes) = (Vec::new(), Vec::new());
        for (mut instruction, is_used) in instructions.into_iter().zip(is_used) {
            new_indexes.push(used.len() as Index);
            if is_used {
                (get_operands(&mut instruction).iter_mut())
                    .for_each(|it| *it = new_indexes[*it as usize]);
                used.push(instruction);
            }
        }
        roots
            .into_iter()
            .for_each(|root| *root = new_indexes[*root as usize]);
        RuleProgram {
            instructions: used,
            outputs,
            throws,
        }
    }

    fn insert(&mut self, instruction: RuleInstruction) -> Index {
        *self
            .indexes
            .entry(instruction.encode_to_vec())
            .or_insert_with(|| {
                self.instructions.push(instruction);
                (self.instructions.len() - 1) as Index
            })
    }
}

/// The operands that are instructions, and not field numbers.
fn get_operands(instruction: &mut RuleInstruction) -> &mut [Index] {
    match instruction.operation() {
        RuleOperation::Field | RuleOperation::IsNull => &mut [],
        _ => &mut instruction.operands,
    }
}
