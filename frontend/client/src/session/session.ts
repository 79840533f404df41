import type { Api } from "../api/client";
import type { Answer, Stage, Task, WorkReply } from "../api/types";
import { prepareCandidates } from "../assist/model";
import { clamp } from "../geometry/plane";
import { Drafts } from "./drafts";
import { GALLERY_SIZE, Hand, idsOf } from "./hand";
import { Line } from "./line";
import { assignmentsIn, Outbox, type Delivery } from "./outbox";
import { tasksIn, type Attempt, type State } from "./state";
import { Stopwatch } from "./stopwatch";
import { Shelf, type Slot } from "./storage";

const TAKE_BACK_MS = 4_000;
const POLL_MS = { wait: 2_000, other: 6_000 };
/** Bounded, since the browser's clock may disagree with the server's. */
const RENEW_MS = { soonest: 20_000, latest: 120_000 };
const MOST_TASKS = 48;

/** Gets tasks ahead of the worker and hands them in behind, knowing nothing of screens. */
export class Session {
  state: State = { is: "loading" };
  stopwatch = new Stopwatch();
  /** Goes up when another tab changes a draft that is on screen here. */
  revision = 0;
  onChange = () => {};
  readonly drafts: Drafts;
  readonly outbox: Outbox;
  readonly hand: Hand;
  readonly line = new Line(
    () => this.exchange(),
    () => this.afterExchanges(),
  );

  private readonly prefersGalleries: Slot<boolean>;
  /** The last thing handed in, and the screen that it came from. */
  private last?: { delivery: Delivery; state: State };
  /** A practice answer that waits for its lesson. */
  private attempt?: Attempt;
  /** The best guess at what the next tasks will be like. */
  private typical?: Task;
  private renewAt = 0;
  /** Goes up when the worker asks for other work, which outdates a reply on its way. */
  private choices = 0;

  /** `owner` names the worker and the project, since people may share a browser. */
  constructor(
    readonly api: Api,
    owner: string,
    readonly makingGold: boolean,
    public stage?: Stage,
  ) {
    const prefix = `crowdmask:${owner}:${makingGold ? "gold" : "work"}:`;
    this.drafts = new Drafts(prefix);
    this.outbox = new Outbox(prefix, api, this.drafts);
    this.prefersGalleries = new Shelf<boolean>(prefix).slot("galleries");
    this.hand = new Hand(this.drafts, this.prefersGalleries.read() ?? true);
  }

  get shown(): Task[] {
    return tasksIn(this.state);
  }

  get task(): Task | undefined {
    return "task" in this.state ? this.state.task : undefined;
  }

  get canTakeBack(): boolean {
    return !!this.last && this.outbox.isHeld(this.last.delivery);
  }

  slot(task: Task) {
    return this.drafts.slot(task, () => this.noteTime());
  }

  /** One answer for each task on screen. */
  answer(...answers: Answer[]) {
    const { state, shown } = this;
    if (state.is === "working" && state.task.training) {
      this.attempt = { ...state, answer: answers[0]! };
    }
    this.stopwatch.noteActivity();
    const seconds = this.stopwatch.seconds / shown.length;
    this.handIn({
      answers: idsOf(shown).map((assignment, at) => ({
        assignment,
        answer: answers[at]!,
        seconds,
      })),
    });
  }

  skip() {
    if (this.task) this.handIn({ skips: [this.task.assignment] });
  }

  flag(reason: string) {
    if (this.task) this.handIn({ flags: [{ assignment: this.task.assignment, reason }] });
  }

  takeBack() {
    if (!this.last || !this.canTakeBack) return;
    const { delivery, state } = this.last;
    this.outbox.remove(delivery);
    this.last = undefined;
    this.putAside();
    this.show(state);
  }

  /** The last answer can no longer be taken back. */
  release() {
    if (this.last) this.outbox.release(this.last.delivery);
    this.last = undefined;
  }

