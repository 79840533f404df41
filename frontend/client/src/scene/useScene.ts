import { useMemo } from "preact/hooks";
import { afterHand, NO_GUIDE, type Guide, type Made } from "../assist/guide";
import type { Outline } from "../editor/outline";
import { useDraft } from "../editor/useDraft";
import type { Slot } from "../session/storage";
import { moved, placed, type Region } from "./regions";

type Draft = Omit<Outline, "parts"> & {
  regions: Region[];
  chosen: number | null;
  /** The editor works on the chosen region. Otherwise it draws a new one. */
  isMending: boolean;
  /** Once it has led to a mask, that is the chosen region. Until then it is for a new one. */
  guide: Guide;
};

const NO_LINE: Omit<Outline, "parts"> = { open: [], mode: "add" };

/** A scene being drawn, with one undo history for outlines, names and order. */
export function useScene(slot: Slot<unknown>, given: Region[], isFixed: boolean) {
  const { draft, change, amend, undoing } = useDraft<Draft>(slot, {
    ...NO_LINE,
    regions: given,
    guide: NO_GUIDE,
    isMending: isFixed,
    chosen: isFixed ? (given[0]?.key ?? null) : null,
  });
  const { regions, chosen, open, mode, guide } = draft;
  const region = regions.find(({ key }) => key === chosen);
  const mended = draft.isMending ? region : undefined;
  const outline = useMemo(
    () => ({ parts: mended?.parts ?? [], open, mode }),
    [mended?.parts, open, mode],
  );
  const edited = (changes: Partial<Region>) =>
    regions.map((each) => (each === region ? { ...each, ...changes } : each));
  const remove = () =>
    change({
      ...NO_LINE,
      regions: regions.filter((each) => each !== region),
      chosen: null,
      guide: NO_GUIDE,
    });

  function added(drawn: Pick<Region, "parts" | "assistance">) {
    // A removed region's key is not used again, as a reviewer's notes go by it.
    const key = Math.max(-1, ...[...given, ...regions].map((each) => each.key)) + 1;
    return { regions: placed(regions, { key, name: "", stuff: false, ...drawn }), chosen: key };
  }

  function draw({ parts, ...line }: Outline) {
    if (mended) {
      if (parts === outline.parts) return change(line);
      const kept = parts.length ? parts : mended.seen;
      if (!kept) return remove();
      const assistance = afterHand(mended.assistance, kept);
      return change({ ...line, regions: edited({ parts: kept, assistance }), guide: NO_GUIDE });
    }
    if (!parts.length) return change({ ...line, chosen: null, guide: NO_GUIDE });
    change({ ...line, ...added({ parts }), isMending: false, guide: NO_GUIDE });
  }

  /** The model's region stays chosen, for more clicks and for its hidden part. */
  function saveGuide(next: Guide, made: Made | undefined, isSameStep: boolean) {
    const save = isSameStep ? amend : change;
    const startsRegion = next.asked && !next.answered?.previous;
    if (!made) save({ guide: next, ...(startsRegion && { ...NO_LINE, chosen: null }) });
    else if (guide.answered?.previous) save({ open: [], regions: edited(made), guide: next });
    else save({ ...NO_LINE, ...added(made), isMending: true, guide: next });
  }

  /** A line that adds goes along, so one begun on the wrong region is not lost. */
  function choose(key: number | null) {
    if (key === mended?.key || (isFixed && key === null)) return;
    const choice = { chosen: key, isMending: true, guide: NO_GUIDE };
    if (mode === "add") amend(choice);
    else (open.length ? change : amend)({ ...NO_LINE, ...choice });
  }

  return {
    regions,
    region,
    mended,
    chosen,
    outline,
    guide,
    undoing,
    draw,
    saveGuide,
    choose,
    remove,
    edit: (changes: Partial<Region>, isSameStep = false) =>
      (isSameStep ? amend : change)({ regions: edited(changes) }),
    move: (key: number, to: number, isSameStep = false) =>
      (isSameStep ? amend : change)({ regions: moved(regions, key, to) }),
  };
}

export type Scene = ReturnType<typeof useScene>;
