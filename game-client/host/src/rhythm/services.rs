//! The kit's gRPC methods.

use std::sync::Arc;

use outrigger_proto::check::checked;
use outrigger_proto::transport::Services;
use outrigger_proto::v1;
use tonic::Status;

use super::control::Playback;
use crate::control::Control;
use crate::error::Error;
use crate::kit::check_plain;

/// Adds nothing if the contract lacks the kit.
pub fn add_methods(control: &Control, services: &mut Services) {
    if control.rhythm().is_err() {
        return;
    }
    services.add_method("outrigger.v1.Game/Select", bind(control, select_chart));
    services.add_method("outrigger.v1.Game/Play", bind(control, start_playback));
    services.add_method("outrigger.v1.Game/Stop", bind(control, stop_playback));
    services.add_method(
        "outrigger.v1.Game/FindCharts",
        bind(control, Control::find_charts),
    );
    services.add_method(
        "outrigger.v1.Leaderboard/Query",
        bind(control, Control::leaderboard),
    );
    // These two extend methods of the core.
    services.add_method("outrigger.v1.Game/Status", bind(control, get_status));
    services.add_method(
        "outrigger.v1.Tabs/Resolve",
        bind(control, Control::resolve_tabs),
    );
}

fn bind<I, O, E>(
    control: &Control,
    handler: fn(&Control, &I) -> Result<O, E>,
) -> impl Fn(I) -> Result<O, E> + use<I, O, E> {
    let control = control.clone();
    move |request| handler(&control, &request)
}

fn select_chart(control: &Control, request: &v1::SelectRequest) -> Result<v1::GameState, Error> {
    control.select(request.chart_id, request.rate)?;
    Ok((*control.snapshot().state).clone())
}

fn start_playback(control: &Control, request: &v1::PlayRequest) -> tonic::Result<v1::PlayResponse> {
    let (playback, request) = (get_playback(control)?, checked(request)?);
    check_plain("bot", &request.bot)?;
    Ok(playback.play(control, &request)?)
}

fn stop_playback(control: &Control, _: &v1::StopRequest) -> tonic::Result<v1::GameState> {
    get_playback(control)?.stop();
    Ok((*control.snapshot().state).clone())
}

fn get_status(control: &Control, _: &v1::GameStatusRequest) -> Result<v1::GameStatus, Error> {
    Ok(v1::GameStatus {
        game_loop: get_playback(control).ok().and_then(|it| it.game_loop()),
        ..control.get_status()
    })
}

fn get_playback(control: &Control) -> tonic::Result<&Arc<dyn Playback>> {
    let playback = control.rhythm()?.playback.as_ref();
    playback.ok_or_else(|| Status::unimplemented("this game cannot be played over gRPC"))
}