  tryAgain() {
    this.outbox.endPauses();
    void this.line.call();
  }

  /** Leave the lesson or the task on screen for whatever is next. */
  goOn() {
    if (!this.openNext()) this.wait();
  }

  /**
   * A lesson or a started task is finished first. An untouched task of another stage is left to its
   * lease, since a skip can count against the worker.
   */
  choose(stage?: Stage) {
    this.stage = stage;
    const { task } = this;
    const stays = task
      ? !stage || stage === task.view.stage || this.shown.some((each) => this.drafts.has(each))
      : this.state.is === "lesson";
    this.askAfresh(stays);
  }

  useGalleries(wanted: boolean) {
    this.prefersGalleries.write((this.hand.inGalleries = wanted));
    this.putAside();
    if (wanted && !this.line.trouble) this.askAfresh(false);
    else this.goOn();
  }

  /** Stop showing tasks that were handed in, here or in another tab. */
  withdraw(assignments: string[]) {
    this.hand.drop(assignments);
    const tasks = this.shown.filter(({ assignment }) => !assignments.includes(assignment));
    if (tasks.length === this.shown.length) return this.onChange();
    if (tasks[0]) return this.show({ is: "gallery", task: tasks[0], tasks });
    this.goOn();
  }

  noteActivity() {
    this.stopwatch.noteActivity();
    if (!this.task || Date.now() < this.renewAt) return;
    this.renewAt = Date.now() + RENEW_MS.soonest;
    void this.line.call();
  }

  noteTime() {
    this.drafts.noteTime(this.shown, this.stopwatch.seconds);
  }

  enter(state: State) {
    this.state = state;
    this.onChange();
  }

  /** Free the untouched tasks that were fetched ahead, so that others need not wait for their leases. */
  giveBack(which = (_task: Task) => true) {
    const spare = idsOf(this.hand.tasks.filter((task) => which(task) && !this.drafts.has(task)));
    this.hand.drop(spare);
    if (spare.length) this.api.leave({ give_back: spare, want: 0 });
  }

  private askAfresh(stays: boolean) {
    this.choices++;
    if (this.stage) this.giveBack(({ view }) => view.stage !== this.stage);
    this.hand.tasks = [];
    if (!stays) return this.wait();
    void this.line.call();
    this.onChange();
  }

  private handIn(delivery: Delivery) {
    const { state, outbox } = this;
    const assignments = assignmentsIn(delivery);
    this.release();
    this.noteTime();
    if (!idsOf(this.hand.tasks).includes(outbox.refusal?.assignment ?? "")) {
      outbox.refusal = undefined;
    }
    const canReturn = state.is === "working" || assignments.length === this.shown.length;
    outbox.put(delivery, canReturn ? TAKE_BACK_MS : 0);
    this.last = { delivery, state };
    setTimeout(() => this.last?.delivery === delivery && this.wake(), TAKE_BACK_MS);
    if (this.attempt) this.wait();
    else this.withdraw(assignments);
  }

  private wake() {
    this.release();
    void this.line.call();
    this.onChange();
  }

  /** With nothing to go on with, the next task may depend on the last answer, so that goes at once. */
  private wait() {
    this.state = { is: "loading" };
    this.wake();
  }

  private putAside() {
    this.noteTime();
    this.hand.tasks.unshift(...this.shown);
  }

  private openNext(): boolean {
    const tasks = this.hand.next();
    const [task] = tasks;
    if (task) this.show(tasks[1] ? { is: "gallery", task, tasks } : { is: "loading", task });
    return Boolean(task);
  }

  private show(state: State) {
    const tasks = tasksIn(state);
    this.hand.drop(idsOf(tasks));
    this.typical = tasks[0];
    this.stopwatch = new Stopwatch(this.drafts.secondsOn(tasks));
    this.state = state;
    if (state.is === "working" || state.is === "gallery") void this.line.call();
    else void this.openPicture(tasks[0]!);
    this.onChange();
  }

