/** The block widgets that show chapters and open comments in the transcript. */
import { StateEffect, StateField, type Text, Transaction } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, WidgetType } from "@codemirror/view";
import { createButton, createElement } from "../../common/dom";
import type { EditorContext } from "../context";
import type { TranscriptLine } from "../model/transcript-line";

const ESTIMATED_HEIGHT_PX = 40;
/** An edit realigns its words, which can move a segment's start slightly. */
const TOLERANCE_SECONDS = 0.05;

const rebuildEffect = StateEffect.define();

export interface Marker {
  /** A chapter goes above its line, and a comment below it. */
  kind: "chapter" | "comment";
  id: number;
  time: number;
  label: string;
  text: string;
  onClick: () => void;
}

class MarkerWidget extends WidgetType {
  constructor(private readonly marker: Marker) {
    super();
  }

  override get estimatedHeight(): number {
    return ESTIMATED_HEIGHT_PX;
  }

  override eq(other: MarkerWidget): boolean {
    return JSON.stringify(other.marker) === JSON.stringify(this.marker);
  }

  toDOM(): HTMLElement {
    const { kind, label, text, onClick } = this.marker;
    const button = createButton("", onClick, "subtle small");
    // Tab goes to a sentence's translation. The keyboard reaches these through the tools.
    button.tabIndex = -1;
    button.append(createElement("span", {}, label), " ", createElement("bdi", {}, text));
    const { lang } = document.documentElement;
    return createElement("div", { className: `note-marker ${kind}-marker`, lang }, button);
  }
}

/** Return the index of the line at `time` or, in a pause, of the line after it. */
export function findLineIndex(lines: readonly TranscriptLine[], time: number): number {
  const index = lines.findLastIndex(({ segment }) => segment.start <= time + TOLERANCE_SECONDS);
  const isInPause = (lines[index]?.segment.end ?? -Infinity) <= time;
  return Math.min(index + Number(isInPause), lines.length - 1);
}

/** Show the result of `getMarkers`, and return a function to call when that result changes. */
export function installMarkers({ store, view }: EditorContext, getMarkers: () => Marker[]) {
  const buildDecorations = (doc: Text): DecorationSet => {
    if (store.lines.length !== doc.lines) return Decoration.none;
    const ranges = getMarkers().map((marker) => {
      const { from, to } = doc.line(findLineIndex(store.lines, marker.time) + 1);
      // As for a verdict card, the start of the next line is safer than the end of this one.
      const [position, side] =
        marker.kind === "chapter" ? [from, 0] : to === doc.length ? [to, 1] : [to + 1, -1];
      const widget = new MarkerWidget(marker);
      return Decoration.widget({ widget, block: true, side }).range(position);
    });
    return Decoration.set(ranges, true);
  };
  view.addExtension(
    StateField.define<DecorationSet>({
      create: ({ doc }) => buildDecorations(doc),
      update: (decorations, transaction) =>
        // `TranscriptView.render` sets this annotation, and typing does not.
        transaction.annotation(Transaction.addToHistory) !== undefined ||
        transaction.effects.some((effect) => effect.is(rebuildEffect))
          ? buildDecorations(transaction.newDoc)
          : decorations.map(transaction.changes),
      provide: (field) => EditorView.decorations.from(field),
    }),
  );
  return () => {
    void view.waitForCompositionEnd().then(() => {
      view.editorView.dispatch({ effects: rebuildEffect.of(null) });
    });
  };
}
