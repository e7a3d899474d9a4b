import * as fc from "fast-check";
import { expect, test } from "vitest";
import { computeTextChanges, normalizeText } from "../../../src/editor/model/diff";
import {
  applyReplacement,
  buildReplacement,
  getSelectedSpan,
} from "../../../src/editor/model/word-spans";
import { buildSegment, sentenceArbitrary } from "../helpers";

test.each([
  ["a changed letter", "a doll that barks", "a dog that barks", [101], "dog"],
  ["a longer word", "he is", "the is", [100], "the"],
  ["a removed word", "a big dog", "a  dog", [101], ""],
  ["an added word", "a dog", "a big dog", [], "big"],
  ["joined words", "some thing here", "something here", [100, 101], "something"],
  ["two changes", "a b c d e", "a x c y e", [101, 102, 103], "x c y"],
  ["a lone dash", "wait now", "wait – now", [100], "wait –"],
  ["a dash at the start", "wait now", "– wait now", [100], "– wait"],
  ["an opening bracket", "wait now please", "wait ( now please", [100, 101], "wait ( now"],
  ["a mark with a space", "oh [door_slams] no", "oh [door opens] no", [101], "[door opens]"],
  ["text without spaces", "我|们|去|学|校", "我们到学校", [101, 102, 103], "们到学"],
  ["a decomposed accent", "na rece", "na r\u030cece", [101], "řece"],
  ["an empty segment", "", " new words ", [], "new words"],
  ["everything removed", "thank you", "", [100, 101], ""],
])(
  "the edit for %s is the smallest that can be tokenized",
  (_, oldText, newText, expectedIds, expectedText) => {
    expect(buildReplacement(buildSegment(oldText), newText)).toMatchObject({
      word_ids: expectedIds,
      text: expectedText,
    });
  },
);

test("an added word gets the gap between its neighbors", () => {
  expect(buildReplacement(buildSegment("a dog"), "a big dog")).toMatchObject({
    left_id: 100,
    right_id: 101,
    start: 0.9,
    end: 1,
  });
});

test("a selection expands to whole words", () => {
  const segment = buildSegment("one two three four");
  const span = getSelectedSpan(segment, "one two three four", { from: 5, to: 10 });
  expect(buildReplacement(segment, "one two three four", [span]).text).toBe("two three");
});

test("the edit turns the server's text into what was typed", async () => {
  await fc.assert(
    fc.property(sentenceArbitrary, sentenceArbitrary, (oldText, newText) => {
      fc.pre(oldText !== newText);
      const edit = { ...buildReplacement(buildSegment(oldText), newText), key: "" };
      expect(applyReplacement(buildSegment(oldText), edit)).toBe(normalizeText(newText));
    }),
  );
});

test("text changes turn the old text into the new text", async () => {
  await fc.assert(
    fc.property(sentenceArbitrary, sentenceArbitrary, (oldText, newText) => {
      const result = computeTextChanges(oldText, newText).reduceRight(
        (text, { from, to, insert }) => text.slice(0, from) + insert + text.slice(to),
        oldText,
      );
      expect(result).toBe(newText);
    }),
  );
});

test("text changes exclude the words between two differences", () => {
  expect(computeTextChanges("cat sat on mat", "cot sat on map")).toEqual([
    { from: 1, to: 2, insert: "o" },
    { from: 13, to: 14, insert: "p" },
  ]);
});
