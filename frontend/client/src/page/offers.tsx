import { useEffect, useState } from "preact/hooks";
import type { Stage, StageOffer } from "../api/types";
import type { Session } from "../session/session";
import { Dialog } from "../ui/Dialog";

export type Offers = { all: StageOffer[]; refresh: () => void };

/** The server stops counting here. */
const MOST_COUNTED = 100;
const REFRESH_MS = 60_000;

export const titleOf = ({ number, title }: StageOffer) => `${number}. ${title}`;

export const countOf = ({ waiting, pause_reason }: StageOffer) =>
  pause_reason ? "paused" : `${waiting}${waiting >= MOST_COUNTED ? "+" : ""}`;

export function chooseStage(session: Session, stage?: Stage) {
  history.replaceState(null, "", stage ? `?stage=${stage}` : location.pathname);
  session.choose(stage);
}

/** What waits at each stage. A pause can begin while the worker is busy elsewhere. */
export function useOffers(session: Session): Offers {
  const [all, setAll] = useState<StageOffer[]>([]);
  const { state } = session;
  // Offers are a convenience: the session reports any trouble with the server.
  const refresh = () => {
    if (!session.makingGold) session.api.offers().then(setAll, () => {});
  };
  useEffect(() => {
    refresh();
    const timer = setInterval(() => document.hidden || refresh(), REFRESH_MS);
    return () => clearInterval(timer);
  }, [state.is === "idle" && state.idle.reason === "barred"]);
  return { all, refresh };
}

export function Pauses({ paused, onClose }: { paused: StageOffer[]; onClose: () => void }) {
  return (
    <Dialog title="Where you are paused" onClose={onClose}>
      <div class="pauses">
        {paused.map((offer) => (
          <p key={offer.stage}>
            <b>{titleOf(offer)}.</b> {offer.pause_reason}
          </p>
        ))}
        <p class="hint">The project’s lead can lift a pause.</p>
      </div>
    </Dialog>
  );
}
