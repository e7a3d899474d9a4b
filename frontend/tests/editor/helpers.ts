import * as fc from "fast-check";
import type { Submission, TranscriptLine } from "../../src/editor/model/transcript-line";
import { TranscriptStore } from "../../src/editor/model/transcript-store";
import type { EditResult, Segment, TranscriptDelta, Word } from "../../src/editor/model/types";

fc.configureGlobal({ seed: 1, numRuns: 500 });

/** Sentences from a small vocabulary, so that words repeat. */
export const sentenceArbitrary = fc
  .array(fc.constantFrom("a", "an", "the", "he", "the,", "dog", "𝒶"), { maxLength: 8 })
  .map((words) => words.join(" "));

/** Build one word per second. "a|b" is two words with no space between; "b#7" has the id 7. */
export function buildSegment(text: string, id = 1, start = 0): Segment {
  const words = [...text.matchAll(/(\|?)([^ |#]+)(?:#(\d+))?/g)].map(
    ([, noSpaceMarker, occurrence = "", explicitId], index): Word => ({
      id: explicitId ? Number(explicitId) : id * 100 + index,
      occurrence: occurrence.replaceAll("_", " "),
      noSpaceBefore: !!noSpaceMarker,
      start: start + index,
      end: start + index + 0.9,
      origin: "machine",
      check: "unchecked",
      confidence: 0.9,
    }),
  );
  return { id, start, end: start + Math.max(1, words.length), speaker: null, words };
}

export function buildDelta(
  revision: number,
  segments: Segment[],
  removed: number[] = [],
): TranscriptDelta {
  return { revision, segments, removed, speakers: [], edits: [], restricted: [] };
}

export function buildResult(
  state: EditResult["state"],
  revision: number | null = null,
): EditResult {
  return { state, revision, waiting: "", reason: "", problem: null };
}

/** Return a store with a segment for each of `texts`, 20 seconds apart, and its first line. */
export function createStore(...texts: string[]): [TranscriptStore, TranscriptLine] {
  const store = new TranscriptStore();
  const segments = texts.map((text, index) => buildSegment(text, index + 1, 20 * index));
  store.applyDelta(buildDelta(1, segments));
  return [store, assertDefined(store.lines[0])];
}

export function typeText(store: TranscriptStore, line: TranscriptLine, text: string): void {
  line.text = text;
  store.markChanged(line);
}

export function submitText(store: TranscriptStore, line: TranscriptLine, text: string): Submission {
  line.text = text;
  store.submitLine(line);
  return assertDefined(line.lastSubmission);
}

export function assertDefined<Value>(value: Value | undefined): Value {
  if (value === undefined) throw new Error("Expected a value, but got undefined.");
  return value;
}
