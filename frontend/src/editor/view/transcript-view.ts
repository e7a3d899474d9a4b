import { history, historyKeymap, standardKeymap } from "@codemirror/commands";
import {
  Annotation,
  Compartment,
  EditorSelection,
  EditorState,
  type Extension,
  type Range,
  StateEffect,
  StateField,
  type Text,
  Transaction,
} from "@codemirror/state";
import {
  Decoration,
  type DecorationSet,
  EditorView,
  keymap,
  type WidgetType,
} from "@codemirror/view";
import type { LineRange } from "../model/navigation";
import type { TranscriptLine } from "../model/transcript-line";
import type { TextMove, TranscriptStore } from "../model/transcript-store";
import type { TextRange } from "../model/types";
import { buildLineDecorations } from "./decorations";
import { lineBreakFilter } from "./line-break-filter";
import { reconcileLines } from "./reconcile";
import { buildRestrictionMarkers } from "./restriction-markers";

/** A selection of more lines is taken to be accidental, and cannot be edited or confirmed. */
export const MAX_SELECTED_LINE_COUNT = 10;
const COMPOSITION_POLL_INTERVAL_MS = 100;

export type SelectionSource = "pointer" | "keyboard" | "program";

export interface ViewDelegate {
  createVerdictCard(line: TranscriptLine): WidgetType | undefined;
  /** Return whether the key was handled. */
  handleKeyDown(event: KeyboardEvent): boolean;
  onInput(): void;
  /** Input was ignored because more than MAX_SELECTED_LINE_COUNT lines are selected. */
  onInputRejected(): void;
  onSelectionChange(source: SelectionSource): void;
  onTap(caret: LineRange): void;
  /** The caret's line was removed, which moved the caret into `newLine`. */
  onCurrentLineRemoved(newLine: TranscriptLine | undefined): void;
}

/** Marks a transaction that comes from the store and not from the user. */
const storeUpdate = Annotation.define<true>();

function createDecorationField() {
  const setEffect = StateEffect.define<DecorationSet>();
  const field = StateField.define<DecorationSet>({
    create: () => Decoration.none,
    update: (decorations, { effects, changes }) =>
      effects.find((effect) => effect.is(setEffect))?.value ?? decorations.map(changes),
    provide: (self) => EditorView.decorations.from(self),
  });
  return { setEffect, field };
}

/** Shows a `TranscriptStore` in CodeMirror, with one document line for each transcript line. */
export class TranscriptView {
  readonly editorView: EditorView;
  searchMatch: LineRange | undefined;
  private renderedLines: readonly TranscriptLine[] = [];
  private lastPointerType = "";
  private readonly extensions: Extension[];
  private readonly readOnlyCompartment = new Compartment();
  private readonly widgets = createDecorationField();
  private readonly highlights = createDecorationField();

  constructor(
    parent: HTMLElement,
    private readonly store: TranscriptStore,
    private readonly delegate: ViewDelegate,
    extraExtensions: Extension,
  ) {
    this.extensions = [
      extraExtensions,
      EditorView.domEventHandlers({
        keydown: (event) => delegate.handleKeyDown(event),
        // Dragging selected words is almost always accidental, so dropping is disabled.
        drop: () => true,
      }),
      // CodeMirror attributes a caret move to a touch only within 50 ms of the touch's start.
      EditorView.domEventObservers({
        pointerdown: ({ pointerType }) => {
          this.lastPointerType = pointerType;
        },
        click: (event) => this.handleClick(event),
      }),
      keymap.of([...standardKeymap.filter(({ key }) => key !== "Enter"), ...historyKeymap]),
      history(),
      lineBreakFilter,
      this.widgets.field,
      this.highlights.field,
      EditorView.decorations.of((editorView) => this.buildViewportDecorations(editorView)),
      EditorView.lineWrapping,
      EditorView.perLineTextDirection.of(true),
      EditorView.cspNonce.of(parent.dataset.nonce ?? ""),
    ];
    this.editorView = new EditorView({
      parent,
      state: this.createState(""),
      dispatchTransactions: (transactions) => this.applyTransactions(transactions),
    });
  }

  /** The line that contains the start of the selection. */
  get currentLine(): TranscriptLine | undefined {
    const { doc, selection } = this.editorView.state;
    return this.renderedLines[doc.lineAt(selection.main.from).number - 1];
  }

