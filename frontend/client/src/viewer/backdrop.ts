import { clamp, wholeBox, type Box, type Size } from "../geometry/plane";
import { toImage, toScreen, type Camera } from "./camera";
import { loadPiece, sizeFor, type Picture } from "./picture";

/** From this zoom on, pixels are drawn as squares. */
const PIXELATED_SCALE = 12;
const REST_MS = 120;
const RETRY_MS = 3_000;
/** Detail reaches this share of the screen beyond its edges, so a small pan needs no more. */
const MARGIN = 0.15;
/** Pieces start on the borders of JPEG blocks, where compressing them again changes least. */
const GRID = 16;
/** A copy may be enlarged this much before detail is worth fetching. */
const TOLERATED_BLUR = 1.1;

/** Part of the photo. `density` is the canvas's pixels for each of the photo's. */
type Piece = { canvas: HTMLCanvasElement; box: Box; density: number };

function pieceOf(source: CanvasImageSource, box: Box): Piece {
  const canvas = document.createElement("canvas");
  const { width, height } = source as Size;
  Object.assign(canvas, { width, height });
  canvas.getContext("2d", { alpha: false })!.drawImage(source, 0, 0);
  return { canvas, box, density: width / box.width };
}

const covers = (outer: Box, inner: Box) =>
  outer.x <= inner.x &&
  outer.y <= inner.y &&
  outer.x + outer.width >= inner.x + inner.width &&
  outer.y + outer.height >= inner.y + inner.height;

/**
 * The photo: a whole copy and, once the camera rests, a sharper piece of what is in view. Both are
 * drawn once and then only moved, which is the compositor's work.
 */
export class Backdrop {
  readonly element = document.createElement("div");

  private readonly whole: Piece;
  private detail?: Piece;
  private timer?: ReturnType<typeof setTimeout>;
  private fetching?: AbortController;
  private view!: { camera: Camera; screen: Size };

  constructor(private readonly picture: Picture) {
    this.whole = pieceOf(picture.source, wholeBox(picture));
    this.element.className = "backdrop";
    this.element.append(this.whole.canvas);
  }

  destroy() {
    clearTimeout(this.timer);
    this.fetching?.abort();
  }

  look(camera: Camera, screen: Size) {
    this.view = { camera, screen };
    this.place();
    this.sharpenIn(REST_MS);
  }

  private place() {
    const { camera } = this.view;
    for (const { canvas, box, density } of this.detail ? [this.whole, this.detail] : [this.whole]) {
      const [x, y] = toScreen(camera, [box.x, box.y]);
      const across = (camera.scale * box.width) / canvas.width;
      const down = (camera.scale * box.height) / canvas.height;
      canvas.style.transform = `matrix(${across}, 0, 0, ${down}, ${x}, ${y})`;
      canvas.style.imageRendering =
        density === 1 && camera.scale >= PIXELATED_SCALE ? "pixelated" : "auto";
    }
    // Much reduced, it would shimmer.
    if (this.detail) this.detail.canvas.hidden = this.detail.density > 3 * this.densityWanted();
  }

  private densityWanted() {
    return Math.min(1, this.view.camera.scale * devicePixelRatio);
  }

  private isSharp({ density }: Piece) {
    const wanted = this.densityWanted();
    return density >= (wanted === 1 ? 1 : wanted / TOLERATED_BLUR);
  }

  private inView(margin: number): Box {
    const { camera, screen } = this.view;
    const corner = (share: number, round: (value: number) => number) => {
      const [x, y] = toImage(camera, [screen.width * share, screen.height * share]);
      return {
        x: clamp(round(x / GRID) * GRID, 0, this.picture.width),
        y: clamp(round(y / GRID) * GRID, 0, this.picture.height),
      };
    };
    const [from, to] = [corner(-margin, Math.floor), corner(1 + margin, Math.ceil)];
    return { ...from, width: to.x - from.x, height: to.y - from.y };
  }

  private sharpenIn(delay: number) {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.sharpen(), delay);
  }

  /** One piece at a time, so that the server cuts a large photo into tiles only once. */
  private async sharpen() {
    const { whole, detail, picture } = this;
    if (this.fetching || !picture.url) return;
    const isDone =
      this.isSharp(whole) ||
      (detail &&
        !detail.canvas.hidden &&
        this.isSharp(detail) &&
        covers(detail.box, this.inView(0)));
    this.element.ariaBusy = String(!isDone);
    if (isDone) return;
    const box = this.inView(MARGIN);
    const size = sizeFor(Math.max(box.width, box.height) * this.densityWanted());
    const { view } = this;
    const { signal } = (this.fetching = new AbortController());
    const source = await loadPiece(picture.url, box, size, signal).catch(() => undefined);
    this.fetching = undefined;
    if (signal.aborted) return;
    if (!source) return this.sharpenIn(RETRY_MS);
    detail?.canvas.remove();
    this.detail = pieceOf(source, box);
    source.close();
    this.element.append(this.detail.canvas);
    this.place();
    this.element.ariaBusy = "false";
    if (this.view !== view) this.sharpenIn(REST_MS);
  }
}
