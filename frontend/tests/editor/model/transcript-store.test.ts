import { expect, test } from "vitest";
import { getLineAction } from "../../../src/editor/model/primary-action";
import {
  assertDefined,
  buildDelta,
  buildResult,
  buildSegment,
  createStore,
  submitText,
  typeText,
} from "../helpers";

test("an accepted edit is pending until its transcript delta arrives", () => {
  const [store, line] = createStore("a doll barks");
  submitText(store, line, "a  dog barks").result = buildResult("accepted", 2);
  store.clearAppliedSubmissions();
  expect([line.status, line.text]).toEqual(["pending", "a  dog barks"]);
  store.applyDelta(buildDelta(2, [buildSegment("a dog#7 barks")]));
  expect([line.status, line.text]).toEqual(["clean", "a dog barks"]);
});

test("text typed over a pending edit is retained", () => {
  const [store, line] = createStore("a doll barks");
  const first = submitText(store, line, "a dog barks");
  typeText(store, line, "a doggy barks");
  store.applyDelta(buildDelta(2, [buildSegment("a dog#7 barks")]));
  first.result = buildResult("accepted", 2);
  store.clearAppliedSubmissions();
  expect([line.status, line.text]).toEqual(["unsent", "a doggy barks"]);
  expect(submitText(store, line, line.text).request).toMatchObject({
    word_ids: [7],
    builds_on: null,
  });
});

test("a second edit covers a pending one and builds on it", () => {
  const [store, line] = createStore("a doll barks");
  const first = submitText(store, line, "a dog barks");
  expect(submitText(store, line, "a doll barked").request).toMatchObject({
    word_ids: [101, 102],
    text: "doll barked",
    builds_on: first.request.key,
  });
});

test("a new submission replaces a rejected edit and keeps its pronunciations", () => {
  const [store, line] = createStore("a doll barks");
  line.text = "a Moody barks";
  store.submitLine(line, [], { Moody: "múdy" });
  const first = assertDefined(line.lastSubmission);
  first.result = buildResult("rejected");
  expect(submitText(store, line, "a Moody barked").request).toMatchObject({
    replaces: first.request.key,
    builds_on: null,
    sounds_like: { Moody: "múdy" },
  });
});

test("a problem's code point offsets are converted to a range in the line", () => {
  const [store, line] = createStore("dog a b");
  const problem = { word: "dog", offset: [2, 5] as [number, number], start: 0, end: 1, heard: "" };
  submitText(store, line, "dog 𝒶 dog").result = { ...buildResult("rejected"), problem };
  expect(line.problemRange).toEqual({ from: 7, to: 10 });
});

test("a remote change to unsent words is a conflict, which Enter does not save", () => {
  const [store, line] = createStore("a doll barks");
  typeText(store, line, "a dog barks");
  store.applyDelta(buildDelta(2, [buildSegment("a duck#7 barks")]));
  expect([line.status, line.text, line.serverText]).toEqual([
    "conflict",
    "a dog barks",
    "a duck barks",
  ]);
  expect(getLineAction(line, false)).toBe("resolve");
});

test("unsent text outlives its segment and can move to the new one", () => {
  const [store, line] = createStore("a doll barks", "untouched");
  typeText(store, line, "a dog barks");
  store.applyDelta(buildDelta(2, [buildSegment("the doll barked", 3)], [1, 2]));
  expect(store.lines.map(({ status, text }) => [status, text])).toEqual([
    ["orphaned", "a dog barks"],
    ["clean", "the doll barked"],
  ]);
  store.moveText(line);
  expect(store.lines.map(({ segment, text }) => [segment.id, text])).toEqual([[3, "a dog barks"]]);
});

test("moving orphaned text into a line keeps that line's unsaved text", () => {
  const [store, line] = createStore("a doll barks");
  line.text = "a dove barks";
  const orphan = Object.assign(store.addEmptyLine(line.segment), {
    text: "a dog barks",
    isOrphaned: true,
  });
  store.moveText(orphan);
  expect(Object.fromEntries(store.lines.map(({ status, text }) => [status, text]))).toEqual({
    unsent: "a dog barks",
    orphaned: "a dove barks",
  });
});

test("removing all the words of a segment leaves no line behind", () => {
  const [store, line] = createStore("thank you", "next");
  const submission = submitText(store, line, "");
  store.applyDelta(buildDelta(2, [], [1]));
  submission.result = buildResult("accepted", 2);
  store.clearAppliedSubmissions();
  expect(store.lines.map(({ text }) => text)).toEqual(["next"]);
});

test("new speech becomes its segment without being shown twice", () => {
  const [store] = createStore("one", "three");
  const line = store.addEmptyLine(assertDefined(store.findGapAtTime(5, 60)));
  expect(submitText(store, line, "two").request).toMatchObject({
    segment: null,
    start: 1,
    end: 20,
  });
  store.applyDelta(buildDelta(2, [buildSegment("two", 3, 8)]));
  expect(store.lines.map(({ segment }) => segment.id)).toEqual([1, 3, 2]);
});

test("an edit that was rejected in another browser is shown, once", () => {
  const [otherStore, otherLine] = createStore("a doll barks");
  const edit = {
    ...submitText(otherStore, otherLine, "a cat barks").request,
    ...buildResult("rejected"),
  };
  const [store, line] = createStore("a doll barks");
  store.loadOpenEdits([edit]);
  expect([line.status, line.text]).toEqual(["rejected", "a cat barks"]);
  store.discardChanges(line);
  store.loadOpenEdits([edit]);
  expect([line.text, [...store.discardedEditKeys]]).toEqual(["a doll barks", [edit.key]]);
});

test("Enter saves, then confirms, then only advances", () => {
  const [store, line] = createStore("a doll barks");
  typeText(store, line, "a dog barks");
  expect(getLineAction(line, false)).toBe("save");
  store.submitLine(line);
  expect(getLineAction(line, false)).toBe("confirm");
  store.submitLine(line, [line.fullSpan]);
  expect(getLineAction(line, false)).toBe("next");
});

test("a submission inherits nothing from a failed request", () => {
  const [store, line] = createStore("a doll barks");
  store.submitLine(line, [line.fullSpan], { doll: "???" });
  assertDefined(line.lastSubmission).result = { ...buildResult("failed"), isRequestError: true };
  const { word_ids, replaces, sounds_like } = submitText(store, line, "a dog barks").request;
  expect([word_ids, replaces, sounds_like]).toEqual([[101], null, {}]);
});
