import { createButton, createElement } from "../../common/dom";
import { generateUuid } from "../../common/uuid";
import { ApiError } from "../api/client";
import type { KeyedDraftStorage } from "../model/drafts/keyed-draft-storage";
import type { TimeRange } from "../model/types";

/** An unsaved chapter, comment or reply. Its field names are stored in users' browsers. */
export interface NoteDraft extends TimeRange {
  key: string;
  /** The idempotency key of its request. */
  requestKey: string;
  /** The chapter that it changes, or the thread that it replies to. */
  targetId: number | null;
  baseVersion: number;
  title: string;
  text: string;
  /** The user has submitted it, and it is sent again until the server responds. */
  isQueued: boolean;
}

export function createDraft(fields: TimeRange & Partial<NoteDraft>): NoteDraft {
  const defaults = { key: "", targetId: null, baseVersion: 0, title: "", text: "" };
  return { ...defaults, requestKey: generateUuid(), isQueued: false, ...fields };
}

export interface DraftFormDelegate {
  readonly storage: KeyedDraftStorage<NoteDraft>;
  /** Return whether the draft was saved. Throws `ApiError`. */
  sendDraft(form: DraftForm): Promise<boolean>;
  onFormClosed(form: DraftForm): void;
  onSendFailed(): void;
}

/** The form of one draft. It stores the draft in the browser until the server has it. */
export class DraftForm {
  readonly element = createElement("form", { className: "card note-form" });
  readonly fieldset = createElement("fieldset");
  readonly status = createElement("div", { role: "alert" });
  readonly submitButton = createElement("button", { className: "primary" });
  /** The text is only in memory, because the browser's storage is full. */
  hasVolatileText = false;
  private isSending = false;

  constructor(
    readonly draft: NoteDraft,
    private readonly delegate: DraftFormDelegate,
    submitLabel: string,
  ) {
    this.submitButton.textContent = submitLabel;
    const discardButton = createButton(gettext("Discard"), () => this.closeForm(), "subtle");
    const actions = createElement(
      "div",
      { className: "actions" },
      this.submitButton,
      discardButton,
    );
    this.element.append(this.fieldset, this.status, actions);
    this.element.onsubmit = (event) => {
      event.preventDefault();
      this.draft.isQueued = true;
      this.storeDraft();
      void this.sendQueuedDraft();
    };
  }

  /** The user has changed something. A draft gets its key when it is first stored. */
  get isModified(): boolean {
    return this.draft.key !== "";
  }

  addField(name: "title" | "text", label: string, maxLength: number, required: boolean): void {
    const properties = { value: this.draft[name], dir: "auto", maxLength, required };
    const control =
      name === "title"
        ? createElement("input", { ...properties, type: "text", autocomplete: "off" })
        : createElement("textarea", { ...properties, rows: 3 });
    control.id = `note-${name}-${this.draft.requestKey}`;
    control.oninput = () => this.updateDraft({ [name]: control.value });
    this.fieldset.append(createElement("label", { htmlFor: control.id }, label), control);
  }

  updateDraft(fields: Partial<NoteDraft>): void {
    // Half-typed text must not be sent by a retry, so the user submits it again.
    if (this.draft.isQueued) this.status.replaceChildren();
    Object.assign(this.draft, fields, { isQueued: false });
    this.storeDraft();
  }

  focusField(): void {
    this.fieldset.querySelector<HTMLElement>("input, textarea")?.focus();
  }

  showWarning(...children: (Node | string)[]): void {
    this.status.replaceChildren(createElement("div", { className: "notice warning" }, ...children));
  }

  async sendQueuedDraft(): Promise<void> {
    if (!this.draft.isQueued || this.isSending) return;
    this.setSending(true);
    try {
      if (await this.delegate.sendDraft(this)) {
        this.closeForm();
        return;
      }
      this.draft.isQueued = false;
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      this.draft.isQueued = error.isTransient;
      const outcome = error.isTransient
        ? gettext("Your text is kept here, and will be sent again.")
        : gettext("Not saved.");
      this.showWarning(`${error.message} ${outcome}`);
    } finally {
      this.setSending(false);
    }
    this.storeDraft();
    if (!this.draft.isQueued) this.delegate.onSendFailed();
  }

  closeForm(): void {
    this.delegate.storage.removeDraft(this.draft);
    this.delegate.onFormClosed(this);
  }

  /** Block input during a request, because its success closes the form. */
  private setSending(isSending: boolean): void {
    this.isSending = isSending;
    for (const control of this.fieldset.querySelectorAll("input, textarea")) {
      control.toggleAttribute("readonly", isSending);
    }
    for (const button of this.element.querySelectorAll("button")) {
      if (button !== this.submitButton) button.disabled = isSending;
    }
  }

  private storeDraft(): void {
    this.hasVolatileText = !this.delegate.storage.writeDraft(this.draft);
  }
}
