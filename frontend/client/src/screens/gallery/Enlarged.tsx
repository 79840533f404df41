import type { FunctionComponent } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import { SCREENS } from "..";
import type { Answer, Stage, Task } from "../../api/types";
import type { Session } from "../../session/session";
import { Action } from "../../ui/Action";
import type { Picture } from "../../viewer/picture";
import type { ScreenProps } from "../screen";

type Props = { session: Session; task: Task; onClose: (answer?: Answer) => void };

/** One tile on its stage's own screen, whose answer goes back to the gallery. */
export function Enlarged({ session, task, onClose }: Props) {
  const [loaded, setLoaded] = useState<{ picture?: Picture }>();
  useLayoutEffect(() => {
    void session.hand.picture(task).then((picture) => setLoaded({ picture }));
  }, []);
  const back = (
    <Action keys={["Escape", "E"]} onPress={() => onClose()}>
      ← Back to the gallery
    </Action>
  );
  if (!loaded?.picture) {
    return (
      <div class="message" role="status">
        <h1>{loaded ? "The photo did not load" : "Getting the photo…"}</h1>
        {back}
      </div>
    );
  }
  const Screen = SCREENS[task.view.stage] as FunctionComponent<ScreenProps<Stage>>;
  return (
    <Screen
      task={task}
      view={task.view}
      picture={loaded.picture}
      slot={session.slot(task)}
      api={session.api}
      toGallery={back}
      submit={onClose}
    />
  );
}
