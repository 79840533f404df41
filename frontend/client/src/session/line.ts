import { troubleOf, type Trouble } from "./state";

const RETRY_MS = { first: 1_000, longest: 15_000 };

/** Runs exchanges with the server in turn, so that replies never cross, and retries a failed one. */
export class Line {
  trouble?: Trouble;
  busy = false;

  private again = false;
  private failures = 0;
  private timer?: ReturnType<typeof setTimeout>;

  constructor(
    private readonly exchange: () => Promise<void>,
    private readonly onEnd: () => void,
  ) {}

  async call() {
    this.again = true;
    if (this.busy) return;
    this.busy = true;
    while (this.again) {
      this.again = false;
      clearTimeout(this.timer);
      try {
        await this.exchange();
        [this.trouble, this.failures] = [undefined, 0];
      } catch (error) {
        this.trouble = troubleOf(error);
        this.callIn(Math.min(RETRY_MS.first * 2 ** this.failures++, RETRY_MS.longest));
      }
    }
    this.busy = false;
    this.onEnd();
  }

  callIn(ms: number) {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.call(), ms);
  }
}
