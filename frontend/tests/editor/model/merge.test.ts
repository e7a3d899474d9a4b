import * as fc from "fast-check";
import { expect, test } from "vitest";
import { normalizeText } from "../../../src/editor/model/diff";
import { mergeTexts } from "../../../src/editor/model/merge";
import { buildSegment, sentenceArbitrary } from "../helpers";

const { words: baseWords } = buildSegment("a b c d");

test.each([
  ["apart", "x b c d", "a b c y", "x b c y"],
  ["adjacent", "a x c d", "a b y d", "a x y d"],
  ["adjacent, remote first", "a b x d", "a y c d", "a y x d"],
  ["a removal beside a change", "a x c d", "a b d", "a x d"],
  ["an insertion at the end", "x b c d", "a b c d e", "x b c d e"],
  ["the same change", "a x c d", "a x c d", "a x c d"],
  ["the same change, and a local one next to it", "a x y d", "a x c d", "a x y d"],
  ["the same change, and a remote one next to it", "a x c d", "a x y d", "a x y d"],
  ["the same change, and a local insertion after it", "a x w c d", "a x c d", "a x w c d"],
  ["the same removal, and a local one next to it", "a d", "a c d", "a d"],
  ["the same change, and one of each beside it", "w x c d", "a x y d", "w x y d"],
  ["half typed, with its spaces", "a b c d  e ", "y b c d", "y b c d  e "],
])("changes merge: %s", (_, localText, remoteText, expectedText) => {
  expect(mergeTexts(baseWords, localText, remoteText)).toEqual({
    text: expectedText,
    hasConflict: false,
  });
});

test.each([
  ["one word", "a x c d", "a y c d"],
  ["one gap", "a x b c d", "a y b c d"],
  ["a word whose spellings share a prefix", "a xy c d", "a x c d"],
  ["a removal of a locally changed word", "a x c d", "a c d"],
])("changes to %s conflict, and the local text is retained", (_, localText, remoteText) => {
  expect(mergeTexts(baseWords, localText, remoteText)).toEqual({
    text: localText,
    hasConflict: true,
  });
});

test("the user's applied edit does not conflict with text typed after it", () => {
  expect(mergeTexts(baseWords, "a xyz c d", "a x c d", ["a x c d"])).toEqual({
    text: "a xyz c d",
    hasConflict: false,
  });
});

test("without local changes, the result is the remote text", async () => {
  await fc.assert(
    fc.property(sentenceArbitrary, sentenceArbitrary, (baseText, remoteText) => {
      expect(mergeTexts(buildSegment(baseText).words, baseText, remoteText)).toEqual({
        text: remoteText,
        hasConflict: false,
      });
    }),
  );
});

test("a locally inserted word is always retained as a separate word", async () => {
  await fc.assert(
    fc.property(
      sentenceArbitrary,
      sentenceArbitrary,
      sentenceArbitrary,
      sentenceArbitrary,
      (baseText, left, right, remoteText) => {
        const { text } = mergeTexts(
          buildSegment(baseText).words,
          `${left} LOCAL ${right}`,
          remoteText,
        );
        const inputWords = `${baseText} ${left} ${right} ${remoteText} LOCAL`.split(" ");
        expect(normalizeText(text).split(" ")).toContain("LOCAL");
        expect(inputWords).toEqual(expect.arrayContaining(normalizeText(text).split(" ")));
      },
    ),
  );
});
