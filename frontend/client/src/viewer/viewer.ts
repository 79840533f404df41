import { wholeBox, type Box, type Point, type Size } from "../geometry/plane";
import { Backdrop } from "./backdrop";
import { framing, panned, toImage, zoomed, type Camera } from "./camera";
import { cleared } from "./canvas";
import { display, photoFilter } from "./display";
import { Gestures, type Contact, type Controls } from "./gestures";
import type { Picture } from "./picture";
import { StillLayer } from "./still";

/** The pointer, in image coordinates. `reach` is how near counts as touching, at this zoom. */
export type Pointer = { at: Point; reach: number; isDouble?: boolean };
export type Input = (Pointer & { kind: "down" | "move" | "up" | "remove" }) | { kind: "cancel" };
/** Draws in CSS pixels. `pointer` is given to the live layer only. */
export type Painter = {
  (pen: CanvasRenderingContext2D, camera: Camera, pointer?: Pointer): void;
  /** Painters that together draw the same, so that the work can be spread over frames. */
  parts?: Painter[];
};

const REACH = { fine: 8, touch: 18 };

/**
 * A photo under two layers. The still layer (finished masks) is repainted only when the camera or
 * its content changes, so a gesture costs only the live layer above it.
 */
export class Viewer {
  /** Without a listener, dragging pans. */
  onInput?: (input: Input) => void;

  private readonly backdrop: Backdrop;
  private readonly still = new StillLayer();
  private readonly live = document.createElement("canvas").getContext("2d")!;
  private readonly listening = new AbortController();
  private readonly resizing = new ResizeObserver(() => this.resize());
  private painters: { still?: Painter; live?: Painter } = {};
  private opacity = display().opacity;
  private screen: Size = { width: 0, height: 0 };
  private camera: Camera = { scale: 1, x: 0, y: 0 };
  /** What to keep in view on a resize, until the worker moves the camera. */
  private framed?: Box;
  private contact?: Contact;
  private liveIsStale = true;
  private frameRequest = 0;

  constructor(
    private readonly host: HTMLElement,
    source: CanvasImageSource,
    private readonly photo: Omit<Picture, "source">,
    focus?: Box,
    private readonly margin?: number,
  ) {
    this.backdrop = new Backdrop({ ...photo, source });
    host.append(this.backdrop.element, ...this.still.canvases, this.live.canvas);
    host.ariaBusy = "true";
    this.framed = focus ?? wholeBox(this.photo);
    this.resize();
    this.resizing.observe(host);
    this.watchDensity();
    void new Gestures(host, this.controls, this.listening.signal);
  }

  destroy() {
    this.listening.abort();
    this.resizing.disconnect();
    this.backdrop.destroy();
    cancelAnimationFrame(this.frameRequest);
    this.host.replaceChildren();
  }

  show(still?: Painter, live?: Painter) {
    const { opacity } = display();
    if (still !== this.painters.still || opacity !== this.opacity) this.still.show(still);
    this.painters = { still, live };
    this.opacity = opacity;
    this.backdrop.element.style.filter = photoFilter();
    this.repaint();
  }

  frame(box: Box = wholeBox(this.photo)) {
    this.look(framing(box, this.photo, this.screen, this.margin));
    this.framed = box;
  }

  zoom(factor: number, about: Point = [this.screen.width / 2, this.screen.height / 2]) {
    this.look(zoomed(this.camera, factor, about, this.photo, this.screen));
  }

  pan(by: Point) {
    this.look(panned(this.camera, by, this.photo, this.screen));
  }

  private get controls(): Controls {
    return {
      hasTool: () => Boolean(this.onInput),
      use: (kind, contact) => this.onInput?.({ kind, ...this.locate(contact) }),
      cancel: () => this.onInput?.({ kind: "cancel" }),
      hover: (contact) => {
        this.contact = contact;
        this.repaint();
      },
      pan: (by) => this.pan(by),
      zoom: (factor, about) => this.zoom(factor, about),
    };
  }

  private locate({ at, isFinger, isDouble }: Contact): Pointer {
    const reach = isFinger ? REACH.touch : REACH.fine;
    return { at: toImage(this.camera, at), reach: reach / this.camera.scale, isDouble };
  }

  private look(camera: Camera) {
    this.camera = camera;
    this.framed = undefined;
    // Lets scripts that drive the page turn image coordinates into mouse positions.
    this.host.dataset.camera = JSON.stringify(camera);
    this.backdrop.look(camera, this.screen);
    this.repaint();
  }

  private resize() {
    const { width, height } = this.host.getBoundingClientRect();
    if (width === this.screen.width && height === this.screen.height) return;
    const isFirst = !this.screen.width;
    this.screen = { width, height };
    if (this.framed) this.frame(this.framed);
    else this.pan([0, 0]);
    // Until the next frame, the live layer would be seen stretched.
    if (!isFirst) this.paint();
  }

  /** Moving the window to another monitor changes its density, but not its size. */
  private watchDensity() {
    const onChange = () => {
      this.look({ ...this.camera });
      this.watchDensity();
    };
    const options = { once: true, signal: this.listening.signal };
    matchMedia(`(resolution: ${devicePixelRatio}dppx)`).addEventListener(
      "change",
      onChange,
      options,
    );
  }

  private repaint() {
    this.liveIsStale = true;
    this.requestFrame();
  }

  private requestFrame() {
    this.frameRequest ||= requestAnimationFrame(() => {
      this.frameRequest = 0;
      this.paint();
    });
  }

  private paint() {
    const { camera, screen, contact } = this;
    if (this.liveIsStale) {
      const pen = cleared(this.live, screen);
      this.painters.live?.(pen, camera, contact && this.locate(contact));
      this.liveIsStale = false;
    }
    const isComplete = this.still.paint(camera, screen);
    this.host.ariaBusy = String(!isComplete);
    if (!isComplete) this.requestFrame();
  }
}
