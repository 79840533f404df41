/** A pause longer than this is a break, and counts only for this long. */
const LONGEST_PAUSE_MS = 30_000;

/** Active time on a task. */
export class Stopwatch {
  private total = 0;
  private last = performance.now();

  noteActivity() {
    const now = performance.now();
    this.total += Math.min(now - this.last, LONGEST_PAUSE_MS);
    this.last = now;
  }

  seconds(): number {
    this.noteActivity();
    return Math.round(this.total) / 1000;
  }
}
