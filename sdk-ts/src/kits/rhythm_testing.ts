// The rhythm kit's part of a game, for a test to play.

import type { Calls, Events, LeaderboardResult, PerformanceResult } from "../contract.ts";
import type { GameEvents } from "../game_types.ts";
import { completeChart, type TestChart } from "../test_chart.ts";
import { CoreTestedMod, type Sparse } from "../tested_mod.ts";

/** A running mod, with the helpers for a game that has the rhythm kit. */
export class TestedMod extends CoreTestedMod {
  readonly #hasRhythm = (this.act({ kind: "kits" }) as string[]).includes("rhythm");
  #hits = 0;

  /** Sends an event. Hits are numbered, and settings that are left out stay as they are. */
  override emit<Name extends keyof GameEvents>(name: Name, event?: Sparse<GameEvents[Name]>): void {
    // The name first: the core's constructor emits before this class has its fields.
    const isHit = String(name) === "game.hit" && this.#hasRhythm;
    super.emit(name, isHit ? Object.assign({ seq: ++this.#hits }, event) : event);
  }

  /** Selects a chart: fills `game.song` and `game.notes`, then sends `chart.selected`. */
  select(chart: TestChart = {}, rate = 1): void {
    const complete = completeChart(chart);
    this.act({ kind: "data", data: complete });
    this.#send("chart.selected", { chartId: complete.info.chartId, rate });
  }

  /**
   * Answers its oldest pending `leaderboard.read` or `leaderboard.query`. The ranks and the total
   * follow from `entries`.
   */
  answerLeaderboard(result: Sparse<LeaderboardResult> = {}): void {
    const { name, number, argument } = this.takePending("leaderboard.read", "leaderboard.query");
    const { chartId, offset = 0 } = argument as Calls["leaderboard.query"];
    const entries = (result.entries ?? []).map((entry, index) => (
      { rank: offset + index + 1, rate: 1, chartId, ...entry }
    ));
    const value = { chartId, offset, total: offset + entries.length, ...result, entries };
    if (name === "leaderboard.read") this.act({ kind: "answer", name, number, value });
    else this.#send("leaderboard.result", { requestId: number, ...value });
  }

  /** Answers its oldest waiting `library.chart`, with a chart as `select` takes it. */
  answerChart(chart: TestChart = {}): void {
    const { name, number, argument } = this.takePending("library.chart");
    const { chartId } = argument as Calls["library.chart"];
    this.act({ kind: "answer", name, number, value: completeChart({ chartId, ...chart }) });
  }

  /** Answers its oldest pending `metron.performance`. */
  answerPerformance(result: Sparse<PerformanceResult>): void {
    const { number, argument } = this.takePending("metron.performance");
    const { chartId } = argument as Calls["metron.performance"];
    this.#send("metron.performanceResult", { requestId: number, chartId, ...result });
  }

  /** What the `compute` of one of its ratings gives for a chart. */
  rate(rating: string, chart: TestChart, rate = 1): Record<string, number> {
    const job = { chart: completeChart(chart), rate };
    return this.act({ kind: "job", name: rating, job }) as Record<string, number>;
  }

  #send<Name extends keyof Events>(name: Name, payload: Sparse<Events[Name]>): void {
    this.act({ kind: "emit", name, payload });
  }
}
