// Generated from the contract in proto/ by `make generate`. Do not edit.
// deno-fmt-ignore-file

/** A value that survives `JSON.stringify`. */
export type Json = null | boolean | number | string | readonly Json[] | { readonly [key: string]: Json };

/**
 * What the player reads: as it is, or by language, as in `{ en: "Plays", fr: "Parties" }`. The
 * game shows the player's language, or else the first.
 */
export type Text = string | { readonly [language: string]: string };

/** Each event's payload, by the event's name. */
export interface Events {
  /** The player selected a chart, or changed its rate. */
  "chart.selected": ChartSelected;
  /** A play or a playback began. */
  "play.start": PlayStart;
  /**
   * A note was judged.
   * Bounds: dropped when a queue is full.
   */
  "game.hit": Hit;
  /** The play or playback ended. */
  "play.end": PlayEnd;
  /** One chart joined the library. */
  "library.chartAdd": ChartAdded;
  /** An import added several charts. They get no `library.chartAdd`. */
  "library.chartsAdded": ChartsAdded;
  /** The player changed a setting of the game or an option of this mod. */
  "settings.changed": SettingsChanged;
  /** Droppable events were dropped here because a queue was full. */
  "events.dropped": EventsDropped;
  /** The answer to `leaderboard.query` or `leaderboard.best`. */
  "leaderboard.result": LeaderboardResult;
  /** The answer to `metron.performance`. */
  "metron.performanceResult": PerformanceResult;
  /** A backfill has advanced. */
  "ratings.progress": RatingProgress;
  /** Storage writes are durable. */
  "storage.saved": StorageSaved;
  /** A declaration is withheld because a limit shared by all mods is full. */
  "declaration.rejected": DeclarationRejected;
  /** No chart is selected any more, because the selected one was removed. */
  "chart.cleared": ChartCleared;
  /** Charts or plays were added to the library, or removed from it. */
  "library.changed": LibraryChanged;
  /** The player's favourites and their bonuses: after `setup`, and on each change. */
  "progression.favourites": Favourites;
  /** The player claimed one of this mod's rewards. */
  "progression.claimed": QuestClaimed;
  /** The player clicked one of this mod's buttons or rows. */
  "ui.action": UiAction;
  /** The player pressed a key that one of this mod's options binds. */
  "input.pressed": InputPressed;
  /** One of this mod's rules was skipped. */
  "rule.skipped": RuleSkipped;
}

/** What each query is answered with, by the call's name. */
export interface Answers {
  /** Reads a page of a ranking. */
  "leaderboard.read": LeaderboardResult;
  /** Reads a page of the library's charts. */
  "library.charts": ChartsPage;
  /** Reads one chart with its notes. */
  "library.chart": Chart;
  /** Reads a page of the library's plays. */
  "library.plays": PlaysPage;
  /** Reads the hits of a play. */
  "library.hits": PlayHits;
  /** Asks what counts of hits are worth. */
  "metron.score": PlayWorth;
  /** Reads the values of one of the mod's ratings. */
  "ratings.read": RatingValues;
}

/** The events whose last one `ctx.latest` gives. */
export interface Latest {
  /** The player selected a chart, or changed its rate. */
  "chart.selected": Events["chart.selected"];
  /** A play or a playback began. */
  "play.start": Events["play.start"];
  /** The player changed a setting of the game or an option of this mod. */
  "settings.changed": Events["settings.changed"];
}

/** Each call's argument, by the call's name. */
export interface Calls {
  /** Asks for a page of a ranking. */
  "leaderboard.query": LeaderboardQuery;
  /**
   * Adds a tab.
   * Bounds: in `setup` only.
   */
  "tabs.register": TabDeclaration;
  /**
   * Adds panels to one of the game's tabs.
   * Bounds: in `setup` only.
   */
  "tabs.extend": TabExtension;
  /** Sets a value that panels show. */
  "values.set": ValueUpdate;
  /** Asks what a play would be worth. */
  "metron.performance": PerformanceQuery;
  /**
   * Adds a rating.
   * Bounds: in `setup` only.
   */
  "ratings.register": RatingDeclaration;
  /** Rates the whole library. */
  "ratings.backfill": RatingBackfill;
  /**
   * Adds a judgement.
   * Bounds: in `setup` only.
   */
  "judgements.register": JudgementDeclaration;
  /**
   * Adds a scroll speed scale.
   * Bounds: in `setup` only.
   */
  "scrollSpeed.register": ScrollSpeedDeclaration;
  /**
   * Adds a chart modifier.
   * Bounds: in `setup` only.
   */
  "gameplay.register": ModifierDeclaration;
  /**
   * Adds a chart filter.
   * Bounds: in `setup` only.
   */
  "library.filters.register": FilterDeclaration;
  /**
   * Replaces the mod's layer over the playfield.
   * Bounds: needs the permission "stage".
   */
  "stage.draw": StageDrawing;
  /** Stores or deletes a value. */
  "storage.set": StorageWrite;
  /**
   * Adds options to the Mods tab.
   * Bounds: in `setup` only.
   */
  "settings.register": SettingsDeclaration;
  /**
   * Declares the mod's catalogue.
   * Bounds: in `setup` only.
   */
  "progression.register": CatalogueDeclaration;
  /** The player discovered an entry. */
  "progression.discover": CatalogueId;
  /** The player earned a feat. */
  "progression.award": CatalogueId;
  /** The player gained an aptitude. */
  "progression.grant": CatalogueId;
  /** The player learned a recipe. */
  "progression.reveal": CatalogueId;
  /** The player received a plan. */
  "progression.givePlan": CatalogueId;
  /** Writes a moment in the player's history. */
  "progression.remember": CatalogueId;
  /** Feeds a statistic. */
  "progression.count": CatalogueAmount;
  /** Adds points to a skill. */
  "progression.train": CatalogueAmount;
  /** The player reached a cell of a map. */
  "progression.explore": Exploration;
  /** Reads a page of a ranking. */
  "leaderboard.read": LeaderboardQuery;
  /** Reads a page of the library's charts. */
  "library.charts": ChartsQuery;
  /** Reads one chart with its notes. */
  "library.chart": ChartQuery;
  /** Reads a page of the library's plays. */
  "library.plays": PlaysQuery;
  /** Reads the hits of a play. */
  "library.hits": HitsQuery;
  /** Asks what counts of hits are worth. */
  "metron.score": ScoreQuery;
  /** Reads the values of one of the mod's ratings. */
  "ratings.read": RatingQuery;
  /** Selects a chart, in answer to a click. */
  "library.select": ChartSelection;
  /**
   * Changes or removes an entry of content.
   * Bounds: in `setup` only.
   */
  "content.patch": ContentPatch;
  /**
   * Adds a rule.
   * Bounds: in `setup` only.
   */
  "rules.register": RuleDeclaration;
  /** Changes a rule's parameters. */
  "rules.update": RuleUpdate;
  /** Stores or deletes a value of the current saved game. */
  "save.set": StorageWrite;
  /** Offers the player a text file, in answer to a click. */
  "files.offer": TextFile;
}

/** Something that a player can do once it is granted. */
export interface AptitudeDeclaration {
  /**
   * Unique among the aptitudes.
   * Bounds: 1 to 64 ASCII letters, digits, "-", "_" and ".".
   */
  id: string;
  /**
   * The name that the player sees.
   * Bounds: 1 to 64 characters.
   */
  name: Text;
  /**
   * What it allows.
   * Bounds: at most 280 characters.
   */
  description?: Text;
  /** The feature that stays locked without it. One with no aptitude is open. */
  feature?: CodexFeature;
  /** Every player has it from the start, and it is listed nowhere. */
  innate?: boolean;
}

/** One axis of a plot. */
export interface Axis {
  /**
   * What it measures.
   * Bounds: 1 to 64 characters.
   */
  label?: Text;
  /**
   * Such as "ms".
   * Bounds: 1 to 16 characters.
   */
  unit?: Text;
  /**
   * Where it starts. Without it, low enough for every point.
   * Bounds: from -1000000000000000 to 1000000000000000.
   */
  min?: number;
  /**
   * Where it ends. Without it, high enough for every point.
   * Bounds: from -1000000000000000 to 1000000000000000.
   */
  max?: number;
  /** What its values are. Without it, plain numbers. */
  scale?: AxisScale;
}

/** What the values on an axis are, which decides its ticks and their labels. */
export type AxisScale =
  /** Plain numbers. */
  | "number"
  /** Milliseconds, labelled as in "1:30". */
  | "duration"
  /** Unix milliseconds, labelled as dates and times in the player's time zone. */
  | "date";

/** A bar for each field. */
export interface BarsPanel {
  /**
   * The heading.
   * Bounds: 1 to 64 characters.
   */
  title: Text;
  /**
   * The value of a full bar.
   * Bounds: above 0 and at most 1000000.
   */
  max: number;
  /**
   * The bars.
   * Bounds: 1 to 16 items.
   */
  fields: readonly Field[];
  /**
   * The value at the far left. Without it, `-max` while any number is
   * negative, and otherwise zero.
   * Bounds: from -1000000 to 0.
   */
  min?: number;
}

/** One button. */
export interface Button {
  /**
   * What `ui.action` gives back. Unique in the panel.
   * Bounds: 1 to 64 ASCII letters, digits, "-", "_" and ".".
   */
  id: string;
  /**
   * What the player reads.
   * Bounds: 1 to 64 characters.
   */
  label: Text;
}

