import { requireElement } from "../common/dom";
import { findMatches } from "./matching";
import { getVisibleTop, scrollToRectangle } from "./scrolling";
import { markText, removeMarks, type TextSpan } from "./text-ranges";

const SEARCHABLE_SELECTOR = ".text, .translation:not([hidden]) > span, .chapter :is(h2, p)";
const INPUT_DEBOUNCE_MS = 200;
/** With more matches than this, only the current one is marked. */
const MAX_MARKED_COUNT = 2000;

interface Match extends TextSpan {
  element: Element;
}

/** Searches the speech, the displayed translations and the chapters. */
export class SearchBar {
  private readonly form = requireElement("#reader-search", HTMLFormElement);
  private readonly input = requireElement("input", HTMLInputElement, this.form);
  private readonly output = requireElement("output", HTMLOutputElement, this.form);
  private matches: Match[] = [];
  private matchIndex = 0;
  private searchedQuery = "";
  private timerId = 0;

  constructor(private readonly transcript: HTMLElement) {
    this.input.addEventListener("input", () => {
      clearTimeout(this.timerId);
      this.timerId = window.setTimeout(() => this.searchText(), INPUT_DEBOUNCE_MS);
    });
    this.form.addEventListener("submit", (event) => {
      event.preventDefault();
      const step = event.submitter?.id === "previous-match" ? -1 : 1;
      if (this.input.value === this.searchedQuery) this.showMatch(this.matchIndex + step);
      else this.searchText();
    });
  }

  /** Mark the matches of `query`, and show the first one that is not above the viewport. */
  searchText(query = this.input.value, shouldScroll = true): void {
    clearTimeout(this.timerId);
    this.input.value = this.searchedQuery = query;
    removeMarks(this.transcript, "match");
    this.matches = [...this.transcript.querySelectorAll(SEARCHABLE_SELECTOR)].flatMap((element) =>
      findMatches(element.textContent, query).map((span) => ({ ...span, element })),
    );
    const visibleTop = getVisibleTop();
    const firstIndex = this.matches.findIndex(
      ({ element }) => element.getBoundingClientRect().bottom > visibleTop,
    );
    if (this.matches.length <= MAX_MARKED_COUNT) {
      for (const match of this.matches) markText(match.element, match, "match");
    }
    this.showMatch(Math.max(firstIndex, 0), shouldScroll);
  }

  private showMatch(index: number, shouldScroll = true): void {
    const { matches, output } = this;
    removeMarks(this.transcript, "current-match");
    this.matchIndex = (index + matches.length) % matches.length;
    const match = matches[this.matchIndex];
    this.form.classList.toggle("has-matches", !!match);
    if (!match) {
      output.value = this.searchedQuery.trim() ? (output.dataset.emptyText ?? "") : "";
      return;
    }
    output.value = `${this.matchIndex + 1}/${matches.length}`;
    const [mark] = markText(match.element, match, "current-match");
    if (mark && shouldScroll) scrollToRectangle(mark.getBoundingClientRect());
  }
}
