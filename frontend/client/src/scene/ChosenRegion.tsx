import { useLayoutEffect, useRef } from "preact/hooks";
import type { Api } from "../api/client";
import { Action } from "../ui/Action";
import { useKeys } from "../ui/keys";
import { spaced } from "../vocabulary/search";
import { useVocabulary } from "../vocabulary/useVocabulary";
import { NameField, type Suggestion } from "./NameField";
import { Swatch } from "./RegionList";
import type { Region } from "./regions";
import type { Scene } from "./useScene";

type Props = { scene: Scene; region: Region; isFixed: boolean; search: Search };
type Search = (typed: string, others: Region[]) => Suggestion[];

const MOST_SUGGESTIONS = 5;
const plain = (name: string) => name.trim().toLowerCase();

/** Names from the scene itself, then from the vocabulary. */
export function useSuggestions(api: Api): Search {
  const vocabulary = useVocabulary(api);
  return (typed, others) => {
    if (!typed.trim()) return [];
    const all: Suggestion[] = [
      ...others
        .filter(({ name }) => plain(name).includes(plain(typed)))
        .map(({ name, stuff }) => ({ name: name.trim(), stuff, detail: "Already in this scene" })),
      ...(vocabulary?.search(typed, MOST_SUGGESTIONS) ?? []).map(({ category }) => ({
        name: spaced(category.name),
        stuff: category.stuff,
        detail: category.definition,
      })),
    ];
    return all
      .filter(({ name }, at) => all.findIndex((each) => plain(each.name) === plain(name)) === at)
      .slice(0, MOST_SUGGESTIONS);
  };
}

/** All that can be said of a region, apart from its outline. */
export function ChosenRegion({ scene, region, isFixed, search }: Props) {
  const field = useRef<HTMLInputElement>(null);
  const { regions } = scene;
  const index = regions.indexOf(region);
  const others = regions.filter((each) => each !== region);
  useLayoutEffect(() => {
    if (!region.name.trim()) field.current?.focus();
  }, []);
  useKeys(["F2"], () => field.current?.select());

  function onDone(picked?: Suggestion) {
    const name = picked?.name ?? region.name.trim();
    if (!name) return;
    const stuff =
      region.stuff || others.some((each) => each.stuff && plain(each.name) === plain(name));
    scene.edit({ name, stuff: picked?.stuff ?? stuff }, true);
    field.current!.blur();
  }

  return (
    <section class="chosen" aria-label="The chosen region">
      <div class="row">
        <Swatch region={region} />
        {isFixed ? (
          <p>
            <b>{region.name}</b>
          </p>
        ) : (
          <NameField
            field={field}
            name={region.name}
            suggest={(typed) => search(typed, others)}
            onType={(name, isFirst) => scene.edit({ name }, !isFirst)}
            onDone={onDone}
          />
        )}
      </div>
      {isFixed ? (
        <p>
          <b>Draw around its hidden part</b>, overlapping what is visible, then Finish. Leave it as
          it is if nothing hides it.
        </p>
      ) : (
        <div class="row">
          {[false, true].map((stuff) => (
            <Action
              key={stuff}
              look="choice"
              keys={stuff === region.stuff ? [] : ["T"]}
              pressed={stuff === region.stuff}
              onPress={() => stuff !== region.stuff && scene.edit({ stuff })}
            >
              {stuff ? "Stuff" : "Thing"}
            </Action>
          ))}
          <Action onPress={scene.remove}>Remove</Action>
        </div>
      )}
      <div class="row">
        <Action
          keys={["[", "PageUp"]}
          repeats
          disabled={index === 0}
          onPress={() => scene.move(region.key, index - 1)}
        >
          Nearer
        </Action>
        <Action
          keys={["]", "PageDown"]}
          repeats
          disabled={index === regions.length - 1}
          onPress={() => scene.move(region.key, index + 1)}
        >
          Further
        </Action>
        {!isFixed && (
          <Action
            keys={[scene.mended ? "N" : "M"]}
            onPress={() => scene.choose(scene.mended ? null : region.key)}
          >
            {scene.mended ? "New region" : "Mend"}
          </Action>
        )}
      </div>
      {!isFixed && (
        <p class="hint">
          {scene.mended
            ? "What you draw now changes this region."
            : "Draw again for the next region."}
        </p>
      )}
    </section>
  );
}
