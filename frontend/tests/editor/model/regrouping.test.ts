import * as fc from "fast-check";
import { expect, test } from "vitest";
import { normalizeText } from "../../../src/editor/model/diff";
import { parseLineState, serializeLineState } from "../../../src/editor/model/drafts/serialization";
import type { OperationFields } from "../../../src/editor/model/server-transcript";
import type { TranscriptStore } from "../../../src/editor/model/transcript-store";
import {
  assertDefined,
  buildDelta,
  buildResult,
  buildSegment,
  createStore,
  sentenceArbitrary,
  submitText,
  typeText,
} from "../helpers";

const listTexts = (store: TranscriptStore) => store.lines.map(({ text }) => text);
const listStatuses = (store: TranscriptStore) => store.lines.map(({ status }) => status);
const getLine = (store: TranscriptStore, index: number) => assertDefined(store.lines[index]);
const SPLIT_SEGMENTS = [buildSegment("a doll"), buildSegment("barks#102 aloud#103", 9, 2)];

function addOperation(store: TranscriptStore, fields: OperationFields, wordIds: number[]) {
  const segments = store.lines
    .map(({ segment }) => segment)
    .filter(({ words }) => words.some(({ id }) => wordIds.includes(id)));
  const words = segments.flatMap((item) => item.words).filter(({ id }) => wordIds.includes(id));
  const operation = store.server.addOperation(fields, segments, words);
  store.updatePreview();
  return operation;
}

test("unsaved text follows its words when another user splits and then joins the sentence", () => {
  const [store, line] = createStore("a doll barks aloud");
  typeText(store, line, "a dog barks very loudly");
  store.applyDelta(buildDelta(2, SPLIT_SEGMENTS));
  expect(listTexts(store)).toEqual(["a dog", "barks very loudly"]);
  expect(listStatuses(store)).toEqual(["unsent", "unsent"]);
  store.applyDelta(buildDelta(3, [buildSegment("a doll barks aloud")], [9]));
  expect([store.lines, line.text]).toEqual([[line], "a dog barks very loudly"]);
});

test("a rejected edit moves to the part that has its words", () => {
  const [store, line] = createStore("a doll barks aloud");
  submitText(store, line, "a doll barks twice").result = buildResult("rejected");
  store.applyDelta(buildDelta(2, SPLIT_SEGMENTS));
  expect(listStatuses(store)).toEqual(["clean", "rejected"]);
});

test("joining two submitted lines loses the text of neither", () => {
  const [store, line] = createStore("a doll", "it barks");
  const submission = submitText(store, line, "a dog");
  submitText(store, getLine(store, 1), "it barked").result = buildResult("rejected");
  addOperation(store, { kind: "join" }, [101, 200]);
  assertDefined(line.lastSubmission).result = submission.result = buildResult("accepted", 2);
  store.applyDelta(buildDelta(2, [buildSegment("a dog#7")]));
  expect([listTexts(store), line.status]).toEqual([["a dog it barked"], "unsent"]);
});

test("a stored draft is restored into the parts of its split sentence", () => {
  const [store, line] = createStore("a doll barks aloud");
  typeText(store, line, "a dog barks twice");
  const state = assertDefined(parseLineState(serializeLineState(line).editor_state));
  const [laterStore] = createStore("a doll barks aloud");
  laterStore.applyDelta(buildDelta(2, SPLIT_SEGMENTS));
  expect(laterStore.restoreLines(state)).toEqual(laterStore.lines);
  expect(listTexts(laterStore)).toEqual(["a dog", "barks twice"]);
});

test("an edit after an unsent split names the server's segment, and keeps its line", () => {
  const [store] = createStore("a doll barks aloud");
  const operation = addOperation(store, { kind: "split" }, [102]);
  const secondLine = getLine(store, 1);
  expect(submitText(store, secondLine, "it barks aloud").request).toMatchObject({
    segment: 1,
    left_id: 101,
    right_id: 102,
  });
  operation.revision = 2;
  store.applyDelta(buildDelta(2, SPLIT_SEGMENTS));
  expect([store.lines[1], secondLine.segment.id]).toEqual([secondLine, 9]);
  expect(store.server.operations).toEqual([]);
});

test("changes that meet at a line break are one edit, whose words the server distributes", () => {
  const [store, line] = createStore("hard work.", "A tape runs");
  typeText(store, getLine(store, 1), " tape runs");
  const { request } = submitText(store, line, "hard work: a");
  expect(request).toMatchObject({ next_segments: [2], word_ids: [101, 200], text: "work: a" });
  for (const { lastSubmission } of store.lines) {
    assertDefined(lastSubmission).result = buildResult("accepted", 2);
  }
  typeText(store, line, "soft work: a");
  const segments = [buildSegment("hard work:#7"), buildSegment("a#8 tape runs", 2, 20)];
  store.applyDelta(buildDelta(2, segments));
  expect(listTexts(store)).toEqual(["soft work:", "a tape runs"]);
});

test("any operations, applied and then cancelled, keep the typed text", async () => {
  const operationArbitrary = fc.tuple(fc.constantFrom("split", "join", "assign"), fc.nat(6));
  const wordIds = [100, 101, 102, 103, 200, 201, 202, 203];
  const property = fc.property(
    sentenceArbitrary,
    sentenceArbitrary,
    fc.array(operationArbitrary, { maxLength: 5 }),
    (firstText, secondText, operations) => {
      const [store, line] = createStore("a dog the an", "he the dog a");
      typeText(store, line, firstText);
      typeText(store, getLine(store, 1), secondText);
      const expected = normalizeText(`${firstText} ${secondText}`);
      for (const [kind, index] of operations) {
        addOperation(store, { kind, speaker: "B" }, wordIds.slice(index, index + 2));
        expect(normalizeText(listTexts(store).join(" "))).toBe(expected);
      }
      for (const operation of store.server.operations) operation.isCancelled = true;
      store.updatePreview();
      expect(store.lines.map(({ segment }) => segment.id)).toEqual([1, 2]);
      expect(normalizeText(listTexts(store).join(" "))).toBe(expected);
    },
  );
  await fc.assert(property);
});