  /** The selection as one range per line, or the caret as a single empty range. */
  get selectedRanges(): LineRange[] {
    const { doc, selection } = this.editorView.state;
    const { from, to } = selection.main;
    const firstLineNumber = doc.lineAt(from).number;
    const selectedLines = this.renderedLines.slice(firstLineNumber - 1, doc.lineAt(to).number);
    const ranges = selectedLines.map((line, index) => {
      const { from: lineStart, length } = doc.line(firstLineNumber + index);
      return { line, from: Math.max(0, from - lineStart), to: Math.min(length, to - lineStart) };
    });
    const nonEmptyRanges = ranges.filter((range) => range.from < range.to);
    return nonEmptyRanges.length ? nonEmptyRanges : ranges.slice(0, 1);
  }

  /** Whether an IME composition is in progress. */
  get isComposing(): boolean {
    return this.editorView.compositionStarted;
  }

  addExtension(extension: Extension): void {
    this.extensions.push(extension);
    this.editorView.dispatch({ effects: StateEffect.appendConfig.of(extension) });
  }

  setEditable(isEditable: boolean): void {
    if (this.editorView.state.readOnly !== isEditable) return;
    const effects = this.readOnlyCompartment.reconfigure(EditorState.readOnly.of(!isEditable));
    this.editorView.dispatch({ effects });
  }

  /** Update the document and its widgets from the store. */
  render({ undoable = false } = {}): void {
    const { lines } = this.store;
    if (!this.renderedLines.length && lines.length) {
      // CodeMirror renders all text that is inserted into an empty view, however long it is.
      this.renderedLines = lines;
      this.editorView.setState(this.createState(lines.map((line) => line.text).join("\n")));
    }
    const { state } = this.editorView;
    const [caret] = this.selectedRanges;
    const changes = state.changes(reconcileLines(state.doc, this.renderedLines, lines));
    this.renderedLines = lines;
    const doc = changes.apply(state.doc);
    const widgets = [...this.buildVerdictCards(doc), ...buildRestrictionMarkers(this.store, doc)];

    // A line that is inserted right next to the caret must not move the caret out of its line.
    let selection = state.selection.map(changes, 1);
    const caretLineNumber = caret && lines.indexOf(caret.line) + 1;
    const hasChangedLine = doc.lineAt(selection.main.from).number !== caretLineNumber;
    if (caretLineNumber && hasChangedLine && state.selection.main.empty) {
      selection = EditorSelection.single(doc.line(caretLineNumber).to);
    }
    const movedCaret = caret && followTextMoves(caret, this.store.textMoves.splice(0));
    if (movedCaret && lines.includes(movedCaret.line)) {
      const { from, length } = doc.line(lines.indexOf(movedCaret.line) + 1);
      const getPosition = (offset: number) => from + Math.min(offset, length);
      selection = EditorSelection.single(getPosition(movedCaret.from), getPosition(movedCaret.to));
    }
    this.editorView.dispatch({
      changes,
      selection: changes.empty ? undefined : selection,
      effects: this.widgets.setEffect.of(Decoration.set(widgets, true)),
      annotations: [storeUpdate.of(true), Transaction.addToHistory.of(undoable)],
      filter: false,
    });
    if (caret && !caretLineNumber && !movedCaret)
      this.delegate.onCurrentLineRemoved(this.currentLine);
  }

  /** Return the document position of `offset` in `line`, or 0 if the line is not rendered. */
  getDocumentPosition(line: TranscriptLine, offset = 0): number {
    const lineNumber = this.renderedLines.indexOf(line) + 1;
    if (!lineNumber) return 0;
    const { from, length } = this.editorView.state.doc.line(lineNumber);
    return from + Math.min(offset, length);
  }

  setSelection(line: TranscriptLine, { from, to }: TextRange = { from: 0, to: 0 }): void {
    const anchor = this.getDocumentPosition(line, from);
    const head = this.getDocumentPosition(line, to);
    this.editorView.dispatch({ selection: EditorSelection.single(anchor, head) });
  }

  /** On a touch screen, focus opens the virtual keyboard, so it requires `forTyping`. */
  focus({ forTyping = false } = {}): void {
    if (forTyping || matchMedia("(pointer: fine)").matches) this.editorView.focus();
  }

  highlightPlayingWords(ranges: LineRange[]): void {
    const mark = Decoration.mark({ class: "playing-word" });
    const decorations = ranges.map(({ line, from, to }) =>
      mark.range(this.getDocumentPosition(line, from), this.getDocumentPosition(line, to)),
    );
    const effects = this.highlights.setEffect.of(Decoration.set(decorations, true));
    this.editorView.dispatch({ effects });
  }

  async waitForCompositionEnd(): Promise<void> {
    while (this.isComposing) {
      await new Promise((resolve) => setTimeout(resolve, COMPOSITION_POLL_INTERVAL_MS));
    }
  }

