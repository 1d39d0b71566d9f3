// The rhythm kit: charts, hits, rankings and the rules of play.

import { kits, worker } from "../bridge.ts";
import type {
  Chart,
  ChartInfo,
  ChartQuery,
  ChartSelection,
  ChartsPage,
  ChartsQuery,
  FilterDeclaration,
  Hit,
  HitsQuery,
  JudgementDeclaration,
  LeaderboardQuery,
  LeaderboardResult,
  ModifierDeclaration,
  NoteKind,
  PerformanceQuery,
  PlayHits,
  PlaysPage,
  PlaysQuery,
  PlayWorth,
  RatingDeclaration,
  RatingQuery,
  RatingValues,
  ScoreQuery,
  ScrollSpeedDeclaration,
  TierCount,
} from "../contract.ts";

/** One note of a chart. */
export interface Note {
  /** When it starts. */
  readonly timeMs: number;
  /** When it ends: its start, unless it is a hold or a roll. */
  readonly endMs: number;
  /** Its column; 0 is the leftmost. */
  readonly column: number;
  /** What the player does with it. */
  readonly kind: NoteKind;
}

/** A chart as `compute` sees it: times, tempo and density are scaled to `rate`. */
export interface RatedChart extends Omit<ChartInfo, "notes" | "peakNps" | "plays"> {
  /** The rate to rate it at. */
  readonly rate: number;
  /** The notes in time order, mines included. */
  readonly notes: readonly Note[];
}

/** A chart of the library, at rate 1. */
export interface LibraryChart extends Omit<ChartInfo, "notes"> {
  /** The notes in time order, mines included. */
  readonly notes: readonly Note[];
}

/** A play that is known by its counts. */
export interface CountedPlay extends Omit<ScoreQuery, "tiers"> {
  /** How many hits earned each tier, best first: numbers, or a leaderboard entry's `tiers`. */
  readonly tiers: readonly (number | TierCount)[];
}

/** A rating's own function: a number for each column's id. */
export type Compute = (chart: RatedChart) => Readonly<Record<string, number | undefined>>;

/** What the worker does for this kit. */
export interface RhythmWorker {
  song(): ChartInfo | null;
  notes(): readonly Note[];
  hits(): readonly Hit[];
  /** Has `compute` run for a rating that was just registered. */
  setCompute(rating: string, compute: Compute): void;
}

/** Outside a worker, this throws as any call does. */
function rhythm(): RhythmWorker {
  return (kits.rhythm ?? worker()) as RhythmWorker;
}

/** The ranking that the player sees. Not open to skins and map scripts. */
export const leaderboard = {
  /** Reads a page. If there is no ranking, the result's `error` says why. */
  read(query: LeaderboardQuery): Promise<LeaderboardResult> {
    return worker().ask("leaderboard.read", query) as Promise<LeaderboardResult>;
  },
  /**
   * Asks for a page, which arrives as `leaderboard.result`. Returns its `requestId`, or `null`
   * while 2 requests of this mod, or 16 of all mods, are pending.
   */
  query(query: LeaderboardQuery): number | null {
    return worker().call("leaderboard.query", query) as number | null;
  },
  /** A query for a chart's best play alone. */
  best(chartId: number): number | null {
    return leaderboard.query({ chartId, limit: 1 });
  },
};

/** Copies of what the game is doing, as of the event being handled. */
export const game = {
  /** The chart that is selected or being played. */
  get song(): ChartInfo | null {
    return rhythm().song();
  },
  /** Its notes in time order, as modified during a play. */
  get notes(): readonly Note[] {
    return rhythm().notes();
  },
  /** The last 1024 hits, oldest first. */
  get hits(): readonly Hit[] {
    return rhythm().hits();
  },
};

/** The game's performance calculators. */
export const metron = {
  /**
   * What counts of hits are worth under the player's judgement and calculator. A whole play's give
   * its leaderboard value, and fewer give the play so far.
   */
  score(play: CountedPlay): Promise<PlayWorth> {
    const count = (tier: number | TierCount): unknown => (tier as TierCount)?.count ?? tier;
    const query = Array.isArray(play?.tiers) ? { ...play, tiers: play.tiers.map(count) } : play;
    return worker().ask("metron.score", query) as Promise<PlayWorth>;
  },
  /**
   * Asks what a play would be worth; the answer is `metron.performanceResult`. Returns its
   * `requestId`, or `null` while 2 requests of this mod, or 16 of all mods, are pending.
   */
  performance(query: PerformanceQuery): number | null {
    return worker().call("metron.performance", query) as number | null;
  },
};

