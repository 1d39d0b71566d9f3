//! The `Game` service.

use outrigger_proto::schema::Flow;
use outrigger_proto::v1::{self, game_server::Game};
use tonic::{Request, Response};

use super::api::{Answer, Api, Updates};
use crate::control::Control;

impl Control {
    /// The core's answer to `Game/Status`, for a kit that adds to it.
    pub fn get_status(&self) -> v1::GameStatus {
        v1::GameStatus {
            pid: std::process::id(),
            sidecar: self.snapshot().state.sidecar.clone(),
            ..Default::default()
        }
    }
}

#[tonic::async_trait]
impl Game for Api {
    type WatchStateStream = Updates<v1::GameState>;

    async fn get_state(&self, _: Request<v1::GameStateRequest>) -> Answer<v1::GameState> {
        Ok(Response::new((*self.control.snapshot().state).clone()))
    }

    async fn watch_state(
        &self,
        _: Request<v1::GameStateRequest>,
    ) -> Answer<Self::WatchStateStream> {
        Ok(self.stream_updates(|snapshot| &snapshot.state))
    }

    async fn status(&self, _: Request<v1::GameStatusRequest>) -> Answer<v1::GameStatus> {
        Ok(Response::new(self.control.get_status()))
    }

    async fn update_settings(&self, request: Request<v1::SettingsUpdate>) -> Answer<v1::GameState> {
        self.apply_change(|control| control.update_settings(request.into_inner()))
            .await
    }

    async fn update_mod(&self, request: Request<v1::ModUpdate>) -> Answer<v1::GameState> {
        self.apply_change(|control| control.update_mod(request.into_inner()))
            .await
    }

    async fn remove_mod_data(
        &self,
        request: Request<v1::RemoveModDataRequest>,
    ) -> Answer<v1::GameState> {
        self.apply_change(move |control| control.remove_mod_data(request.get_ref()))
            .await
    }

    async fn restore_mod_data(
        &self,
        request: Request<v1::RestoreModDataRequest>,
    ) -> Answer<v1::GameState> {
        self.apply_change(move |control| control.restore_mod_data(request.get_ref()))
            .await
    }

    async fn delete_data_copies(
        &self,
        _: Request<v1::DeleteDataCopiesRequest>,
    ) -> Answer<v1::GameState> {
        self.apply_change(|control| control.delete_data_copies())
            .await
    }

    async fn retry(&self, request: Request<v1::RetryRequest>) -> Answer<v1::GameState> {
        self.apply_change(move |control| control.retry(&request.get_ref().mod_id))
            .await
    }

    async fn list_declarations(
        &self,
        request: Request<v1::ListDeclarationsRequest>,
    ) -> Answer<v1::DeclarationList> {
        self.call_blocking(move |control| {
            let (entry, snapshot) = (
                control.contract().calls().named(&request.get_ref().name)?,
                control.snapshot(),
            );
            let calls = snapshot
                .declarations
                .iter()
                .filter(|it| it.entry().number == entry.number);
            let declarations = calls.map(|call| v1::ListedDeclaration {
                r#mod: call.mod_id.clone(),
                patched_by: call.patched_by.clone(),
                json: serde_json::to_string(
                    &entry.payload.json(call.argument.bytes(), Flow::ToMod),
                )
                .unwrap_or_default(),
            });
            Ok(v1::DeclarationList {
                declarations: declarations.collect(),
            })
        })
        .await
    }

    async fn get_asset(&self, request: Request<v1::AssetRequest>) -> Answer<v1::AssetData> {
        self.call_blocking(move |control| {
            Ok(v1::AssetData {
                data: control.open_asset(&request.get_ref().key)?,
            })
        })
        .await
    }

    async fn apply_rules(
        &self,
        request: Request<v1::RuleApplication>,
    ) -> Answer<v1::RuleApplication> {
        let v1::RuleApplication { name, json } = request.into_inner();
        self.call_blocking(move |control| {
            let json = control.apply_rules(&name, &json)?;
            Ok(v1::RuleApplication { name, json })
        })
        .await
    }

    async fn set_time_scale(&self, request: Request<v1::TimeScale>) -> Answer<v1::GameState> {
        self.apply_change(move |control| control.set_time_scale(request.get_ref().scale))
            .await
    }

    async fn press_key(&self, request: Request<v1::KeyPress>) -> Answer<v1::GameState> {
        self.apply_change(move |control| control.press_key(&request.get_ref().key))
            .await
    }

    async fn set_load_order(&self, request: Request<v1::LoadOrder>) -> Answer<v1::GameState> {
        self.apply_change(move |control| control.set_load_order(request.into_inner().mod_ids))
            .await
    }

    async fn save_profile(&self, request: Request<v1::ProfileRequest>) -> Answer<v1::GameState> {
        self.apply_change(move |control| control.save_profile(&request.get_ref().name))
            .await
    }

    async fn apply_profile(&self, request: Request<v1::ProfileRequest>) -> Answer<v1::GameState> {
        self.apply_change(move |control| control.apply_profile(&request.get_ref().name))
            .await
    }

    async fn delete_profile(&self, request: Request<v1::ProfileRequest>) -> Answer<v1::GameState> {
        self.apply_change(move |control| control.delete_profile(&request.get_ref().name))
            .await
    }

    async fn get_mod_set(&self, _: Request<v1::ModSetRequest>) -> Answer<v1::ModSet> {
        self.call_blocking(|control| control.get_mod_set()).await
    }

    async fn get_stage(&self, _: Request<v1::StageRequest>) -> Answer<v1::StageLayers> {
        let snapshot = self.control.snapshot();
        let layers = snapshot.stage.iter().map(|layer| v1::DrawnLayer {
            mod_id: layer.mod_id.to_string(),
            age_ms: layer.drawn_at.elapsed().as_secs_f64() * 1000.0,
            shapes: layer.shapes.to_vec(),
        });
        Ok(Response::new(v1::StageLayers {
            layers: layers.collect(),
        }))
    }
}
