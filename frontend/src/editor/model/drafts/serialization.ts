/**
 * Converts between `LineState` and its stored JSON form. That form is in users' localStorage and in
 * the server's drafts, so the field names of the `Stored…` types must not change.
 */
import { getTextTimeRanges, type TimePair } from "../restrictions";
import type { LineState, Submission } from "../transcript-line";
import type { EditRequest, EditResult, Segment, Token, Word } from "../types";
import type { DraftContent } from "./draft";

type StoredToken<T extends Token> = Omit<T, "noSpaceBefore"> & { glued: boolean };

interface StoredSubmission {
  request: EditRequest;
  text: string;
  answer?: Omit<EditResult, "isRequestError"> & { refused?: boolean };
}

interface StoredLineState {
  segment: Omit<Segment, "words"> & { words: StoredToken<Word>[] };
  text: string;
  attempts: StoredSubmission[];
  clash: boolean;
  stray: boolean;
  conflictBase?: StoredToken<Token>[];
}

export function serializeLineState(state: LineState): DraftContent {
  const { segment, text } = state;
  const stored: StoredLineState = {
    segment: { ...segment, words: segment.words.map(encodeToken) },
    text,
    attempts: state.submissions.map(encodeSubmission),
    clash: state.hasConflict,
    stray: state.isOrphaned,
    conflictBase: state.conflictBase?.map(encodeToken),
  };
  return {
    // The server rejects null characters and unpaired surrogates; JSON escapes them.
    text: text.replace(/[\0\p{Surrogate}]/gu, "\ufffd"),
    editor_state: JSON.stringify(stored),
    time_ranges: [...getTextTimeRanges(segment), ...getSharedTimeRanges(state)],
  };
}

/** Return undefined if `editorState` is malformed, since an API client may store any string. */
export function parseLineState(editorState: string): LineState | undefined {
  try {
    const stored = JSON.parse(editorState) as StoredLineState;
    if (typeof stored.text !== "string") return undefined;
    return {
      segment: { ...stored.segment, words: stored.segment.words.map(decodeToken<Word>) },
      text: stored.text,
      submissions: stored.attempts.map(decodeSubmission),
      hasConflict: stored.clash,
      isOrphaned: stored.stray,
      conflictBase: stored.conflictBase?.map(decodeToken<Token>),
    };
  } catch {
    return undefined;
  }
}

/** An edit across lines has text of the other lines too. */
function getSharedTimeRanges({ submissions }: LineState): TimePair[] {
  return submissions
    .filter(({ request }) => request.next_segments?.length)
    .map(({ request }) => [request.start, request.end]);
}

function encodeToken<T extends Token>({ noSpaceBefore, ...fields }: T): StoredToken<T> {
  return { ...fields, glued: noSpaceBefore };
}

function decodeToken<T extends Token>({ glued, ...fields }: StoredToken<T>) {
  return { ...fields, noSpaceBefore: glued };
}

function encodeSubmission({ request, text, result }: Submission): StoredSubmission {
  if (!result) return { request, text };
  const { isRequestError, ...fields } = result;
  return { request, text, answer: { ...fields, refused: isRequestError } };
}

function decodeSubmission({ request, text, answer }: StoredSubmission): Submission {
  if (!answer) return { request, text };
  const { refused, ...fields } = answer;
  return { request, text, result: { ...fields, isRequestError: refused } };
}
