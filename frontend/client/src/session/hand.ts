import type { Stage, Task } from "../api/types";
import { loadPicture, type Picture } from "../viewer/picture";
import type { Drafts } from "./drafts";

export const GALLERY_SIZE = 12;
const SINGLES_AHEAD = 2;
const GALLERY_STAGES: Stage[] = ["verify", "negative"];

export const idsOf = (tasks: Task[]) => tasks.map(({ assignment }) => assignment);

/** A practice task is followed by its lesson, so it goes alone. */
export const suitsGallery = (task?: Task) =>
  !!task && GALLERY_STAGES.includes(task.view.stage) && !task.training;

/** The tasks fetched ahead, and their photos. */
export class Hand {
  tasks: Task[] = [];
  private readonly pictures = new Map<string, Promise<Picture | undefined>>();

  constructor(
    private readonly drafts: Drafts,
    public inGalleries: boolean,
  ) {}

  isForGallery(task?: Task) {
    return this.inGalleries && suitsGallery(task);
  }

  /** How many tasks to hold with `shown` on screen, if they are like `typical`. */
  wanted(shown: number, typical?: Task): number {
    if (this.isForGallery(typical)) return shown + GALLERY_SIZE;
    return shown ? shown + (typical?.training ? 0 : SINGLES_AHEAD) : 1;
  }

  /** What to show next: one task, or a gallery. Work that was begun comes first. */
  next(): Task[] {
    const first = this.tasks.find((task) => this.drafts.has(task)) ?? this.tasks[0];
    if (!first || !this.isForGallery(first)) return first ? [first] : [];
    const belongs = (task: Task) =>
      suitsGallery(task) &&
      task.view.stage === first.view.stage &&
      task.category?.id === first.category?.id;
    return this.tasks.filter(belongs).slice(0, GALLERY_SIZE);
  }

  drop(assignments: string[]) {
    this.tasks = this.tasks.filter(({ assignment }) => !assignments.includes(assignment));
  }

  /** Gives nothing if the photo does not load, and tries afresh when asked again. */
  picture({ assignment, image }: Task): Promise<Picture | undefined> {
    if (!this.pictures.has(assignment)) {
      const loading = loadPicture(image).catch(() => void this.pictures.delete(assignment));
      this.pictures.set(assignment, loading);
    }
    return this.pictures.get(assignment)!;
  }

  /** Decode the next photos, and let go of those that are done with. */
  prepare(shown: Task[]) {
    const needed = idsOf([...shown, ...this.tasks]);
    for (const id of this.pictures.keys()) if (!needed.includes(id)) this.pictures.delete(id);
    const alone = this.isForGallery(this.tasks[0]) ? this.next() : [];
    const soon = alone.length > 1 ? [] : this.tasks.slice(0, SINGLES_AHEAD);
    for (const task of soon) void this.picture(task);
  }
}
