import type { ComponentChildren } from "preact";
import { borderOf, ringsFrom } from "../geometry/coco";
import type { Box } from "../geometry/plane";

type Props = {
  /** A picture of `box`. */
  url: string;
  box: Box;
  rings?: number[][];
  onLoad?: () => void;
  onError?: () => void;
  children?: ComponentChildren;
};

/** A small picture of part of a photo, with a mask on it. Children use the photo's coordinates. */
export function Crop({ url, box, rings = [], onLoad, onError, children }: Props) {
  const all = ringsFrom(rings);
  const border = all
    .flatMap(borderOf)
    .map(([from, to], at, edges) => `${from === edges[at - 1]?.[1] ? "" : `M${from}`}L${to}`)
    .join("");
  return (
    <svg class="crop" viewBox={`${box.x} ${box.y} ${box.width} ${box.height}`} aria-hidden="true">
      <image href={url} {...box} preserveAspectRatio="none" onLoad={onLoad} onError={onError} />
      <g>
        {all.map((ring, at) => (
          <polygon key={at} points={ring.join(" ")} />
        ))}
        <path class="casing" d={border} />
        <path d={border} />
        {children}
      </g>
    </svg>
  );
}
