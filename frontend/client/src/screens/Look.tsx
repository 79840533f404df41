import { useMemo } from "preact/hooks";
import type { ViewOf } from "../api/types";
import { ringsFrom } from "../geometry/coco";
import { boundsOf, contains, type Point, type Ring } from "../geometry/plane";
import { Action } from "../ui/Action";
import { caption, COLOURS, layers, seriesColour } from "../viewer/paint";
import { Photo } from "../viewer/Photo";
import { useVocabulary } from "../vocabulary/useVocabulary";
import { LookFor, namedPins, NameList, useNaming, type NameOf } from "./naming";
import { Panel, shownMask, SizeRule, type ScreenProps } from "./screen";

/** The middle of a mask, or a corner of it if its middle is not part of it. */
function captionPlace(rings: Ring[]): Point {
  const { x, y, width, height } = boundsOf(rings.flat());
  const middle: Point = [x + width / 2, y + height / 2];
  return contains(rings, middle) ? middle : (rings[0]?.[0] ?? middle);
}

export function namedMasks({ masks }: ViewOf<"look">, nameOf: NameOf, oneColour?: string) {
  const categories = [...new Set(masks.map(({ category }) => category))];
  const colourOf = (category: number) =>
    oneColour ?? seriesColour(categories.indexOf(category) + 1);
  return layers(
    ...masks.map(({ mask, category }) =>
      shownMask(mask, { colour: colourOf(category), opacity: 0.4 }),
    ),
    ...masks.map(({ mask, category }) =>
      caption(captionPlace(ringsFrom(mask.rings)), colourOf(category), nameOf(category)),
    ),
  );
}

export function LookScreen(props: ScreenProps<"look">) {
  const { task, view, picture, api, submit } = props;
  const vocabulary = useVocabulary(api, view.vocabulary_version);
  const nameOf = (id: number) => vocabulary?.nameOf(id) ?? "…";
  const { spots, ...naming } = useNaming(props, {
    nameOf,
    search: vocabulary?.search,
    barred: ({ id }) => view.ignore.includes(id) && "Needs no mask in this photo",
  });
  const still = useMemo(
    () => layers(namedMasks(view, nameOf), namedPins(spots, COLOURS.own, nameOf)),
    [spots, vocabulary, view],
  );
  const wanted = vocabulary?.categories.filter(({ id }) => !view.ignore.includes(id)) ?? [];
  const answer = naming.cancel ?? (
    <Action look="primary" keys={["Ctrl+Enter"]} onPress={() => submit({ stage: "look", spots })}>
      {spots.length ? `Submit ${spots.length} missing` : "Nothing is missing"}
    </Action>
  );

  return (
    <>
      <Photo picture={picture} still={still} live={naming.paint} onInput={naming.onInput}>
        {naming.buttons}
      </Photo>
      <Panel question="Does any object still lack a mask?" category={null} answer={answer}>
        {naming.notice}
        {naming.picker ?? (
          <ul class="instructions">
            <li>
              {view.masks.length ? "These are all the photo’s masks." : "This photo has no masks."}{" "}
              <b>Click each object that has none</b>, then name it.
            </li>
            <li>Only the project’s categories count. Look at the background and the edges too.</li>
            <SizeRule task={task} />
            <li>How well the masks are drawn does not matter here.</li>
          </ul>
        )}
        {spots.length > 0 && (
          <div>
            <h2>Missing</h2>
            <ul class="chips">{naming.chips}</ul>
          </div>
        )}
        {view.ignore.length > 0 && (
          <NameList title="These need no mask here" names={view.ignore.map(nameOf)} />
        )}
        {!naming.picker && <LookFor categories={wanted} nameOf={nameOf} />}
      </Panel>
    </>
  );
}
