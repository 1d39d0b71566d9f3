//! Reads the signatures and comments of `@outrigger/sdk` from its source, because its functions
//! do not take the arguments of the contract's calls as they are.

use outrigger_proto::Contract;
use outrigger_proto::contract::KITS;
use outrigger_proto::sdk::Member;
use oxc::allocator::Allocator;
use oxc::ast::ast::{
    Declaration, Expression, Function, ObjectExpression, ObjectPropertyKind, Program, PropertyKind,
    Statement,
};
use oxc::parser::Parser;
use oxc::span::{GetSpan, SourceType, Span};

use super::reference::{Item, Table};
use crate::worker::SDK_FILES;

/// Its types only forward to the game's, which have their own pages.
const GAME_TYPES_FILE: &str = "game_types.ts";
/// Its interfaces come from the schemas, which say what belongs to a kit.
const CONTRACT_FILE: &str = "contract.ts";

#[derive(Default)]
pub struct SdkExports {
    /// Functions, objects of functions, and `Context`.
    pub values: Vec<Item>,
    pub types: Vec<Item>,
}

struct FileReader<'a> {
    contract: &'a Contract,
    program: &'a Program<'a>,
}

/// The exports of the core and of the kits that `contract` has.
pub fn read_sdk_exports(contract: &Contract) -> SdkExports {
    let (mut exports, mut pending) = (SdkExports::default(), vec!["mod.ts".to_owned()]);
    let is_excluded = |file: &str| {
        let mut absent_kits = KITS.iter().filter(|kit| !contract.has_kit(kit));
        file == GAME_TYPES_FILE || absent_kits.any(|kit| file == format!("kits/{kit}.ts"))
    };
    while let Some(file) = pending.pop() {
        let source = SDK_FILES
            .iter()
            .find(|it| it.0.strip_prefix("src/") == Some(&file));
        let (_, source) = source.expect("the SDK exports only files that the sidecar carries");
        let allocator = Allocator::default();
        let program = Parser::new(&allocator, source, SourceType::ts())
            .parse()
            .program;
        let reader = FileReader {
            contract,
            program: &program,
        };
        for statement in &program.body {
            match statement {
                Statement::ExportAllDeclaration(export) => {
                    let file = export
                        .source
                        .value
                        .as_str()
                        .unwrap_or_default()
                        .trim_start_matches("./");
                    pending.splice(..0, (!is_excluded(file)).then(|| file.to_owned()));
                }
                Statement::ExportDeclaration(export) => {
                    let is_interface =
                        matches!(export.declaration, Declaration::TSInterfaceDeclaration(_));
                    if file != CONTRACT_FILE || !is_interface {
                        reader.read_declaration(&export.declaration, export.span, &mut exports);
                    }
                }
                _ => {}
            }
        }
    }
    exports
}

impl FileReader<'_> {
    fn read_declaration(&self, declaration: &Declaration, span: Span, exports: &mut SdkExports) {
        let create_item = |name: &str, code: String, caption, members| Item {
            name: name.to_owned(),
            code,
            comment: self.read_comment(span),
            tables: vec![Table { caption, members }],
            ..Item::default()
        };
        let start = declaration.span().start;
        let name = declaration.id().map_or("", |it| it.name.as_str());
        match declaration {
            Declaration::FunctionDeclaration(function) => {
                let code = format!(
                    "{}\n{name}{}",
                    format_import(name),
                    self.read_signature(function)
                );
                exports.values.push(create_item(name, code, "", Vec::new()));
            }
            Declaration::VariableDeclaration(variables) => {
                for variable in &variables.declarations {
                    if let Some(Expression::ObjectExpression(object)) = &variable.init {
                        let name = variable.id.span().source_text(self.program.source_text);
                        let members = self.read_object(name, object);
                        exports.values.push(create_item(
                            name,
                            format_import(name),
                            "Members",
                            members,
                        ));
                    }
                }
            }
            Declaration::TSInterfaceDeclaration(interface) => {
                let members = interface.body.body.iter().map(|member| Member {
                    code: self.read_code(member.span()),
                    comment: self.read_comment(member.span()),
                    ..Member::default()
                });
                let code = self.read_code(Span::new(start, interface.body.span.start));
                let list = if name == "Context" {
                    &mut exports.values
                } else {
                    &mut exports.types
                };
                list.push(create_item(name, code, "Members", members.collect()));
            }
            Declaration::TSTypeAliasDeclaration(alias) => {
                let code = alias.span.source_text(self.program.source_text).to_owned();
                exports.types.push(create_item(name, code, "", Vec::new()));
            }
            _ => {}
        }
    }

    /// The methods and getters of the object at `path`, and of the objects in it.
    fn read_object(&self, path: &str, object: &ObjectExpression) -> Vec<Member> {
        let mut members = Vec::new();
        for property in &object.properties {
            let ObjectPropertyKind::ObjectProperty(property) = property else {
                continue;
            };
            let path = format!("{path}.{}", self.read_code(property.key.span()));
            match &property.value {
                Expression::ObjectExpression(inner) => {
                    members.extend(self.read_object(&path, inner))
                }
                Expression::FunctionExpression(function) => {
                    let signature = self.read_signature(function);
                    let skipped = if property.kind == PropertyKind::Get {
                        "()".len()
                    } else {
                        0
                    };
                    members.push(Member {
                        code: format!("{path}{}", &signature[skipped..]),
                        comment: self.read_comment(property.span),
                        bounds: self.list_restrictions(&path),
                        ..Member::default()
                    });
                }
                _ => {}
            }
        }
        members
    }

    fn list_restrictions(&self, call_name: &str) -> Vec<String> {
        let Some(sdk) = self.contract.calls().get(call_name).map(|it| &it.sdk) else {
            return Vec::new();
        };
        let permission = (!sdk.permission.is_empty())
            .then(|| format!("needs the permission `{}`", sdk.permission));
        let setup_only = sdk.setup_only.then(|| "only in `setup`".to_owned());
        permission.into_iter().chain(setup_only).collect()
    }

    /// All that lies between a function's name and its body.
    fn read_signature(&self, function: &Function) -> String {
        let start = function
            .type_parameters
            .as_ref()
            .map_or(function.params.span, |it| it.span)
            .start;
        let end = function
            .body
            .as_ref()
            .map_or(function.span.end, |body| body.span.start);
        self.read_code(Span::new(start, end))
    }

    /// The text on one line, with no semicolon.
    fn read_code(&self, span: Span) -> String {
        let words = Vec::from_iter(
            span.source_text(self.program.source_text)
                .split_whitespace(),
        );
        let code = words.join(" ").replace("( ", "(").replace(", )", ")");
        code.trim_end_matches(';').to_owned()
    }

    /// The lines of the documentation comment before `span`.
    fn read_comment(&self, span: Span) -> Vec<String> {
        let mut comments = self.program.comments.iter();
        let comment = comments.rfind(|it| it.is_jsdoc() && it.attached_to == span.start);
        let text = comment.map_or("", |it| {
            it.content_span().source_text(self.program.source_text)
        });
        let lines = text.trim_start_matches('*').trim().lines();
        lines
            .map(|line| line.trim().trim_start_matches('*').trim().to_owned())
            .collect()
    }
}

fn format_import(name: &str) -> String {
    format!("import {{ {name} }} from \"@outrigger/sdk\";")
}
