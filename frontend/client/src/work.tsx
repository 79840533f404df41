import { render } from "preact";
import { projectApi } from "./api/client";
import type { Stage } from "./api/types";
import { Workspace } from "./page/Workspace";
import { SCREENS } from "./screens";
import { Session } from "./session/session";
import "./styles/controls.css";
import "./styles/page.css";
import "./styles/task.css";

const root = document.getElementById("workspace")!;
const { project = "", user, name = "", home = "/", simulated, gold } = root.dataset;
const makingGold = gold !== undefined;
const asked = !makingGold && new URLSearchParams(location.search).get("stage");
const stage = Object.keys(SCREENS).find((known) => known === asked) as Stage | undefined;

const session = new Session(projectApi(project), `${user}:${project}`, makingGold, stage);
session.onChange = () =>
  render(
    <Workspace session={session} project={{ name, home, simulated: simulated !== undefined }} />,
    root,
  );

for (const activity of ["pointermove", "pointerdown", "keydown", "wheel"]) {
  addEventListener(activity, () => session.stopwatch.noteActivity(), { passive: true });
}
addEventListener("online", () => session.sync());
addEventListener("visibilitychange", () => session.sync());
session.onChange();
void session.sync();
