/** Finds the text that a suggestion refers to. */
import { locateWords } from "../model/diff";
import { findUncertainRanges, type LineRange } from "../model/navigation";
import type { TranscriptLine } from "../model/transcript-line";
import type { Word } from "../model/types";
import { isManual, isUncertain } from "../model/words";
import type { Suggestion } from "./api";

/** Return the uncertain word at a caret, or at the start of a selection of uncertain words. */
export function findUncertainWord({ line, from, to }: LineRange): Word | undefined {
  const isInRun = findUncertainRanges(line).some((run) => run.from <= from && to <= run.to);
  if (!isInRun) return undefined;
  const wordRanges = locateWords(line.segment.words, line.text);
  return line.segment.words.findLast(
    (word, index) => isUncertain(word) && (wordRanges[index]?.from ?? Infinity) <= from,
  );
}

/**
 * Return the range of the suggestion's words, unless anyone has changed them. Of the manual words,
 * it may contain only `selectedWord`.
 */
export function locateSuggestion(
  lines: readonly TranscriptLine[],
  suggestion: Suggestion,
  selectedWord?: Word,
): LineRange | undefined {
  const { word_ids: wordIds, old_text: oldText } = suggestion;
  for (const line of lines) {
    const { words } = line.segment;
    const startIndex = words.findIndex(({ id }) => id === wordIds[0]);
    if (startIndex < 0 || line.isOrphaned) continue;
    const isReplaceable = wordIds.every((id, offset) => {
      const word = words[startIndex + offset];
      return word?.id === id && (!isManual(word) || word === selectedWord);
    });
    const wordRanges = locateWords(words, line.text);
    const from = wordRanges[startIndex]?.from;
    const to = wordRanges[startIndex + wordIds.length - 1]?.to;
    if (!isReplaceable || from === undefined || to === undefined) return undefined;
    return line.text.slice(from, to) === oldText ? { line, from, to } : undefined;
  }
  return undefined;
}
