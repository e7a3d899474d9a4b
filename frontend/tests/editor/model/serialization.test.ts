import { expect, test } from "vitest";
import { parseLineState, serializeLineState } from "../../../src/editor/model/drafts/serialization";
import { assertDefined } from "../helpers";

const WORD = { id: 7, occurrence: "们", start: 0, end: 1, origin: "machine", check: "unchecked" };
const RESULT = { state: "failed", waiting: "", reason: "Locked.", problem: null, revision: null };
const SEGMENT = { id: 1, start: 0, end: 1, speaker: null };

/** A line as it is stored in browsers and on the server. */
const STORED_STATE = {
  segment: { ...SEGMENT, words: [{ ...WORD, confidence: 0.5, glued: true }] },
  text: "门",
  attempts: [
    { request: { key: "a" }, text: "闷", answer: { ...RESULT, refused: true } },
    { request: { key: "b" }, text: "门" },
  ],
  clash: true,
  stray: false,
  conflictBase: [{ occurrence: "我", glued: false }],
};

test("the stored field names are mapped to those of the model", () => {
  expect(parseLineState(JSON.stringify(STORED_STATE))).toEqual({
    segment: { ...SEGMENT, words: [{ ...WORD, confidence: 0.5, noSpaceBefore: true }] },
    text: "门",
    submissions: [
      { request: { key: "a" }, text: "闷", result: { ...RESULT, isRequestError: true } },
      { request: { key: "b" }, text: "门" },
    ],
    hasConflict: true,
    isOrphaned: false,
    conflictBase: [{ occurrence: "我", noSpaceBefore: false }],
  });
});

test("a line is serialized with the stored field names", () => {
  const state = assertDefined(parseLineState(JSON.stringify(STORED_STATE)));
  expect(JSON.parse(serializeLineState(state).editor_state)).toEqual(STORED_STATE);
});

test.each(["", "null", "{}", '{"text": "a", "segment": {"words": "a"}, "attempts": []}'])(
  "the malformed state %j is ignored",
  (editorState) => {
    expect(parseLineState(editorState)).toBeUndefined();
  },
);
