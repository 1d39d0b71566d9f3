//! The codex's pages and their addresses.

use std::fmt;

use outrigger_host::v1::{CodexItemRequest, CodexView};
use serde::{Deserialize, Serialize};

const OPERATOR: &str = "operator";
/// How many times Back retraces the way.
const LONGEST_TRAIL: usize = 12;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Place {
    #[default]
    Entries,
    Entry,
    Recipes,
    Skills,
    Feats,
    Statistics,
    Quests,
    Atlas,
    Map,
    Minimap,
    Plans,
    Plan,
    History,
    Passport,
    Player,
}

/// A page and its query. An empty part is left out.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Address {
    #[serde(skip)]
    pub place: Place,
    /// Only asks: the game decides who gets the operator view.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub view: String,
    /// The category, entry, plan or map that the page is about.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub key: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub set: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub q: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub page: String,
    /// The addresses of the pages that led here, the latest last, with spaces between.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub back: String,
    /// The category whose favourite the player is asked to confirm clearing.
    #[serde(skip_serializing)]
    pub clear: String,
}

impl Place {
    pub const ALL: [Self; 15] = [
        Self::Entries,
        Self::Entry,
        Self::Recipes,
        Self::Skills,
        Self::Feats,
        Self::Statistics,
        Self::Quests,
        Self::Atlas,
        Self::Map,
        Self::Minimap,
        Self::Plans,
        Self::Plan,
        Self::History,
        Self::Passport,
        Self::Player,
    ];

    pub fn path(self) -> &'static str {
        match self {
            Self::Entries => "/codex",
            Self::Entry => "/codex/entry",
            Self::Recipes => "/codex/recipes",
            Self::Skills => "/codex/skills",
            Self::Feats => "/codex/feats",
            Self::Statistics => "/codex/statistics",
            Self::Quests => "/codex/quests",
            Self::Atlas => "/codex/atlas",
            Self::Map => "/codex/map",
            Self::Minimap => "/codex/minimap",
            Self::Plans => "/codex/plans",
            Self::Plan => "/codex/plan",
            Self::History => "/codex/history",
            Self::Passport => "/codex/passport",
            Self::Player => "/codex/player",
        }
    }

    /// The page of the sub-navigation that it belongs under.
    pub fn listed_as(self) -> Self {
        match self {
            Self::Entry => Self::Entries,
            Self::Map | Self::Minimap => Self::Atlas,
            Self::Plan => Self::Plans,
            listed => listed,
        }
    }
}

impl Address {
    pub fn is_operator(&self) -> bool {
        self.view == OPERATOR
    }

    pub fn view(&self) -> i32 {
        match self.is_operator() {
            true => CodexView::Operator.into(),
            false => CodexView::Player.into(),
        }
    }

    pub fn item(&self, key: &str) -> CodexItemRequest {
        CodexItemRequest {
            view: self.view(),
            key: key.to_owned(),
        }
    }

    pub fn query(&self) -> String {
        serde_urlencoded::to_string(self).expect("its parts are texts")
    }

    /// Another page in the same view.
    pub fn to(&self, place: Place, key: &str) -> Self {
        Self {
            place,
            view: self.view.clone(),
            key: key.to_owned(),
            ..Self::default()
        }
    }

    /// A page whose Back leads here.
    pub fn child(&self, place: Place, key: &str) -> Self {
        let parent = Self {
            back: String::new(),
            ..self.clone()
        };
        let mut trail: Vec<_> = self.back.split_whitespace().map(str::to_owned).collect();
        trail.push(parent.to_string());
        // The list that it all began with is the last to be forgotten.
        while trail.len() > LONGEST_TRAIL {
            trail.remove(1);
        }
        Self {
            back: trail.join(" "),
            ..self.to(place, key)
        }
    }

    /// Where Back leads. Never out of the codex, whatever the address says.
    pub fn parent(&self) -> Option<Self> {
        let (before, parent) = self.back.rsplit_once(' ').unwrap_or(("", &self.back));
        let (path, query) = parent.split_once('?').unwrap_or((parent, ""));
        Some(Self {
            place: Place::ALL.into_iter().find(|it| it.path() == path)?,
            back: before.to_owned(),
            ..serde_urlencoded::from_str(query).ok()?
        })
    }

    pub fn at_page(&self, token: &str) -> Self {
        Self {
            page: token.to_owned(),
            ..self.clone()
        }
    }

    /// The nearest list in the other view, since this page may not exist there.
    pub fn in_view(&self, operator: bool) -> Self {
        Self {
            place: self.place.listed_as(),
            view: if operator { OPERATOR } else { "" }.to_owned(),
            ..Self::default()
        }
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let query = self.query();
        let mark = if query.is_empty() { "" } else { "?" };
        write!(f, "{}{mark}{query}", self.place.path())
    }
}
