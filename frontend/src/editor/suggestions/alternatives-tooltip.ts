import { type Extension, StateEffect, StateField } from "@codemirror/state";
import { EditorView, showTooltip, type Tooltip } from "@codemirror/view";
import { createElement } from "../../common/dom";
import type { EditorContext } from "../context";
import type { TranscriptLine } from "../model/transcript-line";
import type { Word } from "../model/types";
import { getAlternatives, type Suggestion } from "./api";
import { createShortcutButton, typeText } from "./controls";
import { findUncertainWord, locateSuggestion } from "./locate";

/** A caret that only passes through a word requests nothing. */
const REQUEST_DELAY_MS = 120;

const setTooltip = StateEffect.define<Tooltip | null>();
const tooltipField = StateField.define<Tooltip | null>({
  create: () => null,
  update: (tooltip, { effects, changes }) => {
    const effect = effects.find((item) => item.is(setTooltip));
    return effect ? effect.value : tooltip && { ...tooltip, pos: changes.mapPos(tooltip.pos) };
  },
  provide: (field) => showTooltip.from(field),
});

/** Offers the alternatives of the uncertain word at the caret, as buttons above it. */
export class AlternativesTooltip {
  readonly extension: Extension = tooltipField;
  /** A word's object is replaced whenever its segment changes, which discards its entry. */
  private readonly alternativesByWord = new WeakMap<Word, Suggestion[]>();
  private target: { line: TranscriptLine; word: Word; text: string } | undefined;
  private visibleAlternatives: Suggestion[] = [];
  private timerId = 0;

  constructor(private readonly context: EditorContext) {}

  get hasTarget(): boolean {
    return !!this.target;
  }

  /** Follow the caret. Call it after each update of the view. */
  updateTarget(isEnabled: boolean): void {
    const { view } = this.context;
    const ranges = isEnabled ? view.selectedRanges : [];
    const range = ranges.length === 1 ? ranges[0] : undefined;
    const word = range && findUncertainWord(range);
    if (word === this.target?.word && (!word || range.line.text === this.target?.text)) return;
    this.target = word && { line: range.line, word, text: range.line.text };
    clearTimeout(this.timerId);
    if (word)
      this.timerId = window.setTimeout(() => void this.loadAlternatives(), REQUEST_DELAY_MS);
    if (!this.visibleAlternatives.length) return;
    this.visibleAlternatives = [];
    view.editorView.dispatch({ effects: setTooltip.of(null) });
  }

  chooseAlternative(index: number): void {
    const { context, target } = this;
    const alternative = this.visibleAlternatives[index];
    if (!target || !alternative) return;
    const range = locateSuggestion([target.line], alternative, target.word);
    if (!range) return;
    typeText(context, range, alternative.text);
    context.view.focus();
  }

  private async loadAlternatives(): Promise<void> {
    const { target } = this;
    // A segment that the server does not have yet has no id, or a negative one.
    const segmentId = target?.line.segment.id ?? 0;
    if (!target || segmentId <= 0) return;
    const { line, word } = target;
    const alternatives =
      this.alternativesByWord.get(word) ??
      (await getAlternatives(segmentId, word.id, () => this.target !== target));
    if (!alternatives) return;
    this.alternativesByWord.set(word, alternatives);
    this.showAlternatives(line, word, alternatives);
  }

  private showAlternatives(line: TranscriptLine, word: Word, alternatives: Suggestion[]): void {
    const { view } = this.context;
    const ranges = alternatives.map((item) => locateSuggestion([line], item, word));
    this.visibleAlternatives = alternatives.filter((_, index) => ranges[index]);
    if (!this.visibleAlternatives.length) return;
    const label = gettext("Other words that it may be");
    const buttons = this.visibleAlternatives.map(({ text, word_ids, old_text }, index) => {
      const choose = () => this.chooseAlternative(index);
      const button = createShortcutButton(text, choose, `Control+${index + 1}`);
      button.lang = this.context.recording.language;
      // The button must show that it replaces more than the word at the caret.
      if (word_ids.length > 1) button.prepend(createElement("del", { dir: "auto" }, old_text));
      return button;
    });
    const dom = createElement("div", { className: "alternatives" }, ...buttons);
    dom.setAttribute("role", "group");
    dom.setAttribute("aria-label", label);
    const offset = Math.min(...ranges.map((range) => range?.from ?? Infinity));
    const pos = view.getDocumentPosition(line, offset);
    const texts = this.visibleAlternatives.map(({ text }, index) => `${index + 1}: ${text}`);
    view.editorView.dispatch({
      effects: [
        setTooltip.of({ pos, above: true, create: () => ({ dom, offset: { x: 0, y: 4 } }) }),
        EditorView.announce.of(`${label}. ${texts.join("; ")}`),
      ],
    });
  }
}
