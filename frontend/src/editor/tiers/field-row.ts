import { createButton, createElement } from "../../common/dom";
import type { AnnotationStore, Field } from "./annotation-store";
import { normalizeAnnotation } from "./annotation-store";
import type { AnnotationSync } from "./annotation-sync";

const MAX_TEXT_LENGTH = 5000;

export interface FieldDelegate {
  onFocus(field: Field): void;
  onInput(field: Field, text: string): void;
  /** The user pressed Enter. */
  onDone(): void;
  /** The user chose a version, or discarded a draft. */
  onResolve(): void;
}

/** The label, text box and status of one field. It is updated in place, to keep the focus. */
export class FieldRow {
  readonly element: HTMLElement;
  readonly textarea = createElement("textarea", { rows: 1, dir: "auto", spellcheck: false });
  private readonly status = createElement("div", { className: "tier-status", role: "status" });
  private statusSignature = "";

  constructor(
    private field: Field,
    private readonly store: AnnotationStore,
    private readonly sync: AnnotationSync,
    private readonly delegate: FieldDelegate,
  ) {
    const { textarea } = this;
    const label = createElement("label", {}, createElement("bdi", {}, field.tier), textarea);
    this.element = createElement("div", { className: "tier-field" }, label, this.status);
    textarea.maxLength = MAX_TEXT_LENGTH;
    textarea.enterKeyHint = "done";
    textarea.onfocus = () => delegate.onFocus(this.field);
    textarea.oninput = () => delegate.onInput(this.field, textarea.value);
    textarea.onblur = () => this.field.draft && sync.scheduleSync();
    textarea.onkeydown = (event) => this.handleKeyDown(event);
  }

  render(field: Field, isEditable: boolean): void {
    const { textarea } = this;
    const text = field.draft?.text ?? field.annotation?.text ?? "";
    this.field = field;
    textarea.readOnly = !isEditable;
    // A save must not remove the space that the user has just typed.
    if (normalizeAnnotation(textarea.value) !== normalizeAnnotation(text)) textarea.value = text;
    this.renderStatus();
  }

  /** Let only the playback shortcuts reach the editor. */
  private handleKeyDown(event: KeyboardEvent): void {
    const { key, altKey, shiftKey, isComposing } = event;
    if (key === "Escape" || altKey || (shiftKey && key === "Enter")) return;
    event.stopPropagation();
    if (key !== "Enter" || isComposing) return;
    event.preventDefault();
    if (this.field.draft) this.store.errors.delete(this.field.draft);
    this.delegate.onDone();
  }

  private renderStatus(): void {
    const { store, delegate } = this;
    const { draft } = this.field;
    const savedText = draft?.hasConflict ? store.getSavedText(draft) : undefined;
    const error = draft && store.errors.get(draft);
    const failure = draft && this.sync.failure?.message;
    const signature = JSON.stringify([Boolean(draft), savedText, error, failure]);
    if (signature === this.statusSignature) return;
    this.statusSignature = signature;

    const createAction = (label: string, method: "keepDraft" | "discardDraft") =>
      createButton(label, () => {
        if (this.field.draft) store[method](this.field.draft);
        delegate.onResolve();
      });
    const createNotice = (severity: string, text: (string | Node)[], ...buttons: Node[]) =>
      createElement(
        "div",
        { className: `notice ${severity}` },
        createElement("p", {}, ...text),
        createElement("div", { className: "actions" }, ...buttons),
      );
    let content: string | Node = draft ? gettext("Not saved yet") : "";
    if (savedText !== undefined) {
      const text = savedText
        ? [gettext("Someone else has changed this to:"), " ", createElement("bdi", {}, savedText)]
        : [gettext("Someone else has deleted this.")];
      content = createNotice(
        "warning",
        text,
        createAction(gettext("Save my text"), "keepDraft"),
        createAction(gettext("Discard my text"), "discardDraft"),
      );
    } else if (error) {
      const discardButton = createAction(gettext("Discard my text"), "discardDraft");
      content = createNotice("error", [gettext("Not saved."), " ", error], discardButton);
    } else if (failure) {
      content = `${failure} ${gettext("Your text will be saved as soon as possible.")}`;
    }
    this.status.replaceChildren(content);
  }
}
