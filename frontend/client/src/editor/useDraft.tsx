import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Slot } from "../session/storage";
import { Action } from "../ui/Action";
import { begin, commit, redo, undo } from "./history";

/** A screen's whole state: plain data with undo, kept in the browser until its answer is saved. */
export function useDraft<Draft>(slot: Slot<unknown>, initial: Draft) {
  const [history, setHistory] = useState(() => begin({ ...initial, ...(slot.read() as Draft) }));
  const opened = useRef(history);
  useLayoutEffect(() => {
    if (history !== opened.current) slot.write(history.present);
  }, [history]);
  return {
    draft: history.present,
    change: (changes: Partial<Draft>) =>
      setHistory((now) => commit(now, { ...now.present, ...changes })),
    /** A change that is no undo step of its own, such as a selection or one more letter. */
    amend: (changes: Partial<Draft>) =>
      setHistory((now) => ({ ...now, present: { ...now.present, ...changes } })),
    undoing: {
      undo: history.past.length ? () => setHistory(undo) : undefined,
      redo: history.future.length ? () => setHistory(redo) : undefined,
    },
  };
}

export function UndoButtons(actions: { undo?: () => void; redo?: () => void }) {
  const shared = (action?: () => void) => ({
    disabled: !action,
    onPress: () => action?.(),
    repeats: true,
  });
  return (
    <>
      <Action keys={["Ctrl+Z"]} {...shared(actions.undo)}>
        Undo
      </Action>
      <Action keys={["Ctrl+Shift+Z", "Ctrl+Y"]} {...shared(actions.redo)}>
        Redo
      </Action>
    </>
  );
}
