import type {
  AssistReply,
  AssistRequest,
  Category,
  Example,
  Spot,
  StageOffer,
  WorkReply,
  WorkRequest,
} from "./types";

const TIMEOUT_MS = 30_000;

/** The server answered, and said no. */
export class ApiError extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

async function call<T>(url: string, body?: unknown, keepalive = false): Promise<T> {
  // Read each time: signing in again in another tab changes the token.
  const csrfToken = /(?:^|; )csrftoken=([^;]*)/.exec(document.cookie)?.[1] ?? "";
  const response = await fetch(url, {
    method: body ? "POST" : "GET",
    body: JSON.stringify(body),
    headers: {
      Accept: "application/json",
      "Content-Type": "application/json",
      "X-CSRFToken": csrfToken,
    },
    keepalive,
    cache: "no-cache",
    signal: AbortSignal.timeout(TIMEOUT_MS),
  });
  // Accepted, but not ready: there is nothing to read.
  if (response.status === 202) return undefined as T;
  if (response.ok) return response.json();
  const { detail } = await response.json().catch(() => ({}));
  throw new ApiError(
    response.status,
    detail ?? `The server answered with error ${response.status}.`,
  );
}

/** `desk` is where tasks come from and go: a project's id, or `id/preview/stage`, which saves nothing. */
export function projectApi(desk: string) {
  const root = `/api/projects/${desk}`;
  const project = `/api/projects/${parseInt(desk)}`;
  return {
    work: (request: WorkRequest) => call<WorkReply>(`${root}/work/`, request),
    /** A request that outlives the page. Browsers refuse large ones. */
    leave: (request: WorkRequest) => void call(`${root}/work/`, request, true).catch(() => {}),
    offers: () => call<StageOffer[]>(`${root}/work/`),
    categories: () => call<Category[]>(`${project}/categories/`),
    propose: (assignment: string, name: string, at: Spot["at"]) =>
      call<{ name: string }>(`${root}/propose/`, { assignment, name, ...at }),
    /** Gives nothing while the photo is being encoded. */
    assist: (assignment: string, request: AssistRequest) =>
      call<AssistReply | undefined>(`/api/assignments/${assignment}/assist/`, request),
    examples: (category: number) => call<Example[]>(`${project}/categories/${category}/examples/`),
  };
}

export type Api = ReturnType<typeof projectApi>;
