import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Action } from "../ui/Action";
import { adjustDisplay, display, USUAL, type Display } from "./display";

const SLIDERS = [
  { name: "opacity", label: "Mask opacity", min: 0, max: 3 },
  { name: "brightness", label: "Brightness", min: 0.4, max: 3 },
  { name: "contrast", label: "Contrast", min: 0.4, max: 3 },
] as const;

export function DisplayMenu({ onChange }: { onChange: () => void }) {
  const [isOpen, setOpen] = useState(false);
  const menu = useRef<HTMLDivElement>(null);
  const now = display();

  function adjust(changes: Partial<Display>) {
    adjustDisplay(changes);
    onChange();
  }

  useLayoutEffect(() => {
    if (!isOpen) return;
    menu.current!.querySelector("input")!.focus();
    const listening = new AbortController();
    const options = { signal: listening.signal, capture: true };
    // Closing the menu must neither place a point nor discard a drawing.
    const close = (event: Event) => {
      event.stopPropagation();
      setOpen(false);
    };
    const isInside = (event: Event) => menu.current!.contains(event.target as Node);
    addEventListener("pointerdown", (event) => isInside(event) || close(event), options);
    addEventListener("keydown", (event) => event.key === "Escape" && close(event), options);
    return () => listening.abort();
  }, [isOpen]);

  return (
    <div ref={menu} class="display" data-adjusted={SLIDERS.some(({ name }) => now[name] !== 1)}>
      <Action keys={["V"]} pressed={isOpen} onPress={() => setOpen(!isOpen)}>
        View
      </Action>
      {isOpen && (
        <div class="display-menu" role="group" aria-label="View settings">
          {SLIDERS.map(({ name, label, min, max }) => (
            <label key={name}>
              {label}
              <input
                type="range"
                min={min}
                max={max}
                step={0.1}
                value={now[name]}
                onInput={(event) => adjust({ [name]: event.currentTarget.valueAsNumber })}
              />
              <span aria-hidden="true">{Math.round(now[name] * 100)}%</span>
            </label>
          ))}
          <label>
            Scrolling
            <select
              value={now.scrolling}
              onKeyDown={(event) => event.stopPropagation()}
              onChange={(event) =>
                adjust({ scrolling: event.currentTarget.value as Display["scrolling"] })
              }
            >
              <option value="auto">Wheel zooms, trackpad pans</option>
              <option value="zoom">Always zooms</option>
              <option value="pan">Always pans</option>
            </select>
          </label>
          <button type="button" onClick={() => adjust(USUAL)}>
            Reset
          </button>
        </div>
      )}
    </div>
  );
}
