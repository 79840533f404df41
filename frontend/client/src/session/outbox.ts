import { ApiError, type Api } from "../api/client";
import type { WorkReply, WorkRequest } from "../api/types";
import type { Drafts } from "./drafts";
import { Shelf } from "./storage";

export type Delivery = Pick<WorkRequest, "answers" | "skips" | "flags">;
/** No tab sends a delivery before it is due, so until then it can be taken back. */
type Parcel = { delivery: Delivery; due: number };

const [INVALID, UNKNOWN, CONFLICT, TOO_LARGE] = [400, 404, 409, 413];

export const assignmentsIn = ({ answers = [], skips = [], flags = [] }: Delivery = {}) => [
  ...[...answers, ...flags].map(({ assignment }) => assignment),
  ...skips,
];

/** What has been handed in. It waits in the browser's storage until the server acknowledges it. */
export class Outbox {
  readonly parcels: Shelf<Parcel>;
  /** Answers saved since the page opened. */
  saved = 0;
  /** Why the server turned down an answer. */
  refusal?: { assignment: string; message: string };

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

  /** The oldest delivery that may be sent now. */
  get due(): Delivery | undefined {
    return this.all().find(({ due }) => due <= Date.now())?.delivery;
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
  }

  /** For a page that is closing. No reply is awaited, so the next visit sends it all again. */
  sendOff() {
    for (const { delivery, due } of this.all()) {
      if (due <= Date.now()) this.api.leave({ ...delivery, want: 0 });
    }
  }

  /** Gives no reply if the server turns the delivery down for good. */
  async send(delivery: Delivery, wish: WorkRequest): Promise<WorkReply | undefined> {
    try {
      const reply = await this.api.work({ ...wish, ...delivery });
      this.saved += reply.saved.length;
      for (const assignment of assignmentsIn(delivery)) this.drafts.forget(assignment);
      this.remove(delivery);
      return reply;
    } catch (error) {
      const status = error instanceof ApiError ? error.status : 0;
      if (![INVALID, UNKNOWN, CONFLICT, TOO_LARGE].includes(status)) throw error;
      // This throws if it is the whole project that cannot be found, and the answer waits on.
      if (status === UNKNOWN) await this.api.offers();
      this.turnDown(delivery, error as ApiError);
      return undefined;
    }
  }

  private turnDown(delivery: Delivery, { status, message }: ApiError) {
    this.remove(delivery);
    const { answers = [] } = delivery;
    // One bad answer must not cost the rest of a gallery.
    if (answers.length > 1) return answers.forEach((answer) => this.put({ answers: [answer] }));
    const assignment = assignmentsIn(delivery)[0]!;
    this.refusal = {
      assignment,
      message: status === CONFLICT ? "You had already answered that task elsewhere." : message,
    };
    // An answer that can be mended keeps its draft, so the task comes back as it was left.
    if (status === UNKNOWN || status === CONFLICT) this.drafts.forget(assignment);
  }

  private slotOf(delivery: Delivery) {
    return this.parcels.slot(assignmentsIn(delivery)[0]!);
  }

  private all(): Parcel[] {
    const parcels = this.parcels.names().flatMap((name) => this.parcels.slot(name).read() ?? []);
    return parcels.toSorted((a, b) => a.due - b.due);
  }
}
