/** One JSON value that outlives the page. */
export type Slot<T> = { read(): T | undefined; write(value: T): void; clear(): void };

/** Values under one prefix, each under its own key so that two tabs do not overwrite each other. */
export class Shelf<T> {
  constructor(private readonly prefix: string) {}

  slot(name: string): Slot<T> {
    const key = this.prefix + name;
    return {
      read: () => JSON.parse(localStorage.getItem(key) ?? "null") ?? undefined,
      write: (value) => localStorage.setItem(key, JSON.stringify(value)),
      clear: () => localStorage.removeItem(key),
    };
  }

  names(): string[] {
    return Object.keys(localStorage)
      .filter((key) => key.startsWith(this.prefix))
      .map((key) => key.slice(this.prefix.length));
  }
}
