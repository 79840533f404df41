import { ApiError, type Api } from "../api/client";
import type { Answer, Idle, Lesson, Stage, Task, WorkRequest } from "../api/types";
import type { Picture } from "../viewer/Photo";
import { Stopwatch } from "./stopwatch";
import { Shelf } from "./storage";

export type Trouble = "signed_out" | "no_access" | "unreachable" | "no_photo";

/** A task as the worker saw and answered it. */
export type Attempt = { task: Task; picture: Picture; answer: Answer };

export type State =
  | { is: "loading" }
  | { is: "working"; task: Task; picture: Picture }
  | { is: "lesson"; lesson: Lesson; attempt: Attempt }
  | { is: "idle"; idle: Idle }
  | { is: "failed"; trouble: Trouble; task?: Task };

type Delivery = Pick<WorkRequest, "answers" | "skips" | "flags">;

const POLL_MS = { wait: 2_000, other: 6_000 };
const RETRY_MS = { first: 1_000, longest: 15_000 };
/** Statuses with which the server turns down a delivery for good. */
const REFUSALS = [400, 404, 409, 413];

function troubleOf(error: unknown): Trouble {
  const status = error instanceof ApiError ? error.status : 0;
  if (status === 401 || status === 403) return "signed_out";
  return status === 404 ? "no_access" : "unreachable";
}

/**
 * Gets tasks and hands them in, knowing nothing of screens. Whatever is handed in waits in the
 * browser's storage until the server acknowledges it, so it survives a reload or a lost connection.
 */
export class Session {
  state: State = { is: "loading" };
  /** Why the server turned down the last answer. */
  refusal?: string;
  /** Answers saved since the page opened. */
  saved = 0;
  stopwatch = new Stopwatch();
  onChange = () => {};
  readonly drafts: Shelf<unknown>;

  private readonly outbox: Shelf<Delivery>;
  private attempt?: Attempt;
  private timer?: ReturnType<typeof setTimeout>;
  private failures = 0;
  private syncs = Promise.resolve();

  /** `owner` names the worker and the project, since people may share a browser. */
  constructor(
    readonly api: Api,
    owner: string,
    readonly makingGold: boolean,
    public stage?: Stage,
  ) {
    this.drafts = new Shelf(`crowdmask:${owner}:draft:`);
    this.outbox = new Shelf(`crowdmask:${owner}:outbox:`);
  }

  get task(): Task | undefined {
    return "task" in this.state ? this.state.task : undefined;
  }

  get hasUnsent(): boolean {
    return this.outbox.names().length > 0;
  }

  answer(answer: Answer) {
    if (this.state.is === "working") this.attempt = { ...this.state, answer };
    const seconds = this.stopwatch.seconds();
    return this.handIn((assignment) => ({ answers: [{ assignment, answer, seconds }] }));
  }

  skip() {
    return this.handIn((assignment) => ({ skips: [assignment] }));
  }

  flag(reason: string) {
    return this.handIn((assignment) => ({ flags: [{ assignment, reason }] }));
  }

  /** Leave the lesson or the task on screen, and ask for what is next. */
  goOn() {
    this.enter({ is: "loading" });
    return this.sync();
  }

  /**
   * A lesson or a started task is finished first. An untouched task of another stage is left to its
   * lease, since a skip can count against the worker.
   */
  async choose(stage?: Stage) {
    this.stage = stage;
    const { task } = this;
    const stays = task
      ? !stage || stage === task.view.stage || this.drafts.slot(task.assignment).read()
      : this.state.is === "lesson";
    return stays ? this.onChange() : this.goOn();
  }

  /** Send what waits and get a task. Calls take turns, so replies never cross. */
  sync(): Promise<void> {
    return (this.syncs = this.syncs.then(async () => {
      if (this.state.is === "working" || this.state.is === "lesson") return;
      // A tab that nobody is looking at would take tasks and sit on them.
      if (this.state.is === "idle" && document.hidden) return;
      clearTimeout(this.timer);
      await this.exchange().catch((error) => this.fail(troubleOf(error)));
    }));
  }

  private async handIn(deliveryFor: (assignment: string) => Delivery) {
    const { task } = this;
    if (!task) return;
    this.outbox.slot(task.assignment).write(deliveryFor(task.assignment));
    this.refusal = undefined;
    return this.goOn();
  }

  private async exchange(): Promise<void> {
    const [assignment] = this.outbox.names();
    const reply = await (assignment ? this.deliver(assignment) : this.request({}));
    const { attempt } = this;
    const lesson = reply?.lessons.find((each) => each.assignment === attempt?.task.assignment);
    if (attempt && lesson) return this.enter({ is: "lesson", lesson, attempt });
    if (!reply || this.hasUnsent) return this.exchange();
    const [task] = reply.tasks;
    if (task) return this.open(task);
    const idle = reply.idle!;
    this.failures = 0;
    this.enter({ is: "idle", idle }, idle.reason === "wait" ? POLL_MS.wait : POLL_MS.other);
  }

  private request(delivery?: Delivery) {
    return this.api.work({ ...delivery, want: 1, stage: this.stage, making_gold: this.makingGold });
  }

  /** A refused answer keeps its draft, so the task comes back as it was left. */
  private async deliver(assignment: string) {
    const waiting = this.outbox.slot(assignment);
    try {
      const reply = await this.request(waiting.read());
      this.saved += reply.saved.length;
      this.drafts.slot(assignment).clear();
      waiting.clear();
      return reply;
    } catch (error) {
      if (!(error instanceof ApiError && REFUSALS.includes(error.status))) throw error;
      this.refusal = error.message;
      waiting.clear();
      return undefined;
    }
  }

  private async open(task: Task) {
    const picture = await this.api.picture(task.image).catch(() => undefined);
    // A task whose photo would not load can be skipped or flagged during a retry.
    if (this.hasUnsent) return;
    if (!picture) return this.fail("no_photo", task);
    this.failures = 0;
    this.stopwatch = new Stopwatch();
    this.enter({ is: "working", task, picture });
  }

  private fail(trouble: Trouble, task?: Task) {
    const delay = Math.min(RETRY_MS.first * 2 ** this.failures++, RETRY_MS.longest);
    this.enter({ is: "failed", trouble, task }, delay);
  }

  private enter(state: State, syncAfter?: number) {
    this.state = state;
    if (syncAfter) this.timer = setTimeout(() => this.sync(), syncAfter);
    this.onChange();
  }
}
