//! Rewrites a parsed module, for what rolldown does not do by itself.

use std::collections::{HashMap, HashSet};

use oxc::allocator::{Allocator, TakeIn};
use oxc::ast::ast::{
    Argument, BinaryOperator, Class, Decorator, ExportAllDeclaration, ExportFromDeclaration,
    Expression, Function, IdentifierName, ImportDeclaration, ImportDeclarationSpecifier,
    ImportExpression, LogicalOperator, NumberBase, ObjectPropertyKind, Program,
    SimpleAssignmentTarget, StringLiteral, TemplateElement, WithClause,
};
use oxc::ast::builder::AstBuilder;
use oxc::ast_visit::{VisitJsMut, walk_js_mut};
use oxc::semantic::{ReferenceId, ScopeFlags, SemanticBuilder};
use oxc::span::SPAN;
use serde::{Deserialize, Serialize};

use crate::SDK_MODULE;
use crate::generated::get_module_url;
use crate::named_files::NamedFiles;

/// Marks a specifier that had `with { type: "text" }`, since rolldown passes no attributes to plugins.
pub const TEXT_PREFIX: &str = "outrigger-text:";
/// Precedes an [`ImportPattern`] as JSON.
pub const PATTERN_PREFIX: &str = "outrigger-pattern:";

/// The constant parts of a computed `import()`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ImportPattern {
    pub prefix: String,
    pub suffix: String,
    pub is_text: bool,
}

#[derive(Default)]
pub struct ModuleFacts {
    /// The byte offset of each specifier of an `import` or `export` statement.
    pub specifier_offsets: HashMap<String, u32>,
    pub has_decorators: bool,
    pub imports_save: bool,
    pub imports_whole_sdk: bool,
}

/// `named_files` receives the module's strings. `may_be_script` is false if its name or its package
/// makes it an ES module.
pub fn rewrite_module<'a>(
    path: &str,
    program: &mut Program<'a>,
    allocator: &'a Allocator,
    may_be_script: bool,
    named_files: Option<&mut NamedFiles>,
) -> ModuleFacts {
    // A `@vite-ignore` comment would leave an `import()` unbundled.
    program.comments.clear();
    let is_sloppy = may_be_script
        && !program.has_use_strict_directive()
        && !program.body.iter().any(|it| it.is_module_declaration());
    let mut rewriter = Rewriter {
        path,
        allocator,
        builder: AstBuilder::new(allocator),
        named_files,
        implicit_globals: if is_sloppy {
            find_global_writes(program)
        } else {
            HashSet::new()
        },
        is_sloppy,
        is_in_function: false,
        facts: ModuleFacts::default(),
    };
    rewriter.visit_program(program);
    rewriter.facts
}

fn find_global_writes(program: &Program<'_>) -> HashSet<ReferenceId> {
    let scoping = SemanticBuilder::new()
        .build(program)
        .semantic
        .into_scoping();
    let globals = scoping.root_unresolved_references().iter();
    globals
        .filter(|(name, _)| !["exports", "module", "require", "arguments"].contains(&name.as_str()))
        .flat_map(|(_, references)| references.iter().copied())
        .filter(|&reference| scoping.get_reference(reference).is_write())
        .collect()
}

struct Rewriter<'a, 'b> {
    path: &'b str,
    allocator: &'a Allocator,
    builder: AstBuilder<'a>,
    named_files: Option<&'b mut NamedFiles>,
    implicit_globals: HashSet<ReferenceId>,
    /// A bundle is strict code. CommonJS that is not keeps its implicit globals and its `this`.
    is_sloppy: bool,
    is_in_function: bool,
    facts: ModuleFacts,
}

