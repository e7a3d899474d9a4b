/** Converts between text offsets and recording times, and finds ranges to navigate to. */
import { locateWords } from "./diff";
import type { TranscriptLine } from "./transcript-line";
import type { TextRange, TimeRange, Word } from "./types";
import { getSelectedSpan } from "./word-spans";
import { isUncertain } from "./words";

/** A range in the text of a line. An empty range is a caret. */
export interface LineRange extends TextRange {
  line: TranscriptLine;
}

export type Direction = 1 | -1;

/** Return the word that contains or touches offset `from`, or else the nearest one before it. */
export function getWordAtOffset({ line, from }: LineRange): Word | undefined {
  const { words } = line.segment;
  const wordRanges = locateWords(words, line.text);
  const index = wordRanges.findLastIndex((range) => range && range.from <= from);
  const isInChangedWord = (wordRanges[index]?.to ?? -1) < from && !wordRanges[index + 1];
  return (isInChangedWord ? words[index + 1] : undefined) ?? words[Math.max(0, index)];
}

/** Return the start time of the word at `range`, or of its segment if that has no words. */
export const getSeekTime = (range: LineRange) =>
  (getWordAtOffset(range) ?? range.line.segment).start;

/** Return the range of the word spoken at `time`, unless the user has changed that word. */
export function getWordRangeAtTime(line: TranscriptLine, time: number): TextRange | undefined {
  const { segment, text } = line;
  const index = segment.words.findLastIndex((word) => word.start <= time);
  if (index < 0 || time >= segment.end) return undefined;
  return locateWords(segment.words, text)[index];
}

/** Return the time range of the words in `ranges`. A caret stands for its whole segment. */
export function getTimeRange(ranges: LineRange[]): TimeRange | undefined {
  const timeRanges = ranges.flatMap((range): TimeRange[] => {
    const { segment, text } = range.line;
    const { startIndex, endIndex } = getSelectedSpan(segment, text, range);
    const hasSelectedWords = range.from < range.to && startIndex < endIndex;
    return hasSelectedWords ? segment.words.slice(startIndex, endIndex) : [segment];
  });
  if (!timeRanges.length) return undefined;
  return timeRanges.reduce<TimeRange>(
    (union, { start, end }) => ({
      start: Math.min(union.start, start),
      end: Math.max(union.end, end),
    }),
    { start: Infinity, end: 0 },
  );
}

/** Return the first result of `findRanges` from `origin` in `direction`, with wraparound. */
export function findNextRange(
  lines: readonly TranscriptLine[],
  origin: LineRange,
  direction: Direction,
  findRanges: (line: TranscriptLine) => TextRange[],
): LineRange | undefined {
  const originIndex = lines.indexOf(origin.line);
  for (let distance = 0; distance <= lines.length; distance++) {
    const line = lines.at((originIndex + direction * distance) % lines.length);
    if (!line) break;
    const ranges = findRanges(line).filter(({ from, to }) => {
      if (distance) return true;
      const startsAtCaret = origin.from === origin.to && from === origin.from && from < to;
      return direction > 0 ? from > origin.from || startsAtCaret : from < origin.from;
    });
    const range = ranges.at(direction > 0 ? 0 : -1);
    if (range) return { line, ...range };
  }
  return undefined;
}

/** Return a range for each sequence of consecutive uncertain words. */
export function findUncertainRanges({ segment: { words }, text }: TranscriptLine): TextRange[] {
  if (!words.some(isUncertain)) return [];
  const wordRanges = locateWords(words, text);
  const ranges: TextRange[] = [];
  let currentRange: TextRange | undefined;
  words.forEach((word, index) => {
    const wordRange = wordRanges[index];
    if (!wordRange || !isUncertain(word)) currentRange = undefined;
    else if (currentRange) currentRange.to = wordRange.to;
    else ranges.push((currentRange = { ...wordRange }));
  });
  return ranges;
}

/** Return the occurrences of `query` in `text`, ignoring case and diacritics. */
export function findTextMatches(text: string, query: string): TextRange[] {
  const [haystack, needle] = [foldText(text), foldText(query.normalize().trim())];
  const matches = [];
  let from = needle ? haystack.indexOf(needle) : -1;
  for (; from >= 0; from = haystack.indexOf(needle, from + needle.length)) {
    matches.push({ from, to: from + needle.length });
  }
  return matches;
}

/** Remove case and diacritics without changing any offset. */
function foldText(text: string): string {
  return text.replace(/[^ -@[-~]/g, (letter) => {
    const [baseLetter = letter, nextCodePoint = "\u0301"] = letter.toLowerCase().normalize("NFD");
    return /\p{M}/u.test(nextCodePoint) ? baseLetter : letter;
  });
}
