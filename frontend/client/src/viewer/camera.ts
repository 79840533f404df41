import { clamp, type Box, type Point, type Size } from "../geometry/plane";

/** screen = image × scale + (x, y), in CSS pixels. */
export type Camera = { scale: number; x: number; y: number };

const LARGEST_SCALE = 48;
/** Framing a tiny object any larger would show a blur with no context. */
const LARGEST_FRAMING_SCALE = 10;
const MARGIN = 16;
/** This much of the photo always stays on screen, so that it cannot be lost. */
const KEPT_IN_VIEW = 64;

export const toScreen = ({ scale, x, y }: Camera, point: Point): Point => [
  point[0] * scale + x,
  point[1] * scale + y,
];

export const toImage = ({ scale, x, y }: Camera, point: Point): Point => [
  (point[0] - x) / scale,
  (point[1] - y) / scale,
];

const scaleToFit = (box: Size, screen: Size, margin = MARGIN) =>
  Math.min((screen.width - 2 * margin) / box.width, (screen.height - 2 * margin) / box.height);

/** Show `box` as large as fits, wasting no screen on what lies beyond the photo. */
export function framing(box: Box, photo: Size, screen: Size, margin = MARGIN): Camera {
  const scale = Math.max(
    Math.min(scaleToFit(box, screen, margin), LARGEST_FRAMING_SCALE),
    scaleToFit(photo, screen, margin),
  );
  const offset = (middle: number, photoLength: number, screenLength: number) => {
    const spare = screenLength - photoLength * scale;
    return spare >= 0
      ? spare / 2
      : clamp(screenLength / 2 - middle * scale, spare - margin, margin);
  };
  return {
    scale,
    x: offset(box.x + box.width / 2, photo.width, screen.width),
    y: offset(box.y + box.height / 2, photo.height, screen.height),
  };
}

export function panned(camera: Camera, [dx, dy]: Point, photo: Size, screen: Size): Camera {
  const { scale } = camera;
  return {
    scale,
    x: clamp(camera.x + dx, KEPT_IN_VIEW - photo.width * scale, screen.width - KEPT_IN_VIEW),
    y: clamp(camera.y + dy, KEPT_IN_VIEW - photo.height * scale, screen.height - KEPT_IN_VIEW),
  };
}

/** Zoom, keeping what is at the screen point `about` in place. */
export function zoomed(camera: Camera, factor: number, about: Point, photo: Size, screen: Size) {
  const scale = clamp(camera.scale * factor, scaleToFit(photo, screen) / 2, LARGEST_SCALE);
  const [x, y] = toImage(camera, about);
  return panned({ scale, x: about[0] - x * scale, y: about[1] - y * scale }, [0, 0], photo, screen);
}
