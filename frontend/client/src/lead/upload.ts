/** The images page's uploader: sends files in batches, and follows the job that each batch becomes. */

import { call, messageOf } from "./api";
import { batches, dropped, type Named, picked } from "./files";
import { refresh } from "./live";

type Refusal = { name: string; reason: string };
type Job = {
  url: string;
  state: "due" | "running" | "done" | "failed";
  error: string;
  result: { added?: number; already_there?: number; refused?: Refusal[]; done?: number };
};

const count = (n: number, noun: string) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

export function startUploader(root: HTMLElement): void {
  const zone = root.querySelector(".drop")!;
  let queue = Promise.resolve();
  const add = (files: Named[]) => {
    queue = queue.then(() => upload(root, files));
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

async function upload(root: HTMLElement, files: Named[]): Promise<void> {
  const status = root.querySelector("[role=status]")!;
  const bar = root.querySelector("progress")!;
  const list = root.querySelector(".refusals")!;
  const tally = { added: 0, there: 0, refused: 0 };
  const refuse = ({ name, reason }: Refusal) => {
    tally.refused++;
    const item = list.appendChild(document.createElement("li"));
    item.append(
      Object.assign(document.createElement("strong"), { textContent: name }),
      `: ${reason}`,
    );
  };
  const refuseAll = (batch: Named[], error: unknown) => {
    for (const { name } of batch) refuse({ name, reason: messageOf(error) });
  };

  list.replaceChildren();
  status.parentElement!.hidden = bar.hidden = false;
  bar.max = files.length || 1;
  addEventListener("beforeunload", holdPage);
  const jobs: [Job, Named[]][] = [];
  let sent = 0;
  for (const batch of batches(files)) {
    status.textContent = `Sending ${count(files.length, "file")}: ${sent.toLocaleString("en")} sent…`;
    const onProgress = (fraction: number) => (bar.value = sent + fraction * batch.length);
    try {
      jobs.push([await call<Job>("POST", root.dataset.upload!, formOf(batch), onProgress), batch]);
    } catch (error) {
      refuseAll(batch, error);
    }
    sent += batch.length;
  }
  removeEventListener("beforeunload", holdPage);

  bar.value = 0;
  for (const [job, batch] of jobs) {
    try {
      const result = await resultOf(job, (done) => {
        const read = tally.added + tally.there + tally.refused + done;
        status.textContent = `Checking the photos: ${read.toLocaleString("en")} so far…`;
      });
      tally.added += result.added ?? 0;
      tally.there += result.already_there ?? 0;
      result.refused?.forEach(refuse);
    } catch (error) {
      refuseAll(batch, error);
    }
    bar.value += batch.length;
  }
  await refresh().catch(() => {});
  bar.hidden = true;
  status.textContent =
    `Added ${count(tally.added, "image")}.` +
    (tally.there ? ` Passed over ${count(tally.there, "image")} already here.` : "") +
    (tally.refused ? ` Could not add ${count(tally.refused, "file")}:` : "");
}

function formOf(batch: Named[]): FormData {
  const form = new FormData();
  for (const { name, file } of batch) {
    form.append("files", file);
    form.append("names", name);
  }
  return form;
}

async function resultOf(job: Job, onProgress: (done: number) => void): Promise<Job["result"]> {
  for (let pause = 0; job.state !== "done"; pause = 500) {
    if (job.state === "failed") throw new Error(job.error);
    onProgress(job.result.done ?? 0);
    await new Promise((wake) => setTimeout(wake, pause));
    // The job goes on whether or not one look at it gets through.
    job = await call<Job>("GET", job.url).catch(() => job);
  }
  return job.result;
}

function holdPage(event: Event): void {
  event.preventDefault();
}
