/** Shows how far an upload is, and what became of its files. */

import { bytesIn, type Named } from "./files";

/** The time left follows the pace of this last stretch, which leaves out files passed over earlier. */
const PACE_MS = { window: 20_000, least: 2_000 };

const whole = (n: number) => n.toLocaleString("en");
const count = (n: number, noun: string) => `${whole(n)} ${noun}${n === 1 ? "" : "s"}`;

function size(bytes: number): string {
  if (bytes < 1e6) return `${Math.round(bytes / 1e3)} kB`;
  return bytes < 1e9 ? `${(bytes / 1e6).toFixed(1)} MB` : `${(bytes / 1e9).toFixed(2)} GB`;
}

function duration(seconds: number): string {
  if (seconds < 90) return count(Math.ceil(seconds), "second");
  if (seconds < 5400) return count(Math.round(seconds / 60), "minute");
  return `${(seconds / 3600).toFixed(1)} hours`;
}

export class UploadMeter {
  added = 0;
  there = 0;

  private readonly status: Element;
  private readonly pace: Element;
  private readonly bar: HTMLProgressElement;
  private readonly refusals: Element;
  private readonly total: { files: number; bytes: number };
  private readonly passed = { files: 0, bytes: 0 };
  private marks: { at: number; bytes: number }[] = [];

  constructor(root: HTMLElement, files: Named[]) {
    this.status = root.querySelector("[role=status]")!;
    this.pace = root.querySelector(".pace")!;
    this.bar = root.querySelector("progress")!;
    this.refusals = root.querySelector(".refusals")!;
    this.total = { files: files.length, bytes: bytesIn(files) };
    this.refusals.replaceChildren();
    this.status.parentElement!.hidden = this.bar.hidden = false;
    this.sending(0);
  }

  /** `bytes` is how much of the present batch has gone. */
  sending(bytes: number): void {
    const { total, passed } = this;
    const now = { at: performance.now(), bytes: passed.bytes + bytes };
    this.marks = [...this.marks.filter(({ at }) => now.at - at < PACE_MS.window), now];
    const [ms, moved] = [now.at - this.marks[0]!.at, now.bytes - this.marks[0]!.bytes];
    const left = ms > PACE_MS.least && moved > 0 && ((total.bytes - now.bytes) / moved) * ms;
    this.bar.value = now.bytes / (total.bytes || 1);
    this.say(`Sending ${count(total.files, "file")}. Keep this page open.`);
    this.pace.textContent = [
      `${whole(passed.files)} of ${count(total.files, "file")}`,
      `${size(now.bytes)} of ${size(total.bytes)}`,
      this.there && `${whole(this.there)} already here`,
      left && `about ${duration(left / 1000)} left`,
    ]
      .filter(Boolean)
      .join(" · ");
  }

  pass(batch: Named[]): void {
    this.passed.files += batch.length;
    this.passed.bytes += bytesIn(batch);
    this.sending(0);
  }

  interrupt(cause?: string): void {
    this.marks = [];
    this.sending(0);
    this.say(
      cause
        ? `${cause} The upload will be tried again.`
        : "The connection is lost. The upload will go on by itself once it is back.",
    );
  }

  checking(inPresentJob: number): void {
    const read = this.added + this.there + this.refusals.childElementCount + inPresentJob;
    this.bar.value = read / this.total.files;
    this.say("All sent. The server is checking the photos, and carries on if you leave.");
    this.pace.textContent = `${whole(read)} checked`;
  }

  refuse(files: { name: string }[], reason: string): void {
    for (const { name } of files) {
      const strong = Object.assign(document.createElement("strong"), { textContent: name });
      this.refusals.appendChild(document.createElement("li")).append(strong, `: ${reason}`);
    }
  }

  finish(): void {
    const refused = this.refusals.childElementCount;
    this.bar.hidden = true;
    this.pace.textContent = "";
    this.say(
      `Added ${count(this.added, "image")}.` +
        (this.there ? ` Passed over ${count(this.there, "image")} already here.` : "") +
        (refused ? ` Could not add ${count(refused, "file")}:` : ""),
    );
  }

  /** A screen reader would repeat words that are set again. */
  say(words: string): void {
    if (this.status.textContent !== words) this.status.textContent = words;
  }
}
