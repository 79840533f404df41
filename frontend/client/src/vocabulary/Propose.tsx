import { useState } from "preact/hooks";
import { ApiError } from "../api/client";
import { Action } from "../ui/Action";

type Props = { name: string; send: (name: string) => Promise<void> };

/** Offers a name that matches no category to the lead. */
export function Propose({ name, send }: Props) {
  const [problem, setProblem] = useState("");
  const propose = () =>
    send(name).catch((error: unknown) =>
      setProblem(error instanceof ApiError ? error.message : "It could not be sent. Try again."),
    );
  return (
    <>
      <Action onPress={propose}>Propose it as a new category</Action>
      {problem && (
        <p class="hint" role="alert">
          {problem}
        </p>
      )}
    </>
  );
}