/** Buttons, whose clicks reach the mod as `ui.action`. */
export interface ButtonsPanel {
  /**
   * The heading.
   * Bounds: 1 to 64 characters.
   */
  title?: Text;
  /**
   * From left to right.
   * Bounds: 1 to 8 items.
   */
  buttons: readonly Button[];
}

/** A built-in difficulty and performance calculator. */
export type Calculator =
  /** Stars and pp. */
  | "osu"
  /** MSD and SSR. */
  | "etterna";

/** An amount for a statistic or a skill. */
export interface CatalogueAmount {
  /**
   * Its id.
   * Bounds: 1 to 64 ASCII letters, digits, "-", "_" and ".".
   */
  id: string;
  /**
   * How much.
   * Bounds: at least 0; 1 by default.
   */
  amount?: number;
}

/**
 * Everything that a player can find, earn or collect in one mod. Each list has
 * ids of its own, and the game shows its items in the order given here.
 */
export interface CatalogueDeclaration {
  /**
   * What quests pay.
   * Bounds: at most 32 items.
   */
  currencies?: readonly CurrencyDeclaration[];
  /**
   * The codex has a page for each.
   * Bounds: at most 64 items.
   */
  categories?: readonly CategoryDeclaration[];
  /**
   * What can be discovered.
   * Bounds: at most 500000 items.
   */
  entries?: readonly EntryDeclaration[];
  /**
   * Groups of entries, with their quests.
   * Bounds: at most 5000 items.
   */
  sets?: readonly SetDeclaration[];
  /**
   * Quests in tiers that span the sets.
   * Bounds: at most 16 items.
   */
  longQuests?: readonly LongQuestDeclaration[];
  /**
   * Achievements.
   * Bounds: at most 5000 items.
   */
  feats?: readonly FeatDeclaration[];
  /**
   * Numbers kept for each player.
   * Bounds: at most 1000 items.
   */
  statistics?: readonly StatisticDeclaration[];
  /**
   * What gains levels with practice.
   * Bounds: at most 256 items.
   */
  skills?: readonly SkillDeclaration[];
  /**
   * What a player either can or cannot do.
   * Bounds: at most 256 items.
   */
  aptitudes?: readonly AptitudeDeclaration[];
  /**
   * How entries are made from other entries.
   * Bounds: at most 50000 items.
   */
  recipes?: readonly RecipeDeclaration[];
  /**
   * Building plans that a player can be given.
   * Bounds: at most 5000 items.
   */
  plans?: readonly PlanDeclaration[];
  /**
   * The atlas.
   * Bounds: at most 64 items.
   */
  maps?: readonly MapDeclaration[];
  /**
   * Events that can be written in a player's history.
   * Bounds: at most 5000 items.
   */
  moments?: readonly MomentDeclaration[];
}

/** Names something in the mod's own catalogue. */
export interface CatalogueId {
  /**
   * Its id.
   * Bounds: 1 to 64 ASCII letters, digits, "-", "_" and ".".
   */
  id: string;
}

/** A kind of entry, such as blocks or creatures. */
export interface CategoryDeclaration {
  /**
   * Unique among the categories.
   * Bounds: 1 to 64 ASCII letters, digits, "-", "_" and ".".
   */
  id: string;
  /**
   * The name that the player sees, even before any discovery.
   * Bounds: 1 to 64 characters.
   */
  name: Text;
  /** With this, the passport offers one favourite from the category. */
  favourite?: FavouriteRule;
}

/** One cell of a table. */
export type Cell =
  /** Written as its column says. */
  | number
  /**
   * Shown as written.
   * Bounds: at most 1024 characters.
   */
  | Text;

/** A chart with its notes. */
export interface Chart {
  /** The description. */
  info: ChartInfo;
  /** The notes. */
  notes: Notes;
}

/** A chart that joined the library. */
export interface ChartAdded {
  /** The library's id of the chart. */
  chartId: number;
}

/** The end of a selection. */
export interface ChartCleared {
  /** The library's id of the chart that was selected. */
  chartId: number;
}

/** A chart's description, without its notes. */
export interface ChartInfo {
  /** The library's id: a positive integer. */
  chartId: number;
  /** The song's title. */
  title: string;
  /** The song's artist. */
  artist: string;
  /** The name of this chart among the song's charts. */
  difficulty: string;
  /** Who made the chart. */
  creator: string;
  /** The number of columns. */
  keys: number;
  /** Notes to hit, holds included and mines excluded. */
  notes: number;
  /** Holds and rolls. */
  holds: number;
  /** Holds over notes, from 0 to 1. */
  holdRatio: number;
  /** The chart's length at rate 1. */
  durationMs: number;
  /** The main tempo at rate 1. */
  bpm: number;
  /** Notes a second over the whole chart. */
  averageNps: number;
  /** Notes in the densest second. */
  peakNps: number;
  /** How many plays of it the library holds. */
  plays: number;
}

/** A fact about a chart. */
export type ChartMetric =
  | "keys"
  | "notes"
  | "holds"
  | "holdRatio"
  | "durationMs"
  | "bpm"
  | "averageNps"
  | "peakNps";

/** One step of a modifier. */
export type ChartOperation =
  /** Flips the columns. */
  | ({ kind: "mirror" } & MirrorColumns)
  /** Moves columns as listed. */
  | ({ kind: "permute" } & PermuteColumns)
  /** Rearranges columns by a seed. */
  | ({ kind: "shuffle" } & ShuffleColumns)
  /** Turns holds into taps. */
  | ({ kind: "holdsToTaps" } & HoldsToTaps)
  /** Turns taps into holds. */
  | ({ kind: "tapsToHolds" } & TapsToHolds);

/** Asks for one chart with its notes. */
export interface ChartQuery {
  /**
   * The library's id of the chart.
   * Bounds: from 1 to 9007199254740991.
   */
  chartId: number;
}

/** The selected chart. */
export interface ChartSelected {
  /**
   * The library's id of the chart.
   * Bounds: at least 1.
   */
  chartId: number;
  /** The selected rate. */
  rate: number;
  /** The selection was made before this mod started. */
  resumed: boolean;
}

/** The chart that a mod selects for the player. */
export interface ChartSelection {
  /**
   * The library's id of the chart.
   * Bounds: from 1 to 9007199254740991.
   */
  chartId: number;
}

/** A fact about the chart, at rate 1. */
export interface ChartSource {
  /** Which fact. */
  metric: ChartMetric;
}

/** Charts that joined the library together. */
export interface ChartsAdded {
  /** How many. */
  count: number;
}

/** One page of the library's charts. */
export interface ChartsPage {
  /** How many charts match. */
  total: number;
  /** The page, by rising id. */
  charts: ChartInfo[];
}

/** Asks for one page of the library's charts. */
export interface ChartsQuery {
  /**
   * Words that must all be in the title, artist, difficulty or creator, as in
   * the game's own search. "4k" asks for four keys.
   * Bounds: at most 256 characters.
   */
  search?: string;
  /**
   * How many charts to return.
   * Bounds: from 1 to 100; 20 by default.
   */
  limit?: number;
  /**
   * How many charts to skip.
   * Bounds: from 0 to 10000000; 0 by default.
   */
  offset?: number;
}

/** One text from a list. */
export interface ChoiceOption {
  /**
   * Unique among the mod's options.
   * Bounds: 1 to 64 ASCII letters, digits, "-", "_" and ".".
   */
  id: string;
  /**
   * The name that the player sees.
   * Bounds: 1 to 64 characters.
   */
  label: Text;
  /**
   * The value until the player changes it: one of the choices.
   * Bounds: at most 64 characters.
   */
  default: string;
  /**
   * The choices.
   * Bounds: 2 to 32 items; 1 to 64 characters.
   */
  choices: readonly string[];
  /**
   * What the player reads for each choice, in the same order. Without them, the
   * choices themselves.
   * Bounds: at most 32 items; 1 to 64 characters.
   */
  labels?: readonly Text[];
}

/** A part of the codex that an aptitude can gate. */
export type CodexFeature =
  /** The recipe viewer. */
  | "recipes"
  /** The explored cells around the player. */
  | "minimap"
  /** Every explored cell. */
  | "map"
  /** The markers on explored cells. */
  | "markers";

/** A column of a rating that the same mod registered earlier. */
export interface ColumnSource {
  /**
   * The rating's id.
   * Bounds: 1 to 64 ASCII letters, digits, "-", "_" and ".".
   */
  rating: string;
  /**
   * The column's id.
   * Bounds: 1 to 64 ASCII letters, digits, "-", "_" and ".".
   */
  column: string;
}

/** One judgement from the errors at both ends. */
export interface CombinedHolds {
  /** Factors from 0.25 to 4 on the first tiers' windows; 1 for the rest. */
  leniency?: readonly number[];
  /** The best tier after letting go early; the last before Miss by default. */
  brokenTier?: string;
  /** A held hold adds to the combo this often, 10 to 10000, in chart time. */
  comboTickMs?: number;
}

/** Compares a chart's number with a constant. */
export interface Comparison {
  /** A chart metric or one of the mod's rating columns. */
  source: Source;
  /** How to compare. */
  op: Operator;
  /** The constant. */
  value: number;
}

