import { useLayoutEffect, useRef } from "preact/hooks";
import { clamp } from "../geometry/plane";
import { useKeys } from "../ui/keys";
import { colourOf, titleOf } from "./paintScene";
import type { Layer, Region } from "./regions";

type Props = {
  layers: Layer[];
  peeled: number;
  chosen: number | null;
  notesOn: (region: Region) => string[];
  onPoint: (key?: number) => void;
  onChoose: (key: number | null) => void;
  /** Absent where the order cannot be changed. One drag calls it for each row that it passes. */
  onMove?: (key: number, to: number, isSameDrag: boolean) => void;
};

export const Swatch = ({ region }: { region: Region }) => (
  <svg class="swatch" viewBox="0 0 14 14" aria-hidden="true">
    <rect x="1" y="1" width="12" height="12" rx="3" fill={colourOf(region)} stroke="#0008" />
  </svg>
);

function factsOf({ region, hiddenShare }: Layer) {
  const percent = Math.round(hiddenShare * 100);
  return [region.stuff && "stuff", percent > 0 && `${percent}% hidden`].filter(Boolean).join(" · ");
}

/** The regions, nearest first. */
export function RegionList({ layers, peeled, chosen, notesOn, onPoint, onChoose, onMove }: Props) {
  const list = useRef<HTMLOListElement>(null);
  const latestMove = useRef(onMove);
  latestMove.current = onMove;
  const at = layers.findIndex(({ region }) => region.key === chosen);
  const choose = (index: number) => onChoose(layers.at(index % layers.length)?.region.key ?? null);
  useKeys(["J"], () => choose(at + 1), true);
  useKeys(["K"], () => choose(Math.max(at, 0) - 1), true);
  useLayoutEffect(() => {
    list.current?.children[at]?.scrollIntoView({ block: "nearest" });
  }, [at]);

  function drag(start: PointerEvent, key: number, index: number) {
    // A finger on the rest of a row scrolls the list.
    const isOnGrip = (start.target as Element).matches(".grip");
    if (!onMove || start.button || (start.pointerType === "touch" && !isOnGrip)) return;
    const listening = new AbortController();
    const options = { signal: listening.signal };
    let hasMoved = false;
    const follow = ({ clientY }: PointerEvent) => {
      const rows = [...(list.current?.children ?? [])].map((row) => row.getBoundingClientRect());
      const passed = rows.filter(
        (row, other) => other !== index && row.y + row.height / 2 < clientY,
      );
      const to = clamp(passed.length, 0, layers.length - 1);
      if (to === index) return;
      latestMove.current?.(key, (index = to), hasMoved);
      hasMoved = true;
    };
    addEventListener("pointermove", follow, options);
    addEventListener("pointerup", () => listening.abort(), options);
    addEventListener("pointercancel", () => listening.abort(), options);
  }

  if (!layers.length) return null;
  return (
    <div class="regions">
      <h2>
        Nearest first
        <span>
          <kbd>J</kbd> <kbd>K</kbd> choose
        </span>
      </h2>
      <ol ref={list} aria-label="Regions, nearest first" onPointerLeave={() => onPoint(undefined)}>
        {layers.map((layer, index) => {
          const { region } = layer;
          return (
            <li key={region.key} class={index < peeled ? "peeled" : undefined}>
              <button
                type="button"
                aria-pressed={index === at}
                onPointerEnter={() => onPoint(region.key)}
                onPointerDown={(event) => drag(event, region.key, index)}
                onMouseDown={(event) => event.preventDefault()}
                onClick={() => onChoose(region.key)}
              >
                {onMove && (
                  <span class="grip" aria-hidden="true">
                    ⠿
                  </span>
                )}
                <Swatch region={region} />
                <b class={region.name.trim() ? undefined : "wrong"}>{titleOf(region)}</b>
                <small>{index < peeled ? "peeled away" : factsOf(layer)}</small>
              </button>
              {notesOn(region).map((note) => (
                <p key={note} class="warning">
                  {note}
                </p>
              ))}
            </li>
          );
        })}
      </ol>
    </div>
  );
}
