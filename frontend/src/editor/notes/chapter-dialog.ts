import { createButton, createElement, requireElement } from "../../common/dom";
import { formatTimestamp } from "../../common/timestamps";
import { ApiError } from "../api/client";
import type { EditorContext } from "../context";
import {
  approveChapter,
  type Chapter,
  type ChapterContent,
  type ChapterResult,
  type ChapterRevision,
  createChapter,
  listChapterRevisions,
  listChapters,
  saveChapter,
} from "./api";
import { createDraft, DraftForm, type NoteDraft } from "./draft-form";
import { formatDate, NoteDialog } from "./note-dialog";

const MAX_TITLE_LENGTH = 200;
const MAX_SYNOPSIS_LENGTH = 3000;
const CONFLICT_STATUS = 409;

export class ChapterDialog extends NoteDialog<Chapter> {
  /** The other user's version that a form has shown. It is not stored: a reload shows it again. */
  private readonly shownConflicts = new WeakMap<DraftForm, Chapter>();
  private readonly history = requireElement("details", HTMLDetailsElement, this.dialog);
  private readonly historyList = requireElement("ul", HTMLUListElement, this.history);

  constructor(context: EditorContext, onItemsChange: () => void) {
    super(context, "chapter", onItemsChange);
    this.history.hidden = !context.recording.is_member;
    this.history.addEventListener("toggle", () => void this.loadHistory());
    this.dialog.addEventListener("close", () => {
      this.history.open = false;
    });
  }

  async sendDraft(form: DraftForm): Promise<boolean> {
    this.showStatus("");
    const { start, title, text, targetId, baseVersion, requestKey } = form.draft;
    const content = { start, title, synopsis: text, deleted: false };
    const { id, version } = this.shownConflicts.get(form) ?? { id: targetId, version: baseVersion };
    const { conflict, chapter } = await (id === null
      ? createChapter(this.context.recording.id, content, requestKey)
      : saveChapter(id, content, version));
    if (conflict) this.showConflict(form, chapter);
    else if (chapter.pending) this.showStatus(gettext("Saved. A reviewer has to approve it."));
    else this.showStatus(gettext("The chapter is saved."));
    return !conflict;
  }

  protected listItems(): Promise<Chapter[]> {
    return listChapters(this.context.recording.id);
  }

  protected override async loadItems(): Promise<void> {
    await super.loadItems();
    await this.loadHistory();
  }

  protected createForm(draft: NoteDraft): DraftForm {
    const form = new DraftForm(draft, this, gettext("Save the chapter"));
    const formatStart = () =>
      interpolate(gettext("Chapter from %(time)s"), { time: formatTimestamp(draft.start) }, true);
    const legend = createElement("legend", {}, formatStart());
    const moveToCaret = () => {
      const start = this.getCaretTime();
      form.updateDraft({ start, end: start });
      legend.textContent = formatStart();
    };
    form.fieldset.append(legend);
    form.addField("title", gettext("Title"), MAX_TITLE_LENGTH, true);
    form.addField("text", gettext("Synopsis"), MAX_SYNOPSIS_LENGTH, false);
    if (draft.targetId !== null) {
      const label = gettext("Start it at the current sentence");
      form.fieldset.append(createButton(label, moveToCaret, "small"));
    }
    return form;
  }

  protected renderItems(): Node[] {
    const start = this.getCaretTime();
    const params = { time: formatTimestamp(start) };
    const addButton = createButton(
      interpolate(gettext("Start a chapter at %(time)s"), params, true),
      () => this.addForm(createDraft({ start, end: start })),
      "primary",
    );
    const hasNewForm = [...this.forms].some(
      ({ draft }) => draft.targetId === null && draft.start === start,
    );
    const canAdd = this.context.recording.can_edit && !hasNewForm;
    const listItems = this.items.map((chapter) => this.renderChapter(chapter));
    return [
      ...(canAdd ? [addButton] : []),
      listItems.length
        ? createElement("ul", { className: "rows" }, ...listItems)
        : createElement("p", { className: "muted" }, gettext("There are no chapters yet.")),
    ];
  }

