import { ApiError } from "../api/client";
import type { Answer, Idle, Lesson, Task } from "../api/types";
import type { Picture } from "../viewer/picture";

export type Trouble =
  "signed_out" | "no_access" | "unreachable" | "disk_full" | "too_fast" | "fault" | "no_photo";

/** A task as the worker saw and answered it. */
export type Attempt = { task: Task; picture: Picture; answer: Answer };

export type State =
  | { is: "loading"; task?: Task }
  | { is: "working"; task: Task; picture: Picture }
  /** `task` is the selected one. */
  | { is: "gallery"; task: Task; tasks: Task[] }
  | { is: "lesson"; lesson: Lesson; attempt: Attempt }
  | { is: "idle"; idle: Idle }
  | { is: "failed"; trouble: Trouble; task?: Task };

export function tasksIn(state: State): Task[] {
  if (state.is === "gallery") return state.tasks;
  return "task" in state && state.task ? [state.task] : [];
}

export function troubleOf(error: unknown): Trouble {
  const status = error instanceof ApiError ? error.status : 0;
  if (status === 401 || status === 403) return "signed_out";
  if (status === 429) return "too_fast";
  if (status === 500) return "fault";
  if (status === 507) return "disk_full";
  return status === 404 ? "no_access" : "unreachable";
}
