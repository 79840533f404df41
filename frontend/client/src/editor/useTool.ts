import { useRef, useState } from "preact/hooks";
import { useKeys } from "../ui/keys";
import type { Input } from "../viewer/viewer";
import type { Gesture, Tool } from "./tool";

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
