import { expect, test } from "vitest";
import { locateWords, splitTokens } from "../../../src/editor/model/diff";
import {
  findDuplicateLine,
  findLongestGap,
  findOverlappingLines,
} from "../../../src/editor/model/overlaps";
import {
  assertDefined,
  buildDelta,
  buildResult,
  buildSegment,
  createStore,
  submitText,
  typeText,
} from "../helpers";

test("an empty token is not searched for, and blank text has no tokens", () => {
  expect(locateWords([{ occurrence: "", noSpaceBefore: false }], "a dog")).toEqual([undefined]);
  expect(splitTokens(" ")).toEqual([]);
});

test.each([
  ["apart", "a dog barks loudly today", "a duck barks loudly today"],
  ["adjacent", "a dog growls loud today", "a duck growls loud today"],
  ["an insertion", "a dog barks loud today too", "a duck barks loud today too"],
  ["none", "a dog barks loud today", "a duck barks loud today"],
])("accepting the server's text retains other local changes: %s", (_, typedText, expectedText) => {
  const [store, line] = createStore("a doll barks loud today");
  typeText(store, line, typedText);
  store.applyDelta(buildDelta(2, [buildSegment("a duck#7 barks loud today")]));
  expect([line.status, line.getNonConflictingText()]).toEqual(["conflict", expectedText]);
});

test("accepting the server's text retains both sides' changes made after the conflict", () => {
  const [store, line] = createStore("a doll barks loud today");
  typeText(store, line, "a dog barks loud today");
  store.applyDelta(buildDelta(2, [buildSegment("a duck#7 barks loud today")]));
  typeText(store, line, "a dog barks loudly today");
  store.applyDelta(buildDelta(3, [buildSegment("the#8 duck#7 barks loud today")]));
  expect(line.getNonConflictingText()).toBe("the duck barks loudly today");
});

test.each([
  ["a dog barks", "a dog#7 barks", "identical", "clean", "a dog barks"],
  ["a dog barked", "a dog#7 barks", "merged", "unsent", "a dog barked"],
  ["the doll barked", "a dog#7 barks", "merged", "unsent", "the dog barked"],
  ["a dog barks", "a duck#7 barks", "conflict", "conflict", "a dog barks"],
])("the conflicting edit %j against %j is %s", (sentText, serverText, outcome, status, text) => {
  const [store, line] = createStore("a doll barks");
  const submission = submitText(store, line, sentText);
  submission.result = buildResult("conflict");
  expect(line.status).toBe("pending");
  store.applyDelta(buildDelta(2, [buildSegment(serverText)]));
  expect([store.classifyConflict(line), line.status, line.text]).toEqual([outcome, status, text]);
  expect(store.discardedEditKeys.has(submission.request.key)).toBe(outcome !== "conflict");
});

test("a conflicting edit from another browser is merged by word", () => {
  const [otherStore, otherLine] = createStore("a doll barks loud");
  const { request } = submitText(otherStore, otherLine, "a dog barks loudly");
  const [store, line] = createStore("a duck#7 barks loud");
  store.loadOpenEdits([{ ...request, ...buildResult("conflict"), old_text: "doll barks loud" }]);
  expect([line.status, line.getNonConflictingText()]).toEqual(["conflict", "a duck barks loudly"]);
});

test("new speech that overlaps the next segment fits the gap before it", () => {
  const [store] = createStore("one", "three four");
  const line = store.addEmptyLine({ start: 15, end: 20.4 });
  submitText(store, line, "two").result = buildResult("conflict");
  expect(store.classifyConflict(line)).toBe("conflict");
  const overlappingLines = findOverlappingLines(store.lines, line);
  expect(findLongestGap(line.segment, overlappingLines)).toEqual({ start: 15, end: 20 });
  expect(findDuplicateLine(store.lines, line)).toBeUndefined();
});

test.each([
  ["too", "conflict", ["one", "too", "two", "three"]],
  ["two", "identical", ["one", "two", "three"]],
])(
  "adding %j where another user has added the same speech is %s",
  (text, outcome, expectedTexts) => {
    const [store] = createStore("one", "three");
    const line = store.addEmptyLine(assertDefined(store.findGapAtTime(5, 60)));
    store.applyDelta(buildDelta(2, [buildSegment("two", 3, 8)]));
    submitText(store, line, text).result = buildResult("conflict");
    expect(findDuplicateLine(store.lines, line)?.segment.id).toBe(3);
    expect(store.classifyConflict(line)).toBe(outcome);
    expect(store.lines.map((other) => other.text)).toEqual(expectedTexts);
  },
);
