// The yes or no of stages 5 and 6, where a yes may have to be pointed out.

import { useState } from "preact/hooks";
import { pins } from "../editor/pins";
import { UndoButtons, useDraft } from "../editor/useDraft";
import { useTool } from "../editor/useTool";
import { pointFor } from "../geometry/coco";
import type { Point } from "../geometry/plane";
import { Action } from "../ui/Action";
import { Warning } from "../ui/Warning";
import { layers, target } from "../viewer/paint";
import type { ScreenProps } from "./screen";

type Question = {
  yes: string;
  no: string;
  /** Shown after a yes that points at nothing. */
  prompt: string;
  /** A click beyond this many replaces the oldest. */
  most: number;
  onYes: (points: { x: number; y: number }[]) => void;
  onNo: () => void;
};

/** A click only places a ring, so that a stray one answers nothing. */
export function usePointing(
  { view, picture, slot }: Omit<ScreenProps<"recall" | "negative">, "submit">,
  { yes, no, prompt, most, onYes, onNo }: Question,
) {
  const { draft, change, undoing } = useDraft<{ points: Point[] }>(slot, { points: [] });
  const { shown, onInput } = useTool(pins(picture), draft.points, (next) =>
    change({ points: next.slice(-most) }),
  );
  const [saidYes, setSaidYes] = useState(false);
  const points = view.point_out ? draft.points : [];
  const needsClick = view.point_out && !points.length;

  const answer = (
    <>
      {saidYes && needsClick && <Warning>{prompt}</Warning>}
      <Action
        look={points.length ? "primary" : undefined}
        keys={points.length ? ["Y", "Enter", "Ctrl+Enter"] : ["Y"]}
        onPress={() => (needsClick ? setSaidYes(true) : onYes(points.map(pointFor)))}
      >
        {points.length > 1 ? `Yes, these ${points.length}` : points.length ? "Yes, this one" : yes}
      </Action>
      <Action keys={["N"]} disabled={points.length > 0} onPress={onNo}>
        {no}
      </Action>
    </>
  );
  if (!view.point_out) return { answer };
  return {
    answer,
    onInput,
    paint: layers(...shown.slice(-most).map(target)),
    buttons: <UndoButtons {...undoing} />,
  };
}