  private getCaretTime(): number {
    return this.context.view.currentLine?.segment.start ?? this.context.player.currentTime;
  }

  private renderChapter(chapter: Chapter): HTMLElement {
    const formElements = this.getFormElements(chapter.id);
    if (formElements.length) return this.createListItem(chapter, ...formElements);
    const { can_edit, can_review, is_member } = this.context.recording;
    const { id, start, title, synopsis, version, pending } = chapter;
    const fields = { targetId: id, baseVersion: version, start, end: start, title, text: synopsis };
    const actions = [this.createSeekButton(start)];
    if (pending && can_review) {
      const approve = () => approveChapter(chapter);
      const message = gettext("The chapter is approved.");
      actions.push(this.createChangeButton(gettext("Approve"), approve, message));
    }
    if (can_edit && (is_member || pending)) {
      const remove = () => saveChapter(id, { ...chapter, deleted: true }, version);
      actions.push(
        createButton(gettext("Change"), () => this.addForm(createDraft(fields)), "small"),
        this.createChangeButton(gettext("Delete"), remove, gettext("The chapter is deleted.")),
      );
    }
    return this.createListItem(
      chapter,
      ...renderContent(chapter),
      pending ? createElement("p", { className: "badge warning" }, getPendingLabel()) : "",
      createElement("div", { className: "actions" }, ...actions),
    );
  }

  private createChangeButton(
    label: string,
    sendRequest: () => Promise<ChapterResult>,
    successMessage: string,
  ): HTMLButtonElement {
    return this.createRequestButton(label, async () => {
      if (!(await sendRequest()).conflict) return successMessage;
      const message = gettext("Someone else has just changed this chapter, so nothing was done.");
      throw new ApiError(CONFLICT_STATUS, message);
    });
  }

  private showConflict(form: DraftForm, chapter: Chapter): void {
    this.shownConflicts.set(form, chapter);
    form.submitButton.textContent = gettext("Save mine instead");
    if (chapter.deleted) form.showWarning(gettext("Someone else has deleted this chapter."));
    else {
      const heading = gettext("Not saved. Someone else has changed this chapter to:");
      const time = createElement("p", { className: "muted" }, formatTimestamp(chapter.start));
      form.showWarning(createElement("p", {}, heading), time, ...renderContent(chapter));
    }
  }

  private async loadHistory(): Promise<void> {
    if (!this.history.open) {
      this.historyList.replaceChildren();
      return;
    }
    try {
      const revisions = await listChapterRevisions(this.context.recording.id);
      const hadFocus = this.historyList.contains(document.activeElement);
      this.historyList.replaceChildren(...revisions.map((item) => this.renderRevision(item)));
      if (hadFocus) this.history.querySelector("summary")?.focus({ preventScroll: true });
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      this.showStatus(error.message, "warning");
    }
  }

  private renderRevision(revision: ChapterRevision): HTMLElement {
    const { chapter, start, deleted, version, current_version, author, created } = revision;
    const details = [deleted && gettext("Deleted"), formatTimestamp(start), author];
    const detailText = [...details, formatDate(created)].filter(Boolean).join(" · ");
    const content = createElement(
      "div",
      { className: "grow" },
      ...renderContent(revision),
      createElement("p", { className: "muted" }, detailText),
    );
    const restore = () => saveChapter(chapter, { ...revision, deleted: false }, current_version);
    const canRestore = this.context.recording.can_edit && deleted === (version === current_version);
    const message = gettext("The chapter is restored.");
    const button = canRestore && this.createChangeButton(gettext("Restore"), restore, message);
    return createElement("li", {}, content, button);
  }
}

export const getPendingLabel = () => gettext("Waiting for a reviewer");

function renderContent({ title, synopsis }: ChapterContent): (HTMLElement | string)[] {
  return [
    createElement("p", { className: "title", dir: "auto" }, title),
    synopsis && createElement("p", { className: "note-text", dir: "auto" }, synopsis),
  ];
}
