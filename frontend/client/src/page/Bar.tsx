import { useState } from "preact/hooks";
import type { Stage } from "../api/types";
import type { Session } from "../session/session";
import { Action } from "../ui/Action";
import { Earnings } from "./Earnings";
import { FlagDialog } from "./FlagDialog";
import { Help } from "./Help";
import { chooseStage, countOf, Pauses, titleOf, type Offers } from "./offers";

export type Project = { name: string; home: string; simulated: boolean };

type Props = { session: Session; offers: Offers };

function StageChooser({ session, offers }: Props) {
  const current = offers.all.find(({ stage }) => stage === session.task?.view.stage);
  return (
    <>
      <label>
        Work on
        <select
          value={session.stage ?? ""}
          onFocus={offers.refresh}
          onChange={({ currentTarget: select }) => {
            select.blur(); // Or the next shortcut would choose another stage.
            chooseStage(session, (select.value as Stage) || undefined);
          }}
        >
          <option value="">Whatever is next</option>
          {offers.all.map((offer) => (
            <option key={offer.stage} value={offer.stage}>
              {titleOf(offer)}
              {offer.stage !== session.stage && ` (${countOf(offer)})`}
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

function Saving({ session: { outbox, line } }: { session: Session }) {
  const unsent = outbox.assignments.length;
  const [look, words] = !unsent
    ? ["done", outbox.saved > 0 && `✓ ${outbox.saved} saved`]
    : line.trouble || outbox.stuck.length
      ? ["badge", `${unsent} not saved yet`]
      : ["hint", "Saving…"];
  return (
    <span class={`saving ${look}`} role="status">
      {words}
    </span>
  );
}

export function Bar({ session, offers, project }: Props & { project: Project }) {
  const [dialog, setDialog] = useState<"help" | "flag" | "pauses">();
  const paused = offers.all.filter((offer) => offer.pause_reason);
  const close = () => setDialog(undefined);
  return (
    <header class="bar">
      <a href={project.home} title="Back to the project’s home">
        ← {project.name}
      </a>
      {project.simulated && <span class="badge">Simulated</span>}
      {session.makingGold ? (
        <span class="badge">Making gold: your answers are final</span>
      ) : (
        <StageChooser session={session} offers={offers} />
      )}
      {paused.length > 0 && (
        <Action look="quiet" onPress={() => setDialog("pauses")}>
          <span class="badge">
            Paused at {paused.length} {paused.length === 1 ? "stage" : "stages"}
          </span>
        </Action>
      )}
      <span class="spacer" />
      <Earnings session={session} home={project.home} />
      <Saving session={session} />
      <Action
        look="quiet"
        keys={["U"]}
        disabled={!session.canTakeBack}
        onPress={() => session.takeBack()}
      >
        Take back
      </Action>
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
      {dialog === "help" && <Help hasModel={session.task?.assist} onClose={close} />}
      {dialog === "pauses" && <Pauses paused={paused} onClose={close} />}
      {dialog === "flag" && (
        <FlagDialog onFlag={(reason) => session.flag(reason)} onClose={close} />
      )}
    </header>
  );
}
