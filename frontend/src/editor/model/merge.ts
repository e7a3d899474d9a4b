/** A word-level three-way merge. */
import { computeHunks, type Hunk, locateWords, normalizeText } from "./diff";
import type { Token } from "./types";

export interface MergeResult {
  text: string;
  /** Both sides changed the same words. `text` then has the local version of those words. */
  hasConflict: boolean;
}

/**
 * Merge into `localText` the changes that `remoteText` made to `baseWords`.
 * A remote change that also occurs in one of `submittedTexts` is the user's own, and is ignored.
 */
export function mergeTexts(
  baseWords: readonly Token[],
  localText: string,
  remoteText: string,
  submittedTexts: readonly string[] = [],
): MergeResult {
  const merged = applyChanges(baseWords, localText, remoteText, submittedTexts);
  if (!merged.hasConflict) return merged;
  // There is no conflict either if the remote hunks contain the local ones.
  const reverseMerged = applyChanges(baseWords, remoteText, localText);
  return reverseMerged.hasConflict ? merged : reverseMerged;
}

/**
 * Apply to `target` the changes that `source` made to `baseWords`. A change that overlaps one in
 * `target` is skipped and sets `hasConflict`; one that any of `ignoredTexts` has is only skipped.
 */
export function applyChanges(
  baseWords: readonly Token[],
  target: string,
  source: string,
  ignoredTexts: readonly string[] = [],
): MergeResult {
  const getSignature = (hunk: Hunk, text: string) =>
    `${hunk.startIndex} ${hunk.endIndex} ${getHunkText(hunk, text)}`;
  const ignoredSignatures = new Set(
    ignoredTexts.flatMap((text) =>
      computeWordHunks(baseWords, text).map((hunk) => getSignature(hunk, text)),
    ),
  );
  const targetHunks = computeWordHunks(baseWords, target);
  const merged = { text: target, hasConflict: false };

  const applicableHunks: Hunk[] = [];
  for (const hunk of computeWordHunks(baseWords, source)) {
    if (ignoredSignatures.has(getSignature(hunk, source))) continue;
    const overlappingHunks = targetHunks.filter((other) => areOverlapping(hunk, other));
    const previous = applicableHunks.at(-1);
    if (overlappingHunks.length) {
      merged.hasConflict ||= !overlappingHunks.some((other) =>
        containsChange(other, target, hunk, source),
      );
    } else if (previous?.endIndex === hunk.startIndex) {
      previous.endIndex = hunk.endIndex;
      previous.to = hunk.to;
    } else applicableHunks.push(hunk);
  }

  const wordRanges = locateWords(baseWords, target);
  for (const hunk of applicableHunks.reverse()) {
    // The space between two adjacent changes stays as it is in `target`.
    const leftHunk = targetHunks.find((other) => other.endIndex === hunk.startIndex);
    const rightHunk = targetHunks.find((other) => other.startIndex === hunk.endIndex);
    const from = leftHunk?.to ?? wordRanges[hunk.startIndex - 1]?.to ?? 0;
    const to = rightHunk?.from ?? wordRanges[hunk.endIndex]?.from ?? target.length;
    let insert = source.slice(hunk.from, hunk.to);
    if (leftHunk) insert = insert.trimStart();
    if (rightHunk) insert = insert.trimEnd();
    merged.text = merged.text.slice(0, from) + insert + merged.text.slice(to);
  }
  return merged;
}

const getHunkText = (hunk: Hunk, text: string) => normalizeText(text.slice(hunk.from, hunk.to));

/** Return the hunks of `text`. One that replaces n words with n words is split into n hunks. */
export function computeWordHunks(words: readonly Token[], text: string): Hunk[] {
  return computeHunks(words, text).flatMap((hunk) => {
    const replacedWords = words.slice(hunk.startIndex, hunk.endIndex);
    const tokenMatches = [...text.slice(hunk.from, hunk.to).matchAll(/\S+/g)];
    const isOneToOne = replacedWords.length > 1 && replacedWords.length === tokenMatches.length;
    if (!isOneToOne || replacedWords.some((word) => word.noSpaceBefore)) return [hunk];
    return tokenMatches.map((_, index) => {
      const [previous, next] = [tokenMatches[index - 1], tokenMatches[index + 1]];
      return {
        startIndex: hunk.startIndex + index,
        endIndex: hunk.startIndex + index + 1,
        from: hunk.from + (previous ? previous.index + previous[0].length : 0),
        to: next ? hunk.from + next.index : hunk.to,
      };
    });
  });
}

/** Whether `outer` makes the same change as `inner`, plus at most a change on one side of it. */
function containsChange(outer: Hunk, outerText: string, inner: Hunk, innerText: string): boolean {
  if (inner.startIndex < outer.startIndex || inner.endIndex > outer.endIndex) return false;
  const outerContent = getHunkText(outer, outerText);
  const innerContent = getHunkText(inner, innerText);
  if (!innerContent) return !outerContent;
  return (
    (inner.startIndex === outer.startIndex && `${outerContent} `.startsWith(`${innerContent} `)) ||
    (inner.endIndex === outer.endIndex && ` ${outerContent}`.endsWith(` ${innerContent}`))
  );
}

/** Whether the hunks share a word, or one is an insertion that touches the other. */
function areOverlapping(a: Hunk, b: Hunk): boolean {
  const sharedWordCount = Math.min(a.endIndex, b.endIndex) - Math.max(a.startIndex, b.startIndex);
  const hasInsertion = a.startIndex === a.endIndex || b.startIndex === b.endIndex;
  return hasInsertion ? sharedWordCount >= 0 : sharedWordCount > 0;
}
