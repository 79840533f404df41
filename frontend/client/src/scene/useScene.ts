import { useMemo } from "preact/hooks";
import type { Outline } from "../editor/outline";
import { useDraft } from "../editor/useDraft";
import type { Slot } from "../session/storage";
import { moved, placed, type Region } from "./regions";

type Draft = Omit<Outline, "parts"> & {
  regions: Region[];
  chosen: number | null;
  /** The editor works on the chosen region. Otherwise it draws a new one. */
  isMending: boolean;
};

const NO_LINE: Omit<Outline, "parts"> = { open: [], mode: "add" };

/** A scene being drawn, with one undo history for outlines, names and order. */
export function useScene(slot: Slot<unknown>, given: Region[], isFixed: boolean) {
  const { draft, change, amend, undoing } = useDraft<Draft>(slot, {
    ...NO_LINE,
    regions: given,
    isMending: isFixed,
    chosen: isFixed ? (given[0]?.key ?? null) : null,
  });
  const { regions, chosen, open, mode } = draft;
  const region = regions.find(({ key }) => key === chosen);
  const mended = draft.isMending ? region : undefined;
  const outline = useMemo(
    () => ({ parts: mended?.parts ?? [], open, mode }),
    [mended?.parts, open, mode],
  );
  const edited = (changes: Partial<Region>) =>
    regions.map((each) => (each === region ? { ...each, ...changes } : each));
  const remove = () =>
    change({ ...NO_LINE, regions: regions.filter((each) => each !== region), chosen: null });

  function draw({ parts, ...line }: Outline) {
    if (mended) {
      if (parts === outline.parts) return change(line);
      const kept = parts.length ? parts : mended.seen;
      return kept ? change({ ...line, regions: edited({ parts: kept }) }) : remove();
    }
    if (!parts.length) return change({ ...line, chosen: null });
    // A removed region's key is not used again, as a reviewer's notes go by it.
    const key = Math.max(-1, ...[...given, ...regions].map((each) => each.key)) + 1;
    const added = { key, name: "", stuff: false, parts };
    change({ ...line, regions: placed(regions, added), chosen: key, isMending: false });
  }

  /** A line that adds goes along, so one begun on the wrong region is not lost. */
  function choose(key: number | null) {
    if (key === mended?.key || (isFixed && key === null)) return;
    if (mode === "add") amend({ chosen: key, isMending: true });
    else (open.length ? change : amend)({ ...NO_LINE, chosen: key, isMending: true });
  }

  return {
    regions,
    region,
    mended,
    chosen,
    outline,
    undoing,
    draw,
    choose,
    remove,
    edit: (changes: Partial<Region>, isSameStep = false) =>
      (isSameStep ? amend : change)({ regions: edited(changes) }),
    move: (key: number, to: number, isSameStep = false) =>
      (isSameStep ? amend : change)({ regions: moved(regions, key, to) }),
  };
}

export type Scene = ReturnType<typeof useScene>;
