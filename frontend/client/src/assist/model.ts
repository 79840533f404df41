// Asking the model for masks, and asking ahead for those that tasks open with.

import type { Api } from "../api/client";
import type { Task } from "../api/types";
import { boxFor, pointFor, ringsFrom } from "../geometry/coco";
import { NO_PROMPT, type Candidate, type Prompt } from "./guide";

const PAUSE_MS = { first: 100, longest: 1_000 };
const PATIENCE_MS = 90_000;
/** The server takes no more. Older clicks live on in the mask that is fed back. */
const MOST_CLICKS = 64;

/** Asks again for as long as the photo is being encoded. Fails if the model is down. */
export async function ask(
  api: Api,
  { assignment }: Task,
  { clicks, box, previous }: Prompt,
  signal: AbortSignal,
): Promise<Candidate[]> {
  const request = {
    points: clicks.slice(-MOST_CLICKS).map(({ at, include }) => ({ ...pointFor(at), include })),
    box: box ? boxFor(box) : null,
    previous: previous ?? null,
  };
  const until = Date.now() + PATIENCE_MS;
  for (let pause = PAUSE_MS.first; Date.now() < until; pause *= 1.5) {
    signal.throwIfAborted();
    const reply = await api.assist(assignment, request);
    if (reply) {
      return reply.candidates
        .filter(({ parts }) => parts.length)
        .map(({ parts, token }) => ({ parts: parts.map(ringsFrom), token }));
    }
    await new Promise((resume) => setTimeout(resume, Math.min(pause, PAUSE_MS.longest)));
  }
  throw new Error("The model took too long.");
}

const openings = new Map<string, { candidates: Promise<Candidate[]>; asking: AbortController }>();
let held: Task[] = [];

/** The candidates for a task's own mark. After a failure, the next call asks afresh. */
export function openingCandidates(api: Api, task: Task): Promise<Candidate[]> {
  if (!openings.has(task.assignment)) {
    const asking = new AbortController();
    const candidates = ask(api, task, NO_PROMPT, asking.signal);
    candidates.catch(() => asking.signal.aborted || openings.delete(task.assignment));
    openings.set(task.assignment, { candidates, asking });
  }
  return openings.get(task.assignment)!.candidates;
}

/** Fetch these tasks' candidates one after another, and let go of all others. */
export async function prepareCandidates(api: Api, tasks: Task[]) {
  held = tasks;
  for (const [assignment, { asking }] of openings) {
    if (tasks.some((task) => task.assignment === assignment)) continue;
    asking.abort();
    openings.delete(assignment);
  }
  for (const task of tasks.filter(({ assist, view }) => assist && view.stage === "segment")) {
    if (held !== tasks) return;
    await openingCandidates(api, task).catch(() => {});
  }
}
