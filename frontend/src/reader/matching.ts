import type { TextSpan } from "./text-ranges";

/** Accents, Hebrew points and Arabic vowel signs. In other scripts, marks distinguish words. */
const IGNORED_MARKS = /[\u0300-\u036f]|(?=\p{M})[\u0591-\u05c7\u064b-\u0670]/gu;
const foldedCharacters = new Map([["’", "'"]]);

function foldCharacter(character: string): string {
  let folded = foldedCharacters.get(character);
  if (folded === undefined) {
    // Uppercasing first also folds "ß" and the final sigma.
    const decomposed = character.toUpperCase().toLowerCase().normalize("NFD");
    folded = decomposed.replace(IGNORED_MARKS, "").normalize("NFC").replace(/\s/, " ");
    foldedCharacters.set(character, folded);
  }
  return folded;
}

function foldText(text: string): string {
  return text.replace(/[^ -~]/gu, foldCharacter).toLowerCase();
}

/** Return the occurrences of `query` in `text`, ignoring case and accents. */
export function findMatches(text: string, query: string): TextSpan[] {
  const foldedQuery = foldText(query.normalize("NFC")).trim().replace(/ +/g, " ");
  const foldedText = foldText(text);
  let index = foldedQuery ? foldedText.indexOf(foldedQuery) : -1;
  if (index < 0) return [];

  // The character of `text` that each code unit of `foldedText` comes from.
  const sources: TextSpan[] = [];
  let offset = 0;
  for (const character of text) {
    const source = { startOffset: offset, endOffset: (offset += character.length) };
    const foldedLength = foldCharacter(character).length;
    const previous = sources.at(-1);
    if (!foldedLength && previous) previous.endOffset = offset;
    for (let unit = 0; unit < foldedLength; unit++) sources.push(source);
  }
  const matches = [];
  for (; index >= 0; index = foldedText.indexOf(foldedQuery, index + foldedQuery.length)) {
    const [first, last] = [sources[index], sources[index + foldedQuery.length - 1]];
    if (first && last) matches.push({ startOffset: first.startOffset, endOffset: last.endOffset });
  }
  return matches;
}
