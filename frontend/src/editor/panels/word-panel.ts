import { createButton, createElement, requireElement } from "../../common/dom";
import { formatPreciseTimestamp } from "../../common/timestamps";
import { getWordDetails, type WordDetails } from "../api/endpoints";
import type { EditorContext } from "../context";
import { getWordAtOffset } from "../model/navigation";
import type { TranscriptLine } from "../model/transcript-line";
import type { Word, WordCheck, WordOrigin } from "../model/types";
import { openPronunciationDialog } from "./pronunciation-dialog";

/** Shows the properties and history of the word at the caret. */
export class WordPanel {
  private readonly panel = requireElement("#word-panel", HTMLElement);
  private readonly body = requireElement("#word-panel-body", HTMLElement);
  /** Undefined in a line without words. Null forces the next render. */
  private currentWord: Word | null | undefined = null;

  constructor(private readonly context: EditorContext) {}

  toggleVisibility(): void {
    this.panel.hidden = !this.panel.hidden;
    const toggleButton = requireElement("#tools [data-command=toggle-word-panel]", HTMLElement);
    toggleButton.ariaExpanded = String(!this.panel.hidden);
    this.context.view.focus();
    this.currentWord = null;
    this.render();
  }

  render(): void {
    const [caret] = this.context.view.selectedRanges;
    if (this.panel.hidden || !caret) return;
    const { line } = caret;
    const word = getWordAtOffset(caret);
    if (word === this.currentWord) return;
    this.currentWord = word;
    const setContent = (...nodes: Node[]) => {
      // The caret may have moved to another word during the request.
      if (word === this.currentWord) this.body.replaceChildren(...nodes);
    };
    if (!word || line.segment.id === null) {
      return setContent(createElement("p", {}, gettext("Click a word to see its details.")));
    }
    getWordDetails(line.segment.id, word.id).then(
      (details) =>
        setContent(
          createElement("p", { className: "title", dir: "auto" }, details.occurrence),
          renderProperties(details),
          this.renderActions(line, word, details),
          ...renderHistory(details),
        ),
      (error: unknown) => setContent(createElement("p", {}, (error as Error).message)),
    );
  }

  private renderActions(line: TranscriptLine, word: Word, details: WordDetails): HTMLElement {
    const { context } = this;
    const { recording, player } = context;
    const openDialog = () => {
      const startIndex = line.segment.words.indexOf(word);
      const span = { startIndex, endIndex: startIndex + 1 };
      const respelling = recording.respells_in_letters ? details.respelling : "";
      openPronunciationDialog(context, line, word.occurrence, details.spoken || respelling, span);
    };
    return createElement(
      "div",
      { className: "actions" },
      createButton(gettext("Play the word"), () => player.playRange(word), "small"),
      recording.can_edit && createButton(gettext("How is it pronounced?"), openDialog, "small"),
    );
  }
}

function renderProperties(details: WordDetails): HTMLElement {
  const { lang } = document.documentElement;
  const originLabels: Record<WordOrigin, string> = {
    machine: gettext("Automatic"),
    imported: gettext("Manual, imported"),
    typed: gettext("Manual, typed"),
    confirmed: gettext("Manual, confirmed"),
  };
  const checkLabels: Record<WordCheck, string> = {
    unchecked: "",
    accepted: gettext("Accepted"),
    flagged: gettext("Flagged"),
    failed: gettext("Does not match the audio"),
  };
  const rows = [
    [gettext("Wordform"), details.wordform],
    [gettext("Said as"), details.spoken],
    [gettext("Respelling"), details.respelling],
    [gettext("Time"), [details.start, details.end].map(formatPreciseTimestamp).join(" – ")],
    [gettext("Confidence"), details.confidence?.toLocaleString(lang, { style: "percent" })],
    [gettext("Origin"), originLabels[details.origin]],
    [gettext("Verdict"), checkLabels[details.check]],
  ].flatMap(([label, value]) =>
    value
      ? [createElement("dt", {}, label), createElement("dd", {}, createElement("bdi", {}, value))]
      : [],
  );
  return createElement("dl", { className: "properties" }, ...rows);
}

function renderHistory({ history }: WordDetails): HTMLElement[] {
  if (!history.length) return [];
  const { lang } = document.documentElement;
  const items = history.map(({ who: author, when: time, before, after }) => {
    const date = new Date(time).toLocaleString(lang, { dateStyle: "medium", timeStyle: "short" });
    return createElement(
      "li",
      {},
      createElement(
        "div",
        { dir: "auto" },
        !!before && before !== after && createElement("del", {}, before),
        " ",
        before && before === after ? after : createElement("ins", {}, after),
      ),
      createElement("small", { className: "muted" }, `${author || gettext("Import")} · ${date}`),
    );
  });
  return [createElement("h3", {}, gettext("History")), createElement("ol", {}, ...items)];
}
