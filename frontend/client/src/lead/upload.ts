/** The images page's uploader: sends what the server lacks, and follows the job that each batch becomes. */

import { call, messageOf, Unreachable } from "./api";
import { batches, bytesIn, dropped, hashOf, type Named, picked } from "./files";
import { refresh } from "./live";
import { UploadMeter } from "./uploadMeter";
import { unzipped } from "./zips";

type Refusal = { name: string; reason: string };
type Job = {
  url: string;
  state: "due" | "running" | "done" | "failed";
  error: string;
  result: { added?: number; already_there?: number; refused?: Refusal[]; done?: number };
};
type Hashed = Named & { file: Blob; hash: string };
type Received = { received: Record<string, string | null> };

const RETRY_MS = { first: 500, longest: 10_000 };
/** A server that answers, and yet drops the same batch this often, will never take it. */
const MOST_SENDS = 8;

export function startUploader(root: HTMLElement): void {
  const zone = root.querySelector(".drop")!;
  let queue = Promise.resolve();
  const add = (files: Named[]) => {
    queue = queue.then(async () => new Upload(root, await unzipped(files)).run());
  };
  for (const input of root.querySelectorAll("input")) {
    input.addEventListener("change", () => {
      add(picked(input));
      input.value = "";
    });
  }
  // The whole page takes a drop: a near miss would otherwise open the photo and leave the page.
  document.addEventListener("dragover", (event) => {
    event.preventDefault();
    zone.classList.add("over");
  });
  document.addEventListener("dragleave", () => zone.classList.remove("over"));
  document.addEventListener("drop", async (event) => {
    event.preventDefault();
    zone.classList.remove("over");
    if (event.dataTransfer?.types.includes("Files")) add(await dropped(event.dataTransfer));
  });
}

class Upload {
  private readonly meter: UploadMeter;
  /** By URL, each job to follow and the files that it has. */
  private readonly jobs = new Map<string, Named[]>();
  private readonly delivered = new Set<string>();

  constructor(
    private readonly root: HTMLElement,
    private readonly files: Named[],
  ) {
    this.meter = new UploadMeter(root, files);
  }

  async run(): Promise<void> {
    addEventListener("beforeunload", holdPage);
    const all = batches(this.files);
    let next = this.hashed(all[0]);
    for (const [at, batch] of all.entries()) {
      const hashed = await next;
      next = this.hashed(all[at + 1]);
      await this.deliver(hashed);
      this.meter.pass(batch);
    }
    removeEventListener("beforeunload", holdPage);
    for (const [url, files] of this.jobs) await this.follow(url, files);
    await refresh().catch(() => {});
    this.meter.finish();
  }

  private async hashed(batch: Named[] = []): Promise<Hashed[]> {
    const hashing = batch.map(async (named) => {
      try {
        const file = await named.open();
        return [{ ...named, file, hash: await hashOf(file) }];
      } catch {
        this.meter.refuse(
          [named],
          "It cannot be read. It may be damaged, or have been moved or changed.",
        );
        return [];
      }
    });
    return (await Promise.all(hashing)).flat();
  }

  /** Each try asks first, since a batch whose reply was lost has arrived all the same. */
  private async deliver(batch: Hashed[]): Promise<void> {
    for (let tries = 0, sends = 0; batch.length; tries++) {
      try {
        batch = await this.lacking(batch);
        if (!batch.length) return;
        if (sends++) batch = await this.hashed(batch);
        return await this.send(batch);
      } catch (error) {
        if (!(error instanceof Unreachable) || sends === MOST_SENDS) {
          return this.meter.refuse(batch, messageOf(error));
        }
        this.meter.interrupt(error.detail);
        await sleep(Math.min(RETRY_MS.first * 2 ** tries, RETRY_MS.longest));
      }
    }
  }

  private async lacking(batch: Hashed[]): Promise<Hashed[]> {
    const hashes = batch.map(({ hash }) => hash);
    const { received } = await call<Received>("POST", this.root.dataset.received!, { hashes });
    for (const file of batch) {
      const job = received[file.hash];
      if (job && !this.delivered.has(file.hash)) this.note(job, [file]);
      else if (job !== undefined) this.meter.there++;
    }
    return batch.filter(({ hash }) => !(hash in received));
  }

  private async send(batch: Hashed[]): Promise<void> {
    const form = new FormData();
    for (const { name, file } of batch) {
      form.append("files", file);
      form.append("names", name);
    }
    const onProgress = (fraction: number) => this.meter.sending(fraction * bytesIn(batch));
    const job = await call<Job>("POST", this.root.dataset.upload!, form, onProgress);
    this.note(job.url, batch);
    for (const { hash } of batch) this.delivered.add(hash);
  }

  private note(job: string, files: Named[]): void {
    this.jobs.set(job, [...(this.jobs.get(job) ?? []), ...files]);
  }

  private async follow(url: string, files: Named[]): Promise<void> {
    for (;;) {
      // The job goes on whether or not one look at it gets through.
      const job = await call<Job>("GET", url).catch(() => undefined);
      if (job?.state === "failed") return this.meter.refuse(files, job.error);
      if (job?.state === "done") {
        this.meter.added += job.result.added ?? 0;
        this.meter.there += job.result.already_there ?? 0;
        for (const each of job.result.refused ?? []) this.meter.refuse([each], each.reason);
        return this.meter.checking(0);
      }
      this.meter.checking(job?.result.done ?? 0);
      if (job?.error) this.meter.say(job.error);
      await sleep(500);
    }
  }
}

const sleep = (ms: number) => new Promise((wake) => setTimeout(wake, ms));

function holdPage(event: Event): void {
  event.preventDefault();
}
