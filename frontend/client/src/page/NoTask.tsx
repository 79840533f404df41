import { useEffect } from "preact/hooks";
import type { Idle, StageOffer } from "../api/types";
import type { Session } from "../session/session";
import type { Trouble } from "../session/state";
import { Action } from "../ui/Action";
import { chooseStage, countOf, titleOf } from "./offers";

const IDLE_TITLES: Record<Idle["reason"], string> = {
  wait: "Waiting for more work",
  paused: "This project is paused",
  barred: "Your work here is paused",
  not_ready: "This project is not ready yet",
  other_stages: "Nothing at this stage",
  done: "All done",
  ended: "Your part is over",
};

export const TROUBLES: Record<Trouble, [title: string, advice: string]> = {
  unreachable: ["The server is not answering", "Check your connection. This page keeps trying."],
  disk_full: ["The server's disk is full", "Tell the project's lead. This page keeps trying."],
  too_fast: ["Your account is sending too much", "Close your other tabs. This page keeps trying."],
  fault: ["The server ran into an error", "Tell the project's lead. This page keeps trying."],
  signed_out: ["You have been signed out", "Sign in again to go on."],
  no_access: ["You are no longer on this project", "Ask its lead if that is a mistake."],
  no_photo: ["The photo did not load", "This page keeps trying. If it never loads, flag the task."],
};

type Props = { session: Session; offers: StageOffer[]; home: string };

function OtherStages({ session, offers }: Omit<Props, "home">) {
  const open = offers.filter((offer) => !offer.pause_reason);
  const busy = open.filter((offer) => offer.waiting);
  return (
    <>
      <p class="hint">
        The project’s lead can lift a pause.{" "}
        {busy.length > 0
          ? "You can go on at another stage:"
          : open.length > 0 && "The other stages have nothing for you just now."}
      </p>
      {busy.map((offer) => (
        <Action key={offer.stage} onPress={() => chooseStage(session, offer.stage)}>
          {titleOf(offer)} ({countOf(offer)} waiting)
        </Action>
      ))}
    </>
  );
}

type RemedyProps = { session: Session; trouble: Trouble; look?: "primary" };

/** Reloading leads to the sign-in page, and from there back to the same draft. */
export const Remedy = ({ session, trouble, look }: RemedyProps) =>
  trouble === "signed_out" ? (
    <Action look={look} onPress={() => location.reload()}>
      Sign in
    </Action>
  ) : (
    <Action look={look} onPress={() => session.tryAgain()}>
      Try again now
    </Action>
  );

/** A participant leaves for their completion code, but not before every answer is saved. */
function Finish({ session, home }: Omit<Props, "offers">) {
  const { assignments, stuck } = session.outbox;
  const isSaved = assignments.length === 0;
  useEffect(() => {
    if (isSaved) location.replace(`${home}finish/`);
  }, [isSaved, home]);
  return (
    <div class="message" role="status">
      <div class="spinner" />
      <h1>{isSaved ? IDLE_TITLES.ended : "Saving your last answers…"}</h1>
      {!isSaved && stuck.length === assignments.length && (
        <a class="button" href={`${home}finish/`}>
          Finish without them
        </a>
      )}
    </div>
  );
}

/** What stands in for a screen while the session has no task to show. */
export function NoTask({ session, offers, home }: Props) {
  const { state } = session;
  if (state.is === "idle") {
    const { reason } = state.idle;
    if (reason === "ended") return <Finish session={session} home={home} />;
    const hasOthers = reason === "other_stages" || (reason === "barred" && session.stage);
    return (
      <div class="message" role="status">
        <h1>{IDLE_TITLES[reason]}</h1>
        <p>{state.idle.message}</p>
        {reason === "barred" && <OtherStages session={session} offers={offers} />}
        {reason !== "barred" && !(session.makingGold && reason === "done") && (
          <p class="hint">New tasks appear here by themselves.</p>
        )}
        <div class="row">
          {session.makingGold && (
            <a class="button" href={`${home}gold/`}>
              See the project’s gold
            </a>
          )}
          {hasOthers && (
            <Action look="primary" keys={["Enter"]} onPress={() => chooseStage(session)}>
              Work on whatever is next
            </Action>
          )}
          <a class="button" href={home}>
            Back to the project
          </a>
        </div>
      </div>
    );
  }
  if (state.is === "failed") {
    const [title, advice] = TROUBLES[state.trouble];
    return (
      <div class="message" role="alert">
        <h1>{title}</h1>
        <p>{advice}</p>
        {session.outbox.assignments.length > 0 && (
          <p>
            Your last answer is kept in this browser. If you close this page, it is sent when you
            come back.
          </p>
        )}
        <Remedy session={session} trouble={state.trouble} look="primary" />
      </div>
    );
  }
  return (
    <div class="message" role="status">
      <div class="spinner" />
      <h1>Getting your next task…</h1>
    </div>
  );
}
