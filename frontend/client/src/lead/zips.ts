/** A large zip is opened here and sent as a folder is, so that its upload too can pick up again. */

import { BATCH_BYTES, type Named } from "./files";

/** The server's limits. It alone refuses a zip, so one that is past them is sent whole. */
const MOST = { entryBytes: 200 * 2 ** 20, entries: 500_000, inflation: 100 };

export async function unzipped(files: Named[]): Promise<Named[]> {
  const opened = files.map((named) =>
    /\.zip$/i.test(named.name) && named.size > BATCH_BYTES
      ? entriesOf(named).catch(() => [named])
      : [named],
  );
  return (await Promise.all(opened)).flat();
}

async function entriesOf(zip: Named): Promise<Named[]> {
  const { BlobReader, BlobWriter, ZipReader } = await import("@zip.js/zip.js/lib/zip-core.js");
  // The security policy allows no workers made from text.
  const options = { useWebWorkers: false, checkSignature: true };
  const all = await new ZipReader(new BlobReader(await zip.open()), options).getEntries();
  const entries = all
    .filter((entry) => !entry.directory)
    // Windows PowerShell ends a folder's name with a backslash.
    .filter((entry) => !entry.filename.endsWith("\\"));
  const bytes = entries.reduce((sum, entry) => sum + entry.uncompressedSize, 0);
  const plain = entries.every(
    (entry) =>
      !entry.encrypted &&
      [0, 8].includes(entry.compressionMethod) &&
      entry.uncompressedSize <= MOST.entryBytes,
  );
  if (!plain || all.length > MOST.entries || bytes > MOST.inflation * zip.size) return [zip];
  return entries.map((entry) => ({
    name: entry.filename,
    size: entry.uncompressedSize,
    open: () => entry.getData(new BlobWriter()),
  }));
}