/** A change to one entry of content. */
export interface ContentPatch {
  /**
   * The name of the declaration, such as "items.register".
   * Bounds: at most 128 characters.
   */
  name: string;
  /**
   * The entry's key and the fields to replace, as in JSON Merge Patch. With
   * `"$remove": true`, the entry is deleted.
   * Bounds: at most 32 levels deep.
   */
  patch: Json;
}

/** Picks the entries that match every field given. Legendaries never count. */
export interface Criterion {
  /**
   * The id of a category.
   * Bounds: 1 to 64 ASCII letters, digits, "-", "_" and ".".
   */
  category?: string;
  /**
   * A family.
   * Bounds: 1 to 64 ASCII letters, digits, "-", "_" and ".".
   */
  family?: string;
  /** A rarity. */
  rarity?: Rarity;
}

/** Something that quests pay. */
export interface CurrencyDeclaration {
  /**
   * The key that a reward uses.
   * Bounds: 1 to 64 ASCII letters, digits, "-", "_" and ".".
   */
  id: string;
  /**
   * The name that the player sees.
   * Bounds: 1 to 64 characters.
   */
  name: Text;
}

/** A corner of a curve. */
export interface CurvePoint {
  /** The size of the error. */
  offsetMs: number;
  /** What a hit there is worth. */
  weight: number;
}

/** A declaration that the game withholds. */
export interface DeclarationRejected {
  /** The call that made it: "tabs.register" or "tabs.extend". */
  call: string;
  /** The tab's id, or the game's tab and the slot, such as "info/top". */
  id: string;
  /** Which limit is full, in plain English. */
  reason: string;
}

/** One page of the codex. The player learns nothing of it until it is discovered. */
export interface EntryDeclaration {
  /**
   * Unique among the entries.
   * Bounds: 1 to 64 ASCII letters, digits, "-", "_" and ".".
   */
  id: string;
  /**
   * The id of its category.
   * Bounds: 1 to 64 ASCII letters, digits, "-", "_" and ".".
   */
  category: string;
  /**
   * The name that the player sees.
   * Bounds: 1 to 128 characters.
   */
  name: Text;
  /**
   * The text of its page.
   * Bounds: at most 2000 characters.
   */
  description?: Text;
  /**
   * A group that quests can aim at, such as "prefix".
   * Bounds: 1 to 64 ASCII letters, digits, "-", "_" and ".".
   */
  family?: string;
  /** Common when left out. */
  rarity?: Rarity;
  /**
   * The colour of its tile.
   * Bounds: a colour of the form #rrggbb or #rrggbbaa.
   */
  color?: string;
  /**
   * What it gives while it is a favourite, as fractions by effect:
   * `{ taming: 0.05 }` is five percent.
   * Bounds: at most 8 items; above 0 and at most 1; 1 to 64 ASCII letters, digits, "-", "_" and ".".
   */
  bonus?: Record<string, number>;
  /**
   * The block that it stands for in schematics, such as "minecraft:oak_planks".
   * Bounds: 1 to 128 characters.
   */
  block?: string;
}

/** A gap in the droppable events. */
export interface EventsDropped {
  /** How many are missing here. */
  count: number;
}

/** The player stands on a cell, which is explored from now on. */
export interface Exploration {
  /**
   * The id of the map.
   * Bounds: 1 to 64 ASCII letters, digits, "-", "_" and ".".
   */
  map: string;
  /** The cell's column. */
  x: number;
  /** The cell's row. */
  y: number;
  /**
   * The colour that the atlas gives the cell.
   * Bounds: a colour of the form #rrggbb or #rrggbbaa.
   */
  color: string;
}

/** How a category's favourite may be changed. */
export interface FavouriteRule {
  /**
   * Real hours that must pass between two choices.
   * Bounds: at most 8760; 0 by default.
   */
  cooldownHours?: number;
}

/** The player's favourites in this mod's catalogue. */
export interface Favourites {
  /** The id of the favourite entry, by the id of its category. */
  entries: Record<string, string>;
  /** By effect, the greatest bonus that a current favourite declares. */
  bonuses: Record<string, number>;
}

/** An achievement. */
export interface FeatDeclaration {
  /**
   * Unique among the feats.
   * Bounds: 1 to 64 ASCII letters, digits, "-", "_" and ".".
   */
  id: string;
  /**
   * The name that the player sees.
   * Bounds: 1 to 64 characters.
   */
  name: Text;
  /**
   * How it is earned.
   * Bounds: at most 280 characters.
   */
  description?: Text;
  /** The player learns nothing of it until it is earned. */
  hidden?: boolean;
  /** With this, the game awards it by itself. */
  goal?: FeatGoal;
}

/** The value of a statistic that earns a feat. */
export interface FeatGoal {
  /**
   * The id of the statistic.
   * Bounds: 1 to 64 ASCII letters, digits, "-", "_" and ".".
   */
  statistic: string;
  /**
   * The value to reach.
   * Bounds: at least 1.
   */
  count: number;
}

/** A label and where its value comes from. */
export interface Field {
  /**
   * The name that the player sees.
   * Bounds: 1 to 64 characters.
   */
  label: Text;
  /** Where the game finds the value. */
  source: Source;
  /**
   * Digits after the point. Without it, as many as needed, up to 2.
   * Bounds: from 0 to 6.
   */
  decimals?: number;
}

/** Declares a chart filter that the player can choose in song select. */
export interface FilterDeclaration {
  /**
   * Unique among the mod's filters.
   * Bounds: 1 to 64 ASCII letters, digits, "-", "_" and ".".
   */
  id: string;
  /**
   * The name that the player sees.
   * Bounds: 1 to 64 characters.
   */
  name: Text;
  /**
   * A chart passes when all of these hold. One with no value yet fails.
   * Bounds: 1 to 16 items.
   */
  all: readonly Comparison[];
}

/** A hold is a tap at its start. */
export type HeadOnlyHolds = Record<never, never>;

/** One judged note, or one end of a hold. */
export interface Hit {
  /** Counts the game's hits from 1, dropped ones included. */
  seq: number;
  /** When it was judged, in chart time. */
  timeMs: number;
  /** The column; 0 is the leftmost. */
  column: number;
  /** The position of its tier in the `windows` of `play.start`; 0 is the best. */
  tier: number;
  /** Which part of the note. */
  part: HitPart;
  /** The error that was graded, in real time, negative when early. None on a miss. */
  offsetMs: number | null;
  /** The combo that it leaves, counted as the leaderboard counts it. */
  combo: number;
  /** The accuracy of the play up to and with it, from 0 to 100. */
  accuracy: number;
}

/** The part of a note that a hit judges. */
export type HitPart =
  /** A plain note. */
  | "tap"
  /** The start of a hold. */
  | "head"
  /** The end of a hold. */
  | "tail";

/** Asks for the hits of a play. */
export interface HitsQuery {
  /**
   * The library's id of the replay.
   * Bounds: from 1 to 9007199254740991.
   */
  replayId: number;
}

/** How a hold is judged. */
export type HoldRule =
  /** As a tap at its start. */
  | ({ kind: "headOnly" } & HeadOnlyHolds)
  /** Once, from both ends, as in osu!'s ScoreV1. */
  | ({ kind: "combined" } & CombinedHolds)
  /** Each end apart, as in osu!lazer. */
  | ({ kind: "separate" } & SeparateHolds)
  /** Each end apart, with the deadlines of osu!'s ScoreV2. */
  | ({ kind: "separateStable" } & SeparateHolds)
  /** Each end apart, and the first release is final, as in Quaver. */
  | ({ kind: "singleRelease" } & SingleReleaseHolds)
  /** The head is timed and the rest kept alive, as in Etterna. */
  | ({ kind: "sustain" } & SustainHolds);

/** Turns holds and rolls into taps. */
export type HoldsToTaps = Record<never, never>;

/** A picture that the game draws in its own style. */
export type Icon =
  | "gauge"
  | "chart"
  | "trophy"
  | "star"
  | "clock"
  | "target"
  | "list"
  | "book"
  | "music"
  | "flame"
  | "info"
  | "puzzle";

/** A picture from the mod's folder. */
export interface ImagePanel {
  /**
   * The heading.
   * Bounds: 1 to 64 characters.
   */
  title?: Text;
  /**
   * A PNG or a WebP, of at most 2048 by 2048 pixels.
   * Bounds: a file in the mod's folder; at most 1048576 bytes.
   */
  file: string;
  /**
   * What it shows, for a player who cannot see it.
   * Bounds: 1 to 280 characters.
   */
  alt: Text;
}

/** An image, stretched over a rectangle. */
export interface ImageShape {
  /**
   * The left edge.
   * Bounds: from 0 to 1.
   */
  x: number;
  /**
   * The top edge.
   * Bounds: from 0 to 1.
   */
  y: number;
  /**
   * The width.
   * Bounds: from 0 to 1.
   */
  width: number;
  /**
   * The height.
   * Bounds: from 0 to 1.
   */
  height: number;
  /**
   * A PNG or WebP file in the mod's directory. The game receives an asset's key.
   * Bounds: a file's path from a mod, and its key from the game.
   */
  asset: string;
  /**
   * It fades out over this long. Without it, it stays.
   * Bounds: above 0 and at most 60000.
   */
  fadeMs?: number;
}

/** The player pressed a bound key. */
export interface InputPressed {
  /** The id of the option that binds it. */
  id: string;
}

/**
 * Declares a judgement that the player can choose. The game re-judges every
 * replay under it natively. Durations are real milliseconds at any rate.
 */
