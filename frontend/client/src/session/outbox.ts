import { ApiError, type Api } from "../api/client";
import type { WorkReply, WorkRequest } from "../api/types";
import type { Drafts } from "./drafts";
import { Shelf } from "./storage";

export type Delivery = Pick<WorkRequest, "answers" | "skips" | "flags">;
/** No tab sends a delivery before it is due, so until then it can be taken back. */
type Parcel = { delivery: Delivery; due: number };

const [INVALID, UNKNOWN, CONFLICT, TOO_LARGE, FAULT] = [400, 404, 409, 413, 500];
const PAUSE_MS = { first: 2_000, hopeless: 16_000, longest: 60_000 };

export const assignmentsIn = ({ answers = [], skips = [], flags = [] }: Delivery = {}) => [
  ...[...answers, ...flags].map(({ assignment }) => assignment),
  ...skips,
];

const nameOf = (delivery: Delivery) => assignmentsIn(delivery)[0]!;

/** What has been handed in. It waits in the browser's storage until the server acknowledges it. */
export class Outbox {
  readonly parcels: Shelf<Parcel>;
  /** Answers saved since the page opened. */
  saved = 0;
  /** Why the server turned down an answer. */
  refusal?: { assignment: string; message: string };
  /** Deliveries that the server has failed on, by their first assignment. Later ones go past them. */
  private readonly setAside = new Map<string, { pauseMs: number; until: number }>();

  constructor(
    prefix: string,
    private readonly api: Api,
    private readonly drafts: Drafts,
  ) {
    this.parcels = new Shelf(`${prefix}outbox:`);
  }

  get assignments(): string[] {
    return this.all().flatMap(({ delivery }) => assignmentsIn(delivery));
  }

  /** The assignments that the server keeps failing on. */
  get stuck(): string[] {
    return this.assignments.filter((assignment) => this.setAside.has(assignment));
  }

  /** Those that have failed again and again. They are still sent, as a late answer is welcome. */
  get hopeless(): string[] {
    return this.stuck.filter((each) => this.setAside.get(each)!.pauseMs >= PAUSE_MS.hopeless);
  }

  /** The oldest delivery that may be sent now. */
  get due(): Delivery | undefined {
    const isDue = ({ delivery, due }: Parcel) =>
      Math.max(due, this.setAside.get(nameOf(delivery))?.until ?? 0) <= Date.now();
    return this.all().find(isDue)?.delivery;
  }

  put(delivery: Delivery, holdMs = 0) {
    this.slotOf(delivery).write({ delivery, due: Date.now() + holdMs });
  }

  isHeld(delivery: Delivery): boolean {
    return (this.slotOf(delivery).read()?.due ?? 0) > Date.now();
  }

  release(delivery: Delivery) {
    if (this.isHeld(delivery)) this.put(delivery);
  }

  remove(delivery: Delivery) {
    this.slotOf(delivery).clear();
    this.setAside.delete(nameOf(delivery));
  }

  endPauses() {
    for (const pause of this.setAside.values()) pause.until = 0;
  }

  /** For a page that is closing. No reply is awaited, so the next visit sends it all again. */
  sendOff() {
    for (const { delivery, due } of this.all()) {
      if (due <= Date.now()) this.api.leave({ ...delivery, want: 0 });
    }
  }

  /** Gives no reply if the server turns the delivery down for good, or fails on it. */
  async send(delivery: Delivery, wish: WorkRequest): Promise<WorkReply | undefined> {
    try {
      const reply = await this.api.work({ ...wish, ...delivery });
      this.saved += reply.saved.length;
      for (const assignment of assignmentsIn(delivery)) this.drafts.forget(assignment);
      this.remove(delivery);
      return reply;
    } catch (error) {
      const status = error instanceof ApiError ? error.status : 0;
      if (![INVALID, UNKNOWN, CONFLICT, TOO_LARGE, FAULT].includes(status)) throw error;
      // This throws if it is the whole project that cannot be found, and the answer waits on.
      if (status === UNKNOWN) await this.api.offers();
      const { answers = [] } = delivery;
      // One bad answer must not cost the rest of a gallery. The first takes over its slot.
      if (answers.length > 1) answers.forEach((one) => this.put({ answers: [one] }));
      else if (status === FAULT) this.postpone(delivery);
      else this.turnDown(delivery, error as ApiError);
      return undefined;
    }
  }

  private postpone(delivery: Delivery) {
    const last = this.setAside.get(nameOf(delivery));
    const pauseMs = last ? Math.min(2 * last.pauseMs, PAUSE_MS.longest) : PAUSE_MS.first;
    this.setAside.set(nameOf(delivery), { pauseMs, until: Date.now() + pauseMs });
  }

  private turnDown(delivery: Delivery, { status, message }: ApiError) {
    this.remove(delivery);
    const assignment = nameOf(delivery);
    this.refusal = {
      assignment,
      message: status === CONFLICT ? "You had already answered that task elsewhere." : message,
    };
    // An answer that can be mended keeps its draft, so the task comes back as it was left.
    if (status === UNKNOWN || status === CONFLICT) this.drafts.forget(assignment);
  }

  private slotOf(delivery: Delivery) {
    return this.parcels.slot(nameOf(delivery));
  }

  private all(): Parcel[] {
    const parcels = this.parcels.names().flatMap((name) => this.parcels.slot(name).read() ?? []);
    return parcels.toSorted((a, b) => a.due - b.due);
  }
}
