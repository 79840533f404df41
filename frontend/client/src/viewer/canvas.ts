import type { Size } from "../geometry/plane";

/** An empty canvas with one pixel for each of the screen's, and a pen that draws in CSS pixels. */
export function cleared(pen: CanvasRenderingContext2D, screen: Size) {
  const { canvas } = pen;
  const width = Math.max(1, Math.round(screen.width * devicePixelRatio));
  const height = Math.max(1, Math.round(screen.height * devicePixelRatio));
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  pen.setTransform(width / screen.width, 0, 0, height / screen.height, 0, 0);
  pen.clearRect(0, 0, screen.width, screen.height);
  pen.lineJoin = pen.lineCap = "round";
  return pen;
}
