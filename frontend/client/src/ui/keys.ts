import { useLayoutEffect } from "preact/hooks";

const IS_APPLE = /Mac|iPhone|iPad/.test(navigator.userAgent);
const SHOWN_AS: Record<string, string> = { Escape: "Esc", ...(IS_APPLE && { Ctrl: "⌘" }) };

export const keyLabel = (shortcut: string) =>
  shortcut.replace(/\w+/g, (key) => SHOWN_AS[key] ?? key);

/** Such as "Ctrl+Shift+Z", "Enter" or "?". Letters and digits work on any keyboard layout. */
function shortcutOf(event: KeyboardEvent): string {
  const printed = /^(Key|Digit)(.)$/.exec(event.code);
  const byPosition =
    printed && (printed[1] === "Digit" ? !/[!+\-=?]/.test(event.key) : event.key > "~");
  const key = byPosition
    ? printed[2]!
    : event.key.length === 1
      ? event.key.toUpperCase()
      : event.key;
  const control = event.ctrlKey || event.metaKey;
  return `${control ? "Ctrl+" : ""}${event.altKey ? "Alt+" : ""}${control && event.shiftKey ? "Shift+" : ""}${key}`;
}

/** Keys belong first to an open dialog, a text field, or a control reached with Tab. */
function isTaken(event: KeyboardEvent, shortcut: string): boolean {
  const target = event.target as Element;
  if (event.defaultPrevented || document.querySelector("dialog[open]")) return true;
  if (target.matches("input, textarea")) return !["Escape", "Ctrl+Enter"].includes(shortcut);
  return shortcut === "Enter" && target.matches("button, a, summary");
}

/** Run `action` on any of `shortcuts`. A held key acts once, so it cannot answer task after task. */
export function useKeys(shortcuts: string[], action?: () => void, repeats = false) {
  useLayoutEffect(() => {
    if (!action) return;
    const listen = (event: KeyboardEvent) => {
      const shortcut = shortcutOf(event);
      if (!shortcuts.includes(shortcut) || isTaken(event, shortcut)) return;
      event.preventDefault();
      if (repeats || !event.repeat) action();
    };
    addEventListener("keydown", listen);
    return () => removeEventListener("keydown", listen);
  });
}
