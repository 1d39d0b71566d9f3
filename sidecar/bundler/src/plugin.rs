//! The rolldown plugin that routes every resolution and read through the [`Graph`].

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use parking_lot::Mutex;
use rolldown::ModuleType;
use rolldown::plugin::{
    HookLoadArgs, HookLoadOutput, HookLoadReturn, HookResolveIdArgs, HookResolveIdOutput,
    HookResolveIdReturn, HookTransformAstArgs, HookTransformAstReturn, HookUsage, Plugin,
    PluginContext, SharedLoadPluginContext,
};

use crate::graph::{Graph, ImportKind, Loader, Target};
use crate::is_package_path;
use crate::rewrite::rewrite_module;

pub struct GraphPlugin(pub Arc<Mutex<Graph>>);

impl fmt::Debug for GraphPlugin {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("GraphPlugin")
    }
}

impl Plugin for GraphPlugin {
    fn name(&self) -> Cow<'static, str> {
        "outrigger".into()
    }

    fn register_hook_usage(&self) -> HookUsage {
        HookUsage::ResolveId | HookUsage::Load | HookUsage::TransformAst
    }

    /// Always returns a result, so that rolldown's own resolver never reaches the disk.
    async fn resolve_id(
        &self,
        _: &PluginContext,
        args: &HookResolveIdArgs<'_>,
    ) -> HookResolveIdReturn {
        let kind = match args.kind {
            rolldown_common::ImportKind::Require => ImportKind::Require,
            rolldown_common::ImportKind::DynamicImport => ImportKind::Dynamic,
            _ => ImportKind::Static,
        };
        let importer = args.importer.unwrap_or_default();
        let target = self.0.lock().resolve_import(importer, args.specifier, kind);
        Ok(Some(match target {
            Target::Module(id) => HookResolveIdOutput::from_id(id),
            Target::External(id) => HookResolveIdOutput {
                external: Some(true.into()),
                ..HookResolveIdOutput::from_id(id)
            },
        }))
    }

    async fn load(&self, _: SharedLoadPluginContext, args: &HookLoadArgs<'_>) -> HookLoadReturn {
        let loaded = self.0.lock().load_module(args.id);
        Ok(loaded.map(|(code, module_type)| HookLoadOutput {
            code: code.into(),
            module_type: Some(module_type),
            ..HookLoadOutput::default()
        }))
    }

    async fn transform_ast(
        &self,
        _: &PluginContext,
        mut args: HookTransformAstArgs<'_>,
    ) -> HookTransformAstReturn {
        let graph = &mut *self.0.lock();
        let path = match graph.modules.get(args.id) {
            Some(module) if matches!(module.loader, Loader::Script(_)) => module.path.clone(),
            _ => return Ok(args.ast),
        };
        let may_be_script = *args.module_type == ModuleType::Js
            && !args.id.ends_with(".mjs")
            && (is_package_path(&path) || path.ends_with(".cjs"));
        let named_files = (!is_package_path(&path)).then_some(&mut graph.named_files);
        let facts = args.ast.program.with_mut(|fields| {
            rewrite_module(
                &path,
                fields.program,
                fields.allocator,
                may_be_script,
                named_files,
            )
        });
        graph.metadata.imports_save |= facts.imports_save;
        graph.imports_whole_sdk |= facts.imports_whole_sdk;
        graph.has_decorators |= facts.has_decorators;
        (graph.specifier_offsets).insert(args.id.to_owned(), facts.specifier_offsets);
        Ok(args.ast)
    }
}