export interface JudgementDeclaration {
  /** 1 to 64 lower-case letters, digits, "-" and "_". */
  id: string;
  /**
   * The name that the player sees.
   * Bounds: 1 to 64 characters.
   */
  name: Text;
  /**
   * 1 to 11 tiers, best first. A last tier named "Miss" sets a miss's weight
   * and how early a press uses a note up; it is added when absent.
   */
  tiers?: readonly TierDeclaration[];
  /** Weighs each hit by its exact offset, in place of the tiers' weights. */
  curve?: WeightCurve;
  /** Which note a press goes to; earliest by default. */
  matching?: Matching;
  /** How holds are judged; headOnly by default. */
  holds?: HoldRule;
  /** What a mine costs. Without it, mines are ignored. */
  mines?: MineRule;
  /** How windows are rounded; exact by default. */
  rounding?: Rounding;
  /** The worst tier that a late press can earn; the last before Miss by default. */
  lateTier?: string;
  /** A press on the very edge of the late window is too late. */
  lateExclusive?: boolean;
  /** The performance calculator to use unless the player has chosen one. */
  calculator?: Calculator;
}

/** A key that the player can rebind. Its value is the key's name, or empty for none. */
export interface KeyOption {
  /**
   * What `input.pressed` reports.
   * Bounds: 1 to 64 ASCII letters, digits, "-", "_" and ".".
   */
  id: string;
  /**
   * What the player reads.
   * Bounds: 1 to 64 characters.
   */
  label: Text;
  /**
   * The game's name for the key, such as "F3" or "O". Letter case is ignored.
   * Bounds: at most 32 characters.
   */
  default: string;
}

/** One ranked play. */
export interface LeaderboardEntry {
  /** The place in the whole ranking; 1 is the best. */
  rank: number;
  /** The library's id of the replay. */
  replayId: number;
  /** The name recorded with the play, if any. */
  playerName: string | null;
  /** The play was imported from a file. */
  received: boolean;
  /** From 0 to 100, under the current judgement. */
  accuracy: number;
  /** The calculator's value, if it gives one. */
  performance: number | null;
  /**
   * The accuracy comes from another model than the calculator's, so the
   * performance must not be shown as official.
   */
  performanceNonstandard: boolean;
  /** The longest combo. */
  maxCombo: number;
  /** The number of misses. */
  misses: number;
  /** Counts in the judgement's order, with Miss exactly once. */
  tiers: TierCount[];
  /** The rate that the play was recorded at. */
  rate: number;
  /** A modifier changed the chart's notes. */
  modified: boolean;
  /** When it was played, in Unix milliseconds. */
  playedAtMs: number;
  /** The library's id of the chart. */
  chartId: number;
}

/** The top of the ranking that the player sees. */
export interface LeaderboardPanel {
  /**
   * The heading.
   * Bounds: 1 to 64 characters.
   */
  title: Text;
  /**
   * How many rows.
   * Bounds: from 1 to 10.
   */
  limit: number;
}

/** Asks for one page of a chart's ranking. */
export interface LeaderboardQuery {
  /**
   * The library's id of the chart.
   * Bounds: from 1 to 9007199254740991.
   */
  chartId: number;
  /**
   * How many entries to return.
   * Bounds: from 1 to 100; 20 by default.
   */
  limit?: number;
  /**
   * How many entries to skip.
   * Bounds: from 0 to 100000; 0 by default.
   */
  offset?: number;
}

/** One page of the ranking that the player sees. */
export interface LeaderboardResult {
  /** The number that the query returned. Zero for `leaderboard.read`, and outside a mod. */
  requestId: number;
  /** The chart that was asked for. */
  chartId: number;
  /** The offset that was asked for. */
  offset: number;
  /** The size of the whole ranking. */
  total: number;
  /** The name of the judgement that every play was judged under. */
  judgement: string;
  /** Where performance values come from, if there is a calculator. */
  performance: PerformanceScale | null;
  /** How many replays could not be read or judged. */
  unavailableReplays: number;
  /** Why there is no ranking, in plain English. */
  error: string | null;
  /** The page, best first. */
  entries: LeaderboardEntry[];
}

/** A statistic of the chart's whole ranking: exact, or unavailable. */
export interface LeaderboardSource {
  /** Which statistic. */
  stat: LeaderboardStat;
}

/** A statistic of a ranking. */
export type LeaderboardStat =
  | "plays"
  | "bestPerformance"
  | "bestAccuracy";

/** A kind of change of the library. */
export type LibraryChangeKind =
  /** The charts are new. */
  | "chartsAdded"
  /** The charts were removed, with their plays. */
  | "chartsRemoved"
  /** The charts have new plays, recorded or imported. */
  | "playsAdded"
  /** Plays of the charts were removed. */
  | "playsRemoved";

/** A change of the library, which queries already reflect. */
export interface LibraryChanged {
  /** What changed. */
  kind: LibraryChangeKind;
  /**
   * The charts that were added or removed, or whose plays were. A change of more
   * charts arrives as several events.
   * Bounds: at most 10000 items.
   */
  chartIds: number[];
}

/** A straight line. */
export interface LineShape {
  /**
   * The start, from the left.
   * Bounds: from 0 to 1.
   */
  x1: number;
  /**
   * The start, from the top.
   * Bounds: from 0 to 1.
   */
  y1: number;
  /**
   * The end, from the left.
   * Bounds: from 0 to 1.
   */
  x2: number;
  /**
   * The end, from the top.
   * Bounds: from 0 to 1.
   */
  y2: number;
  /**
   * The thickness, as a share of the playfield's width.
   * Bounds: above 0 and at most 0.1; 0.005 by default.
   */
  width?: number;
  /**
   * Without it, the game's text colour.
   * Bounds: a colour of the form #rrggbb or #rrggbbaa.
   */
  color?: string;
  /**
   * The shape fades out over this time from the call that drew it.
   * Bounds: above 0 and at most 60000.
   */
  fadeMs?: number;
}

/** Straight lines between points, level outside them. */
export interface LinearCurve {
  /** 2 to 64 points by rising offset, the first with the best weight. */
  points?: readonly CurvePoint[];
}

/** A value for a panel. */
export type LiveValue =
  /** A number. */
  | number
  /**
   * A short text.
   * Bounds: at most 64 characters.
   */
  | Text
  /** Numbers for a timeline or a plot. */
  | Series
  /** Points for a plot. */
  | Points
  /** Rows for a table. */
  | Rows;

/** What a long quest counts. */
export type LongQuestCondition =
  /** Unlocked sets that have matching members, all of them found. */
  | ({ kind: "sets" } & Criterion)
  /** Matching entries found. */
  | ({ kind: "entries" } & Criterion)
  /** The value of the statistic with this id. */
  | ({ kind: "statistic" } & CatalogueId);

/** A quest that pays at several counts of one condition. */
export interface LongQuestDeclaration {
  /**
   * Unique among the sets and long quests.
   * Bounds: 1 to 64 ASCII letters, digits, "-", "_" and ".".
   */
  id: string;
  /**
   * The name that the player sees.
   * Bounds: 1 to 64 characters.
   */
  title: Text;
  /** What is counted. */
  condition: LongQuestCondition;
  /**
   * In rising order, each claimed as `tier-<count>`.
   * Bounds: 1 to 32 items.
   */
  tiers: readonly RewardStep[];
}

/** A grid of cells to explore. Cell (0, 0) is at the top left. */
export interface MapDeclaration {
  /**
   * Unique among the maps.
   * Bounds: 1 to 64 ASCII letters, digits, "-", "_" and ".".
   */
  id: string;
  /**
   * The name that the player sees.
   * Bounds: 1 to 64 characters.
   */
  name: Text;
  /**
   * Cells from left to right.
   * Bounds: from 1 to 256.
   */
  width: number;
  /**
   * Cells from top to bottom.
   * Bounds: from 1 to 256.
   */
  height: number;
  /**
   * Places of note.
   * Bounds: at most 1000 items.
   */
  markers?: readonly MarkerDeclaration[];
}

/** A place that shows once its cell is explored. */
export interface MarkerDeclaration {
  /**
   * The name that the player sees.
   * Bounds: 1 to 64 characters.
   */
  name: Text;
  /** The cell's column. */
  x: number;
  /** The cell's row. */
  y: number;
  /**
   * The id of an entry that it is about, which must be discovered too.
   * Bounds: 1 to 64 ASCII letters, digits, "-", "_" and ".".
   */
  entry?: string;
}

/** Which of a column's unjudged notes a press goes to. */
export type Matching =
  /** The earliest, as in Quaver. */
  | "earliest"
  /** The earliest, but not before the last judged note's time, as in osu!stable. */
  | "earliestLocked"
  /** The earliest, until the next note's time, as in osu!lazer. */
  | "earliestUntilNext"
  /** The nearest, as in Etterna. Only with headOnly or sustain holds. */
  | "nearest";

/** Labelled numbers. */
export interface MetricsPanel {
  /**
   * The heading.
   * Bounds: 1 to 64 characters.
   */
  title: Text;
  /**
   * The numbers.
   * Bounds: 1 to 16 items.
   */
  fields: readonly Field[];
}

/** What touching a mine costs. */
export interface MineRule {
  /** A press this near sets it off, 0 to 1000. */
  window: number;
  /** Added to the points: zero, the default, or less. */
  weight?: number;
  /** It also counts as a miss. */
  countsAsMiss?: boolean;
}

