//! Compiles the function, its statements and its bindings.

use std::collections::HashMap;
use std::sync::Arc;

use outrigger_proto::v1::{RuleOutput, RuleProgram};
use oxc::ast::ast::{
    BindingPattern, Expression, FormalParameters, IfStatement, Statement, VariableDeclaration,
    VariableDeclarationKind,
};
use oxc::span::{GetSpan, Span};

use super::compiler::{CompileError, Compiler, Result};
use super::fields::get_property_name;
use super::program::ZERO;
use super::value::{Kind, Value};

impl Compiler<'_> {
    pub fn compile_function(mut self, function: &Expression) -> Result<RuleProgram> {
        let (parameters, block, expression) = match function.without_parentheses() {
            Expression::ArrowFunctionExpression(it) if !it.r#async => (
                &*it.params,
                it.body.as_function_body(),
                it.body.as_expression(),
            ),
            Expression::FunctionExpression(it) if !it.r#async && !it.generator => {
                (&*it.params, it.body.as_deref(), None)
            }
            _ => return Err(CompileError::not_a_function(function.span())),
        };
        self.bind_arguments(parameters)?;
        match block {
            Some(block) => self.compile_block(&block.statements)?,
            None => self.compile_return(expression, function.span())?,
        }

        // If the end is unreachable, the last `return` needs no condition.
        let last = self.returns.pop_if(|_| self.is_reached == ZERO);
        let mut result = last.map_or(Value::UNDEFINED, |(_, value)| value);
        for (is_reached, value) in self.returns.iter().rev() {
            result = Value::select(&mut self.program, *is_reached, value, &result);
        }
        let changes = result.get_changes().unwrap_or_default();
        let outputs = changes.into_iter().map(|(field, value)| RuleOutput {
            field,
            value: value.index,
            unless: value.nullish,
        });
        Ok(self.program.finish(outputs.collect(), self.throws))
    }

    fn bind_arguments(&mut self, parameters: &FormalParameters) -> Result<()> {
        let has_default = parameters.items.iter().any(|it| it.initializer.is_some());
        if parameters.items.len() > 2 || parameters.rest.is_some() || has_default {
            let construct = "a third argument, a rest argument or a default value";
            return Err(CompileError::unsupported(
                parameters.span,
                construct,
                "take only (message, parameters)",
            ));
        }
        let message = Kind::Message(Vec::new(), Arc::clone(&self.entry.payload));
        for (parameter, kind) in parameters.items.iter().zip([message, Kind::Parameters]) {
            self.bind_pattern(&parameter.pattern, Value::new_object(kind))?;
        }
        Ok(())
    }

    fn bind_pattern(&mut self, pattern: &BindingPattern, value: Value) -> Result<()> {
        match pattern {
            BindingPattern::BindingIdentifier(identifier) => {
                let scope = self.scopes.last_mut().expect("the function has a scope");
                scope.insert(identifier.name.as_str().to_owned(), Some(value));
                Ok(())
            }
            BindingPattern::ObjectPattern(object) if object.rest.is_none() => {
                self.record_dereference(&value, false);
                object.properties.iter().try_for_each(|property| {
                    let name = get_property_name(&property.key, property.computed)?;
                    let field = self.read_property(&value, &name, property.span)?;
                    self.bind_pattern(&property.value, field)
                })
            }
            _ => {
                let construct = "an array pattern, a rest pattern or a default value";
                Err(CompileError::unsupported(
                    pattern.span(),
                    construct,
                    "name each field, and give a default with ??",
                ))
            }
        }
    }

    fn compile_block(&mut self, statements: &[Statement]) -> Result<()> {
        // A constant hides an outer one from the start of its block.
        let mut scope = HashMap::new();
        for statement in statements {
            if let Statement::VariableDeclaration(declaration) = statement {
                let names = declaration
                    .declarations
                    .iter()
                    .flat_map(|it| it.id.get_binding_identifiers());
                scope.extend(names.map(|it| (it.name.as_str().to_owned(), None)));
            }
        }
        self.scopes.push(scope);
        statements
            .iter()
            .try_for_each(|it| self.compile_statement(it))?;
        self.scopes.pop();
        Ok(())
    }

    fn compile_statement(&mut self, statement: &Statement) -> Result<()> {
        let span = statement.span();
        let unsupported =
            |construct, remedy| Err(CompileError::unsupported(span, construct, remedy));
        self.descend(span, |this| match statement {
            Statement::BlockStatement(block) => this.compile_block(&block.body),
            Statement::EmptyStatement(_) => Ok(()),
            Statement::ExpressionStatement(it) => this.compile_expression(&it.expression).map(drop),
            Statement::IfStatement(it) => this.compile_if(it),
            Statement::ReturnStatement(it) => this.compile_return(it.argument.as_ref(), span),
            Statement::VariableDeclaration(it) => this.compile_declaration(it),
            Statement::ForStatement(_)
            | Statement::ForInStatement(_)
            | Statement::ForOfStatement(_)
            | Statement::WhileStatement(_)
            | Statement::DoWhileStatement(_) => unsupported(
                "a loop",
                "use a list's length or includes, or compute the value in a handler and pass it as a parameter",
            ),
            Statement::SwitchStatement(_) => unsupported("switch", "use if or ?:"),
            Statement::ThrowStatement(_) | Statement::TryStatement(_) => {
                unsupported("throw or try", "return {} to change nothing")
            }
            Statement::FunctionDeclaration(_) => unsupported("an inner function", "write its body inline"),
            _ => unsupported("this statement", "use const, if and return"),
        })
    }

    fn compile_declaration(&mut self, declaration: &VariableDeclaration) -> Result<()> {
        // Assignment is rejected, so a `let` is a constant too.
        let is_block_scoped = matches!(
            declaration.kind,
            VariableDeclarationKind::Const | VariableDeclarationKind::Let
        );
        declaration.declarations.iter().try_for_each(|declarator| {
            let Some(initializer) = declarator.init.as_ref().filter(|_| is_block_scoped) else {
                let remedy = "use const, and choose its value with ?:";
                return Err(CompileError::unsupported(
                    declaration.span,
                    "a mutable variable",
                    remedy,
                ));
            };
            let value = self.compile_expression(initializer)?;
            self.bind_pattern(&declarator.id, value)
        })
    }

    fn compile_if(&mut self, statement: &IfStatement) -> Result<()> {
        let condition = self.compile_condition(&statement.test)?;
        let negated = self.program.not(condition);
        let ((), after_then) = self.compile_branch(condition, |this| {
            this.compile_statement(&statement.consequent)
        })?;
        let ((), after_else) = self.compile_branch(negated, |this| {
            (statement.alternate.iter()).try_for_each(|it| this.compile_statement(it))
        })?;
        self.is_reached = self.program.or(after_then, after_else);
        Ok(())
    }

    fn compile_return(&mut self, argument: Option<&Expression>, span: Span) -> Result<()> {
        let value = argument.map_or(Ok(Value::UNDEFINED), |it| self.compile_expression(it))?;
        if value.get_changes().is_none() {
            let (kind, example) = (value.kind.describe(), self.list_writable_names().join(", "));
            let message =
                format!("a rule must return an object such as {{ {example} }}, got {kind}");
            return Err(CompileError::new(
                argument.map_or(span, GetSpan::span),
                message,
            ));
        }
        let is_reached = std::mem::replace(&mut self.is_reached, ZERO);
        self.returns.push((is_reached, value));
        Ok(())
    }
}
