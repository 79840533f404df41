import { expect, test } from "vitest";
import { boxRing, contains } from "../geometry/plane";
import { areaOf } from "../geometry/rings";
import { layersOf, middleOf, placed, type Region } from "./regions";

const PHOTO = { width: 100, height: 100 };
const square = (key: number, x: number, y: number, side: number): Region => ({
  key,
  name: "",
  stuff: false,
  parts: [[boxRing({ x, y, width: side, height: side })]],
});
const keysOf = (regions: Region[]) => regions.map(({ key }) => key);

test("nearer regions hide further ones, and what is past the border does not count", () => {
  const { layers, coverage } = layersOf([square(0, 0, 0, 10), square(1, -20, -20, 40)], PHOTO);
  expect(layers.map(({ visible }) => areaOf(visible))).toEqual([100, 300]);
  expect(layers.map(({ hiddenShare }) => hiddenShare)).toEqual([0, 0.25]);
  expect(coverage).toBeCloseTo(0.04);
});

test("what lies outside an accepted visible mask is hidden", () => {
  const region = { ...square(0, 0, 0, 20), seen: square(0, 0, 0, 10).parts };
  expect(layersOf([region], PHOTO).layers[0]!.hiddenShare).toBe(0.75);
});

test("a new region goes behind smaller ones that it overlaps, whatever else is listed", () => {
  const [apart, small, large] = [square(0, 60, 60, 40), square(1, 0, 0, 5), square(2, 0, 0, 50)];
  expect(keysOf(placed([apart, small, large], square(3, 0, 0, 20)))).toEqual([0, 1, 3, 2]);
});

test("a name lands on its region, not in its hole", () => {
  const rings = [square(0, 0, 0, 100), square(1, 20, 20, 60)].flatMap(({ parts }) => parts[0]!);
  expect(contains(rings, middleOf([rings])!)).toBe(true);
  expect(middleOf([])).toBeUndefined();
});
