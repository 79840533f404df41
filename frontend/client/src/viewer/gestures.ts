import { distance, type Point } from "../geometry/plane";
import { Scrolling } from "./wheel";

/** A pointer on the screen, in CSS pixels from the viewer's corner. */
export type Contact = { at: Point; isFinger: boolean; isDouble?: boolean };

/** What gestures do. */
export type Controls = {
  hasTool(): boolean;
  use(kind: "down" | "move" | "up" | "remove", contact: Contact): void;
  cancel(): void;
  hover(contact?: Contact): void;
  pan(by: Point): void;
  zoom(factor: number, about: Point): void;
};

const [LEFT, MIDDLE, RIGHT] = [0, 1, 2];
/** A finger reaches the tool only once it has stayed or moved this much, as a second may follow. */
const FINGER_WAIT = { ms: 200, pixels: 8 };
const DOUBLE_TAP_MS = 350;
/** After a pen was last seen, touches are its hand for a moment, and fingers draw nothing for a while. */
const AFTER_PEN_MS = { palm: 500, noDrawing: 30_000 };

// Outlives the viewer, since the pen stays in the hand from task to task.
let penSeenAt = -Infinity;

const between = (a: Point, b: Point): Point => [b[0] - a[0], b[1] - a[1]];
const middle = (a: Point, b: Point): Point => [(a[0] + b[0]) / 2, (a[1] + b[1]) / 2];

/** Sorts mouse, trackpad, pen and touch events into those for the camera and those for the tool. */
export class Gestures {
  private readonly scrolling = new Scrolling();
  private readonly fingers = new Map<number, Point>();
  /** The one pointer that is drawing or panning. Two fingers have none. */
  private held?: { id: number; type: string; at: Point; pans: boolean };
  private waiting?: { contact: Contact; timer: ReturnType<typeof setTimeout> };
  /** The browser counts clicks by the system’s settings. It does not count taps in time. */
  private clicks = 0;
  private liftedAt = -Infinity;
  private isHovering = false;
  private spaceHeld = false;

  constructor(
    private readonly host: HTMLElement,
    private readonly controls: Controls,
    signal: AbortSignal,
  ) {
    const options = { signal, passive: false };
    host.addEventListener("pointerdown", (event) => this.press(event), options);
    host.addEventListener("pointermove", (event) => this.move(event), options);
    host.addEventListener("pointerup", (event) => this.release(event), options);
    host.addEventListener("pointercancel", (event) => this.lose(event), options);
    host.addEventListener("pointerleave", () => this.hover(undefined), options);
    host.addEventListener("wheel", (event) => this.wheel(event), options);
    // Otherwise the browser takes the focus from a field that the press has just opened.
    host.addEventListener("mousedown", (event) => event.preventDefault(), options);
    host.addEventListener("mousedown", (event) => (this.clicks = event.detail), options);
    // Chromium takes a quick stroke for a fling, and then swallows the next tap on a button.
    host.addEventListener("touchmove", (event) => event.preventDefault(), options);
    host.addEventListener("contextmenu", (event) => event.preventDefault(), options);
    addEventListener("keydown", (event) => this.space(event), options);
    addEventListener("keyup", (event) => this.space(event), options);
    addEventListener("blur", () => this.holdSpace(false), options);
    signal.addEventListener("abort", () => clearTimeout(this.waiting?.timer));
  }

  private screenPoint(event: MouseEvent): Point {
    const { left, top } = this.host.getBoundingClientRect();
    return [event.clientX - left, event.clientY - top];
  }

  private contactOf(event: PointerEvent): Contact {
    if (event.pointerType === "pen") penSeenAt = event.timeStamp;
    return { at: this.screenPoint(event), isFinger: event.pointerType === "touch" };
  }

