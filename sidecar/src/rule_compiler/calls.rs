//! Compiles the calls that a rule may make: `Math` functions and `includes`.

use outrigger_proto::rule::ValueType;
use outrigger_proto::v1::RuleOperation;
use oxc::ast::ast::{ArrayExpression, CallExpression, Expression, StaticMemberExpression};
use oxc::span::{GetSpan, Span};

use super::compiler::{CompileError, Compiler, Result};
use super::program::{Index, ZERO};
use super::value::{Kind, Value};

/// The functions whose results IEEE 754 fixes.
const MATH_FUNCTIONS: [(&str, RuleOperation); 10] = [
    ("abs", RuleOperation::Abs),
    ("ceil", RuleOperation::Ceil),
    ("floor", RuleOperation::Floor),
    ("fround", RuleOperation::Fround),
    ("max", RuleOperation::Max),
    ("min", RuleOperation::Min),
    ("round", RuleOperation::Round),
    ("sign", RuleOperation::Sign),
    ("sqrt", RuleOperation::Sqrt),
    ("trunc", RuleOperation::Trunc),
];

impl Compiler<'_> {
    pub fn compile_call(&mut self, call: &CallExpression) -> Result<Value> {
        let arguments = call.arguments.iter().map(|it| {
            it.as_expression()
                .ok_or_else(|| create_spread_error(it.span()))
        });
        let arguments = arguments.collect::<Result<Vec<_>>>()?;
        let name = match &call.callee {
            Expression::StaticMemberExpression(member) => {
                let name = member.property.name.as_str();
                if self.is_global(&member.object, "Math") {
                    let index = self.compile_math(name, &arguments, call.span)?;
                    return Ok(Value::new_scalar(ValueType::Number, index));
                }
                if let ("includes", [item]) = (name, &arguments[..]) {
                    let index = self.compile_includes(member, item)?;
                    return Ok(Value::new_scalar(ValueType::Boolean, index));
                }
                name
            }
            Expression::Identifier(identifier) => identifier.name.as_str(),
            _ => "a function",
        };
        Err(CompileError::unsupported(
            call.span,
            &format!("a call of {name:.64}"),
            "call only Math functions and a list's includes, or pass the result as a parameter",
        ))
    }

    fn compile_math(&mut self, name: &str, arguments: &[&Expression], span: Span) -> Result<Index> {
        let Some(&(_, operation)) = MATH_FUNCTIONS.iter().find(|(known, _)| *known == name) else {
            let known = MATH_FUNCTIONS.map(|(known, _)| known).join(", ");
            let remedy = format!(
                "use those that give the same result on every system ({known}), or pass the value as a parameter"
            );
            return Err(CompileError::unsupported(
                span,
                &format!("Math.{name:.64}"),
                &remedy,
            ));
        };
        let operands = arguments.iter().map(|it| self.compile_number(it));
        let operands = operands.collect::<Result<Vec<_>>>()?;
        match (operation, &operands[..]) {
            (RuleOperation::Min | RuleOperation::Max, [first, rest @ ..]) => Ok(rest
                .iter()
                .fold(*first, |a, &b| self.program.emit(operation, &[a, b]))),
            (_, [_]) => Ok(self.program.emit(operation, &operands)),
            _ => Err(CompileError::new(
                span,
                format!("Math.{name} cannot take {} arguments", operands.len()),
            )),
        }
    }

    fn compile_includes(
        &mut self,
        member: &StaticMemberExpression,
        item: &Expression,
    ) -> Result<Index> {
        if let Expression::ArrayExpression(array) = member.object.without_parentheses() {
            return self.compile_literal_includes(array, item);
        }
        let list = self.compile_expression(&member.object)?;
        self.record_dereference(&list, member.optional);
        let item = self.compile_expression(item)?;
        match (&list.kind, &item.kind) {
            (Kind::List(path, Some(expected)), Kind::Scalar(actual)) if expected == actual => {
                let list = self.program.emit(RuleOperation::Field, path);
                let is_found = self
                    .program
                    .emit(RuleOperation::Includes, &[list, item.index]);
                Ok(self.program.select(item.nullish, ZERO, is_found))
            }
            (list, item) => {
                let construct = format!(
                    "includes to search {} for {}",
                    list.describe(),
                    item.describe()
                );
                let remedy =
                    "search a list of numbers, booleans, strings or enums for a value of that type";
                Err(CompileError::unsupported(member.span, &construct, remedy))
            }
        }
    }

    fn compile_literal_includes(
        &mut self,
        array: &ArrayExpression,
        item: &Expression,
    ) -> Result<Index> {
        let (item, mut is_found) = (self.compile_expression(item)?, ZERO);
        for element in &array.elements {
            let span = element.span();
            let element = self.compile_expression(
                element
                    .as_expression()
                    .ok_or_else(|| create_spread_error(span))?,
            )?;
            let mut is_match = self.emit_equality(&item, &element, true, span)?;
            // Unlike `===`, `includes` finds NaN, the one value that is not equal to itself.
            if matches!(element.kind, Kind::Scalar(ValueType::Number)) {
                let is_item_comparable = self.emit_equality(&item, &item, true, span)?;
                let is_element_comparable = self.emit_equality(&element, &element, true, span)?;
                let is_element_nan = self.program.not(is_element_comparable);
                is_match = self
                    .program
                    .select(is_item_comparable, is_match, is_element_nan);
            }
            is_found = self.program.or(is_found, is_match);
        }
        Ok(is_found)
    }
}

fn create_spread_error(span: Span) -> CompileError {
    CompileError::unsupported(span, "a spread or an empty element", "list each value")
}