/** Flips the columns left to right. */
export type MirrorColumns = Record<never, never>;

/** One row of a mod's form. */
export type ModOption =
  /** On or off. */
  | ({ kind: "toggle" } & ToggleOption)
  /** A number in a range. */
  | ({ kind: "number" } & NumberOption)
  /** One text from a list. */
  | ({ kind: "choice" } & ChoiceOption)
  /** A short free text. */
  | ({ kind: "text" } & TextOption)
  /** A key on the keyboard. */
  | ({ kind: "key" } & KeyOption);

/**
 * Declares a chart modifier that the player can choose. Its plays are marked
 * `modified`, and stay judgeable after the mod is gone.
 */
export interface ModifierDeclaration {
  /** 1 to 64 lower-case letters, digits, "-" and "_". */
  id: string;
  /**
   * The name that the player sees.
   * Bounds: 1 to 64 characters.
   */
  name: Text;
  /** 1 to 8 steps, applied in order. */
  operations?: readonly ChartOperation[];
}

/** An event that `progression.remember` writes in a player's history. */
export interface MomentDeclaration {
  /**
   * Unique among the moments.
   * Bounds: 1 to 64 ASCII letters, digits, "-", "_" and ".".
   */
  id: string;
  /**
   * The line in the history.
   * Bounds: 1 to 280 characters.
   */
  text: Text;
  /**
   * Ids of entries that took part. The player sees those that they have discovered.
   * Bounds: at most 16 items; 1 to 64 ASCII letters, digits, "-", "_" and ".".
   */
  entries?: readonly string[];
}

/** What the player does with a note. */
export type NoteKind =
  /** Press once. */
  | "tap"
  /** Press and keep down. */
  | "hold"
  /** Press repeatedly. */
  | "roll"
  /** Do not press. */
  | "mine"
  /** Release. */
  | "lift";

/** Notes in time order, as four lists of one length, which pack tightly. */
export interface Notes {
  /** When each note starts, in chart time. */
  timeMs: number[];
  /** When each note ends. Equal to its start unless it is a hold, a roll or a long mine. */
  endMs: number[];
  /** Each note's column; 0 is the leftmost. */
  column: number[];
  /** Each note's kind. */
  kind: NoteKind[];
}

/** A number in a range. */
export interface NumberOption {
  /**
   * Unique among the mod's options.
   * Bounds: 1 to 64 ASCII letters, digits, "-", "_" and ".".
   */
  id: string;
  /**
   * The name that the player sees.
   * Bounds: 1 to 64 characters.
   */
  label: Text;
  /** The value until the player changes it. */
  default: number;
  /** The least value. */
  min: number;
  /** The greatest value. */
  max: number;
  /**
   * How far the control's arrows move.
   * Bounds: above 0; 1 by default.
   */
  step?: number;
}

/** A way to compare two numbers. */
export type Operator =
  /** Less than. */
  | "lt"
  /** At most. */
  | "lte"
  /** Equal to. */
  | "eq"
  /** At least. */
  | "gte"
  /** Greater than. */
  | "gt"
  /** Other than. */
  | "ne";

/** The value of an option. */
export type OptionValue =
  /** For a toggle. */
  | boolean
  /** For a number. */
  | number
  /**
   * For a choice or a text.
   * Bounds: at most 128 characters.
   */
  | string;

/** A block of a tab. */
export type Panel =
  /** Labelled numbers. */
  | ({ kind: "metrics" } & MetricsPanel)
  /** A bar for each field. */
  | ({ kind: "bars" } & BarsPanel)
  /** A spoke for each field. */
  | ({ kind: "radar" } & RadarPanel)
  /** Curves over the chart's length. */
  | ({ kind: "timeline" } & TimelinePanel)
  /** The top of the ranking that the player sees. */
  | ({ kind: "leaderboard" } & LeaderboardPanel)
  /** A short plain text. */
  | ({ kind: "text" } & TextPanel)
  /** Rows and columns. */
  | ({ kind: "table" } & TablePanel)
  /** Dots, lines or a histogram, on two axes. */
  | ({ kind: "plot" } & PlotPanel)
  /** A picture from the mod's folder. */
  | ({ kind: "image" } & ImagePanel)
  /** Buttons. */
  | ({ kind: "buttons" } & ButtonsPanel);

/** Asks what a play with a given accuracy would be worth. */
export interface PerformanceQuery {
  /**
   * The library's id of the chart.
   * Bounds: from 1 to 9007199254740991.
   */
  chartId: number;
  /** The calculator to ask. */
  calculator: Calculator;
  /**
   * The accuracy, in percent.
   * Bounds: from 0 to 100.
   */
  accuracy: number;
  /**
   * The playback rate.
   * Bounds: from 0.5 to 3; 1 by default.
   */
  rate?: number;
}

/** The answer to a performance query. */
export interface PerformanceResult {
  /** The number that the query returned. */
  requestId: number;
  /** The chart that was asked for. */
  chartId: number;
  /** The calculator's value, unless there is an error. */
  performance: number | null;
  /** The value's unit, such as "pp". */
  unit: string;
  /** Why there is no value, in plain English. */
  error: string | null;
}

/** A performance calculator and its unit. */
export interface PerformanceScale {
  /** The calculator's id, such as "osu". */
  calculator: string;
  /** The unit, such as "pp". */
  unit: string;
}

/** Moves column i to columns[i]. A chart with other keys is left as it is. */
export interface PermuteColumns {
  /** Each number from 0 up to the list's length, once. */
  columns?: readonly number[];
}

/** A building plan. Receiving it discovers none of its materials. */
export interface PlanDeclaration {
  /**
   * Unique among the plans.
   * Bounds: 1 to 64 ASCII letters, digits, "-", "_" and ".".
   */
  id: string;
  /**
   * The name that the player sees once they have it.
   * Bounds: 1 to 64 characters.
   */
  name: Text;
  /**
   * What it builds.
   * Bounds: at most 280 characters.
   */
  description?: Text;
  /**
   * What it takes, unless it has a schematic. The player sees those that they have discovered.
   * Bounds: at most 64 items.
   */
  materials?: readonly Quantity[];
  /**
   * A Litematica file, whose blocks are the materials.
   * Bounds: a file in the mod's folder; at most 8388608 bytes.
   */
  schematic?: string;
}

/** The end of a play or a playback. */
export interface PlayEnd {
  /** The library's id of the chart. */
  chartId: number;
  /** From 0 to 100. */
  accuracy: number;
  /** The longest combo. */
  maxCombo: number;
  /** The number of misses. */
  misses: number;
  /** It was stopped before the last note. */
  abandoned: boolean;
  /** It was a playback; false for a live play. */
  playback: boolean;
  /** A bot played, not the player. */
  bot: boolean;
  /** As in `play.start`. */
  playerName: string | null;
  /**
   * The library's id of the replay that was played back, or of this play if it
   * was recorded.
   */
  replayId: number | null;
  /**
   * What the leaderboard gives the play. None without a calculator, or if it was
   * abandoned.
   */
  performance: number | null;
}

/** What `game.hit` would say of a play under the current judgement. */
export interface PlayHits {
  /** In order, with `seq` from 1. */
  hits: Hit[];
}

/** An order of plays. */
export type PlayOrder =
  /** Newest first. */
  | "date"
  /** Best first, as in a leaderboard. */
  | "performance";

/** The start of a play or a playback. */
export interface PlayStart {
  /** The library's id of the chart. */
  chartId: number;
  /** The rate of the play. */
  rate: number;
  /** The name of the judgement, which holds until the play ends. */
  judgement: string;
  /** The judgement's tiers, best first. A hit's `tier` is a position here. */
  windows: TierWindow[];
  /** A replay is being played back; false for a live play. */
  playback: boolean;
  /** A modifier changed the chart's notes. */
  modified: boolean;
  /** The play began before this mod started. */
  resumed: boolean;
  /** A bot is playing, not the player. */
  bot: boolean;
  /** Who plays, or who played what is played back, if that is known. */
  playerName: string | null;
  /** The library's id of the replay that is played back. */
  replayId: number | null;
}

/** What a play is worth. */
export interface PlayWorth {
  /** None if there is no calculator, or it cannot rate the chart. */
  performance: number | null;
  /** The calculator's unit, such as "pp". Empty if there is none. */
  unit: string;
}

/** One page of the library's plays. */
export interface PlaysPage {
  /** How many plays match. */
  total: number;
  /** The page. Each is as its chart's leaderboard has it, `rank` included. */
  plays: LeaderboardEntry[];
}

/** Asks for one page of the plays that rank, over the whole library. */
export interface PlaysQuery {
  /**
   * Only the plays recorded under exactly this name.
   * Bounds: at most 1024 characters.
   */
  player?: string;
  /** Only the plays from this time on, in Unix milliseconds. */
  sinceMs?: number;
  /** The order; by date unless given. */
  order?: PlayOrder;
  /**
   * How many plays to return.
   * Bounds: from 1 to 100; 20 by default.
   */
  limit?: number;
  /**
   * How many plays to skip.
   * Bounds: from 0 to 10000000; 0 by default.
   */
  offset?: number;
}

