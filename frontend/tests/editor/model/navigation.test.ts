import { expect, test } from "vitest";
import {
  findNextRange,
  findTextMatches,
  findUncertainRanges,
  getTimeRange,
  getWordAtOffset,
} from "../../../src/editor/model/navigation";
import { assertDefined, createStore } from "../helpers";

test.each([
  [0, "one"],
  [3, "one"],
  [4, "two"],
  [8, "two"],
  [10, "three"],
])("offset %i of a line with a retyped word belongs to %s", (from, expectedWord) => {
  const [, line] = createStore("one two three");
  line.text = "one other three";
  expect(getWordAtOffset({ line, from, to: from })?.occurrence).toBe(expectedWord);
});

test("a caret has the time range of its segment, and a selection that of its words", () => {
  const [, line] = createStore("one two three");
  expect(getTimeRange([{ line, from: 5, to: 5 }])).toEqual({ start: 0, end: 3 });
  expect(getTimeRange([{ line, from: 5, to: 6 }])).toEqual({ start: 1, end: 1.9 });
});

test("consecutive uncertain words form one range, and navigation wraps around", () => {
  const [{ lines }, line] = createStore("one two three", "four five");
  const words = lines.flatMap(({ segment }) => segment.words);
  for (const index of [0, 1, 4]) assertDefined(words[index]).confidence = 0.2;
  const first = assertDefined(
    findNextRange(lines, { line, from: 0, to: 0 }, 1, findUncertainRanges),
  );
  const second = assertDefined(findNextRange(lines, first, 1, findUncertainRanges));
  expect([first, second].map((range) => range.line.text.slice(range.from, range.to))).toEqual([
    "one two",
    "five",
  ]);
  expect(findNextRange(lines, second, 1, findUncertainRanges)).toEqual(first);
  expect(findNextRange(lines, first, -1, findUncertainRanges)).toEqual(second);
});

test("text search ignores case and diacritics, and preserves offsets", () => {
  expect(findTextMatches("İ Řeka, 한국 reka", "REKA")).toEqual([
    { from: 2, to: 6 },
    { from: 11, to: 15 },
  ]);
  expect(findTextMatches("한국", "하")).toEqual([]);
});
