// Between the API's regions and the editor's.

import type { Note, SceneRegion, ShownMask } from "../api/types";
import { repaired } from "../geometry/clip";
import { flatParts, partsFrom, ringsFrom } from "../geometry/coco";
import type { Region } from "./regions";

/** A region's key is its index here, which is how notes name it. */
export const regionsFrom = (regions: SceneRegion[] = [], visible: ShownMask[] = []): Region[] =>
  regions.map(({ name, stuff, parts, source, assistance }, key) => {
    const mask = visible.find(({ label }) => label === source);
    const seen = mask && repaired(partsFrom(mask.rings));
    return { key, name, stuff, parts: parts.map(ringsFrom), source, seen, assistance };
  });

export const regionFor = ({ name, stuff, parts, source, assistance }: Region): SceneRegion => ({
  name: name.trim(),
  stuff,
  parts: flatParts(parts),
  source,
  assistance,
});

/** The notes on one region, or with null on the whole scene. */
export const notesOn = (notes: Note[], key: number | null) =>
  notes.filter(({ region = null }) => region === key).map(({ text }) => text);