  private async openPicture(task: Task) {
    const picture = await this.hand.picture(task);
    if (this.task?.assignment !== task.assignment || this.state.is === "working") return;
    if (picture) return this.show({ is: "working", task, picture });
    this.enter({ is: "failed", trouble: "no_photo", task });
    this.line.callIn(POLL_MS.wait);
  }

  private async exchange() {
    const { outbox, hand, shown, choices } = this;
    const delivery = outbox.due;
    // A tab that nobody is looking at would take tasks and sit on them.
    if (!delivery && this.state.is === "idle" && document.hidden) return;
    const wanted = hand.wanted(shown.length, this.typical);
    const unsent = outbox.assignments.length - assignmentsIn(delivery).length;
    const wish = {
      // The server counts what it has not heard of yet as still held.
      want: Math.min(wanted + unsent, MOST_TASKS),
      renew: idsOf(shown),
      // A task in hand keeps the worker at its stage, and keeps new images from starting.
      give_back: delivery ? [] : outbox.hopeless.slice(0, MOST_TASKS),
      gallery: hand.inGalleries,
      stage: this.stage,
      making_gold: this.makingGold,
    };
    const reply = await (delivery ? outbox.send(delivery, wish) : this.api.work(wish));
    this.teach(reply);
    if (!reply || choices !== this.choices) return void this.line.call();
    this.receive(reply.tasks);
    if (outbox.due) return void this.line.call();
    if (outbox.assignments.length) this.line.callIn(TAKE_BACK_MS);
    if (this.state.is === "failed" && this.task) return void this.openPicture(this.task);
    if (this.task || this.state.is === "lesson") return;

    this.typical = hand.next()[0];
    if (hand.isForGallery(this.typical) && wanted < GALLERY_SIZE) return void this.line.call();
    if (this.openNext()) return;
    if (reply.idle) this.state = { is: "idle", idle: reply.idle };
    else if (outbox.stuck.length) this.state = { is: "failed", trouble: "fault" };
    this.line.callIn(!reply.idle || reply.idle.reason === "wait" ? POLL_MS.wait : POLL_MS.other);
  }

  private teach(reply?: WorkReply) {
    const { attempt, outbox } = this;
    const onTheWay = outbox.assignments.filter((each) => !outbox.stuck.includes(each));
    if (!attempt || onTheWay.includes(attempt.task.assignment)) return;
    const lesson = reply?.lessons.find((each) => each.assignment === attempt.task.assignment);
    if (lesson) this.state = { is: "lesson", lesson, attempt };
    this.attempt = undefined;
  }

  private receive(held: Task[]) {
    const { state, task, shown, hand } = this;
    const taken = new Set([...this.outbox.assignments, ...idsOf(shown)]);
    const lapsed = this.drafts
      .begun(new Set([...taken, ...idsOf(held)]))
      .filter(({ view }) => !this.stage || view.stage === this.stage);
    const fresh = held.find(({ assignment }) => assignment === task?.assignment);
    // Once a lease has lapsed, a new task may be the same question over again.
    const ahead = task && !fresh ? [] : held.filter(({ assignment }) => !taken.has(assignment));
    hand.tasks = [...lapsed, ...ahead];
    if (task) hand.prepare(shown);
    void prepareCandidates(this.api, [...shown, ...hand.tasks]);
    const left = fresh ? Date.parse(fresh.expires_at) - Date.now() : Infinity;
    this.renewAt = Date.now() + clamp(left / 3, RENEW_MS.soonest, RENEW_MS.latest);
    // A task fetched ahead has yet to show what the answers before it added.
    if (
      state.is === "working" &&
      fresh &&
      JSON.stringify(fresh.view) !== JSON.stringify(task!.view)
    ) {
      this.state = { ...state, task: fresh };
    }
  }

  private afterExchanges() {
    const { trouble } = this.line;
    if (trouble && !this.task && this.state.is !== "lesson") this.state = { is: "failed", trouble };
    this.onChange();
  }
}
