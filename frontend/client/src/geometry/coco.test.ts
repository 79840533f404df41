import { expect, test } from "vitest";
import { borderOf, ringsFrom } from "./coco";
import { contains } from "./plane";

const bridged = ringsFrom([[0, 0, 3, 3, 3, 6, 6, 6, 6, 3, 3, 3, 0, 0, 9, 0, 9, 9, 0, 9]]);

test("the bridge to a hole is no part of the border", () => {
  const border = borderOf(bridged[0]!);
  expect(border).toHaveLength(8);
  expect(border.every(([from, to]) => from[0] === to[0] || from[1] === to[1])).toBe(true);
});

test("a bridged hole is outside its mask", () => {
  expect(contains(bridged, [5, 4])).toBe(false);
  expect(contains(bridged, [1, 2])).toBe(true);
});
