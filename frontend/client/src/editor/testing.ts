import type { Point } from "../geometry/plane";
import type { Input } from "../viewer/viewer";
import { begin, commit, type History } from "./history";
import type { Gesture, Tool } from "./tool";

/** Works a tool in tests, as a pointer would. */
export class Hand<Draft, G extends Gesture<Draft>> {
  history: History<Draft>;
  private gesture?: G;

  constructor(
    private readonly tool: Tool<Draft, G>,
    draft: NoInfer<Draft>,
  ) {
    this.history = begin(draft);
  }

  get draft() {
    return this.history.present;
  }

  send(kind: Input["kind"], at: Point, isDouble = false) {
    const step = this.tool(this.draft, this.gesture, { kind, at, reach: 8, isDouble });
    this.gesture = step.gesture;
    this.history = commit(this.history, step.commit ?? this.draft);
    return this;
  }

  click(...points: Point[]) {
    for (const point of points) this.drag(point);
    return this;
  }

  drag(...path: Point[]) {
    this.send("down", path[0]!);
    for (const point of path.slice(1)) this.send("move", point);
    return this.send("up", path.at(-1)!);
  }
}