/** Points that the mod gives to `values.set`, on two axes. */
export interface PlotPanel {
  /**
   * The heading.
   * Bounds: 1 to 64 characters.
   */
  title: Text;
  /** How the points are drawn. */
  style: PlotStyle;
  /** The horizontal axis. */
  x?: Axis;
  /** The vertical axis. */
  y?: Axis;
  /**
   * Each has a colour of its own.
   * Bounds: 1 to 12 items.
   */
  series: readonly PlotSeries[];
  /**
   * How much of `x` one bar of a histogram covers. Without it, the game chooses.
   * It is widened if it would give over 400 bars.
   * Bounds: from 0.000000001 to 1000000000000000.
   */
  binWidth?: number;
}

/** One set of points in a plot. */
export interface PlotSeries {
  /**
   * The name that the player sees.
   * Bounds: 1 to 64 characters.
   */
  label: Text;
  /**
   * The key of the value that holds points, or numbers. Outside a histogram,
   * numbers are the `y` at an `x` of 1, 2, 3 and so on.
   * Bounds: 1 to 64 ASCII letters, digits, "-", "_" and ".".
   */
  value: string;
}

/** How a plot is drawn. */
export type PlotStyle =
  /** A dot for each point. */
  | "scatter"
  /** A line through the points, in their order. */
  | "line"
  /**
   * Bars, each of which counts the numbers, or adds up the `y` of the points,
   * that fall in it.
   */
  | "histogram";

/** One point of a plot. */
export interface Point {
  /** Its place across. */
  x: number;
  /** Its height. */
  y: number;
}

/** The points of a plot. */
export type Points =
  /**
   * The points.
   * Bounds: at most 20000 items.
   */
  readonly Point[];

/** Some number of an entry. */
export interface Quantity {
  /**
   * The id of the entry.
   * Bounds: 1 to 64 ASCII letters, digits, "-", "_" and ".".
   */
  entry: string;
  /**
   * How many.
   * Bounds: at least 1; 1 by default.
   */
  count?: number;
}

/** A reward of this mod that the player has claimed. */
export interface QuestClaimed {
  /** `<set>/<quest>`, `<set>/milestone-<count>` or `<long quest>/tier-<count>`. */
  quest: string;
  /** What was paid, by the id of the currency. */
  reward: Record<string, number>;
}

/** Asks for every member of a set that matches a criterion. */
export interface QuestDeclaration {
  /**
   * Unique in its set.
   * Bounds: 1 to 64 ASCII letters, digits, "-", "_" and ".".
   */
  id: string;
  /**
   * The name that the player sees.
   * Bounds: 1 to 64 characters.
   */
  title: Text;
  /** It must match at least 3 members that are not legendary. */
  criterion: Criterion;
  /**
   * Amounts by the id of a currency.
   * Bounds: at most 32 items; from 0 to 1000000000; 1 to 64 ASCII letters, digits, "-", "_" and ".".
   */
  reward?: Record<string, number>;
}

/** A spoke for each field. */
export interface RadarPanel {
  /**
   * The heading.
   * Bounds: 1 to 64 characters.
   */
  title: Text;
  /**
   * The value at the rim.
   * Bounds: above 0 and at most 1000000.
   */
  max: number;
  /**
   * The spokes, clockwise from the top.
   * Bounds: 3 to 12 items.
   */
  fields: readonly Field[];
}

/** How hard an entry is to come by. */
export type Rarity =
  /** The usual. */
  | "common"
  /** Less usual. */
  | "uncommon"
  /** Seldom seen. */
  | "rare"
  /** Secret: in no total, count, quest or milestone. */
  | "legendary";

/** Asks the game to rate the whole library in the background. */
export interface RatingBackfill {
  /**
   * One of the mod's ratings.
   * Bounds: 1 to 64 ASCII letters, digits, "-", "_" and ".".
   */
  id: string;
}

/** One column of a rating. */
export interface RatingColumn {
  /**
   * Unique within the rating.
   * Bounds: 1 to 64 ASCII letters, digits, "-", "_" and ".".
   */
  id: string;
  /**
   * The name that the player sees.
   * Bounds: 1 to 64 characters.
   */
  label: Text;
}

/** Declares a table of numbers for each chart, which the game stores. */
export interface RatingDeclaration {
  /**
   * Unique among the mod's ratings.
   * Bounds: 1 to 64 ASCII letters, digits, "-", "_" and ".".
   */
  id: string;
  /**
   * The name that the player sees.
   * Bounds: 1 to 64 characters.
   */
  name: Text;
  /**
   * The table's columns.
   * Bounds: 1 to 16 items.
   */
  columns: readonly RatingColumn[];
  /**
   * The built-in calculator that fills the columns, in place of `compute`.
   * "osu" has the column stars; "etterna" has overall, stream, jumpstream,
   * handstream, stamina, jackspeed, chordjack and technical.
   */
  calculator?: Calculator;
  /**
   * Panels for the Info tab: metrics, bars, radar or timeline. A rating that
   * declares any is shown at the selected rate, and otherwise at rate 1.
   * Bounds: at most 4 items.
   */
  panels?: readonly Panel[];
}

/** How far a backfill has come. */
export interface RatingProgress {
  /** The rating's id. */
  id: string;
  /** Charts that have their values, from earlier runs too. */
  done: number;
  /** Charts in the library. */
  total: number;
  /**
   * The number that the mod's latest `ratings.backfill` of this rating returned.
   * Zero for a backfill that goes on from an earlier run.
   */
  requestId: number;
}

/** Asks for the values of a rating. Charts that have none yet are rated first. */
export interface RatingQuery {
  /**
   * One of the mod's ratings.
   * Bounds: 1 to 64 ASCII letters, digits, "-", "_" and ".".
   */
  id: string;
  /**
   * The library's ids of the charts.
   * Bounds: at most 100 items; from 1 to 9007199254740991.
   */
  chartIds?: readonly number[];
}

/** The values of a rating for one chart. */
export interface RatingRow {
  /** The library's id of the chart. */
  chartId: number;
  /** By column id. A column that has no value for this chart is absent. */
  values: Record<string, number>;
}

/** The values of a rating. */
export interface RatingValues {
  /** The selected rate if the rating declares panels, and otherwise 1. */
  rate: number;
  /** In the order of `chartIds`, without the ids that the library does not have. */
  charts: RatingRow[];
}

/** How an entry is made. It has its result's name, and shows once that is known. */
export interface RecipeDeclaration {
  /**
   * Unique among the recipes.
   * Bounds: 1 to 64 ASCII letters, digits, "-", "_" and ".".
   */
  id: string;
  /** What it makes. */
  result: Quantity;
  /**
   * What it takes. The player sees those that they have discovered.
   * Bounds: 1 to 32 items.
   */
  ingredients: readonly Quantity[];
  /** It needs no `progression.reveal`. */
  revealed?: boolean;
}

/** A filled rectangle. */
export interface RectShape {
  /**
   * The left edge.
   * Bounds: from 0 to 1.
   */
  x: number;
  /**
   * The top edge.
   * Bounds: from 0 to 1.
   */
  y: number;
  /**
   * The width.
   * Bounds: from 0 to 1.
   */
  width: number;
  /**
   * The height.
   * Bounds: from 0 to 1.
   */
  height: number;
  /**
   * Without it, the game's text colour.
   * Bounds: a colour of the form #rrggbb or #rrggbbaa.
   */
  color?: string;
  /**
   * The shape fades out over this time from the call that drew it.
   * Bounds: above 0 and at most 60000.
   */
  fadeMs?: number;
}

/** A milestone of a set, or a tier of a long quest. */
export interface RewardStep {
  /**
   * The count that reaches it.
   * Bounds: at least 1.
   */
  count: number;
  /**
   * Amounts by the id of a currency.
   * Bounds: at most 32 items; from 0 to 1000000000; 1 to 64 ASCII letters, digits, "-", "_" and ".".
   */
  reward?: Record<string, number>;
}

/** How windows are rounded once they are scaled to chart time. */
export type Rounding =
  /** Not at all. */
  | "exact"
  /** Down to whole milliseconds, as in osu!stable. */
  | "floor"
  /** Down to whole milliseconds plus a half, as in osu!lazer. */
  | "floorPlusHalf";

/** One row of a table. */
export interface Row {
  /** What `ui.action` gives back when the row is clicked. */
  id?: RowId;
  /**
   * One for each column. A column that has none is blank.
   * Bounds: 1 to 12 items.
   */
  cells: readonly Cell[];
  /** Whether the game highlights it as the current row. */
  selected?: boolean;
}

/** Whatever the mod knows a row by, such as a chart's id. */
export type RowId =
  /** A number. */
  | number
  /**
   * A short text.
   * Bounds: at most 128 characters.
   */
  | string;

/** The rows of a table. */
export type Rows =
  /**
   * From top to bottom.
   * Bounds: at most 100 items.
   */
  readonly Row[];

/** A mod's rule, compiled by the sidecar. The game validates it again. */
export interface RuleDeclaration {
  /**
   * The name in the contract's `Rules`, such as "damage.taken".
   * Bounds: at most 128 characters.
   */
  name: string;
  /** The rule's index among those that its worker has declared. */
  index: number;
  /** The compiled function. */
  program: RuleProgram;
  /** The initial parameters, by name. */
  parameters?: Record<string, RuleParameter>;
}

/** Computes one value. */
export interface RuleInstruction {
  /** What it computes. */
  operation: RuleOperation;
  /**
   * The indexes of earlier instructions, called a, b and c.
   * Bounds: at most 8 items.
   */
  operands?: readonly number[];
  /** For `NUMBER`. */
  number?: number;
  /**
   * For `TEXT` and `PARAMETER`.
   * Bounds: at most 128 characters.
   */
  text?: string;
}

