//! Compiles the unary, binary and logical operators, with JavaScript's conversions.

use outrigger_proto::rule::ValueType;
use outrigger_proto::v1::RuleOperation;
use oxc::ast::ast::{
    BinaryExpression, BinaryOperator, Expression, LogicalExpression, LogicalOperator,
    UnaryExpression, UnaryOperator,
};
use oxc::span::{GetSpan, Span};

use super::compiler::{CompileError, Compiler, Result};
use super::program::{Index, ONE, ZERO};
use super::value::{Kind, Value};

impl Compiler<'_> {
    pub fn compile_unary(&mut self, unary: &UnaryExpression) -> Result<Value> {
        let (value_type, index) = match unary.operator {
            UnaryOperator::UnaryPlus => (ValueType::Number, self.compile_number(&unary.argument)?),
            UnaryOperator::UnaryNegation => {
                let operand = self.compile_number(&unary.argument)?;
                (
                    ValueType::Number,
                    self.program.emit(RuleOperation::Negate, &[operand]),
                )
            }
            UnaryOperator::LogicalNot => {
                let operand = self.compile_condition(&unary.argument)?;
                (ValueType::Boolean, self.program.not(operand))
            }
            // The bundler writes `undefined` as `void 0`.
            UnaryOperator::Void => {
                return self
                    .compile_expression(&unary.argument)
                    .map(|_| Value::UNDEFINED);
            }
            operator => return Err(create_operator_error(unary.span, operator.as_str())),
        };
        Ok(Value::new_scalar(value_type, index))
    }

    pub fn compile_binary(&mut self, binary: &BinaryExpression) -> Result<Value> {
        use BinaryOperator::*;
        let (operation, value_type) = match binary.operator {
            Equality | Inequality | StrictEquality | StrictInequality => {
                return self.compile_equality(binary);
            }
            Addition => (RuleOperation::Add, ValueType::Number),
            Subtraction => (RuleOperation::Subtract, ValueType::Number),
            Multiplication => (RuleOperation::Multiply, ValueType::Number),
            Division => (RuleOperation::Divide, ValueType::Number),
            Remainder => (RuleOperation::Remainder, ValueType::Number),
            LessThan | GreaterThan => (RuleOperation::Less, ValueType::Boolean),
            LessEqualThan | GreaterEqualThan => (RuleOperation::LessOrEqual, ValueType::Boolean),
            Exponential => {
                let remedy = "its result differs between systems, so multiply or use Math.sqrt";
                return Err(CompileError::unsupported(
                    binary.span,
                    "the operator **",
                    remedy,
                ));
            }
            operator => return Err(create_operator_error(binary.span, operator.as_str())),
        };
        let mut operands = [
            self.compile_number(&binary.left)?,
            self.compile_number(&binary.right)?,
        ];
        if matches!(binary.operator, GreaterThan | GreaterEqualThan) {
            operands.reverse();
        }
        Ok(Value::new_scalar(
            value_type,
            self.program.emit(operation, &operands),
        ))
    }

    pub fn compile_logical(&mut self, logical: &LogicalExpression) -> Result<Value> {
        let mut left = self.compile_expression(&logical.left)?;
        let truthiness = left.emit_truthiness(&mut self.program);
        let uses_right = match logical.operator {
            LogicalOperator::And => truthiness,
            LogicalOperator::Or => self.program.not(truthiness),
            LogicalOperator::Coalesce => left.nullish,
        };
        // Narrows the left operand to what it can be when it is the result.
        if logical.operator != LogicalOperator::And {
            left.nullish = ZERO;
        } else if !matches!(left.kind, Kind::Scalar(_) | Kind::Mixed) {
            left.kind = Kind::Nullish;
        }
        let (right, _) =
            self.compile_branch(uses_right, |this| this.compile_expression(&logical.right))?;
        Ok(Value::select(&mut self.program, uses_right, &right, &left))
    }

    /// Converts as JavaScript does: `null` to 0, `undefined` to NaN and a boolean to 0 or 1.
    pub fn compile_number(&mut self, expression: &Expression) -> Result<Index> {
        let value = self.compile_expression(expression)?;
        if !matches!(
            value.kind,
            Kind::Nullish | Kind::Scalar(ValueType::Number | ValueType::Boolean)
        ) {
            let construct = format!("{} as a number", value.kind.describe());
            let remedy = "calculate with numbers only, and compare strings with ===";
            return Err(CompileError::unsupported(
                expression.span(),
                &construct,
                remedy,
            ));
        }
        // Gives 0 for `null`, whose `nullish` is 1, and NaN for `undefined`.
        let is_null = self
            .program
            .emit(RuleOperation::Equal, &[value.nullish, ONE]);
        let converted = self.program.emit(RuleOperation::Divide, &[ZERO, is_null]);
        Ok(self.program.select(value.nullish, converted, value.index))
    }

    /// `left === right`, or `left == right` unless `is_strict`.
    pub fn emit_equality(
        &mut self,
        left: &Value,
        right: &Value,
        is_strict: bool,
        span: Span,
    ) -> Result<Index> {
        let are_values_equal = match (&left.kind, &right.kind) {
            (Kind::Nullish, _) | (_, Kind::Nullish) => ZERO,
            (Kind::Scalar(a), Kind::Scalar(b)) if a == b => self
                .program
                .emit(RuleOperation::Equal, &[left.index, right.index]),
            (left, right) => {
                let construct = format!(
                    "a comparison of {} with {}",
                    left.describe(),
                    right.describe()
                );
                let remedy =
                    "compare two numbers, two booleans or two strings, or compare with null";
                return Err(CompileError::unsupported(span, &construct, remedy));
            }
        };
        let are_both_nullish = match is_strict {
            true => self
                .program
                .emit(RuleOperation::Equal, &[left.nullish, right.nullish]),
            false => self.program.and(right.nullish, ONE),
        };
        let if_left_is_set = self.program.select(right.nullish, ZERO, are_values_equal);
        Ok(self
            .program
            .select(left.nullish, are_both_nullish, if_left_is_set))
    }

    fn compile_equality(&mut self, binary: &BinaryExpression) -> Result<Value> {
        use BinaryOperator::{Inequality, StrictEquality, StrictInequality};
        let (left, right) = (
            self.compile_expression(&binary.left)?,
            self.compile_expression(&binary.right)?,
        );
        let is_strict = matches!(binary.operator, StrictEquality | StrictInequality);
        let mut index = self.emit_equality(&left, &right, is_strict, binary.span)?;
        if matches!(binary.operator, Inequality | StrictInequality) {
            index = self.program.not(index);
        }
        Ok(Value::new_scalar(ValueType::Boolean, index))
    }
}

fn create_operator_error(span: Span, operator: &str) -> CompileError {
    CompileError::unsupported(
        span,
        &format!("the operator {operator}"),
        "use arithmetic, comparisons and logic",
    )
}
