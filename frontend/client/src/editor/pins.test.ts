import { expect, test } from "vitest";
import { pins } from "./pins";
import { Hand } from "./testing";

const withOnePin = () => new Hand(pins({ width: 640, height: 480 }), [[100, 100]]);

test("a click adds a point, but not beside the photo", () => {
  expect(withOnePin().click([200, 50], [700, 50]).draft).toEqual([
    [100, 100],
    [200, 50],
  ]);
});

test("a click on a point removes it", () => {
  expect(withOnePin().click([103, 98]).draft).toEqual([]);
});

test("a drag moves a point and keeps it on the photo, in one undo step", () => {
  const hand = withOnePin().drag([100, 100], [50, 120], [-20, 130]);
  expect(hand.draft).toEqual([[0, 130]]);
  expect(hand.history.past).toHaveLength(1);
});
