import type { Category } from "../api/types";

/** A category, and the synonym that matched if its name did not. */
export type Match = { category: Category; synonym?: string };

export const spaced = (name: string) => name.replaceAll("_", " ");

/** Lower-case words without accents or punctuation, each between spaces. */
function normalised(text: string): string {
  const plain = text
    .normalize("NFKD")
    .replace(/\p{M}|['’]/gu, "")
    .toLowerCase();
  return ` ${plain.replace(/[^\p{L}\p{N}]+/gu, " ").trim()} `;
}

/** How well a name fits, lower being better. A bracketed qualifier does not spoil an exact match. */
function fit(name: { whole: string; bare: string }, query: string, words: string[]) {
  if (name.bare === query || name.whole === query) return 0;
  if (name.whole.includes(query)) return 1;
  if (name.whole.startsWith(query.trimEnd())) return 2;
  if (words.every((word) => name.whole.includes(` ${word}`))) return 3;
  if (name.whole.replaceAll(" ", "").includes(words.join(""))) return 4;
  return Infinity;
}
const DEFINITION_FIT = 5;

/** Index a vocabulary once. The search ranks names, then synonyms, then definitions. */
export function searchOver(categories: Category[]) {
  const entries = categories.map((category) => {
    const names = [category.name, ...category.synonyms].map((text) => ({
      text,
      whole: normalised(text),
      bare: normalised(text.replace(/\(.*\)/, "")),
    }));
    const everything = names.map((name) => name.whole).join("") + normalised(category.definition);
    return { category, names, everything };
  });

  return (typed: string, limit: number): Match[] => {
    const query = normalised(typed);
    const words = query.trim().split(" ");
    const ranked = entries.flatMap(({ category, names, everything }) => {
      if (!words[0]) return { category, rank: 0, length: 0, synonym: undefined };
      const ranks = names.map((name, index) => fit(name, query, words) + (index ? 0.5 : 0));
      const rank = Math.min(...ranks);
      const best = names[ranks.indexOf(rank)]!;
      const synonym = best === names[0] ? undefined : best.text;
      if (rank < Infinity) return { category, rank, length: best.bare.length, synonym };
      const isDefined = words.every((word) => everything.includes(` ${word}`));
      return isDefined
        ? { category, rank: DEFINITION_FIT, length: everything.length, synonym }
        : [];
    });
    return ranked
      .sort((a, b) => a.rank - b.rank || a.length - b.length)
      .slice(0, limit)
      .map(({ category, synonym }) => ({ category, synonym }));
  };
}
