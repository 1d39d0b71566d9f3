//! From the player's speed setting to the time that a note is on screen.

use outrigger_proto::v1;

/// A checked scale: at least two points, by rising setting.
#[derive(Clone)]
pub struct Scale(pub v1::ScrollSpeedDeclaration);

impl Scale {
    /// The scale that every game offers: 12 seconds over the setting.
    pub fn standard() -> Self {
        let point = |setting: f64| v1::ScrollPoint {
            setting,
            travel_ms: 12_000.0 / setting,
        };
        Self(v1::ScrollSpeedDeclaration {
            id: "standard".to_owned(),
            name: "Standard".to_owned(),
            default: 16.0,
            points: vec![point(1.0), point(40.0)],
        })
    }

    pub fn ends(&self) -> (f64, f64) {
        let points = &self.0.points;
        (points[0].setting, points[points.len() - 1].setting)
    }

    /// The player's setting, held within a scale that may since have changed.
    pub fn setting(&self, chosen: Option<f64>) -> f64 {
        let (min, max) = self.ends();
        chosen.unwrap_or(self.0.default).clamp(min, max)
    }

    /// Between two points it is the notes' speed that changes evenly.
    pub fn travel_ms(&self, setting: f64) -> f64 {
        let points = &self.0.points;
        let next = points
            .partition_point(|point| point.setting < setting)
            .clamp(1, points.len() - 1);
        let (from, to) = (points[next - 1], points[next]);
        let share = (setting - from.setting) / (to.setting - from.setting);
        1.0 / ((1.0 - share) / from.travel_ms + share / to.travel_ms)
    }
}
