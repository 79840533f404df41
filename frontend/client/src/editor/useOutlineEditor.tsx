import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Assist } from "../assist/useAssist";
import { indexBorders } from "../geometry/borders";
import { check, MAX_VERTICES, type Limits, type Verdict } from "../geometry/check";
import { useKeys } from "../ui/keys";
import { COLOURS, layers, withHoles } from "../viewer/paint";
import type { Input, Pointer } from "../viewer/viewer";
import { canFinish, finished, type Outline, type Setting } from "./outline";
import { paintOutline } from "./paintOutline";
import { pen, removedAt } from "./pen";
import { Tools, type Aids } from "./Tools";
import { useTool } from "./useTool";

type Options = Limits & {
  /** Flat rings to snap to. They are indexed again whenever this is another array. */
  neighbours: number[][];
  assist?: Assist;
  disabled?: boolean;
};

/** A worker's choice lasts from task to task. */
let chosenAids: Aids = { snaps: true, follows: true };

function useShiftHeld() {
  const [held, setHeld] = useState(false);
  useLayoutEffect(() => {
    const listening = new AbortController();
    for (const type of ["keydown", "keyup", "pointermove"] as const) {
      addEventListener(type, (event) => setHeld(event.shiftKey), { signal: listening.signal });
    }
    return () => listening.abort();
  }, []);
  return held;
}

export function warningOf({ refusal, change }: Verdict, { smallest }: Limits) {
  const warnings = {
    no_pixel: "The outline covers no pixel of the photo.",
    too_small: `This is under ${smallest} pixels across. Answer “Too small” instead.`,
    too_many_points: `The outline has over ${MAX_VERTICES.toLocaleString("en")} points. Erase some.`,
    too_long: "The outline is too long to save. Redraw it with fewer turns.",
    repaired: "The outline crosses or overlaps itself. Only the shaded area will be saved.",
    clipped: "The outline leaves the photo. Only the shaded area will be saved.",
  };
  const fault = refusal ?? change;
  return fault && warnings[fault];
}

/** The polygon editor, for any screen that draws. Put `tools` before the screen's `Photo`. */
export function useOutlineEditor(
  outline: Outline,
  onChange: (outline: Outline) => void,
  { neighbours, assist, disabled, ...limits }: Options,
) {
  const { open, parts, mode } = outline;
  const [aids, setAids] = useState(chosenAids);
  const borders = useMemo(() => indexBorders(neighbours), [neighbours]);
  const snaps = !useShiftHeld() && aids.snaps;
  const setting: Setting = { ...limits, follows: aids.follows, ...(snaps && { borders }) };
  const verdict = useMemo(() => check(parts, limits), [parts, limits.smallest]);
  const [refused, setRefused] = useState<{ outline: Outline; verdict: Verdict }>();
  const hovering = useRef<Pointer>();

  const stepBack = () =>
    onChange(open.length ? { ...outline, open: [] } : { ...outline, mode: "add" });
  const isResting = disabled || assist?.isAiming;
  const canStepBack = !isResting && (open.length > 0 || mode !== "add");
  const tool = useTool(pen(setting), outline, onChange, canStepBack ? stepBack : undefined);

  function removeHovered() {
    const next = hovering.current ? removedAt(outline, hovering.current) : outline;
    if (next !== outline) onChange(next);
  }
  useKeys(["Delete", "Backspace"], isResting || open.length ? undefined : removeHovered);

  /** The parts to send, with any open line finished. If the server would refuse them, warn instead. */
  function result() {
    const final = check(finished(outline, setting).parts, limits);
    if (!final.refusal) return final.parts;
    setRefused({ outline, verdict: final });
    return undefined;
  }

  function onInput(input: Input) {
    if (assist?.isAiming) return assist.onInput(input);
    if (input.kind === "down") assist?.giveWay();
    tool.onInput(input);
  }

  const paintDrawing = assist?.isAiming
    ? withHoles(parts.flat(), { colour: COLOURS.own, width: 1.5 })
    : paintOutline(tool.shown, setting, verdict, tool.gesture);
  const told = refused?.outline === outline ? refused.verdict : parts.length > 0 && verdict;
  return {
    result,
    isEmpty: !parts.length && !canFinish(outline),
    warning: told ? warningOf(told, limits) : undefined,
    onInput,
    paint: layers(paintDrawing, assist?.paint, (_pen, _camera, at) => {
      hovering.current = at;
    }),
    tools: (
      <Tools
        outline={outline}
        onChange={onChange}
        onFinish={() => onChange(finished(outline, setting))}
        aids={neighbours.length ? aids : undefined}
        onAids={(next) => setAids((chosenAids = next))}
        assist={assist}
        disabled={disabled}
      />
    ),
  };
}
