import * as fc from "fast-check";
import { expect, test } from "vitest";
import { findMatches } from "../../src/reader/matching";

const extractMatches = (text: string, query: string) =>
  findMatches(text, query).map((span) => text.slice(span.startOffset, span.endOffset));

test.each([
  ["Žluťoučký kůň a KUN", "kun", ["kůň", "KUN"]],
  ["Die Straße ist lang", "strasse  ist", ["Straße ist"]],
  ["ΟΔΟΣ οδός", "οδος", ["ΟΔΟΣ", "οδός"]],
  ["𠮷野家 don’t", "don't", ["don’t"]],
  ["שָׁלוֹם עולם", "שלום", ["שָׁלוֹם"]],
  ["かき がき", "がき", ["がき"]],
  ["a (b.", "(b.", ["(b."]],
  ["anything", " ", []],
])("in %s, %s matches %j", (text, query, expected) => {
  expect(extractMatches(text, query)).toEqual(expected);
});

test("offsets are right after any prefix", async () => {
  await fc.assert(
    fc.property(fc.string({ unit: "binary" }), (prefix) => {
      expect(extractMatches(`${prefix} Needle`, "needle").at(-1)).toBe("Needle");
    }),
    { seed: 1 },
  );
});
