/** Carries local text and submissions along when a split or a join moves words between segments. */
import { joinTokens, locateWords } from "./diff";
import { computeWordHunks } from "./merge";
import { getMidpoint } from "./time-ranges";
import type { LineState, Submission } from "./transcript-line";
import type { Segment, TextRange, Word, WordSpan } from "./types";
import { locateReplacement } from "./word-spans";

/** The words of `source` that go to `target`, and their range in the source's text. */
export interface Piece extends TextRange {
  source: LineState;
  target: Segment;
  words: Word[];
  text: string;
  /** The source's submissions that concern these words, each with its text for this piece. */
  submissions: Submission[];
}

/** Return the offset in `text` between the words before `index` and the others. */
export function getBoundaryOffset(words: readonly Word[], text: string, index: number): number {
  if (index <= 0 || index >= words.length) return index <= 0 ? 0 : text.length;
  const hunk = computeWordHunks(words, text).find(
    ({ startIndex, endIndex }) => startIndex <= index && index < endIndex,
  );
  if (hunk) return hunk.startIndex === index ? hunk.from : hunk.to;
  return locateWords(words, text)[index]?.from ?? text.length;
}

/** Cut `source` by the segment that now has each word. Return nothing if none has any. */
export function cutIntoPieces(
  source: LineState,
  getSegment: (wordId: number) => Segment | undefined,
): Piece[] {
  const { words } = source.segment;
  const owners = words.map(({ id }) => getSegment(id));
  const spans: (WordSpan & { target: Segment })[] = [];
  words.forEach((word, index) => {
    const previous = spans.at(-1);
    // A word that another edit has replaced goes by its time.
    const next = owners.slice(index).find(Boolean);
    const isInNext = next && (owners[index] ?? (!previous || getMidpoint(word) >= next.start));
    if (isInNext && next !== previous?.target) {
      spans.push({ startIndex: index, endIndex: index + 1, target: next });
    } else if (previous) previous.endIndex++;
  });
  return spans.map((span) => buildPiece(source, span, span.target));
}

/** Return a function that finds the one of `segments` that has a word. */
export function indexWords(segments: readonly Segment[]) {
  const index = new Map(segments.flatMap((item) => item.words.map(({ id }) => [id, item])));
  return (wordId: number) => index.get(wordId);
}

/** Return those of `lines` that exchange words, and the state of each segment that they form. */
export function planRegrouping<Line extends LineState>(lines: Line[], segments: Segment[]) {
  const getSegment = indexWords(lines.length ? segments : []);
  const regroupedIds = new Set<number | null>();
  for (const { segment } of lines) {
    for (const target of segment.words.flatMap(({ id }) => getSegment(id) ?? [])) {
      if (target.id !== segment.id) regroupedIds.add(target.id).add(segment.id);
    }
  }
  const sources = new Set<Line>();
  const piecesByTarget = new Map<Segment, Piece[]>();
  for (const line of lines.filter(({ segment }) => regroupedIds.has(segment.id))) {
    for (const piece of cutIntoPieces(line, getSegment)) {
      sources.add(line);
      piecesByTarget.set(piece.target, [...(piecesByTarget.get(piece.target) ?? []), piece]);
    }
  }
  const results = [...piecesByTarget].map(([target, pieces]) => {
    pieces.sort((a, b) => (a.words[0]?.start ?? 0) - (b.words[0]?.start ?? 0));
    return { target, pieces, ...combinePieces(target, pieces) };
  });
  return { sources, results };
}

/** Return `piece` between unchanged pieces for the words of its target that precede and follow. */
export function embedPiece(piece: Piece): Piece[] {
  const { target, words } = piece;
  const ownIds = new Set(words.map(({ id }) => id));
  const otherWords = target.words.filter(({ id }) => !ownIds.has(id));
  const buildCleanPiece = (cleanWords: Word[]): Piece[] => {
    const text = joinTokens(cleanWords);
    return text ? [{ ...piece, words: cleanWords, text, submissions: [] }] : [];
  };
  return [
    ...buildCleanPiece(otherWords.filter((word) => getMidpoint(word) < (words[0]?.start ?? 0))),
    piece,
    ...buildCleanPiece(otherWords.filter((word) => getMidpoint(word) > (words.at(-1)?.end ?? 0))),
  ];
}

/**
 * Return the state of the line that consists of `pieces`, to be rebased onto `target`, and the
 * offset of each piece in its text. A line has one chain of submissions, so the changes of any
 * further piece become unsaved text.
 */
export function combinePieces(target: Segment, pieces: readonly Piece[]) {
  const unspacedIds = new Set(
    target.words.filter((word) => word.noSpaceBefore).map(({ id }) => id),
  );
  const words = pieces.flatMap((piece) =>
    piece.words.map((word, index) =>
      index ? word : { ...word, noSpaceBefore: unspacedIds.has(word.id) },
    ),
  );
  const joinTexts = (getText: (piece: Piece) => string, count = pieces.length) =>
    joinTokens(
      pieces
        .slice(0, count)
        .map((piece) => ({
          occurrence: getText(piece),
          noSpaceBefore: unspacedIds.has(piece.words[0]?.id ?? 0),
        }))
        .filter(({ occurrence }) => occurrence),
    );
  const editKey = pieces.find((piece) => piece.submissions.length)?.submissions.at(-1)?.request.key;
  const submittedPieces = pieces.filter(
    (piece) => piece.submissions.at(-1)?.request.key === editKey,
  );
  const submissions = (submittedPieces[0]?.submissions ?? []).map((submission) => {
    const { key } = submission.request;
    const getSubmittedText = (piece: Piece) =>
      piece.submissions.find(({ request }) => request.key === key)?.text ?? joinTokens(piece.words);
    return { ...submission, text: joinTexts(getSubmittedText) };
  });
  const hasConflict = pieces.some(
    ({ source, text, words }) => source.hasConflict && text !== joinTokens(words),
  );
  const state: LineState = {
    segment: { ...target, words },
    text: joinTexts(({ text }) => text),
    submissions,
    hasConflict,
    isOrphaned: false,
    conflictBase: undefined,
  };
  const offsets = pieces.map(
    (piece, index) => joinTexts(({ text }) => text, index + 1).length - piece.text.length,
  );
  return { state, offsets };
}

function buildPiece(source: LineState, span: WordSpan, target: Segment): Piece {
  const { segment } = source;
  const getRange = (text: string) => {
    const to = getBoundaryOffset(segment.words, text, span.endIndex);
    const rest = text.slice(getBoundaryOffset(segment.words, text, span.startIndex), to);
    return { from: to - rest.trimStart().length, to, text: rest.trim() };
  };
  const concernsPiece = ({ request }: Submission) => {
    const { startIndex, endIndex } = locateReplacement(segment, request);
    // A gap belongs to the word before it, as on the server.
    const firstIndex = startIndex < endIndex ? startIndex : Math.max(0, startIndex - 1);
    return firstIndex < span.endIndex && span.startIndex < Math.max(endIndex, firstIndex + 1);
  };
  return {
    source,
    target,
    words: segment.words.slice(span.startIndex, span.endIndex),
    ...getRange(source.text),
    submissions: source.submissions
      .filter(concernsPiece)
      .map((submission) => ({ ...submission, text: getRange(submission.text).text })),
  };
}
