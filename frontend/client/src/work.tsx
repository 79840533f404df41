import { render } from "preact";
import { projectApi } from "./api/client";
import type { Stage } from "./api/types";
import { startCorrection } from "./explorer/Correction";
import { Workspace } from "./page/Workspace";
import { SCREENS } from "./screens";
import { followBrowser } from "./session/browser";
import { Session } from "./session/session";
import "./styles/controls.css";
import "./styles/gallery.css";
import "./styles/page.css";
import "./styles/task.css";

function startWork(root: HTMLElement) {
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

  followBrowser(session);
  void session.line.call();
  session.onChange();
}

const workspace = document.getElementById("workspace")!;
const correction = document.getElementById("correction");
if (correction) void startCorrection(workspace, JSON.parse(correction.textContent));
else startWork(workspace);