/**
 * What an instruction computes, with JavaScript's semantics. Every value is a
 * double: a boolean is 0 or 1, and equal strings have equal ids, with 0 for "".
 * An enum's value is its name.
 */
export type RuleOperation =
  /** The constant `number`. */
  | "number"
  /** The constant `text`. */
  | "text"
  /** The parameter whose name is `text`. */
  | "parameter"
  /**
   * The value of a field, or the length of a list. The operands are field numbers
   * from the rule's message down.
   */
  | "field"
  /** Whether the field at such a path is unset. */
  | "isNull"
  /** Whether the list that a, a `FIELD`, names has the item b. */
  | "includes"
  /** a ? b : c */
  | "select"
  /** !a */
  | "not"
  /** a === b */
  | "equal"
  /** a < b */
  | "less"
  /** a <= b */
  | "lessOrEqual"
  /** a + b */
  | "add"
  /** a - b */
  | "subtract"
  /** a * b */
  | "multiply"
  /** a / b */
  | "divide"
  /** a % b */
  | "remainder"
  /** -a */
  | "negate"
  /** Math.min(a, b) */
  | "min"
  /** Math.max(a, b) */
  | "max"
  /** Math.abs(a) */
  | "abs"
  /** Math.ceil(a) */
  | "ceil"
  /** Math.floor(a) */
  | "floor"
  /** Math.fround(a) */
  | "fround"
  /** Math.round(a) */
  | "round"
  /** Math.sign(a) */
  | "sign"
  /** Math.sqrt(a) */
  | "sqrt"
  /** Math.trunc(a) */
  | "trunc";

/** Assigns to a writable field. */
export interface RuleOutput {
  /** The field's number. */
  field: number;
  /** The index of the instruction with the new value. */
  value: number;
  /** The index of an instruction that is truthy when the field stays as it is. */
  unless: number;
}

/** The value of a parameter. */
export type RuleParameter =
  /** A boolean. */
  | boolean
  /** A number. */
  | number
  /**
   * A string.
   * Bounds: at most 128 characters.
   */
  | string;

/** A compiled function. It has no jumps: every instruction runs once, in order. */
export interface RuleProgram {
  /**
   * Each computes one value.
   * Bounds: at most 1024 items.
   */
  instructions?: readonly RuleInstruction[];
  /**
   * The fields that it may change.
   * Bounds: at most 256 items.
   */
  outputs?: readonly RuleOutput[];
  /**
   * The index of an instruction that is truthy when the function would have
   * thrown. The rule is then skipped.
   */
  throws?: number;
}

/**
 * A rule of this mod's returned a number that is not finite, so it was skipped.
 * It is sent once, and again after each update of the rule's parameters.
 */
export interface RuleSkipped {
  /** The rule's name. */
  name: string;
  /** Its index among the mod's rules, in the order of `ctx.rule`. */
  index: number;
}

/** New values for some of a rule's parameters. */
export interface RuleUpdate {
  /** As in `RuleDeclaration`. */
  index: number;
  /** By name. Each must have the type that it was declared with. */
  parameters?: Record<string, RuleParameter>;
}

/** Asks what a play is worth, from its counts. */
export interface ScoreQuery {
  /**
   * The library's id of the chart.
   * Bounds: from 1 to 9007199254740991.
   */
  chartId: number;
  /**
   * How many hits earned each tier, best first. Fewer in all than a whole play
   * has stand for the play so far.
   * Bounds: at most 12 items.
   */
  tiers?: readonly number[];
  /**
   * The rate of the play.
   * Bounds: from 0.05 to 10; 1 by default.
   */
  rate?: number;
  /**
   * The play's accuracy. Only a judgement such as Wife3, under which the counts
   * do not decide it, needs it.
   * Bounds: from 0 to 100.
   */
  accuracy?: number;
}

/** One point of a scroll speed scale. */
export interface ScrollPoint {
  /**
   * What the player sets.
   * Bounds: from 0 to 1000000.
   */
  setting: number;
  /**
   * How long a note is then on screen.
   * Bounds: from 50 to 20000.
   */
  travelMs: number;
}

/**
 * Declares a scale from the player's speed setting to the time that a note
 * takes to cross the playfield.
 */
export interface ScrollSpeedDeclaration {
  /**
   * Unique among the mod's scales.
   * Bounds: 1 to 64 ASCII letters, digits, "-", "_" and ".".
   */
  id: string;
  /**
   * The name that the player sees.
   * Bounds: 1 to 64 characters.
   */
  name: Text;
  /** The setting until the player changes it. */
  default: number;
  /**
   * By rising setting. The first and last are the ends of the scale. Between
   * two points the notes' speed changes evenly, so two points make an exact
   * scale of the form travel = constant / setting.
   * Bounds: 2 to 32 items.
   */
  points: readonly ScrollPoint[];
}

/** Head and tail count apart, and a dropped hold can be taken again. */
export interface SeparateHolds {
  /** Factor from 0.25 to 4 on a release's windows; 1.5 by default. */
  releaseScale?: number;
  /** The best tail after a drop; the last tier before Miss by default. */
  brokenTier?: string;
}

/** Evenly spaced points of a curve. */
export type Series =
  /**
   * The points.
   * Bounds: at most 20000 items.
   */
  readonly number[];

/** A group of entries to collect. */
export interface SetDeclaration {
  /**
   * Unique among the sets and long quests.
   * Bounds: 1 to 64 ASCII letters, digits, "-", "_" and ".".
   */
  id: string;
  /**
   * The name that the player sees once it is unlocked.
   * Bounds: 1 to 64 characters.
   */
  name: Text;
  /**
   * Ids of entries. Other sets may have them too.
   * Bounds: 1 to 500000 items; 1 to 64 ASCII letters, digits, "-", "_" and ".".
   */
  members: readonly string[];
  /** Open from the start when left out. */
  unlock?: UnlockCondition;
  /**
   * Rewards for a number of members found, claimed as `milestone-<count>`.
   * Bounds: at most 32 items.
   */
  milestones?: readonly RewardStep[];
  /**
   * Rewards for finding every member of some kind.
   * Bounds: at most 32 items.
   */
  quests?: readonly QuestDeclaration[];
}

/** The player's choices as they now apply. */
export interface SettingsChanged {
  /** The selected rate. */
  rate: number;
  /** The id of the judgement in use. */
  judgement: string;
  /** The id of the performance calculator in use, if any. */
  calculator: string | null;
  /** The language of the game's own text, such as "en". */
  language: string;
  /** The receiving mod's own options, by id. */
  options: Record<string, OptionValue>;
  /** Nothing changed: these are the choices that held when this mod started. */
  resumed: boolean;
  /** The name that the player's own plays are recorded under. */
  playerName: string;
}

/** Declares options that the Mods tab draws as a form. */
export interface SettingsDeclaration {
  /**
   * The form's rows.
   * Bounds: 1 to 32 items.
   */
  options: readonly ModOption[];
}

/**
 * A shape in playfield coordinates: 0, 0 is the top left and 1, 1 the bottom
 * right.
 */
export type Shape =
  /** A filled rectangle. */
  | ({ kind: "rect" } & RectShape)
  /** A straight line. */
  | ({ kind: "line" } & LineShape)
  /** One line of text. */
  | ({ kind: "text" } & TextShape)
  /** An image. */
  | ({ kind: "image" } & ImageShape);

/** Rearranges whole columns, the same way for the same seed. */
export interface ShuffleColumns {
  /** 0 by default. */
  seed?: number;
}

/** Head and tail count apart, and the first release is final. */
export interface SingleReleaseHolds {
  /** Factor from 0.25 to 4 on a release's windows; 1.5 by default. */
  releaseScale?: number;
  /** The tier for holding on too long; the last before Miss by default. */
  worstTier?: string;
}

/** Something that gains levels with practice. */
export interface SkillDeclaration {
  /**
   * Unique among the skills.
   * Bounds: 1 to 64 ASCII letters, digits, "-", "_" and ".".
   */
  id: string;
  /**
   * The name that the player sees.
   * Bounds: 1 to 64 characters.
   */
  name: Text;
  /**
   * What trains it.
   * Bounds: at most 280 characters.
   */
  description?: Text;
  /**
   * The points in all that reach level 1, level 2 and so on, rising.
   * Bounds: 1 to 1000 items; at least 1.
   */
  levels: readonly number[];
}

/** Where an extension sits in a tab. */
export type Slot =
  /** Above the game's content. */
  | "top"
  /** Below the game's content. */
  | "bottom";

/** A value that the game looks up for the selected chart. */
export type Source =
  /** A column of one of the mod's ratings. */
  | ({ kind: "column" } & ColumnSource)
  /** A fact about the chart. */
  | ({ kind: "chart" } & ChartSource)
  /** A statistic of the chart's whole ranking. */
  | ({ kind: "leaderboard" } & LeaderboardSource)
  /** What the mod last gave to `values.set`. */
  | ({ kind: "value" } & ValueSource);

/** Replaces the mod's layer over the playfield. */
export interface StageDrawing {
  /**
   * Drawn in order. An empty list clears the layer.
   * Bounds: at most 256 items.
   */
  shapes?: readonly Shape[];
}

