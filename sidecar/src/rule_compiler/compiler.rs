//! The state of one compilation, and its error.

use std::collections::{BTreeMap, HashMap};

use outrigger_proto::contract::Entry;
use outrigger_proto::v1::RuleParameter;
use oxc::span::Span;

use super::program::{Index, ONE, ProgramBuilder, ZERO};
use super::value::Value;

const MAX_DEPTH: usize = 256;

/// Why a function is no valid rule.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct CompileError {
    /// The byte in the source at which the construct starts.
    pub offset: usize,
    /// Names the construct and the remedy.
    pub message: String,
}

pub type Result<T> = std::result::Result<T, CompileError>;

impl CompileError {
    pub(super) fn new(span: Span, message: impl Into<String>) -> Self {
        Self {
            offset: span.start as usize,
            message: message.into(),
        }
    }

    pub(super) fn unsupported(span: Span, construct: &str, remedy: &str) -> Self {
        Self::new(span, format!("a rule cannot use {construct}; {remedy}"))
    }

    pub(super) fn not_a_function(span: Span) -> Self {
        let remedy = "write it as (message, parameters) => ({ … })";
        Self::new(
            span,
            format!("a rule must be a plain function that is not async or bound; {remedy}"),
        )
    }
}

pub struct Compiler<'a> {
    pub entry: &'a Entry,
    pub parameters: &'a BTreeMap<String, RuleParameter>,
    pub program: ProgramBuilder,
    /// The constants of each enclosing block. One is `None` until its declaration is reached.
    pub scopes: Vec<HashMap<String, Option<Value>>>,
    /// Truthy when JavaScript would reach the code that is being compiled.
    pub is_reached: Index,
    /// Truthy when a `?.` has ended the current optional chain.
    pub is_short_circuited: Index,
    /// Truthy when JavaScript would have read a property of `null` or `undefined`.
    pub throws: Index,
    /// Each `return` so far, with its `is_reached`.
    pub returns: Vec<(Index, Value)>,
    depth: usize,
}

impl<'a> Compiler<'a> {
    pub fn new(entry: &'a Entry, parameters: &'a BTreeMap<String, RuleParameter>) -> Self {
        Self {
            entry,
            parameters,
            program: ProgramBuilder::new(),
            scopes: vec![HashMap::new()],
            is_reached: ONE,
            is_short_circuited: ZERO,
            throws: ZERO,
            returns: Vec::new(),
            depth: 0,
        }
    }

    /// Runs `compile` one level deeper, within the limit on recursion.
    pub fn descend<T>(
        &mut self,
        span: Span,
        compile: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        if self.depth == MAX_DEPTH {
            let construct = format!("over {MAX_DEPTH} levels of nesting");
            return Err(CompileError::unsupported(
                span,
                &construct,
                "name some parts with const",
            ));
        }
        self.depth += 1;
        let result = compile(self);
        self.depth -= 1;
        result
    }

    /// Compiles code that runs only if `condition` is truthy, and returns its last `is_reached` too.
    pub fn compile_branch<T>(
        &mut self,
        condition: Index,
        compile: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<(T, Index)> {
        let outer = self.is_reached;
        self.is_reached = self.program.and(outer, condition);
        let result = compile(self)?;
        Ok((result, std::mem::replace(&mut self.is_reached, outer)))
    }
}
