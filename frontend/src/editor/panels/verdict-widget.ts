import { WidgetType } from "@codemirror/view";
import { createButton, createElement } from "../../common/dom";
import type { Severity } from "../context";
import { locateWords, splitTokens } from "../model/diff";
import type { TranscriptLine } from "../model/transcript-line";

export type CardAction = [label: string, onClick: () => void, className?: string];
type TextVersion = [label: string, text: string];

export interface CardContent {
  severity: Severity;
  title: string;
  text: string;
  /** Two versions of the line, to show with their differences marked. */
  versions?: [TextVersion, TextVersion];
  actions: CardAction[];
}

/** The block widget that renders a verdict card below a line. */
export class VerdictWidget extends WidgetType {
  private readonly signature: string;

  constructor(
    private readonly line: TranscriptLine,
    private readonly content: CardContent,
  ) {
    super();
    const editKey = line.lastSubmission?.request.key;
    this.signature = JSON.stringify([content, editKey, line.segment.start]);
  }

  override eq(other: VerdictWidget): boolean {
    return other.line === this.line && other.signature === this.signature;
  }

  toDOM(): HTMLElement {
    const { severity, title, text, versions, actions } = this.content;
    const { lang } = document.documentElement;
    const buttons = actions.map((action) => createButton(...action));
    const card = createElement(
      "div",
      { className: "verdict-card", role: "group", ariaLabel: title, lang },
      createElement(
        "div",
        { className: `notice ${severity}` },
        createElement("p", {}, createElement("strong", {}, title), " ", text),
        versions && renderComparison(versions),
        buttons.length > 0 && createElement("div", { className: "actions" }, ...buttons),
      ),
    );
    card.dataset.start = String(this.line.segment.start);
    return card;
  }
}

function renderComparison([first, second]: [TextVersion, TextVersion]): HTMLElement {
  return createElement("dl", {}, ...renderVersion(first, second), ...renderVersion(second, first));
}

/** Render one version, and mark its words that are not in the other. */
function renderVersion([label, text]: TextVersion, [, otherText]: TextVersion): HTMLElement[] {
  const tokens = splitTokens(text);
  const rangesInOther = locateWords(tokens, otherText);
  const children = tokens.flatMap(({ occurrence }, index) => [
    rangesInOther[index] ? occurrence : createElement("mark", {}, occurrence),
    " ",
  ]);
  const description = children.length
    ? createElement("dd", { className: "speech", dir: "auto" }, ...children)
    : createElement("dd", { className: "muted" }, gettext("Nothing is said here"));
  return [createElement("dt", {}, label), description];
}
