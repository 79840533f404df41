import { useLayoutEffect, useRef } from "preact/hooks";
import { boundsOf, grown } from "../geometry/plane";
import "../styles/assist.css";
import { Action } from "../ui/Action";
import { COLOURS, pathThrough, seriesColour, withHoles } from "../viewer/paint";
import type { Picture } from "../viewer/picture";
import type { Candidate } from "./guide";

const THUMBNAIL = { width: 208, height: 156 };
const CONTEXT = 0.12;

type Shown = { picture: Picture; candidate: Candidate; index: number };

function Thumbnail({ picture, candidate, index }: Shown) {
  const canvas = useRef<HTMLCanvasElement>(null);
  useLayoutEffect(() => {
    const pen = canvas.current!.getContext("2d")!;
    const { width, height } = THUMBNAIL;
    const box = grown(boundsOf(candidate.parts.flat(2)), CONTEXT);
    const scale = Math.min(width / box.width, height / box.height);
    const x = width / 2 - (box.x + box.width / 2) * scale;
    const y = height / 2 - (box.y + box.height / 2) * scale;
    pen.clearRect(0, 0, width, height);
    pen.drawImage(picture.source, x, y, picture.width * scale, picture.height * scale);
    // What is left out goes dark, which shows at a glance even in a small picture.
    const outside = new Path2D();
    outside.rect(0, 0, width, height);
    const rings = candidate.parts.flat();
    for (const ring of rings)
      outside.addPath(pathThrough(ring, true), { a: scale, d: scale, e: x, f: y });
    pen.fillStyle = COLOURS.casing;
    pen.fill(outside, "evenodd");
    withHoles(rings, { colour: seriesColour(index), opacity: 0, width: 3 })(pen, { scale, x, y });
  }, [candidate]);
  return <canvas ref={canvas} {...THUMBNAIL} />;
}

type Props = {
  picture: Picture;
  /** Absent where no room is kept for any. */
  candidates?: Candidate[];
  picked?: string;
  status: string;
  onPick: (candidate: Candidate) => void;
  onPoint: (index?: number) => void;
};

export function Candidates({ picture, candidates, picked, status, onPick, onPoint }: Props) {
  return (
    <section class="assist" aria-label="Suggested masks">
      {candidates && (
        <div class="candidates">
          {candidates.map((candidate, index) => (
            <div
              key={index}
              onPointerEnter={() => onPoint(index)}
              onPointerLeave={() => onPoint(undefined)}
            >
              <Action
                keys={[`${index + 1}`]}
                label={`Suggestion ${index + 1}`}
                pressed={candidate.token === picked}
                onPress={() => onPick(candidate)}
              >
                <Thumbnail picture={picture} candidate={candidate} index={index} />
              </Action>
            </div>
          ))}
        </div>
      )}
      <p class="hint" role="status">
        {status}
      </p>
    </section>
  );
}
