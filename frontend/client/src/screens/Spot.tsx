import { useMemo } from "preact/hooks";
import type { Category, Spot } from "../api/types";
import { UndoButtons, useDraft } from "../editor/useDraft";
import { pointFor, pointFrom } from "../geometry/coco";
import { isWithin, type Point } from "../geometry/plane";
import { Action } from "../ui/Action";
import { COLOURS, layers, pin, target } from "../viewer/paint";
import { Photo } from "../viewer/Photo";
import type { Input } from "../viewer/viewer";
import { CategoryPicker } from "../vocabulary/CategoryPicker";
import { searchOver } from "../vocabulary/search";
import { useVocabulary } from "../vocabulary/useVocabulary";
import { Panel, sizeGauge, SizeRule, type ScreenProps } from "./screen";

type Draft = { spots: Spot[]; unnamed: Point | null };

const MOST_LISTED = 30;

export function SpotScreen({ task, view, picture, slot, api, submit }: ScreenProps<"spot">) {
  const { draft, change, undoing } = useDraft<Draft>(slot, { spots: [], unnamed: null });
  const { spots, unnamed } = draft;
  const vocabulary = useVocabulary(api, view.vocabulary_version);
  const wanted = useMemo(
    () => vocabulary?.categories.filter(({ id }) => view.look_for?.includes(id) ?? true) ?? [],
    [vocabulary],
  );
  const search = useMemo(() => (view.look_for ? searchOver(wanted) : vocabulary?.search), [wanted]);
  const nameOf = (id: number) => vocabulary?.nameOf(id) ?? "…";

  const still = useMemo(() => {
    const pins = (each: Spot[], colour: string) =>
      each.map(({ at, category }) => pin(pointFrom(at), colour, nameOf(category)));
    return layers(...pins(view.spotted, COLOURS.other), ...pins(spots, COLOURS.own));
  }, [spots, vocabulary]);

  function onInput(input: Input) {
    if (input.kind === "down" && isWithin(input.at, picture)) change({ unnamed: input.at });
  }
  const barred = ({ id }: Category) =>
    [...view.spotted, ...spots].some((spot) => spot.category === id) &&
    "Already spotted in this photo";

  const answer = unnamed ? (
    <Action keys={["Escape"]} onPress={() => change({ unnamed: null })}>
      Leave this object out
    </Action>
  ) : (
    <Action look="primary" keys={["Ctrl+Enter"]} onPress={() => submit({ stage: "spot", spots })}>
      Nothing more
    </Action>
  );

  return (
    <>
      <Photo
        picture={picture}
        still={still}
        live={layers(unnamed && target(unnamed), sizeGauge(task))}
        onInput={onInput}
      >
        <UndoButtons {...undoing} />
      </Photo>
      <Panel question="What is in this photo?" category={null} answer={answer}>
        {unnamed && !search && <p class="hint">Loading the categories…</p>}
        {unnamed && search && (
          <CategoryPicker
            label="Name the ringed object"
            search={search}
            barred={barred}
            onPick={({ id }) =>
              change({ spots: [...spots, { category: id, at: pointFor(unnamed) }], unnamed: null })
            }
          />
        )}
        {!unnamed && (
          <ul class="instructions">
            <li>
              <b>Click one object</b> of a kind that has no label yet, then name it.
            </li>
            <li>One of each kind is enough. The others are marked later.</li>
            <li>Zoom in, and look at the background and the edges too.</li>
            <SizeRule task={task} />
            <li>
              When no other kind is left, choose <b>Nothing more</b>.
            </li>
          </ul>
        )}
        {spots.length + view.spotted.length > 0 && (
          <div>
            <h2>Spotted so far</h2>
            <ul class="chips">
              {view.spotted.map(({ category }) => (
                <li key={category}>{nameOf(category)}</li>
              ))}
              {spots.map((spot) => (
                <li key={spot.category}>
                  {nameOf(spot.category)}
                  <Action
                    look="quiet"
                    label={`Remove ${nameOf(spot.category)}`}
                    onPress={() => change({ spots: spots.filter((other) => other !== spot) })}
                  >
                    ×
                  </Action>
                </li>
              ))}
            </ul>
          </div>
        )}
        {!unnamed && wanted.length > 0 && (view.look_for || wanted.length <= MOST_LISTED) && (
          <div>
            <h2>{view.look_for ? "Look only for these new categories" : "Look for"}</h2>
            <p class="hint">{wanted.map(({ id }) => nameOf(id)).join(", ")}</p>
          </div>
        )}
      </Panel>
    </>
  );
}
