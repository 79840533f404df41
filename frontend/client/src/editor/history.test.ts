import { expect, test } from "vitest";
import { begin, commit, redo, undo } from "./history";

const abc = commit(commit(begin("a"), "b"), "c");

test("undo and redo walk the snapshots and stop at the ends", () => {
  expect(undo(abc).present).toBe("b");
  expect(undo(undo(undo(abc))).present).toBe("a");
  expect(redo(redo(redo(undo(undo(abc)))))).toEqual(abc);
});

test("a change after an undo drops what could be redone", () => {
  expect(commit(undo(abc), "d")).toEqual({ past: ["a", "b"], present: "d", future: [] });
});

test("a gesture that changes nothing is not a step", () => {
  expect(commit(abc, "c")).toBe(abc);
});
