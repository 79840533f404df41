import type { ComponentChildren } from "preact";

/** What is wrong with the answer so far. A screen reader says it at once. */
export const Warning = ({ children }: { children: ComponentChildren }) => (
  <p class="warning" role="alert">
    {children}
  </p>
);
