import type { Part } from "../geometry/plane";
import { caption, layers, pathAround, shape } from "../viewer/paint";
import type { Painter } from "../viewer/viewer";
import { middleOf, type Layer, type Region } from "./regions";

const PALETTE = [
  "#ffb347",
  "#9dff57",
  "#ff8fd8",
  "#7fb2ff",
  "#fff06b",
  "#5cf2c4",
  "#c9a2ff",
  "#ff9d85",
  "#d5e8a0",
  "#f2d0ff",
];
const HATCH_SIDE = 9;

export const colourOf = ({ key }: Region) => PALETTE[key % PALETTE.length]!;
export const titleOf = ({ name }: Region) => name.trim() || "unnamed";

const pathOf = (parts: Part[]) => pathAround(parts.flat());

function stripes(colour: string, ground: string): OffscreenCanvas {
  const tile = new OffscreenCanvas(HATCH_SIDE, HATCH_SIDE);
  const pen = tile.getContext("2d")!;
  pen.fillStyle = ground;
  pen.fillRect(0, 0, HATCH_SIDE, HATCH_SIDE);
  pen.strokeStyle = colour;
  pen.lineWidth = 1.25;
  for (const shift of [0, HATCH_SIDE, 2 * HATCH_SIDE]) {
    pen.moveTo(shift + HATCH_SIDE, -HATCH_SIDE);
    pen.lineTo(-HATCH_SIDE, shift + HATCH_SIDE);
  }
  pen.stroke();
  return tile;
}

/** Stripes that keep their size on screen at any zoom. */
function hatched(parts: Part[], colour: string, ground = "transparent"): Painter {
  const [path, tile] = [pathOf(parts), stripes(colour, ground)];
  return (pen, { scale, x, y }) => {
    const pattern = pen.createPattern(tile, "repeat")!;
    pattern.setTransform(new DOMMatrix().scale(1 / scale));
    pen.save();
    pen.transform(scale, 0, 0, scale, x, y);
    pen.fillStyle = pattern;
    pen.fill(path, "evenodd");
    pen.restore();
  };
}

export const paintUnlabelled = (parts: Part[]) => hatched(parts, "white", "#ff1f4b80");

/** Visible parts are solid. Hidden parts are dashed, and those of things are hatched as well. */
export function paintScene(scene: Layer[]): Painter {
  const backToFront = scene.toReversed();
  return layers(
    ...backToFront.map(({ region }) =>
      shape([], pathOf(region.parts), { colour: colourOf(region), dashed: true, width: 1.25 }),
    ),
    // Stuff lies behind nearly everything, so its stripes would cover the photo.
    ...backToFront.map(
      ({ region, hidden }) => !region.stuff && hatched(hidden, `${colourOf(region)}b0`),
    ),
    ...backToFront.map(({ region, visible }) => {
      const path = pathOf(visible);
      return shape([path], path, { colour: colourOf(region), opacity: 0.22, width: 1.5 });
    }),
  );
}

export const paintNames = (scene: Layer[]): Painter =>
  layers(
    ...scene.toReversed().map(({ region, visible }) => {
      const at = middleOf(visible);
      return at && caption(at, colourOf(region), titleOf(region));
    }),
  );

/** One region picked out from the rest. */
export const paintChosen = ({ region, hidden }: Layer): Painter =>
  layers(
    hatched(hidden, colourOf(region), "#00000030"),
    shape([], pathOf(region.parts), { colour: "white", width: 2.5 }),
  );
