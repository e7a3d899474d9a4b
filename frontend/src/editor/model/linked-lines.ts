/** Adjacent lines whose changes meet at the line break are submitted as one edit. */
import { computeHunks, normalizeText } from "./diff";
import type { TranscriptLine } from "./transcript-line";
import type { EditRequest, WordSpan } from "./types";

/** The server's limits for one edit. */
const MAX_OVERLAP_SECONDS = 0.25;
const MAX_EDIT_SECONDS = 120;

/** Return the consecutive lines, including `line`, that form one edit. */
export function findLinkedLines(lines: readonly TranscriptLine[], line: TranscriptLine) {
  let startIndex = lines.indexOf(line);
  let endIndex = startIndex + 1;
  while (areLinked(lines[startIndex - 1], lines[startIndex])) startIndex--;
  while (areLinked(lines[endIndex - 1], lines[endIndex])) endIndex++;
  const linkedLines = lines.slice(startIndex, endIndex);
  const seconds = (linkedLines.at(-1)?.segment.end ?? 0) - (linkedLines[0]?.segment.start ?? 0);
  return linkedLines.length > 1 && seconds <= MAX_EDIT_SECONDS ? linkedLines : [line];
}

/** Return the other lines whose last submission is that of `line`. */
export function findSharingLines(lines: Iterable<TranscriptLine>, line: TranscriptLine) {
  return [...lines].filter((other) => other !== line && shareSubmission(line, other));
}

/** Return one request for `lines`. `buildRequest` returns that of one line, covering `spans`. */
export function combineRequests(
  lines: readonly TranscriptLine[],
  buildRequest: (line: TranscriptLine, spans: WordSpan[]) => EditRequest,
): EditRequest {
  const requests = lines.map((line, index) => {
    // The edit must have a word on each side of a line break.
    const wordCount = line.segment.words.length;
    const firstWord = index > 0 ? [{ startIndex: 0, endIndex: 1 }] : [];
    const lastWord =
      index < lines.length - 1 ? [{ startIndex: wordCount - 1, endIndex: wordCount }] : [];
    return buildRequest(line, [...firstWord, ...lastWord]);
  });
  return requests.reduce((request, next) => ({
    ...request,
    next_segments: [...(request.next_segments ?? []), next.segment ?? 0],
    word_ids: [...request.word_ids, ...next.word_ids],
    right_id: next.right_id,
    end: next.end,
    text: normalizeText(`${request.text} ${next.text}`),
    builds_on: request.builds_on ?? next.builds_on,
    replaces: request.replaces ?? next.replaces,
    sounds_like: { ...request.sounds_like, ...next.sounds_like },
  }));
}

function areLinked(left: TranscriptLine | undefined, right: TranscriptLine | undefined): boolean {
  const [lastWord, firstWord] = [left?.segment.words.at(-1), right?.segment.words[0]];
  if (!left || !right || !lastWord || !firstWord) return false;
  if (firstWord.start < lastWord.end - MAX_OVERLAP_SECONDS) return false;
  if (shareSubmission(left, right)) return true;
  return (
    [left, right].every(({ status }) => status === "unsent") &&
    computeHunks(left.segment.words, left.text).at(-1)?.endIndex === left.segment.words.length &&
    computeHunks(right.segment.words, right.text)[0]?.startIndex === 0
  );
}

export function shareSubmission(line: TranscriptLine, other: TranscriptLine): boolean {
  const key = line.lastSubmission?.request.key;
  return key !== undefined && key === other.lastSubmission?.request.key;
}
