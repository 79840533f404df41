import type { ComponentChildren } from "preact";
import { keyLabel, useKeys } from "./keys";

type Props = {
  /** The first shortcut is shown on the button. */
  keys?: string[];
  onPress: () => void;
  look?: "primary" | "quiet" | "choice";
  disabled?: boolean;
  pressed?: boolean;
  repeats?: boolean;
  /** For a button that shows no words. */
  label?: string;
  children?: ComponentChildren;
};

/** A button that owns its shortcut, so what is shown and what works cannot drift apart. */
export function Action({
  keys = [],
  onPress,
  look,
  disabled,
  pressed,
  repeats,
  label,
  children,
}: Props) {
  useKeys(keys, disabled ? undefined : onPress, repeats);
  return (
    <button
      type="button"
      class={look}
      disabled={disabled}
      aria-pressed={pressed}
      aria-label={label}
      title={label}
      aria-keyshortcuts={keys[0]?.replace("Ctrl", "Control")}
      // A click takes no focus, or Enter and Space would press the button again.
      onMouseDown={(event) => event.preventDefault()}
      // The second half of a double click would answer the next task unseen.
      onClick={(event) => (event.detail < 2 || repeats || pressed !== undefined) && onPress()}
    >
      {children && <span>{children}</span>}
      {keys[0] && <kbd aria-hidden="true">{keyLabel(keys[0])}</kbd>}
    </button>
  );
}
