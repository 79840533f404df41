import type { Task } from "../api/types";
import { Shelf, type Slot } from "./storage";

const KEPT_MS = 14 * 24 * 3600 * 1000;

/** Unfinished work. The task is kept with it, since the server forgets a lease that has lapsed. */
export class Drafts {
  readonly values: Shelf<unknown>;
  private readonly tasks: Shelf<Task>;
  private readonly times: Shelf<{ seconds: number; at: number }>;

  constructor(prefix: string) {
    this.values = new Shelf(`${prefix}draft:`);
    this.tasks = new Shelf(`${prefix}task:`);
    this.times = new Shelf(`${prefix}time:`);
    for (const name of this.times.names()) {
      if (this.times.slot(name).read()!.at < Date.now() - KEPT_MS) this.forget(name);
    }
  }

  slot(task: Task, onWrite: () => void): Slot<unknown> {
    const slot = this.values.slot(task.assignment);
    return {
      ...slot,
      write: (value) => {
        slot.write(value);
        if (!this.tasks.names().includes(task.assignment)) {
          this.tasks.slot(task.assignment).write(task);
        }
        onWrite();
      },
    };
  }

  has({ assignment }: Task): boolean {
    return this.values.names().includes(assignment);
  }

  /** The tasks that have a draft, apart from these. */
  begun(but: Set<string>): Task[] {
    return this.values
      .names()
      .flatMap((name) => (but.has(name) ? [] : (this.tasks.slot(name).read() ?? [])));
  }

  secondsOn(tasks: Task[]): number {
    const each = tasks.map(({ assignment }) => this.times.slot(assignment).read()?.seconds ?? 0);
    return each.reduce((sum, seconds) => sum + seconds, 0);
  }

  /** Share the time among tasks that were on screen together. */
  noteTime(tasks: Task[], seconds: number) {
    for (const { assignment } of tasks) {
      this.times.slot(assignment).write({ seconds: seconds / tasks.length, at: Date.now() });
    }
  }

  forget(assignment: string) {
    for (const shelf of [this.values, this.tasks, this.times]) shelf.slot(assignment).clear();
  }
}
