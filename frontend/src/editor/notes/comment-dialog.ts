import { createButton, createElement } from "../../common/dom";
import { formatTimestamp } from "../../common/timestamps";
import { getSelectedTimeRange } from "../commands/playback";
import type { EditorContext } from "../context";
import { joinTokens } from "../model/diff";
import type { TimeRange } from "../model/types";
import {
  changeComment,
  type Comment,
  createReply,
  createThread,
  listThreads,
  type Thread,
} from "./api";
import { createDraft, DraftForm, type NoteDraft } from "./draft-form";
import { formatDate, NoteDialog } from "./note-dialog";

const MAX_TEXT_LENGTH = 2000;
const MAX_QUOTE_WORD_COUNT = 60;
/** The duration of the passage at the playhead, in a recording without text. */
const DEFAULT_PASSAGE_SECONDS = 3;

export class CommentDialog extends NoteDialog<Thread> {
  constructor(context: EditorContext, onItemsChange: () => void) {
    super(context, "comment", onItemsChange);
  }

  /** Without `threadId`, this also offers a form for a comment on the selection. */
  override openDialog(threadId?: number): void {
    super.openDialog(threadId);
    if (threadId !== undefined) return;
    const time = this.context.player.currentTime;
    const defaultRange = { start: time, end: time + DEFAULT_PASSAGE_SECONDS };
    const { start, end } = getSelectedTimeRange(this.context) ?? defaultRange;
    const existingForm = [...this.forms].find(
      ({ draft }) => draft.targetId === null && draft.start === start && draft.end === end,
    );
    if (this.context.store.isRangeRestricted({ start, end })) {
      const message = gettext("This passage is restricted, so it cannot have comments.");
      this.showStatus(message, "warning");
    } else if (existingForm) existingForm.focusField();
    else this.addForm(createDraft({ start, end }));
  }

  async sendDraft({ draft }: DraftForm): Promise<boolean> {
    this.showStatus("");
    const { targetId, start, end, text, requestKey } = draft;
    if (targetId === null) {
      await createThread(this.context.recording.id, { start, end }, text, requestKey);
      this.showStatus(gettext("Thank you. A reviewer will read your comment."));
    } else {
      await createReply(targetId, text, requestKey);
      this.showStatus(gettext("Your reply is saved."));
    }
    return true;
  }

  protected listItems(): Promise<Thread[]> {
    return listThreads(this.context.recording.id);
  }

  protected createForm(draft: NoteDraft): DraftForm {
    const form = new DraftForm(draft, this, gettext("Send"));
    if (draft.targetId === null) {
      const params = { time: formatTimestamp(draft.start) };
      const legend = interpolate(gettext("About the passage at %(time)s"), params, true);
      form.fieldset.append(createElement("legend", {}, legend), this.renderQuote(draft));
      form.addField("text", gettext("Your comment or question"), MAX_TEXT_LENGTH, true);
    } else form.addField("text", gettext("Your reply"), MAX_TEXT_LENGTH, true);
    return form;
  }

  protected renderItems(): Node[] {
    return [false, true].flatMap((isResolved) => {
      const threads = this.items.filter(({ resolved }) => resolved === isResolved);
      if (!threads.length) return [];
      const heading = isResolved ? gettext("Resolved comments") : gettext("Open comments");
      const listItems = threads.map((thread) => this.renderThread(thread));
      return [
        createElement("h3", {}, heading),
        createElement("ul", { className: "rows" }, ...listItems),
      ];
    });
  }

  private renderThread(thread: Thread): HTMLElement {
    const { id, start, end, resolved } = thread;
    const formElements = this.getFormElements(id);
    const addReplyForm = () => this.addForm(createDraft({ targetId: id, start, end }));
    const toggleResolved = async () => {
      await changeComment(id, resolved ? "reopen" : "resolve");
      return resolved ? gettext("The comment is open again.") : gettext("The comment is resolved.");
    };
    const actions = createElement(
      "div",
      { className: "actions" },
      this.createSeekButton(start),
      !formElements.length && createButton(gettext("Reply"), addReplyForm, "small"),
      this.context.recording.can_review &&
        this.createRequestButton(resolved ? gettext("Reopen") : gettext("Resolve"), toggleResolved),
    );
    const comments = [thread, ...thread.replies].map((comment) => this.renderComment(comment));
    const quote = this.renderQuote(thread);
    return this.createListItem(thread, quote, ...comments, ...formElements, actions);
  }

  private renderComment({ id, text, author, created, can_delete }: Comment): HTMLElement {
    const erase = async () => {
      await changeComment(id, "delete");
      return gettext("The comment is deleted.");
    };
    const byline = [createElement("bdi", {}, author), ` · ${formatDate(created)}`];
    return createElement(
      "div",
      { className: "comment" },
      createElement("p", { className: "muted" }, ...byline),
      text
        ? createElement("p", { className: "note-text", dir: "auto" }, text)
        : createElement("p", { className: "muted" }, gettext("This comment has been deleted.")),
      can_delete &&
        createElement(
          "details",
          {},
          createElement("summary", {}, gettext("Delete")),
          this.createRequestButton(gettext("Delete it for good"), erase, "small danger"),
        ),
    );
  }

  private renderQuote({ start, end }: TimeRange): HTMLElement {
    const words = this.context.store.lines
      .filter(({ segment }) => segment.start < end && start < segment.end)
      .flatMap(({ segment }) => segment.words)
      .filter((word) => start <= (word.start + word.end) / 2 && (word.start + word.end) / 2 <= end);
    const quote = joinTokens(words.slice(0, MAX_QUOTE_WORD_COUNT));
    const suffix = words.length > MAX_QUOTE_WORD_COUNT && " …";
    return createElement("p", { className: "speech", dir: "auto" }, quote, suffix);
  }
}
