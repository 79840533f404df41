import type { FunctionComponent } from "preact";
import type { Stage } from "../api/types";
import { SCREENS } from "../screens";
import { Gallery } from "../screens/gallery/Gallery";
import { LessonScreen } from "../screens/Lesson";
import type { ScreenProps } from "../screens/screen";
import { suitsGallery } from "../session/hand";
import type { Session } from "../session/session";
import type { State } from "../session/state";
import { Action } from "../ui/Action";
import { ApiContext } from "../vocabulary/Definition";
import { Bar, type Project } from "./Bar";
import { NoTask, Remedy, TROUBLES } from "./NoTask";
import { useOffers } from "./offers";

type Props = { session: Session };

function TaskScreen({ session, task, picture }: Props & Extract<State, { is: "working" }>) {
  const Screen = SCREENS[task.view.stage] as FunctionComponent<ScreenProps<Stage>>;
  const toGallery = suitsGallery(task) && !session.hand.inGalleries && (
    <Action keys={["G"]} onPress={() => session.useGalleries(true)}>
      Gallery
    </Action>
  );
  return (
    <Screen
      task={task}
      view={task.view}
      picture={picture}
      slot={session.slot(task)}
      api={session.api}
      toGallery={toGallery}
      submit={(answer) => session.answer(answer)}
    />
  );
}

function Notices({ session }: Props) {
  const { state, task, outbox, drafts } = session;
  const trouble = state.is !== "failed" && session.line.trouble;
  const stuck = state.is !== "failed" && !trouble && outbox.stuck.length;
  const isFull = drafts.values.overflow.size + outbox.parcels.overflow.size > 0;
  return (
    <>
      {trouble && (
        <div class="notice trouble" role="alert">
          <p>
            <b>{TROUBLES[trouble][0]}.</b> You can go on: your work is kept in this browser until it
            can be sent.
          </p>
          <Remedy session={session} trouble={trouble} />
        </div>
      )}
      {!!stuck && (
        <div class="notice trouble" role="alert">
          <p>
            <b>The server could not save {stuck === 1 ? "an answer" : `${stuck} answers`}.</b> You
            can go on: this browser keeps trying. If this lasts, tell the project’s lead.
          </p>
        </div>
      )}
      {isFull && (
        <p class="notice" role="alert">
          This browser’s storage is full. Keep the page open until your answer is saved.
        </p>
      )}
      {outbox.refusal && (
        <p class="notice" role="alert">
          An answer was not saved. {outbox.refusal.message}
        </p>
      )}
      {task?.training && (
        <p class="notice practice" role="status">
          <b>Practice.</b> This task does not count, and you will see the right answer next.
        </p>
      )}
    </>
  );
}

export function Workspace({ session, project }: Props & { project: Project }) {
  const { state, task, shown, revision } = session;
  const offers = useOffers(session);
  const key = `${shown[0]?.assignment} ${shown.length} ${revision}`;
  return (
    <ApiContext.Provider value={session.api}>
      <Bar session={session} offers={offers} project={project} />
      <Notices session={session} />
      <main
        data-state={state.is}
        data-stage={task?.view.stage}
        data-assignment={task?.assignment}
        data-syncing={session.line.busy}
      >
        {state.is === "working" ? (
          <TaskScreen key={key} session={session} {...state} />
        ) : state.is === "gallery" ? (
          <Gallery key={key} session={session} {...state} />
        ) : state.is === "lesson" ? (
          <LessonScreen {...state} api={session.api} onDone={() => session.goOn()} />
        ) : (
          <NoTask session={session} offers={offers.all} home={project.home} />
        )}
      </main>
    </ApiContext.Provider>
  );
}
