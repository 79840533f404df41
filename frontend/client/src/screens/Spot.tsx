import { useMemo } from "preact/hooks";
import { Action } from "../ui/Action";
import { COLOURS, layers } from "../viewer/paint";
import { Photo } from "../viewer/Photo";
import { searchOver } from "../vocabulary/search";
import { useVocabulary } from "../vocabulary/useVocabulary";
import { LookFor, namedPins, NameList, useNaming } from "./naming";
import { Panel, SizeRule, type ScreenProps } from "./screen";

export function SpotScreen(props: ScreenProps<"spot">) {
  const { task, view, picture, api, submit } = props;
  const vocabulary = useVocabulary(api, view.vocabulary_version);
  const wanted = useMemo(
    () => vocabulary?.categories.filter(({ id }) => view.look_for?.includes(id) ?? true) ?? [],
    [vocabulary],
  );
  const search = useMemo(() => (view.look_for ? searchOver(wanted) : vocabulary?.search), [wanted]);
  const nameOf = (id: number) => vocabulary?.nameOf(id) ?? "…";
  const { spots, ...naming } = useNaming(props, {
    nameOf,
    search,
    barred: ({ id }, own) =>
      [...view.spotted, ...own].some((spot) => spot.category === id) &&
      "Already spotted in this photo",
  });

  const still = useMemo(
    () =>
      layers(namedPins(view.spotted, COLOURS.other, nameOf), namedPins(spots, COLOURS.own, nameOf)),
    [spots, vocabulary, view],
  );
  const answer = naming.cancel ?? (
    <Action look="primary" keys={["Ctrl+Enter"]} onPress={() => submit({ stage: "spot", spots })}>
      Nothing more
    </Action>
  );

  return (
    <>
      <Photo picture={picture} still={still} live={naming.paint} onInput={naming.onInput}>
        {naming.buttons}
      </Photo>
      <Panel question="What is in this photo?" category={null} answer={answer}>
        {naming.notice}
        {naming.picker ?? (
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
              {naming.chips}
            </ul>
          </div>
        )}
        {!naming.picker &&
          (view.look_for ? (
            <NameList
              title="Look only for these new categories"
              names={wanted.map(({ id }) => nameOf(id))}
            />
          ) : (
            <LookFor categories={wanted} nameOf={nameOf} />
          ))}
      </Panel>
    </>
  );
}
