// Short names for the types that `npm run types` generates from the server's OpenAPI schema.

import type { components, operations } from "./schema";

type Schemas = components["schemas"];

export type WorkRequest = NonNullable<
  operations["work"]["requestBody"]
>["content"]["application/json"];
export type WorkReply = Schemas["WorkReply"];
export type Task = Schemas["Task"];
export type Lesson = Schemas["Lesson"];
export type Idle = Schemas["Idle"];
export type StageOffer = Schemas["StageOffer"];
export type Category = Schemas["TaskCategory"] & Pick<Partial<Schemas["Category"]>, "stuff">;
export type Example = Schemas["Example"];
export type ShownMask = Schemas["ShownMask"];
export type Spot = Schemas["Spot"];
export type SceneRegion = Schemas["SceneRegion"];
export type Assistance = Exclude<SceneRegion["assistance"], undefined>;
export type AssistRequest = Schemas["AssistRequestRequest"];
export type AssistReply = Schemas["AssistReply"];
export type Note = Schemas["Note"];
export type Answer = Schemas["Submission"]["answer"];
export type SegmentResult = Schemas["SegmentAnswer"]["result"];
export type Reason = Schemas["Rejection"]["reasons"][number];

export type Stage = Task["view"]["stage"];
export type ViewOf<S extends Stage> = Extract<Task["view"], { stage: S }>;
