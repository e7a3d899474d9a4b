/** The CodeMirror decorations of a line and its words. Only lines in the viewport are decorated. */
import type { Range } from "@codemirror/state";
import { Decoration, WidgetType } from "@codemirror/view";
import { createElement } from "../../common/dom";
import { formatTimestamp } from "../../common/timestamps";
import { computeHunks, locateWords } from "../model/diff";
import type { TranscriptLine } from "../model/transcript-line";
import type { TextRange, Word } from "../model/types";
import { isFlagged, isManual, isUncertain } from "../model/words";

export interface LineDecorationOptions {
  /** Empty if the previous line has the same speaker. */
  speakerName: string;
  isCurrent: boolean;
  isEditable: boolean;
  searchMatch: TextRange | undefined;
}

const marksByClassName = new Map<string, Decoration>();

function getMarkDecoration(className: string): Decoration {
  const mark = marksByClassName.get(className) ?? Decoration.mark({ class: className });
  marksByClassName.set(className, mark);
  return mark;
}

class PlaceholderWidget extends WidgetType {
  constructor(private readonly text: string) {
    super();
  }

  override eq(other: PlaceholderWidget): boolean {
    return other.text === this.text;
  }

  override ignoreEvent(): boolean {
    return false;
  }

  toDOM(): HTMLElement {
    return createElement("span", { className: "cm-placeholder" }, this.text);
  }
}

function getPlaceholderText(line: TranscriptLine, isEditable: boolean): string {
  if (line.segment.words.length) return gettext("Nothing is said here");
  return isEditable ? gettext("Type what you hear") : gettext("Not transcribed yet");
}

function getWordClassName(word: Word): string {
  const modifier = isFlagged(word) ? " flagged" : isUncertain(word) ? " low-confidence" : "";
  return (isManual(word) ? "manual" : "automatic") + modifier;
}

/** Return the line's `data-state` value, and the label that the user sees. */
function getDisplayState(line: TranscriptLine): [state: string, label: string] {
  const { status, verdict } = line;
  switch (status) {
    case "unsent":
    case "orphaned":
      return [status, gettext("Not saved")];
    case "sending":
      return [status, gettext("Sending…")];
    case "pending":
      return [status, gettext("Checking…")];
    case "rejected":
      return [status, gettext("Rejected")];
    case "failed":
      return [status, gettext("Not checked")];
    case "conflict":
      return [status, gettext("Conflict")];
    case "disputed":
      return [status, gettext("In review")];
    case "clean":
      if (verdict?.state === "accepted") return ["accepted", gettext("Accepted")];
      if (verdict || line.segment.words.some(isFlagged)) return ["flagged", gettext("Flagged")];
      return line.isFullyChecked ? ["checked", gettext("Checked")] : ["unchecked", ""];
  }
}

/** Return the decorations of `line`, which starts at document position `lineStart`. */
export function buildLineDecorations(
  line: TranscriptLine,
  lineStart: number,
  { speakerName, isCurrent, isEditable, searchMatch }: LineDecorationOptions,
): Range<Decoration>[] {
  const { segment, text, problemRange } = line;
  const [state, label] = getDisplayState(line);
  const attributes: Record<string, string> = {
    dir: "auto",
    "data-state": state,
    "data-label": label,
    "data-time": formatTimestamp(segment.start),
  };
  if (speakerName) attributes["data-speaker"] = speakerName;
  const decorations = [
    Decoration.line({ attributes, class: isCurrent ? "current" : "" }).range(lineStart),
  ];
  if (!text) {
    const widget = new PlaceholderWidget(getPlaceholderText(line, isEditable));
    decorations.push(Decoration.widget({ widget, side: 1 }).range(lineStart));
  }
  const addMark = (className: string, range: TextRange | undefined) => {
    if (!range || range.from >= range.to) return;
    const mark = getMarkDecoration(className);
    decorations.push(mark.range(lineStart + range.from, lineStart + range.to));
  };

  const wordRanges = locateWords(segment.words, text);
  segment.words.forEach((word, index) => addMark(getWordClassName(word), wordRanges[index]));
  addMark("search-match", searchMatch);
  for (const { from, to } of computeHunks(segment.words, text, wordRanges)) {
    const hunkText = text.slice(from, to);
    const trimmedRange = {
      from: to - hunkText.trimStart().length,
      to: from + hunkText.trimEnd().length,
    };
    if (hunkText.trim()) addMark("unsaved", trimmedRange);
    else addMark("deletion", { from, to });
  }
  if (problemRange && problemRange.from === problemRange.to) {
    // A missing word has an empty range, so mark the characters on both sides of it.
    addMark("problem", {
      from: Math.max(0, problemRange.from - 2),
      to: Math.min(text.length, problemRange.to + 1),
    });
  } else addMark("problem", problemRange);
  return decorations;
}
