/** A word-level diff between a segment's words and edited text. */
import type { TextRange, Token, WordSpan } from "./types";

/** A span of words and the range that replaced it, including the whitespace on both sides. */
export type Hunk = WordSpan & TextRange;

/** Replaces a range of the old text with `insert`. */
export interface TextChange extends TextRange {
  insert: string;
}

interface WordMatch {
  wordIndex: number;
  range: TextRange;
  /** The length of the longest ordered sequence of matches that ends with this one. */
  sequenceLength: number;
  previous?: WordMatch;
}

/** With more matches than this between the common prefix and suffix, that part is one hunk. */
const MAX_MATCH_COUNT = 1000;

export const joinTokens = (tokens: readonly Token[]) =>
  tokens
    .map((token, index) => (index && !token.noSpaceBefore ? " " : "") + token.occurrence)
    .join("");

/** Split `text` at whitespace. Blank text has no tokens. */
export const splitTokens = (text: string): Token[] =>
  (text.match(/\S+/g) ?? []).map((occurrence) => ({ occurrence, noSpaceBefore: false }));

/** Normalize `text` as the server does: NFC, with single spaces. */
export const normalizeText = (text: string) => text.normalize().replace(/\s+/g, " ").trim();

const isWordBoundary = (character: string | undefined) =>
  character === undefined || /\s/.test(character);

/** Return the range of each of `words` in `text`, or undefined for a word that was changed. */
export function locateWords(words: readonly Token[], text: string): (TextRange | undefined)[] {
  const wordRanges = new Array<TextRange | undefined>(words.length).fill(undefined);
  const matchWord = (wordIndex: number, from: number): TextRange | undefined => {
    const word = words[wordIndex];
    if (!word || !text.startsWith(word.occurrence, from)) return undefined;
    const to = from + word.occurrence.length;
    const isWholeWord =
      (word.noSpaceBefore || isWordBoundary(text[from - 1])) &&
      (words[wordIndex + 1]?.noSpaceBefore || isWordBoundary(text[to]));
    return isWholeWord ? { from, to } : undefined;
  };

  // Match the common prefix and suffix first.
  let [startIndex, endIndex, from, to] = [0, words.length, 0, text.length];
  for (; startIndex < endIndex; startIndex++) {
    while (from < to && isWordBoundary(text[from])) from++;
    const range = matchWord(startIndex, from);
    if (!range) break;
    wordRanges[startIndex] = range;
    from = range.to;
  }
  for (; endIndex > startIndex; endIndex--) {
    while (to > from && isWordBoundary(text[to - 1])) to--;
    const offset = to - (words[endIndex - 1]?.occurrence.length ?? 0);
    const range = offset >= from && matchWord(endIndex - 1, offset);
    if (!range) break;
    wordRanges[endIndex - 1] = range;
    to = offset;
  }

  const matches: WordMatch[] = [];
  for (let wordIndex = startIndex; wordIndex < endIndex; wordIndex++) {
    const occurrence = words[wordIndex]?.occurrence;
    // indexOf("") never returns -1.
    if (!occurrence) continue;
    let offset = text.indexOf(occurrence, from);
    while (offset >= 0 && offset + occurrence.length <= to) {
      const range = matchWord(wordIndex, offset);
      if (range) matches.push({ wordIndex, range, sequenceLength: 1 });
      offset = text.indexOf(occurrence, offset + 1);
    }
    if (matches.length > MAX_MATCH_COUNT) return wordRanges;
  }
  for (let match = findLongestSequence(matches); match; match = match.previous) {
    wordRanges[match.wordIndex] = match.range;
  }
  return wordRanges;
}

/** Link `matches` into a longest common subsequence, and return its last element. */
function findLongestSequence(matches: WordMatch[]): WordMatch | undefined {
  let best: WordMatch | undefined;
  for (const match of matches) {
    for (const earlier of matches) {
      if (earlier.wordIndex >= match.wordIndex) break;
      if (earlier.range.to <= match.range.from && earlier.sequenceLength >= match.sequenceLength) {
        match.sequenceLength = earlier.sequenceLength + 1;
        match.previous = earlier;
      }
    }
    if (match.sequenceLength > (best?.sequenceLength ?? 0)) best = match;
  }
  return best;
}

/** Return the hunks that turn `words` into `text`. Widening an existing space is not a change. */
export function computeHunks(
  words: readonly Token[],
  text: string,
  wordRanges = locateWords(words, text),
): Hunk[] {
  const hunks: Hunk[] = [];
  const sentinel = { from: text.length, to: text.length };
  let [startIndex, from] = [0, 0];
  for (const [endIndex, range] of [...wordRanges, sentinel].entries()) {
    if (!range) continue;
    const gapText = text.slice(from, range.from);
    const isSpacingChanged = endIndex > 0 && words[endIndex]?.noSpaceBefore === !!gapText;
    if (endIndex > startIndex || gapText.trim() || isSpacingChanged) {
      hunks.push({ startIndex, endIndex, from, to: range.from });
    }
    [startIndex, from] = [endIndex + 1, range.to];
  }
  return hunks;
}

/** Return small changes from `oldText` to `newText`, so that a caret between two stays in place. */
export function computeTextChanges(oldText: string, newText: string): TextChange[] {
  const oldTokenMatches = [...oldText.matchAll(/\S+/g)];
  const newRanges = locateWords(splitTokens(oldText), newText);
  const sentinel = { from: newText.length, to: newText.length };
  const changes: TextChange[] = [];
  let [oldFrom, newFrom] = [0, 0];
  for (const [index, range] of [...newRanges, sentinel].entries()) {
    if (!range) continue;
    const oldTo = oldTokenMatches[index]?.index ?? oldText.length;
    const insert = newText.slice(newFrom, range.from);
    const change = trimCommonAffixes(oldText, { from: oldFrom, to: oldTo, insert });
    if (change.from < change.to || change.insert) changes.push(change);
    [oldFrom, newFrom] = [oldTo + range.to - range.from, range.to];
  }
  return changes;
}

function trimCommonAffixes(oldText: string, { from, to, insert }: TextChange): TextChange {
  const maxLength = Math.min(to - from, insert.length);
  let [prefixLength, suffixLength] = [0, 0];
  while (prefixLength < maxLength && oldText[from + prefixLength] === insert[prefixLength]) {
    prefixLength++;
  }
  while (
    prefixLength + suffixLength < maxLength &&
    oldText[to - 1 - suffixLength] === insert.at(-1 - suffixLength)
  ) {
    suffixLength++;
  }
  return {
    from: from + prefixLength,
    to: to - suffixLength,
    insert: insert.slice(prefixLength, insert.length - suffixLength),
  };
}
