import { expect, test } from "vitest";
import { searchOver } from "./search";

const search = searchOver(
  [
    ["carrot", "an orange root"],
    ["race_car", "a fast car"],
    ["car_(automobile)", "a motor vehicle with four wheels", "auto", "motorcar"],
    ["sofa", "a seat for several people", "couch"],
    ["crêpe", "a thin pancake"],
    ["teddy_bear", "a soft toy"],
    ["自転車", ""],
  ].map(([name = "", definition = "", ...synonyms], id) => ({
    id,
    name,
    definition,
    notes: "",
    synonyms,
  })),
);
const names = (typed: string) => search(typed, 10).map((match) => match.category.name);

test("the exact name comes first, then whole words, then beginnings", () => {
  expect(names("car")).toEqual(["car_(automobile)", "race_car", "carrot"]);
});

test("a synonym finds its category and is reported", () => {
  expect(search("couc", 10)).toMatchObject([{ category: { name: "sofa" }, synonym: "couch" }]);
});

test("words of a definition match in any order", () => {
  expect(names("wheels four")).toEqual(["car_(automobile)"]);
});

test.each(["Teddy Bear", "teddy_bear", "teddybear", " bear  ted"])(
  "%j finds teddy_bear",
  (typed) => {
    expect(names(typed)).toEqual(["teddy_bear"]);
  },
);

test("accents are optional and any script works", () => {
  expect(names("crepe")).toEqual(["crêpe"]);
  expect(names("転車")).toEqual(["自転車"]);
});

test("nothing typed lists the vocabulary up to the limit, and nonsense lists nothing", () => {
  expect(search("", 3)).toHaveLength(3);
  expect(names("zzz")).toEqual([]);
});
