/** The widget that replaces the text of a restricted time range. */
import type { Range, Text } from "@codemirror/state";
import { Decoration, WidgetType } from "@codemirror/view";
import { createElement } from "../../common/dom";
import { formatTimestamp } from "../../common/timestamps";
import { findMarkerAnchor } from "../model/restrictions";
import type { TranscriptStore } from "../model/transcript-store";
import type { TimeRange } from "../model/types";

class RestrictionMarker extends WidgetType {
  private readonly label: string;

  constructor(
    { start, end }: TimeRange,
    private readonly isBlock: boolean,
  ) {
    super();
    const timestamps = { start: formatTimestamp(start), end: formatTimestamp(Math.ceil(end)) };
    this.label = interpolate(gettext("Restricted from %(start)s to %(end)s"), timestamps, true);
  }

  override eq(other: RestrictionMarker): boolean {
    return other.label === this.label && other.isBlock === this.isBlock;
  }

  toDOM(): HTMLElement {
    const { lang } = document.documentElement;
    const marker = createElement("span", { className: "restricted", lang }, this.label);
    return this.isBlock ? createElement("div", {}, marker) : marker;
  }
}

/** Return a marker for each restricted range. `doc` has one line for each of `store.lines`. */
export function buildRestrictionMarkers(store: TranscriptStore, doc: Text): Range<Decoration>[] {
  return store.restrictedRanges.map((range) => {
    const { lineIndex, offset } = findMarkerAnchor(store.lines, range);
    const block = offset === undefined;
    const widget = new RestrictionMarker(range, block);
    if (lineIndex === store.lines.length) {
      return Decoration.widget({ widget, block, side: 2 }).range(doc.length);
    }
    const position = doc.line(lineIndex + 1).from + (offset ?? 0);
    return Decoration.widget({ widget, block, side: block ? -1 : 1 }).range(position);
  });
}
