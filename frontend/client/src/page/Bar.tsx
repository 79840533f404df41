import { useEffect, useState } from "preact/hooks";
import type { Stage, StageOffer } from "../api/types";
import type { Session } from "../session/session";
import { Action } from "../ui/Action";
import { FlagDialog } from "./FlagDialog";
import { Help } from "./Help";

export type Project = { name: string; home: string; simulated: boolean };

/** The server stops counting here. */
const MOST_COUNTED = 100;

const titleOf = ({ number, title }: StageOffer) => `${number}. ${title}`;

export function chooseStage(session: Session, stage?: Stage) {
  history.replaceState(null, "", stage ? `?stage=${stage}` : location.pathname);
  void session.choose(stage);
}

function StageChooser({ session }: { session: Session }) {
  const [offers, setOffers] = useState<StageOffer[]>([]);
  // The chooser is a convenience: the session reports any trouble with the server.
  const refresh = () => void session.api.offers().then(setOffers, () => {});
  useEffect(refresh, []);
  const current = offers.find(({ stage }) => stage === session.task?.view.stage);
  return (
    <>
      <label>
        Work on
        <select
          value={session.stage ?? ""}
          onFocus={refresh}
          onChange={({ currentTarget: select }) => {
            select.blur(); // Or the next shortcut would choose another stage.
            chooseStage(session, (select.value as Stage) || undefined);
          }}
        >
          <option value="">Whatever is next</option>
          {offers.map((offer) => (
            <option key={offer.stage} value={offer.stage}>
              {titleOf(offer)}
              {offer.stage !== session.stage &&
                ` (${offer.waiting}${offer.waiting >= MOST_COUNTED ? "+" : ""})`}
            </option>
          ))}
        </select>
      </label>
      {current && current.stage !== session.stage && (
        <span class="hint">
          {session.stage ? "First finish this task" : "Now"}: {titleOf(current)}
        </span>
      )}
    </>
  );
}

export function Bar({ session, project }: { session: Session; project: Project }) {
  const [dialog, setDialog] = useState<"help" | "flag">();
  const close = () => setDialog(undefined);
  return (
    <header class="bar">
      <a href={project.home} title="Back to the project’s home">
        ← {project.name}
      </a>
      {project.simulated && <span class="badge">Simulated</span>}
      <StageChooser session={session} />
      <span class="spacer" />
      <span class="hint" role="status">
        {session.hasUnsent
          ? session.state.is === "failed"
            ? "Not saved yet"
            : "Saving…"
          : session.saved > 0 && `${session.saved} saved`}
      </span>
      <Action
        look="quiet"
        keys={["Ctrl+."]}
        disabled={!session.task}
        onPress={() => session.skip()}
      >
        Skip
      </Action>
      <Action look="quiet" keys={["!"]} disabled={!session.task} onPress={() => setDialog("flag")}>
        Flag
      </Action>
      <Action look="quiet" keys={["?"]} onPress={() => setDialog("help")}>
        Help
      </Action>
      {dialog === "help" && <Help onClose={close} />}
      {dialog === "flag" && (
        <FlagDialog onFlag={(reason) => session.flag(reason)} onClose={close} />
      )}
    </header>
  );
}
