import { type Extension, StateEffect, StateField, type Text, Transaction } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, keymap, WidgetType } from "@codemirror/view";
import { createElement } from "../../common/dom";
import type { EditorContext } from "../context";
import type { TranscriptLine } from "../model/transcript-line";
import type { AnnotationStore, Field } from "./annotation-store";
import type { AnnotationSync } from "./annotation-sync";
import { type FieldDelegate, FieldRow } from "./field-row";

const SAVE_DELAY_MS = 3000;
const ESTIMATED_ROW_HEIGHT_PX = 36;

const rebuildEffect = StateEffect.define();

/** The fields of one segment, while CodeMirror shows them. */
interface Block {
  segmentId: number;
  /** By tier label and index. */
  rows: Map<string, FieldRow>;
}

class TierWidget extends WidgetType {
  constructor(
    private readonly owner: TierWidgets,
    private readonly segmentId: number,
  ) {
    super();
  }

  override get estimatedHeight(): number {
    return this.owner.visibleLabels.length * ESTIMATED_ROW_HEIGHT_PX;
  }

  override eq(other: TierWidget): boolean {
    return other.segmentId === this.segmentId;
  }

  toDOM(): HTMLElement {
    return this.owner.createBlock(this.segmentId);
  }

  override destroy(element: HTMLElement): void {
    this.owner.blocks.delete(element);
  }
}

/** Shows the fields of each sentence in a block widget below its line. */
export class TierWidgets implements FieldDelegate {
  readonly blocks = new Map<HTMLElement, Block>();
  readonly extension: Extension;
  visibleLabels: string[] = [];

  constructor(
    private readonly context: EditorContext,
    private readonly store: AnnotationStore,
    private readonly sync: AnnotationSync,
  ) {
    this.extension = [
      StateField.define<DecorationSet>({
        create: ({ doc }) => this.buildDecorations(doc),
        update: (decorations, transaction) =>
          // `TranscriptView.render` sets this annotation, and typing does not.
          transaction.annotation(Transaction.addToHistory) !== undefined ||
          transaction.effects.some((effect) => effect.is(rebuildEffect))
            ? this.buildDecorations(transaction.newDoc)
            : decorations.map(transaction.changes),
        provide: (field) => EditorView.decorations.from(field),
      }),
      keymap.of([{ key: "Tab", run: () => this.focusCurrentField() }]),
    ];
  }

  setVisibleLabels(labels: string[]): void {
    const hadLabels = this.visibleLabels.length > 0;
    this.visibleLabels = labels;
    if (hadLabels !== labels.length > 0) {
      this.context.view.editorView.dispatch({ effects: rebuildEffect.of(null) });
    }
    this.renderBlocks();
  }

  renderBlocks(): void {
    if (!this.blocks.size) return;
    for (const [element, block] of this.blocks) this.renderBlock(element, block);
    this.context.view.editorView.requestMeasure();
  }

  createBlock(segmentId: number): HTMLElement {
    const { lang } = document.documentElement;
    const element = createElement("div", { className: "tier-fields", lang });
    const block = { segmentId, rows: new Map<string, FieldRow>() };
    this.blocks.set(element, block);
    this.renderBlock(element, block);
    return element;
  }

  onFocus(field: Field): void {
    const { view, playbackTracker } = this.context;
    const line = this.findLine(field.segment);
    playbackTracker.suspendAutoScroll();
    if (line && line !== view.currentLine) view.setSelection(line);
  }

  onInput(field: Field, text: string): void {
    const range = this.findLine(field.segment)?.segment ?? { start: 0, end: 0 };
    this.store.setText(field, text, range);
    this.context.playbackTracker.suspendAutoScroll();
    this.sync.scheduleSync(SAVE_DELAY_MS);
    this.renderBlocks();
  }

  onDone(): void {
    this.sync.scheduleSync();
    // Enter in the transcript confirms a sentence, so a second press must first play it.
    this.context.unplayedLine = this.context.view.currentLine;
    this.context.view.focus({ forTyping: true });
    this.context.renderStatus();
  }

  onResolve(): void {
    this.sync.scheduleSync();
    this.renderBlocks();
  }

  private findLine(segmentId: number): TranscriptLine | undefined {
    return this.context.store.lines.find(({ segment }) => segment.id === segmentId);
  }

  private focusCurrentField(): boolean {
    const segmentId = this.context.view.currentLine?.segment.id;
    const block = [...this.blocks.values()].find((item) => item.segmentId === segmentId);
    const [row] = block?.rows.values() ?? [];
    row?.textarea.focus();
    return Boolean(row);
  }

  private renderBlock(element: HTMLElement, block: Block): void {
    const isEditable = this.context.recording.can_edit;
    const rows = new Map<string, FieldRow>();
    for (const label of this.visibleLabels) {
      this.store.getFields(block.segmentId, label).forEach((field, index) => {
        if (!isEditable && !field.annotation?.text && !field.draft) return;
        const key = `${index}:${label}`;
        const row = block.rows.get(key) ?? new FieldRow(field, this.store, this.sync, this);
        row.render(field, isEditable);
        rows.set(key, row);
      });
    }
    // Only new rows are inserted, because moving an element takes the focus from it.
    for (const [key, row] of block.rows) if (!rows.has(key)) row.element.remove();
    [...rows.values()].forEach((row, index) => {
      if (row.element.parentNode !== element) {
        element.insertBefore(row.element, element.children[index] ?? null);
      }
    });
    block.rows = rows;
  }

  private buildDecorations(doc: Text): DecorationSet {
    const { lines } = this.context.store;
    if (!this.visibleLabels.length || lines.length !== doc.lines) return Decoration.none;
    const ranges = lines.flatMap(({ segment, isOrphaned }, index) => {
      // A segment has no id, or a negative one, until the server has created it.
      if (!segment.id || segment.id < 0 || isOrphaned) return [];
      if (this.context.store.isRangeRestricted(segment)) return [];
      // As for a verdict card, the start of the next line is safer than the end of this one.
      const lineEnd = doc.line(index + 1).to;
      const [position, side] = lineEnd === doc.length ? [lineEnd, 1] : [lineEnd + 1, -2];
      const widget = new TierWidget(this, segment.id);
      return Decoration.widget({ widget, block: true, side }).range(position);
    });
    return Decoration.set(ranges, true);
  }
}