/** A whole number kept for each player. */
export interface StatisticDeclaration {
  /**
   * Unique among the statistics.
   * Bounds: 1 to 64 ASCII letters, digits, "-", "_" and ".".
   */
  id: string;
  /**
   * The name that the player sees.
   * Bounds: 1 to 64 characters.
   */
  name: Text;
  /** Keeps the greatest amount reported in place of their sum. */
  best?: boolean;
}

/** Writes have reached the disk. */
export interface StorageSaved {
  /**
   * This write and all before it are durable. `storage.set` and
   * `storage.delete` return these numbers.
   */
  writeId: number;
}

/** Stores a value under a key, or deletes the key. */
export interface StorageWrite {
  /**
   * Private to the mod.
   * Bounds: 1 to 128 characters.
   */
  key: string;
  /**
   * The value. Without it, the key is deleted.
   * Bounds: at most 32 levels deep.
   */
  value?: Json;
}

/** Only the head is timed. */
export interface SustainHolds {
  /** How long a hold survives with its key up, 0 to 5000. */
  graceMs: number;
  /** How long a roll survives between presses, 0 to 5000. */
  rollGraceMs: number;
  /** Added to the points for a dropped hold: zero or less. */
  dropWeight: number;
}

/** Declares one more tab in song select, keyed "<mod>/<id>". */
export interface TabDeclaration {
  /**
   * Unique among the mod's tabs.
   * Bounds: 1 to 64 ASCII letters, digits, "-", "_" and ".".
   */
  id: string;
  /**
   * The tab's label.
   * Bounds: 1 to 24 characters.
   */
  title: Text;
  /** A picture beside the label. */
  icon?: Icon;
  /**
   * Mod tabs are sorted by this, then by key.
   * Bounds: from 0 to 1000.
   */
  order: number;
  /**
   * What the tab shows, from top to bottom.
   * Bounds: 1 to 8 items.
   */
  panels: readonly Panel[];
}

/** Adds panels to one of the game's own tabs. */
export interface TabExtension {
  /** Above or below the game's content. */
  slot: Slot;
  /**
   * Extensions in a slot are sorted by this, then by mod.
   * Bounds: from 0 to 1000.
   */
  order: number;
  /**
   * The panels to add.
   * Bounds: 1 to 4 items.
   */
  panels: readonly Panel[];
  /**
   * The tab to extend.
   * Bounds: 1 to 64 ASCII letters, digits, "-", "_" and ".".
   */
  tab: string;
}

/** One column of a table. */
export interface TableColumn {
  /**
   * The column's heading.
   * Bounds: at most 64 characters.
   */
  label: Text;
  /**
   * Digits after the point. Without it, as many as needed, up to 2.
   * Bounds: from 0 to 6.
   */
  decimals?: number;
  /**
   * Written after each number, such as "%" or "ms".
   * Bounds: 1 to 16 characters.
   */
  unit?: Text;
}

/** Rows that the mod gives to `values.set`. */
export interface TablePanel {
  /**
   * The heading.
   * Bounds: 1 to 64 characters.
   */
  title: Text;
  /**
   * The key of the value that holds the rows.
   * Bounds: 1 to 64 ASCII letters, digits, "-", "_" and ".".
   */
  value: string;
  /**
   * The columns, from left to right.
   * Bounds: 1 to 12 items.
   */
  columns: readonly TableColumn[];
  /**
   * With it, a row that has an id can be clicked, and `ui.action` has this id.
   * Bounds: 1 to 64 ASCII letters, digits, "-", "_" and ".".
   */
  action?: string;
  /**
   * What to say while there are no rows.
   * Bounds: 1 to 280 characters.
   */
  empty?: Text;
}

/** Stretches each tap toward the next note of its column. */
export interface TapsToHolds {
  /** Chart time left free before that note, 1 to 10000; 100 by default. */
  gapMs?: number;
  /** A tap with less room stays a tap, 1 to 10000; 100 by default. */
  minLengthMs?: number;
}

/** A text file that a mod offers to the player. */
export interface TextFile {
  /**
   * ASCII letters, digits, spaces, "-", "_" and ".". It starts with a letter or a
   * digit, ends with ".csv", ".json", ".log", ".md" or ".txt", and is not the name
   * of a Windows device.
   * Bounds: 1 to 100 characters.
   */
  name: string;
  /**
   * The content, to be saved as UTF-8. No cell of a ".csv" file is a formula.
   * Bounds: at most 1000000 characters.
   */
  text: string;
}

/** A short free text. */
export interface TextOption {
  /**
   * Unique among the mod's options.
   * Bounds: 1 to 64 ASCII letters, digits, "-", "_" and ".".
   */
  id: string;
  /**
   * The name that the player sees.
   * Bounds: 1 to 64 characters.
   */
  label: Text;
  /**
   * The value until the player changes it.
   * Bounds: at most 128 characters.
   */
  default: string;
}

/** A short plain text. */
export interface TextPanel {
  /**
   * The heading.
   * Bounds: 1 to 64 characters.
   */
  title?: Text;
  /**
   * Shown as written: markup and links stay text.
   * Bounds: 1 to 280 characters.
   */
  text: Text;
}

/** One line of text, centred on a point. */
export interface TextShape {
  /**
   * The centre, from the left.
   * Bounds: from 0 to 1.
   */
  x: number;
  /**
   * The centre, from the top.
   * Bounds: from 0 to 1.
   */
  y: number;
  /**
   * Shown as written.
   * Bounds: 1 to 64 characters.
   */
  text: Text;
  /**
   * The letters' height, as a share of the playfield's.
   * Bounds: above 0 and at most 0.25; 0.03 by default.
   */
  size?: number;
  /**
   * Without it, the game's text colour.
   * Bounds: a colour of the form #rrggbb or #rrggbbaa.
   */
  color?: string;
  /**
   * The shape fades out over this time from the call that drew it.
   * Bounds: above 0 and at most 60000.
   */
  fadeMs?: number;
}

/** How often a tier was given. */
export interface TierCount {
  /** The tier's name. */
  name: string;
  /** The count. */
  count: number;
}

/** One grade of hit. */
export interface TierDeclaration {
  /**
   * Unique in the judgement.
   * Bounds: 1 to 24 characters.
   */
  name: Text;
  /** The greatest error that earns it: 0.1 to 1000, and at least the tier above's. */
  window: number;
  /**
   * What it is worth; accuracy is the mean weight over the best. Required
   * unless there is a curve.
   */
  weight?: number;
  /** It resets the combo, as a miss does. */
  breaksCombo?: boolean;
  /** The window at overall difficulty 5; halfway by default. */
  windowOd5?: number;
  /** The window at overall difficulty 10. With it, `window` is the one at 0. */
  windowOd10?: number;
}

/** A tier and how close a hit must be to earn it. */
export interface TierWindow {
  /** The tier's name. */
  name: string;
  /** The greatest error, early or late, in real time. */
  windowMs: number;
}

/** Curves over the chart's length. */
export interface TimelinePanel {
  /**
   * The heading.
   * Bounds: 1 to 64 characters.
   */
  title: Text;
  /**
   * The value at the top. Without it, the curves fill the height.
   * Bounds: above 0 and at most 1000000.
   */
  max?: number;
  /**
   * The curves. A source is the chart metric notes or holds, drawn as a
   * density, or a value that the mod sets to a list of numbers.
   * Bounds: 1 to 2 items.
   */
  series: readonly Field[];
  /**
   * The value at the bottom. Without it, zero or the least point.
   * Bounds: from -1000000 to 0.
   */
  min?: number;
}

/** On or off. */
export interface ToggleOption {
  /**
   * Unique among the mod's options.
   * Bounds: 1 to 64 ASCII letters, digits, "-", "_" and ".".
   */
  id: string;
  /**
   * The name that the player sees.
   * Bounds: 1 to 64 characters.
   */
  label: Text;
  /** The value until the player changes it. */
  default?: boolean;
}

/** A click on one of the mod's buttons or rows. */
export interface UiAction {
  /**
   * The button's id, or the table's `action`.
   * Bounds: 1 to 64 ASCII letters, digits, "-", "_" and ".".
   */
  id: string;
  /** The row's id. None for a button. */
  row: RowId | null;
}

/** What opens a set. All of it must hold. */
export interface UnlockCondition {
  /**
   * Discoveries anywhere in this catalogue, legendaries aside.
   * Bounds: 0 by default.
   */
  discovered?: number;
  /**
   * Ids of sets that must be complete.
   * Bounds: at most 16 items; 1 to 64 ASCII letters, digits, "-", "_" and ".".
   */
  sets?: readonly string[];
}

/** What the mod last gave to `values.set`. */
export interface ValueSource {
  /**
   * The value's key.
   * Bounds: 1 to 64 ASCII letters, digits, "-", "_" and ".".
   */
  key: string;
}

/** Sets a value that panels show live. The latest one wins. */
export interface ValueUpdate {
  /**
   * The key that sources name.
   * Bounds: 1 to 64 ASCII letters, digits, "-", "_" and ".".
   */
  key: string;
  /** The value. Without it, the key is cleared. */
  value?: LiveValue;
}

/** A hit's weight by the size of its error. */
export type WeightCurve =
  /** Straight lines between points. */
  | ({ kind: "linear" } & LinearCurve)
  /** Etterna's Wife3. */
  | ({ kind: "wife3" } & Wife3Curve);

/** Etterna's Wife3, from 2 down to -5.5. */
export interface Wife3Curve {
  /** 0.1 to 2: 1 at judge 4, less for stricter judges. */
  scale: number;
}
