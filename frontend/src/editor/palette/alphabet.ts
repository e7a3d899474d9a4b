/** The `alphabet` field of the editor's recording data. */
export interface Alphabet {
  /** The letter table's non-ASCII letters and combining marks. */
  characters: string[];
  warns_of_tone: boolean;
  /** Groups of letters that verification does not distinguish. */
  confusable: string[][];
  silent: string[];
}

export const MAX_CHARACTER_COUNT = 120;
const DOTTED_CIRCLE = "◌";
const LETTER_PATTERN = /\p{L}\p{M}*/gu;
/** Other scripts are typed with their own keyboards, so a transcript adds none of their letters. */
const LATIN_LETTER_PATTERN = /^\p{Script=Latin}/u;
const NON_ASCII_PATTERN = /\P{ASCII}/u;

/** Return the table's characters, then the other special letters of `texts`, in lower case. */
export function collectCharacters(tableCharacters: string[], texts: string[]): string[] {
  const textLetters = new Set<string>();
  for (const text of texts.filter((candidate) => NON_ASCII_PATTERN.test(candidate))) {
    for (const [letter] of text.toLowerCase().normalize().matchAll(LETTER_PATTERN)) {
      textLetters.add(letter);
    }
  }
  const specialLetters = [...textLetters].filter(
    (letter) =>
      NON_ASCII_PATTERN.test(letter) &&
      (LATIN_LETTER_PATTERN.test(letter) || tableCharacters.includes(letter.charAt(0))),
  );
  const characters = [...tableCharacters, ...specialLetters.sort(new Intl.Collator().compare)];
  return [...new Set(characters)].slice(0, MAX_CHARACTER_COUNT);
}

export const isCombiningMark = (character: string) => /^\p{M}/u.test(character);

export const formatCharacter = (character: string) =>
  isCombiningMark(character) ? DOTTED_CIRCLE + character : character;

/**
 * Return the text that typing `character` after `textBefore` inserts, and the length that it
 * replaces. A combining mark is composed with the preceding letter, as the server stores it.
 */
export function composeInput(
  textBefore: string,
  character: string,
): { text: string; replacedLength: number } {
  const letter = isCombiningMark(character) ? (/\p{L}\p{M}*$/u.exec(textBefore)?.[0] ?? "") : "";
  return { text: (letter + character).normalize(), replacedLength: letter.length };
}