  private handleClick({ clientX, clientY, detail: clickCount }: MouseEvent): void {
    if (this.lastPointerType === "mouse" || clickCount > 1) return;
    const position = this.editorView.posAtCoords({ x: clientX, y: clientY }, false);
    // The seek redraws the text, which restores the old selection if the new one is still unread.
    this.editorView.dispatch({ selection: { anchor: position }, userEvent: "select" });
    const docLine = this.editorView.state.doc.lineAt(position);
    const line = this.renderedLines[docLine.number - 1];
    const offset = position - docLine.from;
    if (line) this.delegate.onTap({ line, from: offset, to: offset });
  }

  private createState(doc: string): EditorState {
    const readOnly = this.readOnlyCompartment.of(EditorState.readOnly.of(true));
    return EditorState.create({ doc, extensions: [...this.extensions, readOnly] });
  }

  // The store is updated before the view, since the decorations are computed from the store.
  private applyTransactions(transactions: readonly Transaction[]): void {
    const userTransactions = transactions.filter((tr) => !tr.annotation(storeUpdate));
    const inputTransactions = userTransactions.filter((tr) => tr.docChanged);
    if (inputTransactions.length && this.selectedRanges.length > MAX_SELECTED_LINE_COUNT) {
      return this.delegate.onInputRejected();
    }
    for (const { changes, state } of inputTransactions) {
      changes.iterChangedRanges((_, __, from, to) => this.copyLinesToStore(state.doc, from, to));
    }
    if (transactions.some((tr) => tr.docChanged)) this.searchMatch = undefined;
    this.editorView.update(transactions);
    if (inputTransactions.length) this.delegate.onInput();
    else if (userTransactions.some((tr) => tr.selection)) {
      this.delegate.onSelectionChange(getSelectionSource(transactions));
    }
  }

  private copyLinesToStore(doc: Text, from: number, to: number): void {
    const lastLineNumber = doc.lineAt(to).number;
    for (let lineNumber = doc.lineAt(from).number; lineNumber <= lastLineNumber; lineNumber++) {
      const line = this.renderedLines[lineNumber - 1];
      if (!line) continue;
      line.text = doc.line(lineNumber).text;
      this.store.markChanged(line);
    }
  }

  private buildVerdictCards(doc: Text): Range<Decoration>[] {
    return [...this.store.trackedLines].flatMap((line) => {
      const widget = this.delegate.createVerdictCard(line);
      if (!widget) return [];
      // A card is attached to the start of the next line, if there is one: CodeMirror misreads
      // typing before a block widget that ends a line as the removal of the line break.
      const lineEnd = doc.line(this.renderedLines.indexOf(line) + 1).to;
      const [position, side] = lineEnd === doc.length ? [lineEnd, 1] : [lineEnd + 1, -1];
      return Decoration.widget({ widget, block: true, side }).range(position);
    });
  }

  private buildViewportDecorations({ state, viewport }: EditorView): DecorationSet {
    const { doc, selection, readOnly } = state;
    const { renderedLines, searchMatch } = this;
    const speakerNames = new Map(this.store.speakers.map(({ id, name }) => [id, name]));
    const currentLineNumber = doc.lineAt(selection.main.from).number;
    const firstLineNumber = doc.lineAt(viewport.from).number;
    const viewportLines = renderedLines.slice(firstLineNumber - 1, doc.lineAt(viewport.to).number);
    const decorations = viewportLines.flatMap((line, index) => {
      const lineNumber = firstLineNumber + index;
      const { speaker } = line.segment;
      const isSpeakerChange = speaker !== (renderedLines[lineNumber - 2]?.segment.speaker ?? null);
      return buildLineDecorations(line, doc.line(lineNumber).from, {
        speakerName: isSpeakerChange ? (speakerNames.get(speaker ?? 0) ?? "?") : "",
        isCurrent: lineNumber === currentLineNumber,
        isEditable: !readOnly,
        searchMatch: line === searchMatch?.line ? searchMatch : undefined,
      });
    });
    return Decoration.set(decorations, true);
  }
}

/** Return where `range` is after `moves`, or undefined if they do not affect its line. */
function followTextMoves(range: LineRange, moves: readonly TextMove[]): LineRange | undefined {
  const lineMoves = moves.filter(({ source }) => source === range.line);
  const move = lineMoves.findLast(({ from }) => from <= range.from) ?? lineMoves[0];
  if (!move) return undefined;
  const mapOffset = (offset: number) => Math.max(0, offset - move.from) + move.offset;
  return { line: move.target, from: mapOffset(range.from), to: mapOffset(range.to) };
}

function getSelectionSource(transactions: readonly Transaction[]): SelectionSource {
  const hasUserEvent = (event: string) => transactions.some((tr) => tr.isUserEvent(event));
  if (hasUserEvent("select.pointer")) return "pointer";
  return hasUserEvent("select") ? "keyboard" : "program";
}
