import { useMemo, useState } from "preact/hooks";
import { useAssist } from "../assist/useAssist";
import { UndoButtons } from "../editor/useDraft";
import { useOutlineEditor, warningOf } from "../editor/useOutlineEditor";
import { handleAt } from "../editor/pen";
import { check } from "../geometry/check";
import { flatParts } from "../geometry/coco";
import { ChosenRegion, useSuggestions } from "../scene/ChosenRegion";
import { Guidelines } from "../scene/Guidelines";
import { titleOf } from "../scene/paintScene";
import { RegionList } from "../scene/RegionList";
import { regionAt } from "../scene/regions";
import { SCENE_MARGIN, useLayers } from "../scene/useLayers";
import { useScene } from "../scene/useScene";
import { notesOn, regionFor, regionsFrom } from "../scene/wire";
import { Action } from "../ui/Action";
import { Warning } from "../ui/Warning";
import { layers } from "../viewer/paint";
import { Photo } from "../viewer/Photo";
import type { Input } from "../viewer/viewer";
import { Panel, type ScreenProps } from "./screen";

const NO_NEIGHBOURS: number[][] = [];

export function SceneScreen({ task, view, picture, slot, api, submit }: ScreenProps<"scene">) {
  const given = useMemo(() => regionsFrom(view.regions, view.visible), [view]);
  const { notes = [], fixed = false } = view;
  const scene = useScene(slot, given, fixed);
  const { regions, region, mended, chosen, outline } = scene;
  const looking = useLayers(regions, picture, chosen);
  const search = useSuggestions(api);
  const [fault, setFault] = useState<{ about: unknown; text: string }>();
  const limits = { photo: picture, keepsOutside: true };
  const neighbours = useMemo(
    () => looking.regions.flatMap((each) => (each === mended ? [] : flatParts(each.parts).flat())),
    [looking.regions, mended],
  );
  const assist = useAssist({
    // The model sees nothing of hidden parts, which are all that a fixed scene lacks.
    task: { ...task, assist: task.assist && !fixed },
    api,
    picture,
    outline,
    guide: scene.guide,
    assistance: mended?.assistance,
    save: scene.saveGuide,
  });
  const editor = useOutlineEditor(outline, scene.draw, {
    ...limits,
    assist,
    // A hidden part runs behind its neighbours, so completing one seldom follows them.
    neighbours: fixed ? NO_NEIGHBOURS : neighbours,
  });

  function onInput(input: Input) {
    const isBusy = outline.open.length > 0 || assist?.isRefining;
    const isChoosing = input.kind === "remove" && !isBusy && !handleAt(outline, input);
    if (isChoosing) return scene.choose(regionAt(looking.regions, input.at)?.key ?? null);
    // The keys that follow are meant for the editor, not for the name.
    if (input.kind === "down") document.querySelector<HTMLElement>("input:focus")?.blur();
    editor.onInput(input);
  }

  function send() {
    if (outline.open.length) {
      return setFault({ about: outline.open, text: "Finish the line first, or drop it." });
    }
    const checked = regions.map((each) => ({ ...each, verdict: check(each.parts, limits) }));
    const faulty = checked.find(({ name, verdict }) => !name.trim() || verdict.refusal);
    if (faulty) {
      scene.choose(faulty.key);
      const text = faulty.verdict.refusal
        ? `${titleOf(faulty)}: ${warningOf(faulty.verdict, limits)}`
        : "Every region needs a name.";
      return setFault({ about: regions, text });
    }
    submit({
      stage: "scene",
      regions: checked.map((each) => regionFor({ ...each, parts: each.verdict.parts })),
    });
  }

  const isCurrent = fault?.about === regions || fault?.about === outline.open;
  const warning = (isCurrent && fault?.text) || editor.warning;
  const answer = (
    <>
      {assist?.panel}
      {warning && <Warning>{warning}</Warning>}
      {looking.controls}
      <Action look="primary" keys={["Ctrl+Enter"]} disabled={!regions.length} onPress={send}>
        Submit scene
      </Action>
      {!regions.length && !outline.open.length && (
        <Action look="choice" onPress={send}>
          Nothing here can be named
        </Action>
      )}
    </>
  );

  return (
    <>
      {editor.tools}
      <Photo
        picture={picture}
        margin={SCENE_MARGIN}
        still={looking.still}
        live={layers(looking.highlight, editor.paint)}
        onInput={onInput}
      >
        <UndoButtons {...scene.undoing} />
      </Photo>
      <Panel
        question={fixed ? "Complete and order these objects" : "Outline the whole scene"}
        category={null}
        answer={answer}
      >
        {notes.length > 0 && (
          <div class="warning">
            <b>This scene came back.</b> Mend it, and submit it again.
            {notesOn(notes, null).map((note) => (
              <p key={note}>{note}</p>
            ))}
          </div>
        )}
        {region ? (
          <ChosenRegion
            key={region.key}
            scene={scene}
            region={region}
            isFixed={fixed}
            search={search}
          />
        ) : (
          <div class="chosen">
            <b>New region</b>
            <p>
              {assist && "By hand: "}Click around <b>all of it, hidden parts too</b>, or drag to
              trace. Then Finish, and name it.
            </p>
            {regions.length > 0 && (
              <p class="hint">To mend one, choose it below or right-click it in the photo.</p>
            )}
          </div>
        )}
        <RegionList
          {...looking.list}
          notesOn={({ key }) => notesOn(notes, key)}
          onChoose={scene.choose}
          onMove={scene.move}
        />
        <Guidelines open={regions.length < 4 && !notes.length} isFixed={fixed} />
      </Panel>
    </>
  );
}
