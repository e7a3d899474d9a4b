import { createButton, createElement, requireElement } from "../../common/dom";
import { formatTimestamp } from "../../common/timestamps";
import { ApiError } from "../api/client";
import type { EditorContext } from "../context";
import { KeyedDraftStorage } from "../model/drafts/keyed-draft-storage";
import type { DraftForm, DraftFormDelegate, NoteDraft } from "./draft-form";

export interface NoteItem {
  id: number;
  start: number;
}

export function formatDate(isoDate: string): string {
  const options = { dateStyle: "medium", timeStyle: "short" } as const;
  return new Date(isoDate).toLocaleString(document.documentElement.lang, options);
}

/** What the dialogs of chapters and of comments share: the list, its forms, and their requests. */
export abstract class NoteDialog<Item extends NoteItem> implements DraftFormDelegate {
  readonly storage: KeyedDraftStorage<NoteDraft>;
  items: Item[] = [];
  protected readonly dialog: HTMLDialogElement;
  protected readonly forms = new Set<DraftForm>();
  private readonly body: HTMLElement;
  private readonly status: HTMLElement;
  private readonly toolButton: HTMLButtonElement;
  private loadCount = 0;
  private loadErrorMessage: string | undefined;

  constructor(
    protected readonly context: EditorContext,
    kind: "chapter" | "comment",
    private readonly onItemsChange: () => void,
  ) {
    const { user, id } = context.recording;
    this.storage = new KeyedDraftStorage(localStorage, user?.id, id, kind);
    this.dialog = requireElement(`#${kind}s-dialog`, HTMLDialogElement);
    this.body = requireElement(".note-body", HTMLElement, this.dialog);
    this.status = requireElement(".note-status", HTMLElement, this.dialog);
    this.toolButton = requireElement(`#open-${kind}s`, HTMLButtonElement);
    for (const draft of this.storage.readDrafts()) this.forms.add(this.createForm(draft));
    this.renderDraftBadge();
    this.toolButton.addEventListener("mousedown", (event) => event.preventDefault());
    this.toolButton.addEventListener("click", () => this.openDialog());
    this.dialog.addEventListener("close", () => this.renderDraftBadge());
  }

  get hasVolatileText(): boolean {
    return [...this.forms].some((form) => form.hasVolatileText);
  }

  abstract sendDraft(form: DraftForm): Promise<boolean>;
  protected abstract createForm(draft: NoteDraft): DraftForm;
  protected abstract listItems(): Promise<Item[]>;
  protected abstract renderItems(): Node[];

  /** Open the dialog, with the focus on the item `itemId` if that is given. */
  openDialog(itemId?: number): void {
    for (const form of this.forms) if (!form.isModified) this.forms.delete(form);
    this.showStatus("");
    this.render();
    this.dialog.showModal();
    this.body.querySelector<HTMLElement>(`[data-id="${itemId}"]`)?.focus();
    void this.loadItems();
  }

  /** Send the queued drafts, and fetch other users' changes. */
  async synchronize(): Promise<void> {
    for (const form of this.visibleForms) await form.sendQueuedDraft();
    await this.loadItems();
  }

  onFormClosed(form: DraftForm): void {
    this.forms.delete(form);
    this.render();
    void this.loadItems();
  }

  onSendFailed(): void {
    if (this.dialog.open) return;
    const message = gettext("A chapter or comment was not saved. Open it from the tools.");
    this.context.showMessage(message, "warning");
  }

  protected async loadItems(): Promise<void> {
    const loadNumber = ++this.loadCount;
    let items: Item[];
    try {
      items = await this.listItems();
      if (this.status.textContent === this.loadErrorMessage) this.showStatus("");
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      this.loadErrorMessage = error.message;
      if (!this.status.textContent) this.showStatus(error.message, "warning");
      if (error.isTransient) return;
      items = [];
    }
    if (loadNumber !== this.loadCount) return;
    if (JSON.stringify(items) === JSON.stringify(this.items)) return;
    this.items = items;
    this.onItemsChange();
    this.render();
  }

  protected addForm(draft: NoteDraft): void {
    const form = this.createForm(draft);
    this.forms.add(form);
    this.render();
    form.focusField();
  }

  protected getFormElements(targetId: number): HTMLElement[] {
    const forms = this.visibleForms.filter(({ draft }) => draft.targetId === targetId);
    return forms.map((form) => form.element);
  }

  protected showStatus(text: string, severity: "success" | "warning" = "success"): void {
    this.status.className = text ? `note-status notice ${severity}` : "note-status";
    this.status.textContent = text;
  }

  /** Return a button that runs `sendRequest`, shows its message or error, and reloads the list. */
  protected createRequestButton(
    label: string,
    sendRequest: () => Promise<string>,
    className = "small",
  ): HTMLButtonElement {
    const handleClick = async () => {
      try {
        this.showStatus(await sendRequest());
      } catch (error) {
        if (!(error instanceof ApiError)) throw error;
        this.showStatus(error.message, "warning");
      }
      await this.loadItems();
    };
    return createButton(label, () => void handleClick(), className);
  }

  protected createListItem({ id }: Item, ...children: (Node | string)[]): HTMLElement {
    const content = createElement("div", { className: "grow" }, ...children);
    const listItem = createElement("li", { tabIndex: -1 }, content);
    listItem.dataset.id = String(id);
    return listItem;
  }

  /** Return a button that closes the dialog, and moves the caret and the playhead to `time`. */
  protected createSeekButton(time: number): HTMLButtonElement {
    const { context } = this;
    const seek = () => {
      this.dialog.close();
      const line = context.store.getLineAtTime(time);
      if (line) context.goToLine(line);
      context.player.seekTo(time);
    };
    const params = { time: formatTimestamp(time) };
    return createButton(interpolate(gettext("Go to %(time)s"), params, true), seek, "small");
  }

  protected render(): void {
    this.renderDraftBadge();
    const { activeElement } = document;
    const focusedId = activeElement?.closest<HTMLElement>("[data-id]")?.dataset.id;
    const hadFocus = this.body.contains(activeElement);
    // A form whose target is gone stays at the top, like the form of a new item.
    const topForms = this.visibleForms.filter(
      ({ draft }) => !this.items.some(({ id }) => id === draft.targetId),
    );
    this.body.replaceChildren(...topForms.map((form) => form.element), ...this.renderItems());
    if (!hadFocus) return;
    const focusTarget =
      activeElement instanceof HTMLElement && activeElement.isConnected
        ? activeElement
        : (this.body.querySelector<HTMLElement>(`[data-id="${focusedId}"]`) ?? this.body);
    focusTarget.focus({ preventScroll: true });
  }

  /** A draft in a restricted passage stays stored, and returns when the restriction is lifted. */
  private get visibleForms(): DraftForm[] {
    return [...this.forms].filter(
      ({ draft, isModified }) => !isModified || !this.context.store.isRangeRestricted(draft),
    );
  }

  private renderDraftBadge(): void {
    const hasDrafts = this.visibleForms.some((form) => form.isModified);
    requireElement(".badge", HTMLElement, this.toolButton).hidden = !hasDrafts;
  }
}