impl<'a> Rewriter<'a, '_> {
    fn create_string(&self, text: &str) -> Expression<'a> {
        Expression::new_string_literal(SPAN, self.allocator.alloc_str(text), None, &self.builder)
    }

    fn create_identifier(&self, name: &'static str) -> Expression<'a> {
        Expression::new_identifier(SPAN, name, &self.builder)
    }

    fn rewrite_specifier(
        &mut self,
        source: &mut StringLiteral<'a>,
        clause: Option<&WithClause<'a>>,
    ) {
        let mut attributes = clause.iter().flat_map(|clause| &clause.with_entries);
        let mut specifier = source.value.as_str().unwrap_or_default().to_owned();
        if attributes.any(|attribute| attribute.value.value == "text") {
            specifier.insert_str(0, TEXT_PREFIX);
            (source.value, source.raw) = (self.allocator.alloc_str(&specifier).into(), None);
        }
        let offsets = &mut self.facts.specifier_offsets;
        offsets.entry(specifier).or_insert(source.span.start);
    }

    /// Returns a replacement if the specifier is computed, so that no such import reaches the engine.
    fn rewrite_import_call(&mut self, import: &mut ImportExpression<'a>) -> Option<Expression<'a>> {
        let is_text = import.options.take().is_some_and(|it| has_text_type(&it));
        import.phase = None;
        if let Some(specifier) = get_constant(&import.source) {
            let prefix = if is_text { TEXT_PREFIX } else { "" };
            import.source = self.create_string(&format!("{prefix}{specifier}"));
            return None;
        }
        let pattern = ImportPattern {
            prefix: get_constant_end(&import.source, true).to_owned(),
            suffix: get_constant_end(&import.source, false).to_owned(),
            is_text,
        };
        let pattern = serde_json::to_string(&pattern).unwrap_or_default();
        self.visit_expression(&mut import.source);
        let specifier = import.source.take_in(&self.allocator);
        let call = |callee, argument| {
            let arguments = [Argument::from(argument)];
            Expression::new_call_expression(
                import.span,
                callee,
                None,
                arguments,
                false,
                &self.builder,
            )
        };
        let module = self.create_string(&format!("{PATTERN_PREFIX}{pattern}"));
        Some(call(
            call(self.create_identifier("require"), module),
            specifier,
        ))
    }

    fn record_string(&mut self, string: &str) {
        if let Some(named_files) = &mut self.named_files {
            named_files.add_string(string);
        }
    }
}

impl<'a> VisitJsMut<'a> for Rewriter<'a, '_> {
    fn visit_import_declaration(&mut self, node: &mut ImportDeclaration<'a>) {
        let includes_save = |specifier: &ImportDeclarationSpecifier| match specifier {
            ImportDeclarationSpecifier::ImportSpecifier(it) => it.imported.name() == "save",
            _ => false,
        };
        let is_namespace = |it: &ImportDeclarationSpecifier| {
            matches!(it, ImportDeclarationSpecifier::ImportNamespaceSpecifier(_))
        };
        self.facts.imports_whole_sdk |=
            node.source.value == SDK_MODULE && node.specifiers.iter().flatten().any(is_namespace);
        self.facts.imports_save |= node.source.value == SDK_MODULE
            && node.import_kind.is_value()
            && node.specifiers.iter().flatten().any(includes_save);
        self.rewrite_specifier(&mut node.source, node.with_clause.take().as_deref());
    }

    fn visit_export_from_declaration(&mut self, node: &mut ExportFromDeclaration<'a>) {
        self.facts.imports_save |= node.source.value == SDK_MODULE
            && node.specifiers.iter().any(|it| it.local.name() == "save");
        self.rewrite_specifier(&mut node.source, node.with_clause.take().as_deref());
    }

    fn visit_export_all_declaration(&mut self, node: &mut ExportAllDeclaration<'a>) {
        self.facts.imports_save |= node.source.value == SDK_MODULE && node.export_kind.is_value();
        self.rewrite_specifier(&mut node.source, node.with_clause.take().as_deref());
    }

    fn visit_expression(&mut self, node: &mut Expression<'a>) {
        match node {
            Expression::ImportExpression(import) => {
                if let Some(replacement) = self.rewrite_import_call(import) {
                    *node = replacement;
                }
            }
            Expression::StaticMemberExpression(member)
                if matches!(member.object, Expression::ImportMeta(_))
                    && member.property.name == "url" =>
            {
                *node = self.create_string(&get_module_url(self.path));
            }
            // rolldown drops the position of a `require`, so `(0, require("x"))` maps the `0` to it.
            Expression::CallExpression(call) if call.is_require_call() => {
                let start = call.span;
                walk_js_mut::walk_expression(self, node);
                let zero = Expression::new_numeric_literal(
                    start,
                    0.0,
                    None,
                    NumberBase::Decimal,
                    &self.builder,
                );
                let operands = [zero, node.take_in(&self.allocator)];
                *node = Expression::new_sequence_expression(start, operands, &self.builder);
            }
            Expression::ThisExpression(_) if self.is_sloppy && self.is_in_function => {
                let (this, global) = (
                    node.take_in(&self.allocator),
                    self.create_identifier("globalThis"),
                );
                let operator = LogicalOperator::Coalesce;
                *node =
                    Expression::new_logical_expression(SPAN, this, operator, global, &self.builder);
            }
            _ => walk_js_mut::walk_expression(self, node),
        }
    }

    fn visit_simple_assignment_target(&mut self, node: &mut SimpleAssignmentTarget<'a>) {
        if let SimpleAssignmentTarget::AssignmentTargetIdentifier(target) = node
            && self.is_sloppy
            && (target.reference_id.get()).is_some_and(|id| self.implicit_globals.contains(&id))
        {
            let (span, global) = (target.span, self.create_identifier("globalThis"));
            let name = IdentifierName::new(span, target.name, &self.builder);
            *node = SimpleAssignmentTarget::new_static_member_expression(
                span,
                global,
                name,
                false,
                &self.builder,
            );
        } else {
            walk_js_mut::walk_simple_assignment_target(self, node);
        }
    }

    fn visit_function(&mut self, node: &mut Function<'a>, flags: ScopeFlags) {
        let outer = (self.is_sloppy, self.is_in_function);
        self.is_sloppy &= !node.has_use_strict_directive();
        self.is_in_function = true;
        walk_js_mut::walk_function(self, node, flags);
        (self.is_sloppy, self.is_in_function) = outer;
    }

    fn visit_class(&mut self, node: &mut Class<'a>) {
        let was_sloppy = std::mem::take(&mut self.is_sloppy);
        walk_js_mut::walk_class(self, node);
        self.is_sloppy = was_sloppy;
    }

    fn visit_decorator(&mut self, node: &mut Decorator<'a>) {
        self.facts.has_decorators = true;
        walk_js_mut::walk_decorator(self, node);
    }

    fn visit_string_literal(&mut self, node: &mut StringLiteral<'a>) {
        self.record_string(node.value.as_str().unwrap_or_default());
    }

    fn visit_template_element(&mut self, node: &mut TemplateElement<'a>) {
        self.record_string(node.value.raw.as_str());
    }
}

fn get_constant<'a>(expression: &Expression<'a>) -> Option<&'a str> {
    match expression.get_inner_expression() {
        Expression::StringLiteral(string) => string.value.as_str(),
        Expression::TemplateLiteral(template) if template.expressions.is_empty() => {
            template.quasis.first()?.value.cooked?.as_str()
        }
        _ => None,
    }
}

/// Returns the constant text at the start or at the end of a template or a concatenation.
fn get_constant_end<'a>(expression: &Expression<'a>, is_start: bool) -> &'a str {
    match expression.get_inner_expression() {
        Expression::TemplateLiteral(template) => {
            let element = if is_start {
                template.quasis.first()
            } else {
                template.quasis.last()
            };
            (element.and_then(|element| element.value.cooked?.as_str())).unwrap_or_default()
        }
        Expression::BinaryExpression(sum) if sum.operator == BinaryOperator::Addition => {
            get_constant_end(if is_start { &sum.left } else { &sum.right }, is_start)
        }
        other => get_constant(other).unwrap_or_default(),
    }
}

/// Whether the options of an `import()` are `{ with: { type: "text" } }`.
fn has_text_type(options: &Expression<'_>) -> bool {
    match options.get_inner_expression() {
        Expression::ObjectExpression(object) => object.properties.iter().any(|property| {
            matches!(property, ObjectPropertyKind::ObjectProperty(it) if has_text_type(&it.value))
        }),
        other => get_constant(other) == Some("text"),
    }
}
