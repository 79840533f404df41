import type { FunctionComponent } from "preact";
import type { Stage } from "../api/types";
import { SCREENS } from "../screens";
import { LessonScreen } from "../screens/Lesson";
import type { ScreenProps } from "../screens/screen";
import type { Session, State } from "../session/session";
import { Bar, type Project } from "./Bar";
import { NoTask } from "./NoTask";
import { useOffers } from "./offers";

function TaskScreen({
  session,
  task,
  picture,
}: { session: Session } & Extract<State, { is: "working" }>) {
  const Screen = SCREENS[task.view.stage] as FunctionComponent<ScreenProps<Stage>>;
  return (
    <Screen
      task={task}
      view={task.view}
      picture={picture}
      slot={session.drafts.slot(task.assignment)}
      api={session.api}
      submit={(answer) => session.answer(answer)}
    />
  );
}

export function Workspace({ session, project }: { session: Session; project: Project }) {
  const { state, task, refusal } = session;
  const offers = useOffers(session);
  return (
    <>
      <Bar session={session} offers={offers} project={project} />
      {refusal && (
        <p class="notice" role="alert">
          Your last answer was not saved. {refusal}
        </p>
      )}
      {task?.training && (
        <p class="notice practice" role="status">
          <b>Practice.</b> This task does not count, and you will see the right answer next.
        </p>
      )}
      <main data-state={state.is} data-stage={task?.view.stage} data-assignment={task?.assignment}>
        {state.is === "working" ? (
          <TaskScreen key={state.task.assignment} session={session} {...state} />
        ) : state.is === "lesson" ? (
          <LessonScreen {...state} api={session.api} onDone={() => session.goOn()} />
        ) : (
          <NoTask session={session} offers={offers.all} home={project.home} />
        )}
      </main>
    </>
  );
}