/** A rating: filled by a built-in `calculator` or by the mod's own `compute`. */
export interface Rating extends RatingDeclaration {
  /** Rates one chart. A column that gets no finite number shows as unavailable. */
  compute?: Compute;
}

/** Tables of numbers for each chart, which the game stores until the mod's code changes. */
export const ratings = {
  /** Adds a rating. The game fills it for the selected chart when it needs to. */
  register(rating: Rating): void {
    const { compute, ...declaration } = rating ?? {};
    const hasCalculator = declaration.calculator !== undefined;
    if (hasCalculator ? compute !== undefined : typeof compute !== "function") {
      const rule = hasCalculator
        ? "left out beside a calculator"
        : "a function without a calculator";
      throw new TypeError(`ratings.register: compute: must be ${rule}, got ${typeof compute}`);
    }
    worker().call("ratings.register", declaration);
    if (compute) rhythm().setCompute(declaration.id, compute);
  },
  /** Reads a rating's columns for up to 100 charts. Those without values yet are rated first. */
  read(query: RatingQuery): Promise<RatingValues> {
    // Only the sidecar can check the id against the declarations.
    return worker().ask("ratings.read", query, false) as Promise<RatingValues>;
  },
  /** Rates the whole library in the background. Returns the `requestId` of `ratings.progress`. */
  backfill(id: string): number {
    return worker().call("ratings.backfill", { id }) as number;
  },
};

/** Ways to judge a play. */
export const judgements = {
  /** Adds a judgement that the player can choose. */
  register(judgement: JudgementDeclaration): void {
    worker().call("judgements.register", judgement);
  },
};

/** How fast notes travel. */
export const scrollSpeed = {
  /** Adds a scale that the player can choose. */
  register(scale: ScrollSpeedDeclaration): void {
    worker().call("scrollSpeed.register", scale);
  },
};

/** Changes to a chart's notes. */
export const gameplay = {
  /** Adds a modifier that the player can choose. */
  register(modifier: ModifierDeclaration): void {
    worker().call("gameplay.register", modifier);
  },
};

function withNotes({ info, notes }: Chart): LibraryChart {
  const { timeMs: starts, endMs, column, kind } = notes;
  const note = (timeMs: number, at: number): Note => (
    { timeMs, endMs: endMs[at], column: column[at], kind: kind[at] }
  );
  return { ...info, notes: starts.map(note) };
}

/** The player's charts and plays. */
export const library = {
  /**
   * Selects a chart for the player, once for each click. Legal in a handler of `ui.action`, and
   * after a query that it awaits.
   */
  select(selection: ChartSelection): void {
    worker().call("library.select", selection);
  },
  /** Reads a page of the charts' descriptions. */
  charts(query: ChartsQuery = {}): Promise<ChartsPage> {
    return worker().ask("library.charts", query) as Promise<ChartsPage>;
  },
  /** Reads one chart with its notes. It rejects if there is no such chart. */
  chart(query: ChartQuery): Promise<LibraryChart> {
    return (worker().ask("library.chart", query) as Promise<Chart>).then(withNotes);
  },
  /** Reads a page of the plays that rank, over all charts. Not open to skins and map scripts. */
  plays(query: PlaysQuery = {}): Promise<PlaysPage> {
    return worker().ask("library.plays", query) as Promise<PlaysPage>;
  },
  /**
   * What `game.hit` would say of a play under the current judgement. It rejects if there is no
   * such play, or it cannot be judged. Not open to skins and map scripts.
   */
  hits(query: HitsQuery): Promise<PlayHits> {
    return worker().ask("library.hits", query) as Promise<PlayHits>;
  },
  /** Ways to narrow the chart list. */
  filters: {
    /** Adds a filter that the player can choose. */
    register(filter: FilterDeclaration): void {
      worker().call("library.filters.register", filter);
    },
  },
};
