import { useMemo, useState } from "preact/hooks";
import type { Size } from "../geometry/plane";
import "../styles/scene.css";
import { Action } from "../ui/Action";
import { layers } from "../viewer/paint";
import { paintChosen, paintNames, paintScene, paintUnlabelled } from "./paintScene";
import { layersOf, type Region } from "./regions";

/** Screen pixels around the photo, for outlines that run past it. */
export const SCENE_MARGIN = 48;

/** The ways of looking at a scene, for those who draw it and those who review it. */
export function useLayers(regions: Region[], photo: Size, chosen: number | null) {
  const [peeling, setPeeling] = useState(0);
  const [showsGaps, setShowsGaps] = useState(false);
  const [pointed, setPointed] = useState<number>();
  const deepest = Math.max(0, regions.length - 1);
  const peeled = Math.min(peeling, deepest);

  const whole = useMemo(() => layersOf(regions, photo), [regions]);
  const shown = useMemo(() => {
    if (!peeled) return whole.layers;
    const uncovered = regions.slice(peeled).map((region) => ({ ...region, seen: undefined }));
    return layersOf(uncovered, photo).layers;
  }, [whole, peeled]);
  const still = useMemo(
    () =>
      layers(showsGaps && paintUnlabelled(whole.unlabelled), paintScene(shown), paintNames(shown)),
    [shown, showsGaps],
  );
  const highlight = useMemo(() => {
    const layer = shown.find(({ region }) => region.key === (pointed ?? chosen));
    return layer && paintChosen(layer);
  }, [shown, pointed, chosen]);

  const controls = regions.length > 0 && (
    <div class="layering">
      <Action keys={[","]} repeats disabled={!peeled} onPress={() => setPeeling(peeled - 1)}>
        Unpeel
      </Action>
      <Action
        keys={["."]}
        repeats
        disabled={peeled === deepest}
        onPress={() => setPeeling(peeled + 1)}
      >
        Peel
      </Action>
      <Action
        look="choice"
        keys={["L"]}
        pressed={showsGaps}
        onPress={() => setShowsGaps(!showsGaps)}
      >
        {Math.round(100 * (1 - whole.coverage))}% unlabelled
      </Action>
    </div>
  );

  return {
    still,
    highlight,
    controls,
    /** Those that are not peeled away. */
    regions: useMemo(() => regions.slice(peeled), [regions, peeled]),
    list: { layers: whole.layers, peeled, chosen, onPoint: setPointed },
  };
}
