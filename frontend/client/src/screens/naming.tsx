// Clicking objects and naming them, at stage 1 and in the last look.

import { useState } from "preact/hooks";
import type { Category, Spot } from "../api/types";
import { UndoButtons, useDraft } from "../editor/useDraft";
import { pointFor, pointFrom } from "../geometry/coco";
import { isWithin, type Point } from "../geometry/plane";
import { Action } from "../ui/Action";
import { layers, pin, target } from "../viewer/paint";
import type { Input } from "../viewer/viewer";
import { CategoryPicker } from "../vocabulary/CategoryPicker";
import type { Match } from "../vocabulary/search";
import { sizeGauge, type ScreenProps } from "./screen";

export type NameOf = (id: number) => string;
type Draft = { spots: Spot[]; unnamed: Point | null };
type Words = {
  nameOf: NameOf;
  /** Missing until the vocabulary has loaded. */
  search?: (typed: string, limit: number) => Match[];
  barred: (category: Category, spots: Spot[]) => string | false;
};

export const namedPins = (spots: Spot[], colour: string, nameOf: NameOf) =>
  layers(...spots.map(({ at, category }) => pin(pointFrom(at), colour, nameOf(category))));

export function useNaming(
  { task, picture, slot, api }: Omit<ScreenProps<"spot" | "look">, "submit">,
  { nameOf, search, barred }: Words,
) {
  const { draft, change, undoing } = useDraft<Draft>(slot, { spots: [], unnamed: null });
  const { spots, unnamed } = draft;
  const [proposed, setProposed] = useState("");
  async function propose(name: string, at: Point) {
    setProposed((await api.propose(task.assignment, name, pointFor(at))).name);
    change({ unnamed: null });
  }
  return {
    spots,
    notice: proposed && !unnamed && (
      <p class="hint" role="status">
        “{proposed}” has gone to the lead. Leave that object out for now.
      </p>
    ),
    paint: layers(unnamed && target(unnamed), sizeGauge(task)),
    onInput(input: Input) {
      if (input.kind === "down" && isWithin(input.at, picture)) change({ unnamed: input.at });
    },
    buttons: <UndoButtons {...undoing} />,
    /** This and `picker` are null unless an object waits for its name. */
    cancel: unnamed && (
      <Action keys={["Escape"]} onPress={() => change({ unnamed: null })}>
        Leave this object out
      </Action>
    ),
    picker:
      unnamed &&
      (search ? (
        <CategoryPicker
          label="Name the ringed object"
          search={search}
          barred={(category) => barred(category, spots)}
          onPick={({ id }) =>
            change({ spots: [...spots, { category: id, at: pointFor(unnamed) }], unnamed: null })
          }
          onPropose={(name) => propose(name, unnamed)}
        />
      ) : (
        <p class="hint">Loading the categories…</p>
      )),
    chips: spots.map((spot, index) => (
      <li key={`own-${index}`}>
        {nameOf(spot.category)}
        <Action
          look="quiet"
          label={`Remove ${nameOf(spot.category)}`}
          onPress={() => change({ spots: spots.toSpliced(index, 1) })}
        >
          ×
        </Action>
      </li>
    )),
  };
}

const MOST_LISTED = 30;

/** A short vocabulary is worth showing whole. */
export const LookFor = ({ categories, nameOf }: { categories: Category[]; nameOf: NameOf }) =>
  categories.length > 0 &&
  categories.length <= MOST_LISTED && (
    <NameList title="Look for" names={categories.map(({ id }) => nameOf(id))} />
  );

export const NameList = ({ title, names }: { title: string; names: string[] }) => (
  <div>
    <h2>{title}</h2>
    <p class="hint">{names.join(", ")}</p>
  </div>
);
