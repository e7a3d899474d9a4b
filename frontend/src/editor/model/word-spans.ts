/** Converts between edited text and the span of words that an edit replaces. */
import { computeHunks, joinTokens, locateWords, normalizeText } from "./diff";
import { getDuration, getOverlap } from "./time-ranges";
import type { Replacement, Segment, TextRange, WordSpan } from "./types";

// The server's tokenizer attaches punctuation to a word, so the edit must include that word.
const LEADING_PUNCTUATION = /^\s*\p{P}+(\s|$)/u;
const TRAILING_OPENING_PUNCTUATION = /(^|\s)[\p{Ps}«¿¡]+\s*$/u;

/** Return the smallest whole-word replacement that covers all changes and `extraSpans`. */
export function buildReplacement(
  segment: Segment,
  text: string,
  extraSpans: readonly WordSpan[] = [],
): Omit<Replacement, "key"> {
  const { words } = segment;
  const wordRanges = locateWords(words, text);
  const spans = [...computeHunks(words, text, wordRanges), ...extraSpans];
  let startIndex = Math.min(words.length, ...spans.map((span) => span.startIndex));
  let endIndex = Math.max(startIndex, ...spans.map((span) => span.endIndex));
  const getSpanText = () =>
    text.slice(wordRanges[startIndex - 1]?.to ?? 0, wordRanges[endIndex]?.from ?? text.length);

  const changedText = getSpanText();
  const isSpacingChange = startIndex === endIndex && !changedText.trim();
  const attachesLeft = /^\S/.test(changedText) || LEADING_PUNCTUATION.test(changedText);
  if (startIndex > 0 && (isSpacingChange || attachesLeft)) startIndex--;
  const isInitialPunctuation =
    startIndex === 0 &&
    LEADING_PUNCTUATION.test(getSpanText()) &&
    !/\s\S/.test(normalizeText(changedText));
  const attachesRight =
    isInitialPunctuation ||
    /\S$/.test(changedText) ||
    TRAILING_OPENING_PUNCTUATION.test(changedText);
  if (endIndex < words.length && (isSpacingChange || attachesRight)) endIndex++;

  const [leftWord, rightWord] = [words[startIndex - 1], words[endIndex]];
  const replacedWords = words.slice(startIndex, endIndex);
  const start = replacedWords[0]?.start ?? leftWord?.end ?? segment.start;
  const end = replacedWords.at(-1)?.end ?? rightWord?.start ?? segment.end;
  return {
    segment: segment.id,
    word_ids: replacedWords.map((word) => word.id),
    left_id: leftWord?.id ?? null,
    right_id: rightWord?.id ?? null,
    start,
    end: Math.max(start, end),
    text: normalizeText(getSpanText()),
  };
}

/** Return the span of the words that `selection`, a range in `text`, overlaps. */
export function getSelectedSpan(segment: Segment, text: string, selection: TextRange): WordSpan {
  const wordRanges = locateWords(segment.words, text);
  const startIndex = wordRanges.findLastIndex((range) => range && range.to <= selection.from) + 1;
  const nextIndex = wordRanges.findIndex((range) => range && range.from >= selection.to);
  const endIndex = Math.max(startIndex, nextIndex < 0 ? wordRanges.length : nextIndex);
  return { startIndex, endIndex };
}

/** Return the span of `replacement` in the current segment: by word ids, or else by time. */
export function locateReplacement({ words }: Segment, replacement: Replacement): WordSpan {
  const { word_ids, left_id, right_id } = replacement;
  const getWordIndex = (id: number | null | undefined) => words.findIndex((word) => word.id === id);
  const [firstIndex, lastIndex] = [getWordIndex(word_ids[0]), getWordIndex(word_ids.at(-1))];
  if (firstIndex >= 0 && lastIndex >= 0) return { startIndex: firstIndex, endIndex: lastIndex + 1 };

  const [leftIndex, rightIndex] = [getWordIndex(left_id), getWordIndex(right_id)];
  const isCovered = words.map((word) => getOverlap(word, replacement) > getDuration(word) / 2);
  const precedingCount = words.filter(
    (word, index) => !isCovered[index] && word.start < replacement.start,
  ).length;
  const startIndex = leftIndex >= 0 || left_id === null ? leftIndex + 1 : precedingCount;
  if (right_id === null) return { startIndex, endIndex: words.length };
  const endIndex = rightIndex >= 0 ? rightIndex : isCovered.lastIndexOf(true) + 1;
  return { startIndex, endIndex: Math.max(startIndex, endIndex) };
}

/** Return the text of `segment` with `replacement` applied. */
export function applyReplacement(segment: Segment, replacement: Replacement): string {
  const { words } = segment;
  const { startIndex, endIndex } = locateReplacement(segment, replacement);
  const getSeparator = (index: number) => (words[index]?.noSpaceBefore ? "" : " ");
  const prefix = joinTokens(words.slice(0, startIndex)) + getSeparator(startIndex);
  const suffix = getSeparator(endIndex) + joinTokens(words.slice(endIndex));
  return normalizeText(prefix + replacement.text + suffix);
}
