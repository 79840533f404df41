import type { Box, Point, Size } from "../geometry/plane";
import { framing, panned, toImage, zoomed, type Camera } from "./camera";

/** The pointer, in image coordinates. `reach` is how near counts as touching, at this zoom. */
export type Pointer = { at: Point; reach: number };
export type Input = (Pointer & { kind: "down" | "move" | "up" | "remove" }) | { kind: "cancel" };
/** Draws in CSS pixels. `pointer` is given to the live layer only. */
export type Painter = (pen: CanvasRenderingContext2D, camera: Camera, pointer?: Pointer) => void;

const REACH = { fine: 8, touch: 18 };
const [LEFT, MIDDLE, RIGHT] = [0, 1, 2];
/** From this zoom on, pixels are drawn as squares. */
const PIXELATED_SCALE = 12;

/**
 * A photo under two canvases. The still layer (the photo and finished masks) is repainted only when
 * the camera or its content changes, so a gesture costs only the live layer above it.
 */
export class Viewer {
  /** Without a listener, dragging pans. */
  onInput?: (input: Input) => void;

  private readonly still = document.createElement("canvas");
  private readonly live = document.createElement("canvas");
  private readonly listening = new AbortController();
  private readonly resizing = new ResizeObserver(() => this.resize());
  private painters: { still?: Painter; live?: Painter } = {};
  private screen: Size = { width: 0, height: 0 };
  private camera: Camera = { scale: 1, x: 0, y: 0 };
  /** What to keep in view on a resize, until the worker moves the camera. */
  private framed?: Box;
  private pointer?: Pointer;
  private panningFrom?: Point;
  private spaceHeld = false;
  private stillIsStale = true;
  private frameRequest = 0;

  constructor(
    private readonly host: HTMLElement,
    private readonly picture: CanvasImageSource,
    private readonly photo: Size,
    focus?: Box,
  ) {
    host.append(this.still, this.live);
    this.framed = focus ?? { x: 0, y: 0, ...photo };
    this.resize();
    this.resizing.observe(host);
    const options = { signal: this.listening.signal, passive: false };
    host.addEventListener("pointerdown", (event) => this.press(event), options);
    host.addEventListener("pointermove", (event) => this.move(event), options);
    host.addEventListener("pointerup", (event) => this.release(event), options);
    host.addEventListener("pointercancel", () => this.interrupt(), options);
    host.addEventListener("pointerleave", () => this.point(undefined), options);
    host.addEventListener("wheel", (event) => this.wheel(event), options);
    // Otherwise the browser takes the focus from a field that the press has just opened.
    host.addEventListener("mousedown", (event) => event.preventDefault(), options);
    host.addEventListener("contextmenu", (event) => event.preventDefault(), options);
    addEventListener("keydown", (event) => this.space(event), options);
    addEventListener("keyup", (event) => this.space(event), options);
    addEventListener("blur", () => this.holdSpace(false), options);
  }

  destroy() {
    this.listening.abort();
    this.resizing.disconnect();
    cancelAnimationFrame(this.frameRequest);
    this.host.replaceChildren();
  }

  show(still?: Painter, live?: Painter) {
    this.stillIsStale ||= still !== this.painters.still;
    this.painters = { still, live };
    this.requestPaint();
  }

  frame(box: Box = { x: 0, y: 0, ...this.photo }) {
    this.look(framing(box, this.photo, this.screen));
    this.framed = box;
  }

  zoom(factor: number, about: Point = [this.screen.width / 2, this.screen.height / 2]) {
    this.look(zoomed(this.camera, factor, about, this.photo, this.screen));
  }

  pan(by: Point) {
    this.look(panned(this.camera, by, this.photo, this.screen));
  }

  private look(camera: Camera) {
    this.camera = camera;
    this.framed = undefined;
    // Lets scripts that drive the page turn image coordinates into mouse positions.
    this.host.dataset.camera = JSON.stringify(camera);
    this.stillIsStale = true;
    this.requestPaint();
  }

