import type { Idle } from "../api/types";
import type { Session, Trouble } from "../session/session";
import { Action } from "../ui/Action";
import { chooseStage } from "./Bar";

const IDLE_TITLES: Record<Idle["reason"], string> = {
  wait: "Waiting for more work",
  paused: "This project is paused",
  not_ready: "This project is not ready yet",
  other_stages: "Nothing at this stage",
  done: "All done",
};

const TROUBLES: Record<Trouble, [title: string, advice: string]> = {
  unreachable: ["The server is not answering", "Check your connection. This page keeps trying."],
  signed_out: ["You have been signed out", "Sign in again to go on."],
  no_access: ["You are no longer on this project", "Ask its lead if that is a mistake."],
  no_photo: ["The photo did not load", "This page keeps trying. If it never loads, flag the task."],
};

/** What stands in for a screen while the session has no task to show. */
export function NoTask({ session, home }: { session: Session; home: string }) {
  const { state } = session;
  if (state.is === "idle") {
    return (
      <div class="message" role="status">
        <h1>{IDLE_TITLES[state.idle.reason]}</h1>
        <p>{state.idle.message}</p>
        <p class="hint">New tasks appear here by themselves.</p>
        <div class="row">
          {state.idle.reason === "other_stages" && (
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
        {session.hasUnsent && (
          <p>
            Your last answer is kept in this browser. If you close this page, it is sent when you
            come back.
          </p>
        )}
        {state.trouble === "signed_out" ? (
          <Action look="primary" onPress={() => location.reload()}>
            Sign in
          </Action>
        ) : (
          <Action look="primary" onPress={() => session.sync()}>
            Try again now
          </Action>
        )}
      </div>
    );
  }
  return (
    <div class="message" role="status">
      <div class="spinner" />
      <p>Getting your next task…</p>
    </div>
  );
}