  private press(event: PointerEvent) {
    const contact = this.contactOf(event);
    if (contact.isFinger) {
      const sincePen = event.timeStamp - penSeenAt;
      if (sincePen < AFTER_PEN_MS.palm || (this.held && this.held.type !== "touch")) return;
      this.fingers.set(event.pointerId, contact.at);
      if (this.fingers.size > 1 || sincePen < AFTER_PEN_MS.noDrawing) return this.interrupt();
    } else {
      // Whatever touched the screen before the pen was its hand.
      this.fingers.clear();
      this.interrupt();
    }
    document.querySelector<HTMLElement>(":focus:not(input)")?.blur();
    this.host.setPointerCapture(event.pointerId);
    const pans = event.button === MIDDLE || this.spaceHeld || !this.controls.hasTool();
    this.held = { id: event.pointerId, type: event.pointerType, at: contact.at, pans };
    if (pans) return;
    if (contact.isFinger) {
      this.waiting = { contact, timer: setTimeout(() => this.stopWaiting(), FINGER_WAIT.ms) };
    } else if (event.button === RIGHT || event.altKey) {
      this.controls.use("remove", contact);
    } else if (event.button === LEFT) {
      this.controls.use("down", contact);
    }
  }

  private stopWaiting() {
    if (!this.waiting) return;
    clearTimeout(this.waiting.timer);
    this.controls.use("down", this.waiting.contact);
    this.waiting = undefined;
  }

  private move(event: PointerEvent) {
    const contact = this.contactOf(event);
    const { held, waiting } = this;
    if (this.fingers.has(event.pointerId)) this.moveFinger(event.pointerId, contact.at);
    if (held ? held.id !== event.pointerId : contact.isFinger) return;
    if (waiting && distance(waiting.contact.at, contact.at) < FINGER_WAIT.pixels) return;
    this.hover(contact);
    if (held && (held.pans || this.spaceHeld)) this.controls.pan(between(held.at, contact.at));
    else this.send("move", contact);
    if (held) held.at = contact.at;
  }

  private moveFinger(id: number, to: Point) {
    const from = this.fingers.get(id)!;
    this.fingers.set(id, to);
    if (this.fingers.size !== 2) return;
    const [, other] = [...this.fingers].find(([each]) => each !== id)!;
    this.controls.zoom(
      (distance(to, other) || 1) / (distance(from, other) || 1),
      middle(from, other),
    );
    this.controls.pan(between(middle(from, other), middle(to, other)));
  }

  private release(event: PointerEvent) {
    const contact = this.contactOf(event);
    this.fingers.delete(event.pointerId);
    if (this.held?.id !== event.pointerId) return;
    const isDouble = contact.isFinger
      ? event.timeStamp - this.liftedAt < DOUBLE_TAP_MS
      : this.clicks > 1;
    this.liftedAt = event.timeStamp;
    if (!this.held.pans) this.send("up", { ...(this.waiting?.contact ?? contact), isDouble });
    this.held = undefined;
  }

  private send(kind: "move" | "up", contact: Contact) {
    if (!this.waiting) return this.controls.use(kind, contact);
    this.stopWaiting();
    // The screen renders between the two, as it does between real events.
    queueMicrotask(() => this.controls.use(kind, contact));
  }

  private lose(event: PointerEvent) {
    this.fingers.delete(event.pointerId);
    if (this.held?.id === event.pointerId) this.interrupt();
  }

  private interrupt() {
    if (this.held && !this.held.pans && !this.waiting) this.controls.cancel();
    clearTimeout(this.waiting?.timer);
    this.held = this.waiting = undefined;
  }

  private hover(contact?: Contact) {
    this.isHovering = Boolean(contact);
    this.controls.hover(contact);
  }

  private wheel(event: WheelEvent) {
    event.preventDefault();
    const scroll = this.scrolling.read(event);
    if ("pan" in scroll) this.controls.pan(scroll.pan);
    else this.controls.zoom(scroll.zoom, this.screenPoint(event));
  }

  private space(event: KeyboardEvent) {
    if (event.code !== "Space") return;
    const typing = (event.target as Element).matches("input[type=text], textarea, dialog *");
    // Away from the photo, Space keeps its meaning for the focused button.
    if (this.isHovering && !typing) event.preventDefault();
    this.holdSpace(event.type === "keydown" && !typing);
  }

  private holdSpace(held: boolean) {
    this.spaceHeld = held;
    this.host.toggleAttribute("data-panning", held);
  }
}
