import { useMemo } from "preact/hooks";
import type { ViewOf } from "../api/types";
import { clippedTo, repaired, within, without } from "../geometry/clip";
import { ringsFrom } from "../geometry/coco";
import { boundsOf, boxRing, grown, type Size } from "../geometry/plane";
import { middleOf } from "../scene/regions";
import { Action } from "../ui/Action";
import { caption, COLOURS, layers, withHoles } from "../viewer/paint";
import { Photo } from "../viewer/Photo";
import { Legend, Panel, type ScreenProps } from "./screen";

const SIDES = ["first", "second"] as const;
const SIDE_COLOURS = [COLOURS.target, COLOURS.given];
const CONTEXT = 0.3;

export const sideName = (view: ViewOf<"order">, side: "first" | "second") =>
  `${SIDES.indexOf(side) + 1}: ${view[side].name}`;

/** Both are drawn alike and unfilled, so that only the photo says which is in front. */
export function pairShown(view: ViewOf<"order">, photo: Size) {
  const wholes = SIDES.map((side) => repaired(view[side].parts.map(ringsFrom)));
  const inPhoto = wholes.map((parts) => clippedTo(parts, photo));
  const [smaller] = inPhoto
    .map((parts) => boundsOf(parts.flat(2)))
    .toSorted((a, b) => a.width * a.height - b.width * b.height);
  const focus = grown(smaller!, CONTEXT);
  const inFocus = inPhoto.map((parts) => within(parts, [[boxRing(focus)]]));
  const names = SIDES.map((side, index) => {
    const own = inFocus[index]!;
    const at = middleOf(without(own, wholes[1 - index]!)) ?? middleOf(own);
    return at && caption(at, SIDE_COLOURS[index]!, sideName(view, side));
  });
  const outlines = wholes.map((parts, index) =>
    withHoles(parts.flat(), { colour: SIDE_COLOURS[index]!, opacity: 0 }),
  );
  return { focus, paint: layers(...outlines, ...names) };
}

export function OrderScreen({ view, picture, submit }: ScreenProps<"order">) {
  const { focus, paint } = useMemo(() => pairShown(view, picture), [view]);
  const answer = (
    <>
      {SIDES.map((side, index) => (
        <Action
          key={side}
          look="primary"
          keys={[`${index + 1}`]}
          onPress={() => submit({ stage: "order", front: side })}
        >
          {sideName(view, side)} is in front
        </Action>
      ))}
      <Action keys={["3"]} onPress={() => submit({ stage: "order", front: null })}>
        Cannot tell
      </Action>
    </>
  );
  return (
    <>
      <Photo picture={picture} focus={focus} still={paint} />
      <Panel question="Which is in front?" category={null} answer={answer}>
        <Legend
          entries={SIDES.map((side, index) => [SIDE_COLOURS[index]!, sideName(view, side)])}
        />
        <ul class="instructions">
          <li>Each outline takes in its region’s hidden parts too.</li>
          <li>
            <b>Look where they overlap.</b> The one that covers the other there is in front.
          </li>
          <li>If each covers the other, or nothing shows which does, you cannot tell.</li>
        </ul>
      </Panel>
    </>
  );
}
