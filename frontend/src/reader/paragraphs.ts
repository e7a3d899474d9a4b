import { requireElement } from "../common/dom";
import type { TimeRange } from "../editor/model/types";
import { getTextRectangles, intersectRange, type TextSpan } from "./text-ranges";

export type Word = TimeRange & TextSpan;

/** Consecutive words of one paragraph. */
export interface Excerpt extends TimeRange, TextSpan {
  paragraph: Paragraph;
}

/** A paragraph of the page. Words have no elements, which keeps a long page fast to load. */
export class Paragraph implements TimeRange {
  readonly start: number;
  readonly end: number;
  private parsedWords: Word[] | undefined;

  constructor(readonly element: HTMLElement) {
    this.start = Number(element.dataset.start);
    this.end = Number(element.dataset.end);
  }

  get textElement(): HTMLElement {
    return requireElement(".text", HTMLElement, this.element);
  }

  get speaker(): string {
    return this.element.querySelector(".speaker")?.textContent ?? "";
  }

  /** `Paragraph.encoded_words` in transcribe/reader/blocks.py defines `data-words`. */
  get words(): Word[] {
    if (this.parsedWords) return this.parsedWords;
    const text = this.textElement.textContent;
    let offset = 0;
    this.parsedWords = (this.element.dataset.words ?? "").split(" ").map((fields) => {
      const [length = 0, startCentiseconds = 0, duration = 0] = fields.split(",").map(Number);
      const startOffset = text[offset] === " " ? offset + 1 : offset;
      offset += length;
      const start = this.start + startCentiseconds / 100;
      return { start, end: start + duration / 100, startOffset, endOffset: offset };
    });
    return this.parsedWords;
  }

  findWordAtPoint(x: number, y: number): Word | undefined {
    return this.words.find((word) =>
      getTextRectangles(this.textElement, word).some(
        ({ left, right, top, bottom }) => left <= x && x <= right && top <= y && y <= bottom,
      ),
    );
  }

  /** Return the excerpt from the first to the last word that satisfies `predicate`, if any. */
  selectWords(predicate: (word: Word) => boolean): Excerpt[] {
    const [first, last] = [this.words.find(predicate), this.words.findLast(predicate)];
    if (!first || !last) return [];
    return [{ ...first, end: last.end, endOffset: last.endOffset, paragraph: this }];
  }
}

/** Return the latest paragraph that contains `time`, or else the last one before it. */
export function findParagraph(paragraphs: Paragraph[], time: number): Paragraph | undefined {
  return (
    paragraphs.findLast(({ start, end }) => start <= time && time < end) ??
    paragraphs.findLast(({ start }) => start <= time)
  );
}

/** Select by the words' midpoints, so that a slight realignment selects the same words. */
export function selectByTime(paragraphs: Paragraph[], { start, end }: TimeRange): Excerpt[] {
  const isInRange = (word: Word) => {
    const midpoint = (word.start + word.end) / 2;
    return start <= midpoint && midpoint <= end;
  };
  return paragraphs
    .filter((paragraph) => paragraph.start <= end && start <= paragraph.end)
    .flatMap((paragraph) => paragraph.selectWords(isInRange));
}

export function selectByRange(paragraphs: Paragraph[], range: Range): Excerpt[] {
  return paragraphs
    .filter(({ element }) => range.intersectsNode(element))
    .flatMap((paragraph) => {
      const { startOffset, endOffset } = intersectRange(paragraph.textElement, range);
      return paragraph.selectWords(
        (word) => word.startOffset < endOffset && startOffset < word.endOffset,
      );
    });
}
