/** A longer pause is a break. Only its start counts, as a last look at the task. */
const LONGEST_PAUSE_MS = 30_000;
const LAST_LOOK_MS = 5_000;

/** Active time on what is on screen. */
export class Stopwatch {
  private total: number;
  private last?: number = performance.now();

  constructor(secondsSoFar = 0) {
    this.total = secondsSoFar * 1000;
  }

  noteActivity() {
    const now = performance.now();
    const pause = now - (this.last ?? now);
    this.total += pause > LONGEST_PAUSE_MS ? LAST_LOOK_MS : pause;
    this.last = now;
  }

  /** Count nothing until the next activity. */
  stop() {
    this.noteActivity();
    this.last = undefined;
  }

  get seconds(): number {
    return Math.round(this.total) / 1000;
  }
}
