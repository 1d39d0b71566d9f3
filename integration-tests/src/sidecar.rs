//! The calls that tests make of a sidecar.

use outrigger_proto::Contract;
use outrigger_proto::transport::Connection;
use serde_json::Value;
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};
use tokio_stream::StreamExt;
use tokio_stream::wrappers::UnboundedReceiverStream;
use tonic::Status;

use crate::v1::game_message::Message;
use crate::v1::mods_client::ModsClient;
use crate::v1::session_client::SessionClient;
use crate::v1::{self, ModInfo, ModState};
use crate::{Recording, Role, Server, answer, runtime, wait_for};

impl Server {
    /// A client of the sidecar's `Mods` service.
    #[track_caller]
    pub fn mods_client(&self) -> ModsClient<Connection> {
        ModsClient::new(self.connect(Role::Sidecar))
    }

    /// `Mods/List`, from whichever sidecar answers next.
    #[track_caller]
    pub fn mods(&self) -> v1::ModList {
        wait_for("the list of mods", || {
            answer(self.mods_client().list(v1::ListModsRequest {})).ok()
        })
    }

    /// What the sidecar says of a mod now.
    #[track_caller]
    pub fn mod_info(&self, id: &str) -> ModInfo {
        self.wait_mod(id, "be listed", |_| true)
    }

    /// Waits until what the sidecar says of a mod is what `is_wanted` accepts.
    #[track_caller]
    pub fn wait_mod(&self, id: &str, what: &str, is_wanted: impl Fn(&ModInfo) -> bool) -> ModInfo {
        wait_for(&format!("{id} to {what}"), || {
            let list = self.mods();
            // A sidecar starts its mods afresh when its game attaches.
            let is_settled = list.game_attached || list.sidecar_pid == self.pid();
            list.mods
                .into_iter()
                .find(|info| is_settled && info.id == id && is_wanted(info))
        })
    }

    /// Waits for a mod to be in a state.
    #[track_caller]
    pub fn wait_state(&self, id: &str, state: ModState) -> ModInfo {
        self.wait_mod(id, &format!("be {state:?}"), |info| info.state() == state)
    }

    /// Waits for a mod to run. Fails at once if it has given up.
    #[track_caller]
    pub fn wait_running(&self, id: &str) -> ModInfo {
        let info = self.wait_mod(id, "run", |info| {
            matches!(
                info.state(),
                ModState::Running | ModState::Failed | ModState::Quarantined
            )
        });
        assert_eq!(info.state(), ModState::Running, "{:?}", info.fault);
        info
    }

    /// Waits for a mod to have a fault.
    #[track_caller]
    pub fn wait_fault(&self, id: &str) -> v1::Fault {
        self.wait_mod(id, "fault", |info| info.fault.is_some())
            .fault
            .unwrap()
    }

    /// Sends an event, in the SDK's shape, to one mod or with `""` to all. Returns how many listen.
    #[track_caller]
    pub fn emit(&self, mod_id: &str, event: &str, payload: Value) -> u32 {
        let request = v1::EmitRequest {
            event: Some(
                Contract::built_in()
                    .event_from_json(event, &payload)
                    .unwrap(),
            ),
            mod_id: mod_id.to_owned(),
        };
        answer(self.mods_client().emit(request)).unwrap().listeners
    }

    /// `Mods/Logs` of every mod: the recent lines, and all from now on.
    #[track_caller]
    pub fn follow_logs(&self) -> Recording<v1::LogLine> {
        let request = v1::LogsRequest {
            mod_id: String::new(),
            follow: true,
        };
        Recording::of(answer(self.mods_client().logs(request)).unwrap())
    }

    /// Opens a session as a game would. It lasts while the sender does.
    #[track_caller]
    pub fn attach(
        &self,
        protocol_version: u32,
    ) -> Result<(UnboundedSender<Message>, Recording<v1::SidecarMessage>), Status> {
        self.attach_with(v1::Hello {
            protocol_version,
            ..Default::default()
        })
    }

    /// The same, with any `hello`.
    #[track_caller]
    pub fn attach_with(
        &self,
        hello: v1::Hello,
    ) -> Result<(UnboundedSender<Message>, Recording<v1::SidecarMessage>), Status> {
        let (sender, messages) = unbounded_channel();
        sender.send(Message::Hello(hello)).unwrap();
        let messages = UnboundedReceiverStream::new(messages).map(|message| v1::GameMessage {
            session: 1,
            message: Some(message),
        });
        let mut session = answer(SessionClient::new(self.connect(Role::Sidecar)).run(messages))?;
        // A refusal comes in place of the first message.
        runtime().block_on(session.message())?;
        Ok((sender, Recording::of(session)))
    }

    /// `Mods/Reload`.
    #[track_caller]
    pub fn reload(&self, mod_id: &str) {
        answer(self.mods_client().reload(v1::ReloadRequest {
            mod_id: mod_id.to_owned(),
        }))
        .unwrap();
    }

    /// `Mods/SetEnabled`.
    #[track_caller]
    pub fn set_enabled(&self, mod_id: &str, enabled: bool) {
        let request = v1::SetEnabledRequest {
            mod_id: mod_id.to_owned(),
            enabled,
        };
        answer(self.mods_client().set_enabled(request)).unwrap();
    }
}
