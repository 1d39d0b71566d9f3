//! Strips the types from the worker runtime, so that no engine has to.

use std::path::Path;

use oxc::allocator::Allocator;
use oxc::codegen::Codegen;
use oxc::parser::Parser;
use oxc::semantic::SemanticBuilder;
use oxc::span::SourceType;
use oxc::transformer::{RewriteExtensionsMode, TransformOptions, Transformer};

use crate::BundleError;

/// Converts one trusted TypeScript module to JavaScript, and its `.ts` imports to `.js` imports.
pub fn transpile(path: &str, text: &str) -> Result<String, BundleError> {
    let allocator = Allocator::default();
    let parsed = Parser::new(&allocator, text, SourceType::ts().with_module(true)).parse();
    let mut program = parsed.program;
    let semantic = SemanticBuilder::new().with_enum_eval(true).build(&program);
    let scoping = semantic.semantic.into_scoping();
    let mut options = TransformOptions::default();
    options.typescript.rewrite_import_extensions = Some(RewriteExtensionsMode::Rewrite);
    let transformed = Transformer::new(&allocator, Path::new(path), &options)
        .build_with_scoping(scoping, &mut program);
    let mut errors = (parsed.diagnostics.into_iter()).chain(transformed.diagnostics);
    match errors.next() {
        Some(error) => Err(BundleError::new(format!("{path}: {error}"), None)),
        None => Ok(Codegen::new().build(&program).code),
    }
}
