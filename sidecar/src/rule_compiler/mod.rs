//! Compiles the source of a mod's rule, a pure JavaScript function, to a `RuleProgram`.
//!
//! A program has no jumps and no types. `statements` and `expressions` therefore follow both
//! branches of each condition and select between their values, `value` tracks the type and the
//! nullability of each, and `program` collects the instructions.

mod calls;
mod compiler;
mod expressions;
mod fields;
mod operators;
mod program;
mod statements;
#[cfg(test)]
mod tests;
mod value;

use std::collections::BTreeMap;
use std::thread;

use outrigger_proto::contract::Entry;
use outrigger_proto::rule::get_program_cost;
use outrigger_proto::v1;
use oxc::allocator::Allocator;
use oxc::parser::Parser;
use oxc::span::{SPAN, SourceType};

pub use self::compiler::CompileError;
use self::compiler::Compiler;

const MAX_SOURCE_BYTES: usize = 16 << 10;
/// Counted without parsing, so that no string or comment can hide the nesting.
const MAX_OPENING_BRACKETS: usize = 512;
/// The parser recurses without a limit. This holds its deepest case within the two limits above.
const STACK_BYTES: usize = 64 << 20;

/// Compiles `source`, the result of the function's `toString()`, as a rule of `entry`. Only the
/// types of `parameters` matter.
pub fn compile_rule(
    entry: &Entry,
    source: &str,
    parameters: &BTreeMap<String, v1::RuleParameter>,
) -> Result<v1::RuleProgram, CompileError> {
    if source.len() > MAX_SOURCE_BYTES
        || source.matches(['(', '[', '{']).count() > MAX_OPENING_BRACKETS
    {
        let limits =
            format!("{MAX_SOURCE_BYTES} bytes and {MAX_OPENING_BRACKETS} opening brackets");
        return Err(CompileError::new(
            SPAN,
            format!("a rule may have at most {limits}; split it"),
        ));
    }
    let compile = || {
        let allocator = Allocator::default();
        let parser = Parser::new(&allocator, source, SourceType::mjs());
        let function = parser
            .parse_expression()
            .map_err(|_| CompileError::not_a_function(SPAN))?;
        Compiler::new(entry, parameters).compile_function(&function)
    };
    let program = thread::scope(|scope| {
        let thread = thread::Builder::new().stack_size(STACK_BYTES);
        let failure = |cause| CompileError::new(SPAN, format!("the rule compiler failed: {cause}"));
        let thread = thread
            .spawn_scoped(scope, compile)
            .map_err(|it| failure(it.to_string()))?;
        thread
            .join()
            .map_err(|_| failure("it panicked".to_owned()))?
    })?;
    get_program_cost(entry, &program)
        .map_err(|error| CompileError::new(SPAN, error.to_string()))?;
    Ok(program)
}
