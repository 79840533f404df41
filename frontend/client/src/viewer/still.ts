import type { Size } from "../geometry/plane";
import type { Camera } from "./camera";
import { cleared } from "./canvas";
import type { Painter } from "./viewer";

/** Painting time in one frame. It is longer at first, when there is nothing to move yet. */
const BUDGET_MS = { opening: 24, resting: 8, moving: 3 };
const PAINTERS_BETWEEN_CHECKS = 4;

type Sheet = { pen: CanvasRenderingContext2D; camera?: Camera; screen?: Size };

const newSheet = (): Sheet => ({
  pen: document.createElement("canvas").getContext("2d", { willReadFrequently: true })!,
});

const partsOf = (painter: Painter): Painter[] => painter.parts?.flatMap(partsOf) ?? [painter];

/**
 * Finished masks. A few are repainted in every frame. Hundreds are painted over several frames on a
 * hidden canvas, while the last complete one is moved with the camera.
 */
export class StillLayer {
  private shown = newSheet();
  private spare = newSheet();
  private parts: Painter[] = [];
  private isStale = true;
  private lastCamera?: Camera;
  private job?: { sheet: Sheet; next: number };

  get canvases() {
    return [this.shown.pen.canvas, this.spare.pen.canvas];
  }

  show(painter?: Painter) {
    this.parts = painter ? partsOf(painter) : [];
    this.isStale = true;
    this.job = undefined;
  }

  /** Do one frame's work. Returns whether what is shown is complete and sharp. */
  paint(camera: Camera, screen: Size): boolean {
    const isCurrent = () => !this.job && !this.isStale && this.shown.camera === camera;
    if (!this.job && !isCurrent()) {
      // The first time, masks are seen as they come.
      const sheet = Object.assign(this.shown.camera ? this.spare : this.shown, { camera, screen });
      cleared(sheet.pen, screen);
      this.job = { sheet, next: 0 };
      this.isStale = false;
    }
    this.advance(camera === this.lastCamera ? BUDGET_MS.resting : BUDGET_MS.moving);
    this.lastCamera = camera;
    this.place(camera);
    return isCurrent();
  }

  private advance(budget: number) {
    const { job, parts } = this;
    if (!job) return;
    const { pen, camera } = job.sheet;
    const until = performance.now() + (job.sheet === this.shown ? BUDGET_MS.opening : budget);
    while (job.next < parts.length) {
      parts[job.next++]!(pen, camera!);
      if (job.next % PAINTERS_BETWEEN_CHECKS || job.next === parts.length) continue;
      // A canvas puts off its work until it is read, which would hide the cost from the clock.
      pen.getImageData(0, 0, 1, 1);
      if (performance.now() > until) return;
    }
    if (job.sheet === this.spare) [this.shown, this.spare] = [this.spare, this.shown];
    this.job = undefined;
  }

  private place({ scale, x, y }: Camera) {
    const { pen, camera, screen } = this.shown;
    const zoom = scale / camera!.scale;
    Object.assign(pen.canvas.style, {
      visibility: "visible",
      width: `${screen!.width}px`,
      height: `${screen!.height}px`,
      transform: `matrix(${zoom}, 0, 0, ${zoom}, ${x - camera!.x * zoom}, ${y - camera!.y * zoom})`,
    });
    this.spare.pen.canvas.style.visibility = "hidden";
  }
}
