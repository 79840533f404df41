/** The REST API, called as the signed-in user. */

export type Reply = Record<string, unknown>;

/** The request may not have arrived, and the same one may work later. */
export class Unreachable extends Error {
  /** `detail` is the server's own word on what it lacks. */
  constructor(readonly detail?: string) {
    super(`${detail ?? "The server cannot be reached."} Try again.`);
  }
}

/** What a proxy answers while the server behind it is away, and the server in an outage. */
const AWAY = [502, 503, 504, 507];

/** Rejects with a message fit to show. It uses XMLHttpRequest because fetch reports no upload progress. */
export function call<T = Reply>(
  method: string,
  url: string,
  body?: FormData | object,
  onProgress?: (fraction: number) => void,
): Promise<T> {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open(method, url);
    request.responseType = "json";
    const token = document.querySelector<HTMLMetaElement>("meta[name=csrf-token]");
    request.setRequestHeader("X-CSRFToken", token?.content ?? "");
    request.upload.addEventListener("progress", (event) =>
      onProgress?.(event.loaded / event.total),
    );
    request.addEventListener("error", () => reject(new Unreachable()));
    request.addEventListener("load", () => {
      if (request.status < 400) resolve(request.response ?? {});
      else if (AWAY.includes(request.status)) reject(new Unreachable(request.response?.detail));
      else if (request.status === 401)
        reject(new Error("You are signed out. Reload the page to sign in."));
      else
        reject(
          new Error(
            request.response?.detail ?? `The server answered with error ${request.status}.`,
          ),
        );
    });
    if (body === undefined || body instanceof FormData) {
      request.send(body);
    } else {
      request.setRequestHeader("Content-Type", "application/json");
      request.send(JSON.stringify(body));
    }
  });
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
