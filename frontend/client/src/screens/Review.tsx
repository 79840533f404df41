import { useMemo, useRef } from "preact/hooks";
import type { Note } from "../api/types";
import { useDraft } from "../editor/useDraft";
import { Guidelines } from "../scene/Guidelines";
import { RegionList, Swatch } from "../scene/RegionList";
import { regionAt } from "../scene/regions";
import { SCENE_MARGIN, useLayers } from "../scene/useLayers";
import { notesOn, regionsFrom } from "../scene/wire";
import { Action } from "../ui/Action";
import { useKeys } from "../ui/keys";
import { Photo } from "../viewer/Photo";
import type { Input } from "../viewer/viewer";
import { Panel, type ScreenProps } from "./screen";

type Draft = { notes: Note[]; chosen: number | null };

const [LONGEST_NOTE, MOST_NOTES] = [200, 50];
const ON_REGION = {
  Outline: "The outline is off.",
  "Hidden part": "Its hidden part is missing or unlikely.",
  Order: "It is in the wrong order.",
  Name: "The name or kind is wrong.",
};
const ON_SCENE = { "Something is missing": "A region is missing." };

export function ReviewScreen({ view, picture, slot, submit }: ScreenProps<"review">) {
  const regions = useMemo(() => regionsFrom(view.regions, view.visible), [view]);
  const { draft, amend } = useDraft<Draft>(slot, { notes: [], chosen: null });
  const { chosen } = draft;
  const looking = useLayers(regions, picture, chosen);
  const field = useRef<HTMLInputElement>(null);
  const region = regions.find(({ key }) => key === chosen);
  const isFixed = Boolean(view.visible?.length);
  const [text = ""] = notesOn(draft.notes, chosen);
  const notes = draft.notes
    .map((note) => ({ ...note, text: note.text.trim() }))
    .filter((note) => note.text);
  const isFull = !text && notes.length >= MOST_NOTES;
  const stock = Object.entries(region ? ON_REGION : isFixed ? {} : ON_SCENE).filter(
    ([title]) => !isFixed || title !== "Name",
  );

  function write(next: string) {
    const others = draft.notes.filter((note) => note.region !== chosen);
    amend({ notes: [...others, { region: chosen, text: next.slice(0, LONGEST_NOTE) }] });
  }
  function pick(input: Input) {
    if (input.kind !== "down") return;
    field.current!.blur();
    amend({ chosen: regionAt(looking.regions, input.at)?.key ?? null });
  }
  useKeys(["M"], () => field.current!.focus());

  const answer = (
    <>
      {looking.controls}
      <div class="pair">
        <Action
          look={notes.length ? undefined : "primary"}
          keys={["Y"]}
          disabled={notes.length > 0}
          onPress={() => submit({ stage: "review", accept: true })}
        >
          Accept
        </Action>
        <Action
          look={notes.length ? "primary" : undefined}
          keys={["N", "Ctrl+Enter"]}
          disabled={!notes.length}
          onPress={() => submit({ stage: "review", accept: false, notes })}
        >
          {notes.length ? `Return (${notes.length})` : "Return"}
        </Action>
      </div>
    </>
  );

  return (
    <>
      <Photo
        picture={picture}
        margin={SCENE_MARGIN}
        still={looking.still}
        live={looking.highlight}
        onInput={pick}
      />
      <Panel question="Is this scene good enough?" category={null} answer={answer}>
        <section class="chosen" aria-label="Your note">
          <div class="row">
            {region && <Swatch region={region} />}
            <p>
              Note on <b>{region?.name ?? "the whole scene"}</b>
            </p>
            {region && (
              <Action look="quiet" keys={["Escape"]} onPress={() => amend({ chosen: null })}>
                Whole scene
              </Action>
            )}
          </div>
          <input
            ref={field}
            type="text"
            aria-label="What should change"
            placeholder={isFull ? "That is all the notes that fit" : "What should change? (M)"}
            maxLength={LONGEST_NOTE}
            disabled={isFull}
            value={text}
            onInput={(event) => write(event.currentTarget.value)}
            onKeyDown={(event) => event.key === "Enter" && event.currentTarget.blur()}
          />
          <div class="pair">
            {stock.map(([title, words], index) => (
              <Action
                key={title}
                look="choice"
                keys={[`${index + 1}`]}
                disabled={isFull}
                pressed={text.includes(words)}
                onPress={() =>
                  write(
                    (text.includes(words) ? text.replace(words, "") : `${text} ${words}`).trim(),
                  )
                }
              >
                {title}
              </Action>
            ))}
          </div>
          {!region && <p class="hint">Click a region to pin a note to it.</p>}
        </section>
        {notesOn(notes, null).map((note) => region && <p class="warning">{note}</p>)}
        <RegionList
          {...looking.list}
          notesOn={({ key }) => notesOn(notes, key)}
          onChoose={(key) => amend({ chosen: key })}
        />
        <p class="hint">
          {isFixed && "Only the hidden parts and the order are new. "}
          Hidden parts are guesses: accept any that is likely. To return the scene, write a note.
        </p>
        <Guidelines open={regions.length < 4} isFixed={isFixed} />
      </Panel>
    </>
  );
}
