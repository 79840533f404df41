import { expect, test } from "vitest";
import { framing, panned, toImage, toScreen, zoomed } from "./camera";

const photo = { width: 4000, height: 3000 };
const screen = { width: 900, height: 600 };
const fitted = framing({ x: 0, y: 0, ...photo }, photo, screen);

test("zooming keeps the point under the pointer in place", () => {
  const [x, y] = toScreen(
    zoomed(fitted, 3, [200, 450], photo, screen),
    toImage(fitted, [200, 450]),
  );
  expect(x).toBeCloseTo(200);
  expect(y).toBeCloseTo(450);
});

test("an object in a corner is framed without showing what lies beyond the photo", () => {
  const camera = framing({ x: -100, y: -100, width: 400, height: 400 }, photo, screen);
  expect(camera.scale).toBeGreaterThan(1);
  expect(toScreen(camera, [0, 0])).toEqual([16, 16]);
});

test("the photo cannot be panned out of sight", () => {
  expect(panned(fitted, [9999, 0], photo, screen).x).toBeLessThan(screen.width);
});
