/** Gathering the files that a lead picks or drops, and cutting them into requests. */

import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex } from "@noble/hashes/utils.js";

/** A file, under its path within the folder or zip that was chosen. */
export type Named = { name: string; size: number; open: () => Promise<Blob> };

const nameFile = (name: string, file: File): Named => ({
  name,
  size: file.size,
  open: async () => file,
});

const BATCH_FILES = 50;
export const BATCH_BYTES = 32 * 2 ** 20;
const HASHED_AT_ONCE = 8 * 2 ** 20;

export function batches(files: Named[]): Named[][] {
  const all: Named[][] = [];
  let bytes = 0;
  for (const named of files) {
    const last = all.at(-1);
    bytes += named.size;
    if (last && last.length < BATCH_FILES && bytes <= BATCH_BYTES) {
      last.push(named);
    } else {
      all.push([named]);
      bytes = named.size;
    }
  }
  return all;
}

export const bytesIn = (files: Named[]) => files.reduce((sum, { size }) => sum + size, 0);

/** Not by crypto.subtle, which does not exist over plain HTTP. */
export async function hashOf(file: Blob): Promise<string> {
  const hash = sha256.create();
  for (let at = 0; at < file.size; at += HASHED_AT_ONCE) {
    hash.update(new Uint8Array(await file.slice(at, at + HASHED_AT_ONCE).arrayBuffer()));
  }
  return bytesToHex(hash.digest());
}

export function picked(input: HTMLInputElement): Named[] {
  return [...(input.files ?? [])].map((file) =>
    nameFile(file.webkitRelativePath.replace(/^[^/]*\//, "") || file.name, file),
  );
}

export async function dropped(transfer: DataTransfer): Promise<Named[]> {
  // The browser empties the transfer at the first await.
  const items = [...transfer.items].map((item) => ({
    entry: item.webkitGetAsEntry(),
    file: item.getAsFile(),
  }));
  const found = items.map(async ({ entry, file }) => {
    if (entry?.isDirectory) return filesIn(entry, items.length > 1 ? `${entry.name}/` : "");
    return file ? [nameFile(file.name, file)] : [];
  });
  return (await Promise.all(found)).flat();
}

async function filesIn(folder: FileSystemEntry, prefix: string): Promise<Named[]> {
  const reader = (folder as FileSystemDirectoryEntry).createReader();
  const found: Promise<Named[]>[] = [];
  for (;;) {
    // A folder is listed a hundred entries at a time.
    const entries = await new Promise<FileSystemEntry[]>((take, fail) =>
      reader.readEntries(take, fail),
    );
    if (entries.length === 0) return (await Promise.all(found)).flat();
    for (const entry of entries) {
      const name = prefix + entry.name;
      found.push(
        entry.isDirectory
          ? filesIn(entry, `${name}/`)
          : fileOf(entry).then((file) => [nameFile(name, file)]),
      );
    }
  }
}

function fileOf(entry: FileSystemEntry): Promise<File> {
  return new Promise((take, fail) => (entry as FileSystemFileEntry).file(take, fail));
}