  private resize() {
    this.screen = { width: this.host.clientWidth, height: this.host.clientHeight };
    for (const canvas of [this.still, this.live]) {
      canvas.width = Math.round(this.screen.width * devicePixelRatio);
      canvas.height = Math.round(this.screen.height * devicePixelRatio);
    }
    if (this.framed) this.frame(this.framed);
    else this.pan([0, 0]);
    this.paint(); // Resizing blanks a canvas, which would flicker until the next frame.
  }

  private screenPoint(event: MouseEvent): Point {
    const { left, top } = this.host.getBoundingClientRect();
    return [event.clientX - left, event.clientY - top];
  }

  private locate(event: PointerEvent): Pointer {
    const reach = event.pointerType === "touch" ? REACH.touch : REACH.fine;
    return { at: toImage(this.camera, this.screenPoint(event)), reach: reach / this.camera.scale };
  }

  private point(pointer?: Pointer) {
    this.pointer = pointer;
    this.requestPaint();
  }

  private press(event: PointerEvent) {
    if (!event.isPrimary) return this.interrupt();
    document.querySelector<HTMLElement>(":focus:not(input)")?.blur();
    this.host.setPointerCapture(event.pointerId);
    if (event.button === MIDDLE || this.spaceHeld || !this.onInput) {
      this.panningFrom = this.screenPoint(event);
    } else if (event.button === RIGHT || event.altKey) {
      this.onInput({ kind: "remove", ...this.locate(event) });
    } else if (event.button === LEFT) {
      this.onInput({ kind: "down", ...this.locate(event) });
    }
  }

  private move(event: PointerEvent) {
    if (!event.isPrimary) return;
    if (this.panningFrom) {
      const to = this.screenPoint(event);
      this.pan([to[0] - this.panningFrom[0], to[1] - this.panningFrom[1]]);
      this.panningFrom = to;
    } else {
      this.onInput?.({ kind: "move", ...this.locate(event) });
    }
    this.point(this.locate(event));
  }

  private release(event: PointerEvent) {
    if (this.panningFrom) this.panningFrom = undefined;
    else if (event.isPrimary) this.onInput?.({ kind: "up", ...this.locate(event) });
  }

  private interrupt() {
    this.panningFrom = undefined;
    this.onInput?.({ kind: "cancel" });
  }

  private wheel(event: WheelEvent) {
    event.preventDefault();
    // A trackpad's pinch arrives as a wheel with Ctrl held, in much smaller steps.
    const speed = event.ctrlKey && Math.abs(event.deltaY) < 50 ? 0.01 : 0.002;
    this.zoom(Math.exp(-event.deltaY * speed), this.screenPoint(event));
  }

  private space(event: KeyboardEvent) {
    if (event.code !== "Space") return;
    const typing = (event.target as Element).matches("input[type=text], textarea, dialog *");
    // Away from the photo, Space keeps its meaning for the focused button.
    if (this.pointer && !typing) event.preventDefault();
    this.holdSpace(event.type === "keydown" && !typing);
  }

  private holdSpace(held: boolean) {
    this.spaceHeld = held;
    this.host.toggleAttribute("data-panning", held);
  }

  private requestPaint() {
    this.frameRequest ||= requestAnimationFrame(() => {
      this.frameRequest = 0;
      this.paint();
    });
  }

  private paint() {
    if (this.stillIsStale) {
      const pen = this.cleared(this.still);
      const { scale, x, y } = this.camera;
      pen.imageSmoothingEnabled = scale < PIXELATED_SCALE;
      pen.imageSmoothingQuality = "medium";
      pen.drawImage(this.picture, x, y, this.photo.width * scale, this.photo.height * scale);
      this.painters.still?.(pen, this.camera);
      this.stillIsStale = false;
    }
    const pen = this.cleared(this.live);
    this.painters.live?.(pen, this.camera, this.pointer);
  }

  private cleared(canvas: HTMLCanvasElement) {
    const pen = canvas.getContext("2d")!;
    pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    pen.clearRect(0, 0, this.screen.width, this.screen.height);
    pen.lineJoin = pen.lineCap = "round";
    return pen;
  }
}
