/** One JSON value that outlives the page. */
export type Slot<T> = { read(): T | undefined; write(value: T): void; clear(): void };

/** Values under one prefix, each under its own key so that two tabs do not overwrite each other. */
export class Shelf<T> {
  /** What the browser's storage had no room for. It lasts only as long as the page. */
  readonly overflow = new Map<string, T>();

  constructor(private readonly prefix: string) {}

  slot(name: string): Slot<T> {
    const key = this.prefix + name;
    return {
      read: () =>
        this.overflow.get(name) ?? JSON.parse(localStorage.getItem(key) ?? "null") ?? undefined,
      write: (value) => {
        try {
          localStorage.setItem(key, JSON.stringify(value));
          this.overflow.delete(name);
        } catch {
          this.overflow.set(name, value);
        }
      },
      clear: () => {
        this.overflow.delete(name);
        localStorage.removeItem(key);
      },
    };
  }

  names(): string[] {
    const stored = Object.keys(localStorage).flatMap((key) => this.nameIn(key) ?? []);
    return [...new Set([...stored, ...this.overflow.keys()])];
  }

  /** The name that a storage key stands for, if it is one of this shelf's. */
  nameIn(key: string | null): string | undefined {
    return key?.startsWith(this.prefix) ? key.slice(this.prefix.length) : undefined;
  }
}
