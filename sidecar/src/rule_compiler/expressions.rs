//! Compiles an expression, by its syntax.

use outrigger_proto::rule::{MAX_TEXT_LENGTH, ValueType};
use outrigger_proto::v1::RuleOperation;
use oxc::ast::ast::{ChainElement, ConditionalExpression, Expression};
use oxc::span::{GetSpan, Span};

use super::compiler::{CompileError, Compiler, Result};
use super::program::{Index, ONE, ZERO};
use super::value::Value;

impl Compiler<'_> {
    pub fn compile_expression(&mut self, expression: &Expression) -> Result<Value> {
        let span = expression.span();
        self.descend(span, |this| match expression {
            Expression::NullLiteral(_) => Ok(Value::NULL),
            Expression::BooleanLiteral(it) => Ok(Value::new_scalar(
                ValueType::Boolean,
                if it.value { ONE } else { ZERO },
            )),
            Expression::NumericLiteral(it) => Ok(this.emit_number(it.value)),
            Expression::StringLiteral(it) => this.compile_string(it.value.as_str(), span),
            Expression::TemplateLiteral(it) if let Some(text) = it.single_quasi() => {
                this.compile_string(text.as_str(), span)
            }
            Expression::Identifier(it) => this.read_variable(it.name.as_str(), span),
            Expression::ParenthesizedExpression(it) => this.compile_expression(&it.expression),
            Expression::ConditionalExpression(it) => this.compile_conditional(it),
            Expression::UnaryExpression(it) => this.compile_unary(it),
            Expression::BinaryExpression(it) => this.compile_binary(it),
            Expression::LogicalExpression(it) => this.compile_logical(it),
            Expression::StaticMemberExpression(it) => this.compile_member(it),
            Expression::CallExpression(it) => this.compile_call(it),
            Expression::ChainExpression(it) => this.compile_chain(&it.expression),
            Expression::ObjectExpression(it) => this.compile_object(it),
            _ => {
                let (construct, remedy) = describe_unsupported(expression);
                Err(CompileError::unsupported(span, construct, remedy))
            }
        })
    }

    pub fn compile_condition(&mut self, expression: &Expression) -> Result<Index> {
        Ok(self
            .compile_expression(expression)?
            .emit_truthiness(&mut self.program))
    }

    /// A program's constants are finite, so the other numbers are computed.
    pub fn emit_number(&mut self, number: f64) -> Value {
        let index = match number {
            _ if number.is_nan() => self.program.emit(RuleOperation::Divide, &[ZERO, ZERO]),
            f64::INFINITY => self.program.emit(RuleOperation::Divide, &[ONE, ZERO]),
            _ => self.program.emit_number(number),
        };
        Value::new_scalar(ValueType::Number, index)
    }

    /// Whether `expression` is the global `name`, and not a constant that hides it.
    pub fn is_global(&self, expression: &Expression, name: &str) -> bool {
        matches!(expression, Expression::Identifier(it) if it.name.as_str() == name)
            && self.scopes.iter().all(|scope| !scope.contains_key(name))
    }

    /// `text` is `None` if it has a lone surrogate.
    fn compile_string(&mut self, text: Option<&str>, span: Span) -> Result<Value> {
        let text = text.filter(|it| it.chars().count() <= MAX_TEXT_LENGTH).ok_or_else(|| {
            let message = format!("a string in a rule must be valid Unicode of at most {MAX_TEXT_LENGTH} characters");
            CompileError::new(span, message)
        })?;
        let index = self.program.emit_text(RuleOperation::Text, text);
        Ok(Value::new_scalar(ValueType::String, index))
    }

    fn read_variable(&mut self, name: &str, span: Span) -> Result<Value> {
        if let Some(value) = self.scopes.iter().rev().find_map(|scope| scope.get(name)) {
            let error =
                || CompileError::new(span, format!("{name} is used before its declaration"));
            return value.clone().ok_or_else(error);
        }
        match name {
            "undefined" => Ok(Value::UNDEFINED),
            "NaN" => Ok(self.emit_number(f64::NAN)),
            "Infinity" => Ok(self.emit_number(f64::INFINITY)),
            _ => Err(CompileError::unsupported(
                span,
                &format!("the captured variable {name:.64}"),
                "pass its value as a parameter, in the third argument of ctx.rule",
            )),
        }
    }

    fn compile_conditional(&mut self, conditional: &ConditionalExpression) -> Result<Value> {
        let condition = self.compile_condition(&conditional.test)?;
        let negated = self.program.not(condition);
        let (left, _) = self.compile_branch(condition, |this| {
            this.compile_expression(&conditional.consequent)
        })?;
        let (right, _) = self.compile_branch(negated, |this| {
            this.compile_expression(&conditional.alternate)
        })?;
        Ok(Value::select(&mut self.program, condition, &left, &right))
    }

    fn compile_chain(&mut self, chain: &ChainElement) -> Result<Value> {
        let outer = std::mem::replace(&mut self.is_short_circuited, ZERO);
        let (value, _) = self.compile_branch(ONE, |this| match chain {
            ChainElement::StaticMemberExpression(it) => this.compile_member(it),
            ChainElement::CallExpression(it) => this.compile_call(it),
            _ => Err(CompileError::unsupported(
                chain.span(),
                COMPUTED_ACCESS.0,
                COMPUTED_ACCESS.1,
            )),
        })?;
        let is_short_circuited = std::mem::replace(&mut self.is_short_circuited, outer);
        Ok(Value::select(
            &mut self.program,
            is_short_circuited,
            &Value::UNDEFINED,
            &value,
        ))
    }
}

const COMPUTED_ACCESS: (&str, &str) = (
    "indexing with []",
    "read a field with a dot, and a list with length or includes",
);

/// The name of the construct, and the remedy.
fn describe_unsupported(expression: &Expression) -> (&'static str, &'static str) {
    match expression {
        Expression::AssignmentExpression(_) | Expression::UpdateExpression(_) => (
            "an assignment",
            "use const, and return the new values in an object",
        ),
        Expression::ComputedMemberExpression(_) => COMPUTED_ACCESS,
        Expression::ArrayExpression(_) => (
            "an array literal, except in […].includes(…)",
            "use ?: to choose a value",
        ),
        Expression::TemplateLiteral(_) => (
            "a template with substitutions",
            "use ?: to choose a whole string",
        ),
        Expression::ArrowFunctionExpression(_) | Expression::FunctionExpression(_) => {
            ("an inner function", "write its body inline")
        }
        Expression::NewExpression(_) => (
            "new",
            "compute the value in a handler and pass it as a parameter",
        ),
        Expression::ThisExpression(_) => ("this", "pass the value as a parameter"),
        _ => (
            "this expression",
            "use arithmetic, comparisons, logic, fields and Math",
        ),
    }
}
