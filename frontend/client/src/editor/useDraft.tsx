import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Slot } from "../session/storage";
import { Action } from "../ui/Action";
import { useKeys } from "../ui/keys";
import type { Input } from "../viewer/viewer";
import { begin, commit, redo, undo } from "./history";
import type { Gesture, Tool } from "./tool";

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

/** Run a tool on a value from the draft. Esc rolls back the gesture, or else calls `onEscape`. */
export function useTool<Value, G extends Gesture<Value>>(
  tool: Tool<Value, G>,
  value: Value,
  onCommit: (value: Value) => void,
  onEscape?: () => void,
) {
  const [active, setActive] = useState<{ gesture?: G; startedOn: Value }>();
  // An undo in mid-gesture changes the value under it, which ends the gesture.
  const gesture = active?.startedOn === value ? active.gesture : undefined;
  const latest = useRef(gesture);
  latest.current = gesture;

  function onInput(input: Input) {
    const step = tool(value, latest.current, input);
    if (step.gesture !== latest.current) setActive({ gesture: step.gesture, startedOn: value });
    latest.current = step.gesture;
    if (step.commit && step.commit !== value) onCommit(step.commit);
  }
  useKeys(["Escape"], gesture ? () => onInput({ kind: "cancel" }) : onEscape);
  return { shown: gesture?.preview ?? value, gesture, onInput };
}
