import { expect, test, vi } from "vitest";
import { Stopwatch } from "./stopwatch";

test("breaks and time in another tab are left out", () => {
  vi.useFakeTimers({ toFake: ["performance"] });
  const stopwatch = new Stopwatch(2);
  const after = (seconds: number) => {
    vi.advanceTimersByTime(seconds * 1000);
    stopwatch.noteActivity();
    return stopwatch.seconds;
  };
  expect(after(20)).toBe(22);
  expect(after(600)).toBe(27);
  stopwatch.stop();
  expect(after(20)).toBe(27);
  expect(after(1)).toBe(28);
  vi.useRealTimers();
});
