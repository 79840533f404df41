import type { Size } from "../geometry/plane";
import { Action } from "../ui/Action";
import { useKeys } from "../ui/keys";
import { closed, type Outline } from "./outline";
import { paintOutline } from "./paintOutline";
import { pen } from "./pen";
import { useTool } from "./useDraft";

/** The polygon editor, for any screen that draws: what to give its `Photo`. */
export function useOutlineEditor(
  outline: Outline,
  photo: Size,
  onChange: (outline: Outline) => void,
) {
  const { open, parts, mode } = outline;
  const whileOpen = (edit: () => Outline) => (open.length ? () => onChange(edit()) : undefined);
  const { shown, gesture, onInput } = useTool(
    pen(photo),
    outline,
    onChange,
    whileOpen(() => ({ ...outline, open: [] })),
  );
  useKeys(
    ["Enter"],
    whileOpen(() => closed(outline, photo)),
  );
  useKeys(
    ["Backspace", "Delete"],
    whileOpen(() => ({ ...outline, open: open.slice(0, -1) })),
    true,
  );

  const buttons = (
    <>
      <Action
        keys={["A"]}
        pressed={mode === "add"}
        onPress={() => onChange({ ...outline, mode: "add" })}
      >
        Add
      </Action>
      <Action
        keys={["X"]}
        pressed={mode === "cut"}
        disabled={!parts.length}
        onPress={() => onChange({ ...outline, mode: "cut" })}
      >
        Cut
      </Action>
    </>
  );
  return { paint: paintOutline(shown, gesture), onInput, buttons };
}
